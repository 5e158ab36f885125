"""Solving an SVM's dual problem (dual.py) without ever holding its n × n kernel matrix.

Each round picks the few hundred coefficients that are furthest from optimal, the working set, and
lets SMO improve them on their own small block of K. Only then are all n residuals brought up to
date, by matrix products. So the step-by-step work stays small, and the heavy work is done in the
large pieces that BLAS and GPUs are good at. A small problem is one working set, and one round.

A round costs O(n·d) for each coefficient that moved, and most support vectors move a few times:
O(n·s·d) in all for s support vectors. A device waits twice a round, for the block and the update.
The version that holds all of K is tests/reference/kernel_svm.py.
"""

import numpy as np

from scratchml.numerics.kernels import Points
from scratchml.svm.dual import Dual, Settings, Solution
from scratchml.svm.kernel_rows import KernelRows
from scratchml.svm.smo_newton import solve_block

WHOLE = 400  # up to this many coefficients are all one working set
VIOLATORS = 64  # the fewest that a working set takes from each side
MOST_FREE = 2000  # keeps a block of K, with its distances, under 150 MB


def solve_dual(points: Points, dual: Dual, settings: Settings) -> Solution:
    """Find β and b. Coefficient i belongs to point i mod n, so a point may have several."""
    K = KernelRows(points, settings.cache_bytes)
    rows = np.arange(len(dual.beta)) % K.n
    if len(rows) <= WHOLE:
        updates = solve_block(K.block(rows), dual, settings)
    else:
        updates = _solve_in_rounds(K, rows, dual, settings)
    return dual.solution(updates)


def _solve_in_rounds(K: KernelRows, rows: np.ndarray, dual: Dual, settings: Settings) -> int:
    updates = 0
    while True:
        chosen, gap = _working_set(dual)
        if gap < settings.tol:
            return updates
        # The rest of the problem is about to move the goal, so a rough answer will do.
        part, rough = dual.take(chosen), max(settings.tol / 2, gap / 10)
        this_round = settings._replace(tol=rough, limit=settings.limit - updates)
        updates += solve_block(K.block(rows[chosen]), part, this_round)

        change = part.beta - dual.beta[chosen]
        moved = change.nonzero()[0]
        if len(moved) == 0:  # the limit is reached, or all that is left of the gap is rounding
            return updates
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
