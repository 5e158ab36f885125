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
from typing import NamedTuple

import numpy as np


class Dual(NamedTuple):
    """A dual problem on its way to being solved. Solvers edit `beta` and `residual` in place."""

    beta: np.ndarray
    residual: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def take(self, chosen: np.ndarray) -> "Dual":
        """The smaller problem in which only the chosen coefficients may move."""
        return Dual(*(values[chosen] for values in self))

    def free(self) -> np.ndarray:
        """The positions of the coefficients that are at neither bound."""
        return ((self.low < self.beta) & (self.beta < self.high)).nonzero()[0]

    def candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """The residuals twice: with −∞ where β cannot rise, and with +∞ where it cannot fall."""
        rising = np.where(self.beta < self.high, self.residual, -math.inf)
        falling = np.where(self.beta > self.low, self.residual, math.inf)
        return rising, falling


def feature_distances(K: np.ndarray) -> np.ndarray:
    """D, kept above 0: between copies of one row the step is then huge, and a bound stops it."""
    halves = K.diagonal() / 2
    squares = halves - K
    squares += halves[:, None]
    squares *= 2
    return np.sqrt(np.maximum(squares, 1e-12, out=squares), out=squares)


def update_pairs(K: np.ndarray, D: np.ndarray, dual: Dual, tol: float, limit: int) -> int:
    """Update pairs until none has rᵢ − rⱼ ≥ tol, or `limit` times. Returns how many it took."""
    rising, falling = dual.candidates()
    beta, low, high = dual.beta.tolist(), dual.low.tolist(), dual.high.tolist()  # quicker to index
    updates = 0
    while updates < limit:
        i = rising.argmax()
        gaps = rising.item(i) - falling
        j = (gaps / D[i]).argmax()
        gap = gaps.item(j)
        if not (gap >= tol or gaps.item(gaps.argmax()) >= tol):
            break

        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        step = min(gap / D.item(i, j) ** 2, room_i, room_j)
        change = K[i] - K[j]
        change *= step
        rising -= change
        falling -= change

        beta[i] += step
        beta[j] -= step
        falling[i], rising[j] = rising[i], falling[j]  # each may now go back the way it came
        if step == room_i:
            beta[i], rising[i] = high[i], -math.inf
        if step == room_j:
            beta[j], falling[j] = low[j], math.inf
        updates += 1

    dual.beta[:] = beta
    dual.residual[:] = np.where(dual.beta < dual.high, rising, falling)
    return updates
