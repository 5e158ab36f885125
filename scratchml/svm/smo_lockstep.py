"""SMO (see smo.py) on many small problems at once, one per line of each array.

Twenty classes make 190 one-against-one problems. On arrays of a few hundred numbers, a NumPy call
takes longer to start than to run, so solving them in turn is mostly waiting. Here every problem
makes its next pair update in the same few calls, and all read from one kernel matrix. The pair is
simply the one with the widest gap rᵢ − rⱼ: a better j saves fewer updates than finding it costs.

Problems drop out as they finish. The last few, and any that prove hard, are finished one by one.
It runs on the host: a device computes the matrix, and waits once.
"""

import math

import numpy as np

from scratchml.numerics.kernels import Points
from scratchml.svm.dual import Dual, Settings, Solution, checked_blur
from scratchml.svm.kernel_rows import whole_matrix
from scratchml.svm.smo import FLAT, NEARLY
from scratchml.svm.smo_newton import solve_block

FEW = 6  # with fewer problems than this, one by one is quicker
STEPS = 12  # between two looks at which problems are finished
MOST_STEPS = 300  # a problem that needs more is hard


def solve_together(points: Points, sides: np.ndarray, dual: Dual, settings: Settings) -> Solution:
    """`points` come in groups of equal size, and problem p is about the two groups `sides[p]`."""
    K = whole_matrix(points)
    size = dual.beta.shape[1] // 2
    rows = (sides[:, :, None] * size + np.arange(size)).reshape(dual.beta.shape)  # of K
    updates = np.zeros(len(sides), dtype=int)

    live, steps = (dual.gap() >= settings.tol).nonzero()[0], 0
    while len(live) >= FEW and (count := min(STEPS, MOST_STEPS - steps, settings.limit - steps)):
        part = dual.take(live)
        stretch = 1.3 if steps else 1.0  # see `solve_block`
        done = _update_pairs_together(K, sides[live], rows[live], part, count, stretch)
        dual.beta[live], dual.residual[live] = part.beta, part.residual
        checked_blur(part.beta, K.diagonal()[rows[live]], settings)
        steps += count
        updates[live] += done
        settings.report(int(done.sum()))
        live = live[part.gap() >= settings.tol]

    for p in live:  # the last few, and the hard ones
        real = (dual.low[p] < dual.high[p]).nonzero()[0]  # without what pads a group to its size
        part, chosen = dual.take((p, real)), rows[p, real]
        block = K.take(chosen, axis=0).take(chosen, axis=1)
        updates[p] += solve_block(block, part, settings._replace(limit=settings.limit - steps))
        dual.beta[p, real], dual.residual[p, real] = part.beta, part.residual
    return dual.solution(updates)


def _update_pairs_together(
    K: np.ndarray, sides: np.ndarray, rows: np.ndarray, dual: Dual, count: int, stretch: float
) -> np.ndarray:
    """Take `count` steps, and return how many of them changed each problem."""
    shape = n_problems, width = rows.shape
    starts = np.arange(n_problems) * width  # i and j are positions in the flattened arrays
    updates = np.zeros(n_problems, dtype=int)
    beta, residual, low, high = (values.ravel() for values in dual)
    # ∞ where a coefficient is at that bound, to keep it from being chosen, and 0 elsewhere.
    no_rise, no_fall = np.where(beta < high, 0, math.inf), np.where(beta > low, 0, math.inf)
    pieces = K.reshape(len(K), -1, width // 2)  # (row, group, column within that group)

    for _ in range(count):
        rising, falling = residual - no_rise, residual + no_fall
        i = starts + rising.reshape(shape).argmax(axis=1)
        j = starts + falling.reshape(shape).argmin(axis=1)
        K_i = pieces[rows.take(i)[:, None], sides].ravel()
        K_j = pieces[rows.take(j)[:, None], sides].ravel()

        gap = np.maximum(rising[i] - falling[j], 0.0)
        best = gap / np.maximum(K_i[i] + K_j[j] - 2 * K_i[j], FLAT)
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        step = np.minimum(stretch * best, np.minimum(room_i, room_j))
        K_i -= K_j
        K_i *= step.repeat(width)
        residual -= K_i

        beta[i] = np.where(step >= NEARLY * room_i, high[i], beta[i] + step)
        beta[j] = np.where(step >= NEARLY * room_j, low[j], beta[j] - step)
        moved = np.concatenate([i, j])
        no_rise[moved] = np.where(beta[moved] < high[moved], 0, math.inf)
        no_fall[moved] = np.where(beta[moved] > low[moved], 0, math.inf)
        updates += step > 0
    return updates
