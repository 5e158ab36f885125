"""The one problem behind both SVC and SVR: the dual, whose unknowns are a coefficient per row.

A kernel machine predicts f(x) = Σᵢ βᵢ k(xᵢ, x) + b. With K the matrix of all k(xᵢ, xⱼ), β solves

    minimise  ½ βᵀKβ − targetᵀβ    with  Σβ = 0  and  low ≤ β ≤ high

The residual r = target − Kβ is the downhill direction. So β is optimal once no coefficient that
can rise has a larger residual than one that can fall.

smo.py solves it, and is all that a textbook needs. The other files each cure one of its troubles:

    smo_newton.py     it zigzags when the features are unscaled or C is large
    working_set.py    K is too large to hold
    smo_lockstep.py   many classes make many tiny problems
    primal.py         K's values are too large for float64 to tell apart
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from scratchml.numerics.kernels import Points

EPSILON = 2.0**-52  # the relative rounding error of a float64


class Dual(NamedTuple):
    """A dual problem, or a stack of them, one per line. Solvers edit `beta` and `residual`."""

    beta: np.ndarray
    residual: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def at_zero(cls, target: np.ndarray, limits: np.ndarray) -> "Dual":
        """The starting point, for coefficients that lie between 0 and their signed `limits`."""
        low, high = np.minimum(limits, 0.0), np.maximum(limits, 0.0)
        return cls(np.zeros(target.shape), target.copy(), low, high)

    def take(self, chosen: Any) -> "Dual":
        """A copy of the chosen coefficients (or lines), as a problem of its own."""
        return Dual(self.beta[chosen], self.residual[chosen], self.low[chosen], self.high[chosen])

    def free(self) -> np.ndarray:
        """Which coefficients are at neither bound."""
        return (self.low < self.beta) & (self.beta < self.high)

    def candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """The residuals twice: with −∞ where β cannot rise, and with +∞ where it cannot fall."""
        rising = np.where(self.beta < self.high, self.residual, -math.inf)
        falling = np.where(self.beta > self.low, self.residual, math.inf)
        return rising, falling

    def gap(self) -> np.ndarray:
        """The largest rᵢ − rⱼ among the pairs that can move: how far β is from optimal."""
        rising, falling = self.candidates()
        return rising.max(axis=-1) - falling.min(axis=-1)

    def solution(self, updates: Any) -> "Solution":
        """β with its b. Every free coefficient has r = b; without one, b is the gap's middle."""
        rising, falling = self.candidates()
        top, bottom = rising.max(axis=-1), falling.min(axis=-1)
        free = self.free()
        count = free.sum(axis=-1)
        mean = np.where(free, self.residual, 0.0).sum(axis=-1) / count
        return Solution(self.beta, np.where(count, mean, (top + bottom) / 2), top - bottom, updates)


class Settings(NamedTuple):
    tol: float  # a gap below this counts as optimal
    limit: int  # on the pair updates for one problem
    most_blur: float  # the largest rounding error in Kβ to put up with
    cache_bytes: float  # for rows of K
    report: Callable[[int], object]  # is told how many updates were just made


class Solution(NamedTuple):
    """The outcome of one problem, or arrays of them for a stack."""

    beta: np.ndarray
    intercept: Any
    gap: Any
    updates: Any
    w: Any = None  # only from primal.py


Solver = Callable[[Points, Dual, Settings], Solution]


class TooFewDigits(ValueError):
    """Rounding errors have swamped the answer."""


def checked_blur(beta: np.ndarray, diagonal: np.ndarray, settings: Settings) -> float:
    """The rounding error in Kβ, if it can be put up with. The diagonal gives the size of K."""
    terms = beta * diagonal
    blur = 4 * EPSILON * math.sqrt(np.vdot(terms, terms))
    if not blur <= settings.most_blur:
        raise TooFewDigits(
            "C times the kernel's values is too large for float64 to find the right model. "
            "Scale the features with StandardScaler, or lower C."
        )
    return blur
