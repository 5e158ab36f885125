"""Sequential minimal optimisation (SMO): the dual problem (dual.py), two coefficients at a time.

To keep Σβ at 0, we raise one coefficient i and lower another, j, by the same step t. With the
residuals r, that lowers the objective by

    t·(rᵢ − rⱼ) − ½ t²·Dᵢⱼ²,    Dᵢⱼ² = Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ

where D is the distance between the two rows in the kernel's feature space. The best step is
t = (rᵢ − rⱼ) / Dᵢⱼ², unless a bound comes first. We take the i with the largest residual among
those that can rise, and the j that then gains most: the one with the largest (rᵢ − rⱼ) / Dᵢⱼ
(Fan, Chen and Lin, 2005). β is optimal once no such pair has rᵢ > rⱼ.

An update costs O(n), and depends on the one before, so this loop runs on the host on any back
end. The version in plain loops is tests/reference/kernel_svm.py.
"""

import math
from typing import Any

import numpy as np

from scratchml.svm.dual import Dual

FLAT = 1e-12  # stands in for a D² of 0, so that we can divide by D
NEARLY = 1 - 1e-13  # a step that misses a bound only by rounding has reached it


def update_pairs(
    K: np.ndarray, D: np.ndarray, dual: Dual, tol: float, limit: int, stretch: float = 1.0
) -> int:
    """Update pairs until none has rᵢ − rⱼ ≥ tol, or `limit` times. Returns how many it took.

    Each step is `stretch` times the best one. Any factor between 0 and 2 still goes downhill.

    >>> K, y = np.array([[1.0, -1.0], [-1.0, 1.0]]), np.array([-1.0, 1.0])  # x = −1 and x = 1
    >>> dual = Dual.at_zero(target=y, limits=10 * y)
    >>> update_pairs(K, distances(K), dual, tol=1e-3, limit=100), dual.beta.tolist()
    (1, [-0.5, 0.5])
    """
    rising, falling = dual.candidates()  # r, with ∓∞ for the coefficients that cannot go that way
    # On small problems the time goes to handling single numbers. An array's `.data`, the same
    # memory, is quicker at that, and 0-d arrays (`t`, `rising[i, ...]`) beat floats as operands.
    views: list[Any] = [a.data for a in (rising, falling, dual.beta, dual.low, dual.high, K)]
    up, down, beta, low, high, kernel = views
    t = np.zeros(())
    updates = 0
    while updates < limit:
        # Choose the pair, and stop if neither it nor the widest pair has a gap worth closing.
        i = int(rising.argmax())
        j = int(((rising[i, ...] - falling) / D[i]).argmax())
        gap = up[i] - down[j]
        if not (gap >= tol or up[i] - down[falling.argmin()] >= tol):
            break

        # Find the step, and what it does to every residual.
        curvature = kernel[i, i] + kernel[j, j] - 2 * kernel[i, j]  # 0 between copies of a row
        step = stretch * gap / curvature if curvature > 0 else math.inf
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        if step > room_i or step > room_j:
            step = min(room_i, room_j)
        t[()] = step
        change = K[i] - K[j]
        change *= t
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


def distances(K: np.ndarray) -> np.ndarray:
    """D, for every pair of rows."""
    diagonal = K.diagonal().copy()
    D = K * -2.0
    D += diagonal
    D += diagonal[:, None]
    return np.sqrt(D.clip(FLAT, math.inf, out=D), out=D)
