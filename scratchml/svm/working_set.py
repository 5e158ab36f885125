"""Solving an SVM's dual problem (see smo.py) without ever holding its n × n kernel matrix.

Each round picks the few hundred coefficients that are furthest from optimal, the working set, and
lets SMO improve them on their own small block of K. Only then are all n residuals brought up to
date, by matrix products. So the step-by-step work stays small, and the heavy work is done in the
large pieces that BLAS and GPUs are good at. A small problem is one working set, and one round.

A round costs O(n·d) for each coefficient that moved, and most support vectors move a few times:
O(n·s·d) in all for s support vectors. A device waits twice a round, for the block and the update.
"""

import math
from typing import NamedTuple

import numpy as np

from scratchml.svm.kernel_rows import KernelRows
from scratchml.svm.smo import Dual, feature_distances, update_pairs
from scratchml.svm.smo_newton import newton_step

WORKING_SET = 256
WHOLE = 600
SHARE = 0.1
PATIENCE = 100
EPSILON = float(np.finfo(np.float64).eps)


class Solution(NamedTuple):
    beta: np.ndarray
    intercept: float
    updates: int
    converged: bool


def solve_dual(
    K: KernelRows, target: np.ndarray, low: np.ndarray, high: np.ndarray, tol: float, max_iter: int
) -> Solution:
    """Find β and b. Coefficient i belongs to row i mod n of K, so a row may have several."""
    dual = Dual(np.zeros(len(target)), target.copy(), low, high)
    limit = max_iter if max_iter >= 0 else 2**31 - 1
    updates, noise = 0, 0.0
    while True:
        rising, falling = dual.candidates()
        top, bottom = rising.max(), falling.min()
        gap = top - bottom
        if gap < max(tol, noise) or updates == limit:
            return Solution(dual.beta, _intercept(dual, top, bottom), updates, bool(gap < tol))

        if len(target) <= WHOLE:
            done, noise = _solve_block(
                K.block(np.arange(len(target)) % K.n), dual, tol, limit - updates
            )
            updates += done
            continue
        chosen = _worst_violators(rising, falling, dual)
        part = dual.take(chosen)
        block = K.block(chosen % K.n)
        done, noise = _solve_block(block, part, max(tol / 2, gap * SHARE), limit - updates)
        updates += done
        change = part.beta - dual.beta[chosen]
        moved = change.nonzero()[0]
        dual.beta[chosen] = part.beta
        dual.residual.reshape(-1, K.n)[:] -= K.weighted_sum(chosen[moved] % K.n, change[moved])


def _worst_violators(rising: np.ndarray, falling: np.ndarray, dual) -> np.ndarray:
    half = WORKING_SET // 2
    highest = np.argpartition(-rising, half)[:half]
    lowest = np.argpartition(falling, half)[:half]
    free = dual.free()
    if len(free) > FREE:
        free = free[
            np.argpartition(-abs(dual.residual[free] - dual.residual[free].mean()), FREE)[:FREE]
        ]
    return np.unique(np.concatenate([highest, lowest, free]))


FREE = 256


def _solve_block(K: np.ndarray, dual: Dual, tol: float, limit: int) -> tuple[int, float]:
    D = feature_distances(K)
    updates = last_newton = 0
    noise = 0.0
    while True:
        done = update_pairs(K, D, dual, max(tol, noise), min(PATIENCE, limit - updates))
        updates += done
        if done < PATIENCE:
            return updates, noise
        if updates - last_newton >= len(dual.free()) ** 2 / 40:
            newton_step(K, dual)
            last_newton = updates
        noise = 4 * EPSILON * float(np.linalg.norm(dual.beta * K.diagonal()))


def _intercept(dual: Dual, top: float, bottom: float) -> float:
    """At the optimum every free coefficient has r = b. Without one, b may be anywhere in a gap."""
    free = dual.free()
    if len(free):
        return float(dual.residual[free].sum() / len(free))
    ends = [end for end in (top, bottom) if math.isfinite(end)]
    return float(sum(ends) / max(1, len(ends)))
