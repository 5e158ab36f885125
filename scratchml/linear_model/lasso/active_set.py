"""The lasso on nearly collinear columns, by Lawson and Hanson's active-set method.

Raw year, year² and year³ differ so little in direction that AᵀA keeps few digits of the difference,
or none. This method never forms it. For the columns in use, B = U·diag(s)·Vᵀ, and with the signs σ
of their weights held fixed, the minimum and its residual are

    w = V·t / s          r = y − U·t          t = Uᵀy − Vᵀ(λ₁σ) / s

That r is right even where the weights are huge and cancel, which y − Bw would not be. The column
that r pulls hardest joins, a weight that would change sign on the way leaves, and so on until no
pull exceeds λ₁. Each change costs an SVD, O(d·k²) for k columns in use, on the host.

As in numerics/least_squares/svd.py, each column is in units of its rounding error: s ≤ 1 is zero.
"""

from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.numerics.coordinate_descent import L1Solution, Penalty, excess_pull
from scratchml.numerics.gram import centred_copy, weigh_rows
from scratchml.numerics.least_squares.rounding import checked_lengths, column_noise, or_one


class SmallTable(NamedTuple):
    A: np.ndarray  # (rows, d), in units of `unit`
    Y: np.ndarray  # (rows, outputs), in units of `y_unit`
    unit: np.ndarray
    y_unit: np.ndarray
    mean: np.ndarray


class Point(NamedTuple):
    w: np.ndarray
    residual: np.ndarray
    error: float  # ‖Aw − y‖² + λ₂‖w‖²
    objective: float


def solve_by_active_set(
    table: SmallTable, k: int, penalty: Penalty, start: np.ndarray, max_iter: int
) -> tuple[L1Solution, np.ndarray, float]:
    """The minimum for output k, with its pull and its error, in the caller's units."""
    A, y, unit, y_unit = table.A, table.Y[:, k], table.unit, table.y_unit[k]
    l1, root_l2 = penalty.l1 / y_unit / unit, penalty.l2**0.5 / unit
    w = np.nan_to_num(start / y_unit * unit, posinf=0, neginf=0)  # any finite start will do
    w = np.maximum(w, 0) if penalty.positive else w
    point = _minimum_within_signs(A, y, l1, root_l2, w, np.sign(w))

    n_iter, converged = 0, False
    while not converged and n_iter < max_iter:
        lower = _with_one_more_column(A, y, l1, root_l2, point, penalty.positive)
        point, converged, n_iter = lower or point, lower is None, n_iter + 1

    w = point.w / unit * y_unit
    pull = point.residual @ A * unit * y_unit - penalty.l2 * w
    return L1Solution(w, n_iter, converged), pull, point.error * y_unit * y_unit


def _with_one_more_column(
    A: np.ndarray, y: np.ndarray, l1: np.ndarray, root_l2: np.ndarray, point: Point, positive: bool
) -> Point | None:
    """A lower point, or None at the minimum."""
    pull = point.residual @ A
    rounding = np.linalg.norm(point.residual) + 0.01  # from the columns, and from y
    excess = np.where(point.w == 0, excess_pull(point.w, pull, l1, positive), 0)
    for j in np.argsort(-excess)[: np.count_nonzero(excess > rounding)]:
        signs = np.sign(point.w)
        signs[j] = np.sign(pull[j])
        trial = _minimum_within_signs(A, y, l1, root_l2, point.w, signs)
        if trial.objective < point.objective:  # otherwise it only repeats the columns in use
            return trial
    return None


def _minimum_within_signs(
    A: np.ndarray,
    y: np.ndarray,
    l1: np.ndarray,
    root_l2: np.ndarray,
    w: np.ndarray,
    signs: np.ndarray,
) -> Point:
    """Head from w for the minimum with these signs. Drop the first weight to hit 0, and repeat."""
    w = w.copy()
    while (used := np.flatnonzero(signs)).size:
        slope = l1[used] * signs[used]
        B = np.vstack([A[:, used], np.diag(root_l2[used])])  # λ₂ as more equations, √λ₂·w = 0
        U, s, Vt = np.linalg.svd(B, full_matrices=False)
        if s[-1] > 1:
            t = y @ U[: len(y)] - Vt @ slope / s
            target = t / s @ Vt
            if (target * signs[used] >= 0).all():
                w[used] = target
                r = np.append(y, np.zeros(len(used))) - U @ t
                return Point(w, r[: len(y)], r @ r, r @ r / 2 + slope @ target)
            step = target - w[used]
        else:  # this mix of columns cancels, so it is free: go the way that shrinks the weights
            step = -Vt[-1] * np.copysign(1, Vt[-1] @ (slope if slope.any() else signs[used]))

        shrinking = np.flatnonzero(step * signs[used] < 0)
        distances = -w[used[shrinking]] / step[shrinking]
        w[used] += distances.min() * step
        leaving = used[shrinking[distances.argmin()]]
        w[leaving] = signs[leaving] = 0
        w[w * signs < 0] = 0  # one that tied with it, but for rounding
    return Point(w, y, y @ y, y @ y / 2)


def small_table(
    X: Array, Y: Array, weights: Array | None, centre: bool, penalty: Penalty
) -> SmallTable:
    """The same problem on the host, with no more rows than it has columns and outputs."""
    xp, d = array_module(X), X.shape[1]
    mean, A = centred_copy(X, weights, centre)
    both = weigh_rows(xp.concatenate([A, Y], axis=1), weights)
    lengths = checked_lengths(both)
    noise = column_noise(X, weights, mean, lengths[:d], penalised=penalty.l1 + penalty.l2 > 0)
    noise += 1e-13 * penalty.l2**0.5  # √λ₂ will be one more entry of each column
    units = or_one(xp.concatenate([noise, lengths[d:]]))
    both /= units
    if len(both) > both.shape[1]:  # [A Y] = QR, and Q changes no length
        both = xp.linalg.qr(both, mode="r")
    both, units = to_host(both), to_host(units)
    return SmallTable(both[:, :d], both[:, d:], units[:d], units[d:], to_host(mean))
