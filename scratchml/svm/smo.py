"""Sequential minimal optimisation (SMO): the dual problem of an SVM, two coefficients at a time.

A kernel machine predicts f(x) = Σᵢ βᵢ k(xᵢ, x) + b. Classifier or regressor, its β solves

    minimise  ½ βᵀKβ − targetᵀβ    with  Σβ = 0  and  low ≤ β ≤ high

The residual r = target − Kβ is the downhill direction. To keep the sum at 0, we raise one
coefficient i and lower another, j, by the same step t. That lowers the objective by

    t·(rᵢ − rⱼ) − ½ t²·Dᵢⱼ²,    Dᵢⱼ² = Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ

where D is the distance between the two rows in the kernel's feature space. The best step is
t = (rᵢ − rⱼ) / Dᵢⱼ², unless a bound comes first. We take the i with the largest residual among
those that can rise, and the j that then gains most: the one with the largest (rᵢ − rⱼ) / Dᵢⱼ
(Fan, Chen and Lin, 2005). β is optimal once no such pair has rᵢ > rⱼ.

An update costs O(n), and depends on the one before, so this loop runs on the host on any back
end. The version in plain loops is tests/reference/kernel_svm.py.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

FLAT = 1e-12  # the least that D² is taken to be
NEARLY = 1 - 1e-13  # a step that misses a bound only by rounding has reached it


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
    cache_bytes: float  # for rows of K
    report: Callable[[int], object]  # is told how many updates were just made


class Solution(NamedTuple):
    """The outcome of one problem, or arrays of them for a stack."""

    beta: np.ndarray
    intercept: Any
    gap: Any
    updates: Any


def squared_distances(K: np.ndarray, K_ii: np.ndarray, K_jj: np.ndarray) -> np.ndarray:
    """D², kept above 0: between copies of one row the step is then huge, and a bound stops it."""
    squares = K * -2.0
    squares += K_ii
    squares += K_jj
    return squares.clip(FLAT, math.inf, out=squares)


def update_pairs(
    K: np.ndarray, D: np.ndarray, dual: Dual, tol: float, limit: int, stretch: float = 1.0
) -> int:
    """Update pairs until none has rᵢ − rⱼ ≥ tol, or `limit` times. Returns how many it took.

    Each step is `stretch` times the best one. Any factor between 0 and 2 still goes downhill.
    """
    rising, falling = dual.candidates()
    up, down = _entries(rising), _entries(falling)
    beta, low, high, diagonal = map(_entries, (dual.beta, dual.low, dual.high, K.diagonal()))
    factor = np.zeros(())  # NumPy takes a 0-d array, like this or a[i, ...], faster than a float
    updates = 0
    while updates < limit:
        # Choose the pair, and stop if neither it nor the widest pair has a gap worth closing.
        i = int(rising.argmax())
        gaps = rising[i, ...] - falling
        j = int((gaps / D[i]).argmax())
        gap = up[i] - down[j]
        if not (gap >= tol or up[i] - down[falling.argmin()] >= tol):
            break

        # Find the step, and what it does to every residual.
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        curvature = diagonal[i] + diagonal[j] - 2 * K.item(i, j)  # D², without the root's rounding
        best = gap / (curvature if curvature > FLAT else FLAT)
        factor[()] = step = min(stretch * best, room_i, room_j)
        change = (K[i] - K[j]) * factor
        rising -= change
        falling -= change

        # Take it. Each may now go back the way it came, but not beyond a bound that it has met.
        beta[i] += step
        beta[j] -= step
        down[i], up[j] = up[i], down[j]
        if step >= NEARLY * room_i:
            beta[i], up[i] = high[i], -math.inf
        if step >= NEARLY * room_j:
            beta[j], down[j] = low[j], math.inf
        updates += 1

    dual.residual[:] = np.where(dual.beta < dual.high, rising, falling)
    return updates


def _entries(array: np.ndarray) -> Any:
    """The same memory, as a view that reads and writes single numbers faster than an array does."""
    return array.data
