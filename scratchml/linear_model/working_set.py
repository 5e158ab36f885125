"""Least squares with an L1 penalty, on a table of any width.

    minimise  ½‖Aw − y‖² + λ₁‖w‖₁ + ½ λ₂‖w‖²          A: the centred, weighted rows

Multiplied out, this is the problem of numerics/coordinate_descent.py with H = AᵀA + λ₂I and
c = Aᵀy. For a narrow table we form H once, in O(n·d²), and never look at the rows again.

For a wide table H is too large, and most of it belongs to weights that end up zero. So we solve
on a small working set of columns, then ask all the others, with one product Aᵀ(y − Aw), whether
they would move. The keenest join, and when none would, the answer holds for the whole table.
A round costs O(n·d + n·k²) for k columns, and the table is copied once.
"""

from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.linear_model.dual_newton import solve_for_residual
from scratchml.numerics.coordinate_descent import (
    L1Solution,
    excess_pull,
    minimise_l1_quadratic,
    strongest_outsiders,
)
from scratchml.numerics.gram import centred_copy, centred_gram, weigh_rows
from scratchml.validation import require_memory

NARROW = 200  # up to this many columns, or twice as many if tall, the whole of H is cheap
JOINERS = 100  # columns added in a round, or as many as are in use if that is more


class Penalty(NamedTuple):
    l1: float
    l2: float
    positive: bool


class SparseFit(NamedTuple):
    coef: np.ndarray  # (d, outputs)
    mean: np.ndarray  # (d,)
    n_iter: list[int]
    gap: np.ndarray  # (outputs,): the objective is at most this far above its minimum
    converged: bool


@np.errstate(over="ignore", invalid="ignore")  # squares that overflow are refused by _check_range
def solve_elastic_net(
    X: Array,
    Y: Array,
    weights: Array | None,
    penalty: Penalty,
    centre: bool,
    start: np.ndarray | None = None,
    max_iter: int = 1000,
) -> SparseFit:
    """The best w for each column of Y, which must be centred already if X is to be."""
    xp = array_module(X)
    starts = np.zeros((Y.shape[1], X.shape[1])) if start is None else start
    targets = weigh_rows(Y.copy(), weights).T
    y_squares = to_host(xp.einsum("ij,ij->i", targets, targets))
    if X.shape[1] <= min(max(len(X), NARROW), 2 * NARROW):
        mean, gram, cross = map(to_host, centred_gram(X, weights, Y, centre)[:3])
        cs = cross.T
        _check_range(gram.diagonal(), y_squares, cs, penalty)
        H = gram + penalty.l2 * np.eye(len(gram))
        fits = [
            minimise_l1_quadratic(H, c, penalty.l1, w, penalty.positive, max_iter)
            for c, w in zip(cs, starts)
        ]
        W = np.array([fit.w for fit in fits])  # (outputs, d)
        pulls = cs - W @ H
    else:
        mean, A = centred_copy(X, weights, centre)
        weigh_rows(A, weights)
        cs, squares = to_host(targets @ A), to_host(xp.einsum("ij,ij->j", A, A))
        _check_range(squares, y_squares, cs, penalty)
        fits = [
            _solve_on_working_sets(A, y, c, squares.max(), penalty, w, max_iter)
            for y, c, w in zip(targets, cs, starts)
        ]
        W = np.array([fit.w for fit in fits])
        pulls = to_host((targets - move(W, xp) @ A.T) @ A) - penalty.l2 * W

    gaps = np.array([_duality_gap(*output, penalty) for output in zip(W, pulls, cs, y_squares)])
    _, n_iter, converged = zip(*fits)
    if not penalty.positive:  # sign(z)·0 is −0. for a negative pull, and scikit-learn prints it so
        W = np.where((W == 0) & W.any(axis=1, keepdims=True), np.copysign(0, pulls), W)
    return SparseFit(W.T, to_host(mean), list(n_iter), gaps, all(converged))


def _solve_on_working_sets(
    A: Array,
    y: Array,
    c: np.ndarray,
    largest: float,
    penalty: Penalty,
    w: np.ndarray,
    max_iter: int,
) -> L1Solution:
    """One output, starting from `w`. `largest` is the greatest sum of squares of any column."""
    xp = array_module(A)
    n, d = A.shape
    l1, l2, positive = penalty
    w, residual, n_iter = w.copy(), y, 0
    working = _next_set(w, excess_pull(w, c, l1, positive), n)
    while len(working) and n_iter < max_iter:
        # Dividing by λ₂ magnifies rounding errors, so that method needs λ₂ to be of a fair size.
        if len(working) > max(1.2 * n, NARROW) and l2 > 1e-5 * largest:
            rest = solve_for_residual(A, y, l1, l2, positive, residual, max_iter - n_iter)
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
    return np.union1d(used, strongest_outsiders(w, excess, at_least=JOINERS)[:room])


def _duality_gap(
    w: np.ndarray, pull: np.ndarray, c: np.ndarray, y_squared: float, penalty: Penalty
) -> float:
    """A bound on how much lower the objective could go. It is zero at the minimum.

    Any residual whose pull is nowhere above λ₁ proves a lower bound on the objective. We shrink
    our own residual until it qualifies, and subtract its bound from our objective.
    """
    l1 = penalty.l1
    strongest = (pull if penalty.positive else np.abs(pull)).max()
    shrink = l1 / strongest if strongest > l1 > 0 else 1.0
    residual_squared = y_squared - w @ (c + pull)
    return max(
        0, residual_squared * (1 - shrink) ** 2 / 2 + l1 * np.abs(w).sum() - shrink * w @ pull
    )


def _check_range(
    squares: np.ndarray, y_squares: np.ndarray, cs: np.ndarray, penalty: Penalty
) -> None:
    vanished = (squares + penalty.l2 < 1e-290) & (np.abs(cs) > penalty.l1)
    if vanished.any() or not np.isfinite(squares.sum() + y_squares.sum()):
        raise ValueError(
            "X or y is so large (over 1e150) or so small (under 1e-145) that its squares do not "
            "fit in float64. Change its unit, or put a StandardScaler before this model."
        )
