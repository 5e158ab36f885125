"""Solving an SVM's dual problem (see smo.py) without ever holding its n × n kernel matrix.

Each round picks the few hundred coefficients that are furthest from optimal, the working set, and
lets SMO improve them on their own small block of K. Only then are all n residuals brought up to
date, by matrix products. So the step-by-step work stays small, and the heavy work is done in the
large pieces that BLAS and GPUs are good at. A small problem is one working set, and one round.

A round costs O(n·d) for each coefficient that moved, and most support vectors move a few times:
O(n·s·d) in all for s support vectors. A device waits twice a round, for the block and the update.
"""

import math

import numpy as np

from scratchml.numerics.kernels import Points
from scratchml.svm.kernel_rows import KernelRows
from scratchml.svm.smo import Dual, Settings, Solution, feature_distances, update_pairs
from scratchml.svm.smo_newton import newton_step

WHOLE = 400  # up to this many coefficients are all one working set
VIOLATORS = 64  # the fewest that a working set takes from each side
MOST_FREE = 2000  # keeps a block of K, with its distances, under 150 MB
BATCH = 100  # pair updates between two looks at how SMO is doing
EPSILON = float(np.finfo(np.float64).eps)


def solve_dual(points: Points, dual: Dual, settings: Settings) -> Solution:
    """Find β and b. Coefficient i belongs to point i mod n, so a point may have several."""
    K = KernelRows(points, settings.cache_bytes)
    rows = np.arange(len(dual.beta)) % K.n
    if len(rows) <= WHOLE:
        updates = solve_block(K.block(rows), dual, settings.tol, settings.limit)
        settings.report(updates)
    else:
        updates = _solve_in_rounds(K, rows, dual, settings)
    return Solution(dual.beta, dual.intercept(), dual.gap(), updates)


def _solve_in_rounds(K: KernelRows, rows: np.ndarray, dual: Dual, settings: Settings) -> int:
    updates = 0
    while True:
        chosen, gap = _working_set(dual)
        if gap < settings.tol:
            return updates
        # The rest of the problem is about to move the goal, so a rough answer will do.
        part, rough = dual.take(chosen), max(settings.tol / 2, gap / 10)
        done = solve_block(K.block(rows[chosen]), part, rough, settings.limit - updates)
        if done == 0:  # the limit is reached, or all that is left of the gap is rounding
            return updates
        updates += done
        settings.report(done)

        change = part.beta - dual.beta[chosen]
        moved = change.nonzero()[0]
        dual.beta[chosen] = part.beta
        dual.residual[:] -= K.weighted_sum(rows[chosen[moved]], change[moved])[rows]


def _working_set(dual: Dual) -> tuple[np.ndarray, float]:
    """The coefficients to improve next, and the widest gap rᵢ − rⱼ of any pair.

    They are those that most want to rise or to fall, and the free ones, which must be able to
    make way for them: left out, they would be pushed off their optimum round after round.
    """
    rising, falling = dual.candidates()
    free = dual.free().nonzero()[0]
    if len(free) > MOST_FREE:
        unrest = abs(dual.residual[free] - dual.residual[free].mean())
        free = free[unrest.argpartition(-MOST_FREE)[-MOST_FREE:]]
    count = max(len(free) // 4, VIOLATORS)
    chosen = np.zeros(len(rising), dtype=bool)
    chosen[rising.argpartition(-count)[-count:]] = True
    chosen[falling.argpartition(count)[:count]] = True
    chosen[free] = True
    return chosen.nonzero()[0], rising.max() - falling.min()


def solve_block(K: np.ndarray, dual: Dual, tol: float, limit: int) -> int:
    """SMO on a block of K that is held whole, with two remedies if it proves slow."""
    diagonal = K.diagonal().copy()
    D = feature_distances(K, diagonal[:, None], diagonal)
    updates = last_newton = 0
    while True:
        # Where pairs keep undoing each other's work, overshooting saves a third of the updates.
        stretch = 1.5 if updates else 1.0
        reachable = max(tol, _rounding(diagonal, dual))
        done = update_pairs(K, D, dual, reachable, min(BATCH, limit - updates), stretch)
        updates += done
        if done < BATCH:
            return updates
        if (
            updates - last_newton >= np.count_nonzero(dual.free()) ** 2 / 40
        ):  # about what Newton's step costs
            newton_step(K, dual)
            last_newton = updates


def _rounding(diagonal: np.ndarray, dual: Dual) -> float:
    """The rounding error in r = target − Kβ. A smaller gap means nothing, and may never close."""
    terms = np.concatenate([dual.beta * diagonal, dual.residual[dual.free()]])
    return 4 * EPSILON * math.sqrt(terms @ terms)
