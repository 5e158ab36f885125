"""Decomposition (Osuna, Freund and Girosi, 1997; Joachims, 1999): SMO on a few rows at a time.

Each round picks the few hundred α that violate the KKT conditions most, the *working set*, and lets
smo.py improve them on their own small block of K. Only then are all n errors updated, by matrix
products. So the step-by-step work stays small, and the heavy work suits BLAS and GPUs.

Most support vectors move a few times, which costs O(n·s·d) in all for s of them.
"""

import numpy as np

from scratchml.svm.fast.in_place import take_steps
from scratchml.svm.fast.kernel_cache import KernelCache
from scratchml.svm.smo import State, can_move
from scratchml.svm.stopping import Limits, check_errors, converge

VIOLATORS = 64  # the fewest that a working set takes from each side
MOST_FREE = 2000  # keeps a block of K under 100 MB


def converge_in_rounds(
    K: KernelCache, y: np.ndarray, C: np.ndarray, target: np.ndarray, limits: Limits
) -> tuple[State, int]:
    """Where SMO ends, and how many steps it took. αᵢ belongs to row i mod n of K."""
    rows = np.arange(len(y)) % len(K.X)
    alpha, E, n_steps, largest = np.zeros(len(y)), -target, 0, 0.0
    while True:
        chosen, state = working_set(alpha, y, C, E)
        if state.violation < limits.tol:
            break

        # The other rows are about to move the goal, so a rough answer will do.
        tol = max(limits.tol / 2, state.violation / 10)
        rough = limits._replace(tol=tol, max_iter=limits.max_iter - n_steps)
        block = K.block(rows[chosen])
        start = alpha[chosen], E[chosen]
        end, count = converge(block, y[chosen], C[chosen], *start, rough, take_steps)
        n_steps, largest = n_steps + count, max(largest, block.diagonal().max())

        change = (end.alpha - alpha[chosen]) * y[chosen]
        if not change.any():  # max_iter is reached, or all that is left is rounding
            break
        alpha[chosen] = end.alpha
        E = E + K.weighted_sum(rows[chosen[change != 0]], change[change != 0])[rows]

    if largest > 1e4 and alpha.any():  # the check is a pass over K, and small values do not need it
        afresh = K.weighted_sum(rows[alpha > 0], (alpha * y)[alpha > 0])[rows] - target
        check_errors(E, afresh, limits)
    return state, n_steps


def working_set(
    alpha: np.ndarray, y: np.ndarray, C: np.ndarray, E: np.ndarray
) -> tuple[np.ndarray, State]:
    """The α to improve next, and the state of the whole problem.

    They are the worst violators, and the free α, which must be able to make way for them.
    """
    up, down = can_move(alpha, y, C)
    E_up, E_down = np.where(up, E, np.inf), np.where(down, E, -np.inf)
    free = np.flatnonzero(up & down)
    if len(free) > MOST_FREE:
        free = free[abs(E[free] - E[free].mean()).argpartition(-MOST_FREE)[-MOST_FREE:]]
    count = min(max(len(free) // 4, VIOLATORS), len(y))
    chosen = np.zeros(len(y), dtype=bool)
    chosen[free] = chosen[E_up.argpartition(count - 1)[:count]] = True
    chosen[E_down.argpartition(-count)[-count:]] = True
    lowest, highest = float(E_up.min()), float(E_down.max())
    state = State(alpha, E, -(lowest + highest) / 2, highest - lowest, pair=())
    return np.flatnonzero(chosen), state
