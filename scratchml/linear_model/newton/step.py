"""One step of Newton's method: its direction s, from H·s = −∇F, and its length t."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, array_module

LONGEST = 4.0  # times Newton's step


class State(NamedTuple):
    w: Array  # (scores, d)
    objective: float  # F(w)
    decrement: float  # −∇F·s for the step that led here: twice the fall in F that it promised


@dataclass
class Objective:
    """F(w) = Σᵢ Cᵢ·loss(zᵢ, yᵢ) + ½ Σⱼ l2ⱼ·wⱼ², where the scores are z = w·Xᵀ.

    A subclass gives `value`, `gradient` and `hessian`, and each row's `loss`, with its first
    `derivative` and its second, the `curvature`.
    """

    X: Array  # (n, d)
    y: Array  # (scores, n)
    C: Any = 1.0  # a number, or C times each row's weight
    l2: Any = 1.0  # a number, or one for each column: 0 spares an intercept

    is_softmax = False  # whether the rows of w are tied together
    is_piecewise_quadratic = False
    resolution = 1e-14  # an F below this share of F(0) is lost in rounding

    def __post_init__(self) -> None:
        self.X = self.X if self.X.dtype.kind == "f" else self.X.astype(np.float64)
        self.y = self.y.reshape(-1, len(self.X)).astype(self.X.dtype, copy=False)

    def total(self, terms: Array) -> Array:
        """A sum for each problem. Each row of w is one, unless a softmax ties them together."""
        return terms.sum(axis=None if self.is_softmax else -1, keepdims=True)

    def start(self: Any, w: Array | None = None) -> tuple[Array, Array, State]:
        """The first w, which is zero unless it is given, with its scores and its state."""
        xp, (n, d) = array_module(self.X), self.X.shape
        if w is None:
            w, z = (xp.zeros((self.y.size // n, size), self.X.dtype) for size in (d, n))
        else:
            z = w @ self.X.T
        return w, z, State(w, float(self.value(w, z).sum()), math.inf)

    def value_at(self, w: Array | None = None) -> float:
        """F(w), or F(0)."""
        return self.start(w)[2].objective


def solve(H: Array, gradient: Array) -> Array:
    """H⁻¹·∇F, in the shape of w. A trace added to the diagonal keeps a singular H solvable."""
    xp, k = array_module(H), len(gradient)
    if k > 1:
        # To raise every class's score alike changes no probability, so H is singular that way. Give
        # that direction some curvature. The gradient has no part along it, so the step is the same.
        H = H + xp.tile(xp.diag(H.diagonal().reshape(k, -1).min(axis=0)), (k, k))
    scale = 1 / xp.sqrt(H.diagonal() + 1e-300)  # so that the columns' units do not matter
    H = H * scale * scale[:, None] + 1e-14 * xp.eye(len(H))
    s = (scale * xp.linalg.solve(H, scale * gradient.ravel())).reshape(gradient.shape)
    return (s - s.mean(axis=0) if k > 1 else s).astype(gradient.dtype, copy=False)


def line_search(
    F: Any, w: Array, z: Array, step: Array, gradient: Array
) -> tuple[Array, Array, State]:
    """Move to near the minimum of φ(t) = F(w + t·s). Each problem in F gets its own t."""
    xp, z_step = array_module(w), step @ F.X.T  # the scores are linear in t, so a trial costs O(n)
    rounding = 100 * float(np.finfo(w.dtype).eps)
    at_zero = _pairs(F.value(w, z), F.total(gradient * step))
    brackets = [Bracket(value, -derivative, rounding) for value, derivative in at_zero]
    new_w, new_z = w + step, z + z_step
    while True:
        # φ′(t) = C·Σᵢ (∂loss/∂zᵢ)·(xᵢ·s) + w·s
        derivative = F.total(F.C * F.derivative(new_z) * z_step) + F.total(F.l2 * new_w * step)
        at_t = _pairs(F.value(new_w, new_z), derivative)
        if not sum(bracket.moves_on(*pair) for bracket, pair in zip(brackets, at_t)):
            objective, decrement = sum(v for v, _ in at_t), sum(b.decrement for b in brackets)
            return new_w, new_z, State(new_w, objective, decrement)
        t = xp.asarray([[bracket.t] for bracket in brackets], dtype=w.dtype)
        new_w, new_z = w + t * step, z + t * z_step


class Bracket:
    """φ is convex, so its minimum lies between a t where φ′ < 0 and one where φ′ > 0."""

    def __init__(self, value: float, decrement: float, rounding: float) -> None:
        self.ceiling, self.decrement = value + rounding * abs(value), decrement
        self.is_all_rounding = not decrement > rounding**2 * abs(value)
        self.low, self.high = (0.0, -decrement), (math.inf, 0.0)  # each is t and φ′(t)
        self.t, self.trials = 1.0, 0  # Newton's own length goes first

    def moves_on(self, value: float, derivative: float) -> bool:
        """Given φ(t) and φ′(t), keep this t or choose the next one to try."""
        t, is_lower = self.t, derivative <= 0 or value <= self.ceiling
        is_flat = abs(derivative) <= 0.1 * self.decrement or self.is_all_rounding
        if (is_lower and is_flat) or t == self.low[0] or (t == LONGEST and derivative < 0):
            return False
        if derivative < 0:
            self.low = (t, derivative)
        else:
            self.high = (t, derivative)
        (low, at_low), (high, at_high), self.trials = self.low, self.high, self.trials + 1

        # The secant method: where a straight line through two values of φ′ crosses zero. That
        # creeps if φ′ has a corner, so every other trial bisects.
        if self.is_all_rounding or self.trials == 100 or high - low < 1e-9 * low:
            self.t = low
        elif high == math.inf:
            self.t = min(t / max(1 + derivative / self.decrement, 1e-9), LONGEST)
        else:
            share = at_low / (at_low - at_high) if self.trials % 2 else 0.5
            self.t = low + (high - low) * min(0.99, max(0.01, share))
        return True


def _pairs(a: Array, b: Array) -> list[list[float]]:
    """Two numbers for each problem, for the price of one wait on a GPU."""
    return array_module(a).concatenate([a, b], axis=1).tolist()
