"""The lasso on a wide table, a few columns at a time.

There H = AᵀA is too large, and most of it belongs to weights that end up zero. So we solve on a
small working set of columns, then ask all the others, with one product Aᵀ(y − Aw), whether they
would move. The keenest join, and when none would, the answer holds for the whole table.

A round costs O(n·d + n·k² + k³) for k columns in the set.
"""

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.linear_model.lasso.dual_newton import solve_for_residual
from scratchml.numerics.coordinate_descent import (
    L1Solution,
    Penalty,
    excess_pull,
    minimise_l1_quadratic,
)
from scratchml.validation import require_memory

JOINERS = 100  # columns added in a round, or as many as are in use if that is more


def solve_on_working_sets(
    A: Array,
    y: Array,
    c: np.ndarray,
    squares: np.ndarray,
    penalty: Penalty,
    w: np.ndarray,
    max_iter: int,
) -> L1Solution:
    """Minimise ½‖Aw − y‖² plus the penalty, from `w`. c = Aᵀy, and `squares` is AᵀA's diagonal."""
    xp = array_module(A)
    n, d = A.shape
    l1, l2, positive = penalty
    w, residual, n_iter = w.copy(), y, 0
    working = _next_set(w, excess_pull(w, c, l1, positive), n)
    while len(working) and n_iter < max_iter:
        # Dividing by λ₂ magnifies rounding errors, so that method needs λ₂ to be of a fair size.
        if len(working) > max(1.2 * n, 200) and l2 > 1e-5 * squares.max():
            rest = solve_for_residual(A, y, penalty, residual, max_iter - n_iter)
            return rest._replace(n_iter=n_iter + rest.n_iter)

        require_memory(32 * len(working) ** 2, "The columns in use", "Raise alpha or l1_ratio.")
        B = A if len(working) == d else A.take(move(working, xp), axis=1)
        H = to_host(B.T @ B) + l2 * np.eye(len(working))
        # With few rows a new H is cheap, and it is not worth finishing on a set that will change.
        rounds = max_iter - n_iter if n > d else 1
        fit = minimise_l1_quadratic(H, c[working], l1, w[working], positive, rounds)
        w[working] = fit.w
        n_iter += max(1, fit.n_iter)

        residual = y - B @ move(fit.w, xp)
        excess = excess_pull(w, to_host(residual @ A) - l2 * w, l1, positive) - 1e-11 * np.abs(c)
        if fit.converged and np.delete(excess, working).max(initial=0) <= 0:
            return L1Solution(w, n_iter, True)
        working = _next_set(w, excess, n)
    return L1Solution(w, n_iter, not len(working))


def _next_set(w: np.ndarray, excess: np.ndarray, n_rows: int) -> np.ndarray:
    """The columns in use and the keenest of the rest, or all if most are going to be needed."""
    used = np.flatnonzero(w)
    if n_rows > len(w) and len(used) > 0.9 * JOINERS and np.mean((w != 0) | (excess > 0)) > 0.5:
        return np.arange(len(w))
    room = max(JOINERS // 2, n_rows - len(used))  # the lasso never needs more columns than rows
    outsiders = np.flatnonzero((w == 0) & (excess > 0))
    keenest = outsiders[np.argsort(-excess[outsiders], kind="stable")]
    return np.union1d(used, keenest[: min(room, max(JOINERS, len(used)))])
