"""The steps of smo.py for all pairs of classes at once, with a line of each array for each.

Ten classes make 45 machines. On a few hundred numbers a NumPy call takes longer to start than to
run, so here one call serves every machine, and all of them read from one kernel matrix. As in
in_place.py, β = αy lies between a floor and a ceiling.
"""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.svm.fast.rbf_product import prepare
from scratchml.svm.smo import State
from scratchml.svm.stopping import Limits

FEWEST_CLASSES = 5  # with fewer, one machine at a time is as quick
MOST_ROWS = 4000  # keeps K under 130 MB


def converge_together(
    kernel: Any, X: Array, codes: np.ndarray, C: np.ndarray, limits: Limits
) -> dict[int, tuple[State, int]]:
    """Where SMO ends for each pair, and its steps. Large or hard pairs are left out."""
    k, size = int(codes.max()) + 1, int(np.bincount(codes).max())
    if k < FEWEST_CLASSES or k * size > min(MOST_ROWS, 2 * len(X)):
        return {}

    # Rows are in the order of `pair_problems`. A small class is padded with −1, whose C is 0.
    members = np.full((k, size), -1)
    for code, line in enumerate(members):
        rows = np.flatnonzero(codes == code)
        line[: len(rows)] = rows[::-1]
    K = kernel_by_class(kernel, X, members)
    diagonal = K.reshape(k * size, -1).diagonal().reshape(k, size)
    if not C.max() * abs(diagonal).max() < 1e10 * limits.tol:  # `converge` watches the rounding
        return {}

    # Each array has a line for each pair that is still `live`. `sides` holds its two classes, and
    # `half` is half the diagonal of its K.
    sides, y = np.column_stack(np.triu_indices(k, 1)[::-1]), np.repeat([-1.0, 1.0], size)
    rows, half = (part[sides].reshape(len(sides), -1) for part in (members, diagonal / 2))
    bound = np.where(rows >= 0, C[rows], 0) * y
    beta, floor, ceiling = 0 * half, np.minimum(bound, 0), np.maximum(bound, 0)
    E_up, E_down = np.where(ceiling > 0, -y, np.inf), np.where(floor < 0, -y, -np.inf)
    live, ends = np.arange(len(sides)), {}
    for count in range(int(min(limits.max_iter, 10 * size))):
        # 1. Set aside the pairs that meet the KKT conditions.
        p, i = np.arange(len(live)), E_up.argmin(axis=1)
        lowest, highest = E_up[p, i], E_down.max(axis=1)
        if (is_done := highest - lowest < limits.tol).any():
            for q in np.flatnonzero(is_done):
                real, E = rows[live[q]] >= 0, np.where(E_up[q] < np.inf, E_up[q], E_down[q])
                b, violation = -(lowest[q] + highest[q]) / 2, highest[q] - lowest[q]
                ends[live[q]] = State(abs(beta[q, real]), E[real], b, violation, ()), count
                limits.report(count)
            arrays = live, sides, half, beta, floor, ceiling, E_up, E_down, i, lowest
            live, sides, half, beta, floor, ceiling, E_up, E_down, i, lowest = (
                array[~is_done] for array in arrays
            )
            if not len(p := p[: len(live)]):
                break

        # 2. Choose each row i's partner j.
        K_i = K_rows(K, sides, i)
        half_eta = np.maximum(half - K_i + half[p, i, None], 5e-13)
        j = ((E_down - lowest[:, None]) / np.sqrt(half_eta)).argmax(axis=1)

        # 3. Add the step to βᵢ and take it from βⱼ, as far as their bounds allow.
        b_i, b_j, top, bottom = beta[p, i], beta[p, j], ceiling[p, i], floor[p, j]
        step = (E_down[p, j] - lowest) / (2 * half_eta[p, j])
        step = np.minimum(step, np.minimum(top - b_i, b_j - bottom))
        reach = step + 1e-12 * (abs(b_i) + abs(b_j) + step)  # with a margin for rounding
        at_top, at_bottom = top - b_i <= reach, b_j - bottom <= reach
        beta[p, i] = np.where(at_top, top, b_i + step)
        beta[p, j] = np.where(at_bottom, bottom, b_j - step)

        # 4. E ← E + step·(Kᵢ − Kⱼ). Now βᵢ can go down and βⱼ up, but neither past its bound.
        change = K_i - K_rows(K, sides, j)
        change *= step[:, None]
        E_up += change
        E_down += change
        E_down[p, i], E_up[p, j] = E_i, E_j = E_up[p, i], E_down[p, j]
        E_up[p, i], E_down[p, j] = np.where(at_top, np.inf, E_i), np.where(at_bottom, -np.inf, E_j)
    return ends


def kernel_by_class(kernel: Any, X: Array, members: np.ndarray) -> np.ndarray:
    """K for all the rows, on the host: (classes · size, classes, size)."""
    k, size = members.shape
    kernel, X, _ = prepare(kernel, X)
    K, points = array_module(X).empty((k, size, k, size)), X[members]
    for a, b in combinations_with_replacement(range(k), 2):
        K[a, :, b] = block = kernel(points[a], points[b])
        K[b, :, a] = block.T
    return to_host(K).reshape(k * size, k, size)


def K_rows(K: np.ndarray, sides: np.ndarray, i: np.ndarray) -> np.ndarray:
    """For each pair p, row i[p] of its own kernel matrix: (pairs, 2 · size)."""
    size = K.shape[2]
    row = sides[np.arange(len(i)), i // size] * size + i % size
    return K[row[:, None], sides].reshape(len(i), -1)
