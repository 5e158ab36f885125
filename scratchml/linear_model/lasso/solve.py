"""Least squares with an L1 penalty, on a table of any shape.

    minimise  ½‖Aw − y‖² + λ₁‖w‖₁ + ½ λ₂‖w‖²          A: the centred, weighted rows

Multiplied out, this is the problem of numerics/coordinate_descent.py with H = AᵀA + λ₂I and
c = Aᵀy. Only a narrow table gets all of H formed (tables.py).

Forming AᵀA squares the condition number. So we check that rounding cannot have misled the solver,
and where it can, active_set.py finishes the job on A itself.
"""

from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.linear_model.lasso.active_set import small_table, solve_by_active_set
from scratchml.linear_model.lasso.tables import NarrowTable, WideTable
from scratchml.numerics.coordinate_descent import ROUNDING, Penalty, excess_pull
from scratchml.numerics.least_squares.rounding import THIN, is_positive_definite


class SparseFit(NamedTuple):
    coef: np.ndarray  # (d, outputs)
    mean: np.ndarray  # (d,)
    n_iter: list[int]
    gap: np.ndarray  # (outputs,): the objective is at most this far above its minimum
    converged: bool


@np.errstate(over="ignore", invalid="ignore")  # squares that overflow fail `_squares_fit`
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
    n, d = X.shape
    is_narrow = d <= 200 or d <= min(n, 400)
    table = (NarrowTable if is_narrow else WideTable)(X, Y, weights, centre)
    weighted_Y = Y if weights is None else Y * weights[:, None]
    y_squares = to_host(array_module(Y).einsum("ij,ij->j", Y, weighted_Y))
    starts = np.zeros((Y.shape[1], d)) if start is None else start

    small, fits, gaps = None, [], []
    for k, w in enumerate(starts):  # one output at a time
        c = table.cross[:, k]
        is_safe = _squares_fit(table.squares, y_squares[k], c)
        if is_safe:
            fit = table.solve(k, penalty, w, max_iter)
            w, pull = fit.w, c - table.gram_times(fit.w) - penalty.l2 * fit.w
            error = y_squares[k] - w @ (c + pull)  # ‖Aw − y‖² + λ₂‖w‖²
            is_safe = _is_trustworthy(table, n, w, pull, y_squares[k], penalty)
        if not is_safe:
            small = small or small_table(X, Y, weights, centre, penalty)
            fit, pull, error = solve_by_active_set(small, k, penalty, w, max_iter)
        fits.append(fit._replace(w=fit.w if penalty.positive else _with_signed_zeros(fit.w, pull)))
        gaps.append(_duality_gap(fit.w, pull, error, penalty))

    W, n_iter, converged = zip(*fits)
    mean = table.mean if small is None else small.mean
    return SparseFit(np.array(W).T, mean, list(n_iter), np.array(gaps), all(converged))


# ---- Checking the answer


def _duality_gap(w: np.ndarray, pull: np.ndarray, error: float, penalty: Penalty) -> float:
    """A bound on how much lower the objective could go. It is zero at the minimum.

    Any residual whose pull is nowhere above λ₁ proves a lower bound on the objective. We shrink
    our own residual until it qualifies, and subtract its bound from our objective.
    """
    l1 = penalty.l1
    strongest = (pull if penalty.positive else np.abs(pull)).max()
    shrink = l1 / strongest if strongest > l1 > 0 else 1.0
    return max(0, error * (1 - shrink) ** 2 / 2 + l1 * np.abs(w).sum() - shrink * w @ pull)


def _squares_fit(squares: np.ndarray, y_square: float, c: np.ndarray) -> bool:
    """Whether the sums of squares neither overflowed float64 nor vanished."""
    vanished = (np.minimum(squares, y_square) < 1e-290) & (c != 0)
    return bool(np.isfinite(squares.sum() + y_square)) and not vanished.any()


def _is_trustworthy(
    table: NarrowTable | WideTable,
    n_rows: int,
    w: np.ndarray,
    pull: np.ndarray,
    y_square: float,
    penalty: Penalty,
) -> bool:
    """Whether an answer that was found from AᵀA is also the answer for A.

    It is if the rounding errors in the pull are nothing beside λ₁. Failing that, it is if the
    columns in use, with those that came close to entering, are far from collinear.
    """
    size = np.sqrt(np.abs(table.squares))
    rounding = ROUNDING * size * (y_square**0.5 + size @ np.abs(w))
    if rounding.max() <= THIN * penalty.l1 or penalty.l2 > THIN * table.squares.max():
        return True
    is_close = excess_pull(w, pull, penalty.l1, penalty.positive) > -100 * rounding
    columns = np.flatnonzero((w != 0) | (is_close & (size > 0)))
    margin = THIN * table.squares[columns] - penalty.l2
    return len(columns) <= n_rows and is_positive_definite(table.gram_of(columns) - np.diag(margin))


def _with_signed_zeros(w: np.ndarray, pull: np.ndarray) -> np.ndarray:
    """The soft threshold gives sign(z)·0, which is −0. for z < 0, and scikit-learn prints it so."""
    return np.where(w == 0, np.copysign(0, pull), w) if w.any() else w
