"""New coordinates for a linear model, in which its objective is an easy bowl to descend.

Raw columns make a long, thin valley. A timestamp is nearly a multiple of the intercept's column of
ones, neighbouring pixels nearly repeat each other, and one column may be a billion times another.
Three changes of variable mend that, and none of them changes the model:

    centre    Xw + b = (X − μ)w + (b + μ·w), provided that b is free of the penalty
    rotate    w = Vv, onto principal axes. Columns become orthogonal, and still ‖w‖ = ‖v‖
    scale     vⱼ = unitⱼ·uⱼ, so that every uⱼ starts with a curvature of about 1

The solvers see only the result: a table A with scores z = Au, and the penalty ½ Σ ridgeⱼ·uⱼ².
Time O(n·d·min(n, d)) with the rotation and O(n·d) without. Memory: one copy of X.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.numerics.moments import column_means
from scratchml.numerics.newton.axes import is_round, principal_axes, rotate

SMALL_TABLE = 100_000  # below this many entries the count of calls is the cost, not the arithmetic
MOST_AXES = 2500  # beyond this, finding the axes takes longer than doing without them


class Intercept(NamedTuple):
    """The intercept is the weight of one more column, which holds `value` in every row."""

    value: float  # 0 for no intercept
    penalised: bool


class Design(NamedTuple):
    table: Array  # (n, p): A, with the intercept's column last
    ridge: Array  # (p,): the L2 penalty, ‖w‖² = Σ ridgeⱼ·uⱼ²
    lasso: Array  # (p,): the L1 penalty, ‖w‖₁ = Σ lassoⱼ·|uⱼ|, if there are no axes
    spread: Array  # (p,): the mean square of each column of A
    unit: Array  # (p,)
    axes: Array | None  # V, for the leading columns
    centre: Array  # (d,): μ
    intercept: Intercept
    is_tame: bool  # see `_is_tame`

    def to_model(self, u: Array) -> tuple[Array, Array]:
        """The weights (k, d) and intercepts (k,) that the rows of u stand for, in float64."""
        w = u.astype(np.float64) * self.unit
        if self.axes is not None:
            n_axes = self.axes.shape[1]
            w = array_module(u).concatenate([w[:, :n_axes] @ self.axes.T, w[:, n_axes:]], axis=1)
        return w[:, :-1], self.intercept.value * w[:, -1] - w[:, :-1] @ self.centre

    def from_model(self, coef: Array, intercept: Array) -> Array:
        """The reverse of `to_model`."""
        xp = array_module(coef)
        last = (intercept + coef @ self.centre) / (self.intercept.value or math.inf)
        v = xp.concatenate([coef, last[:, None]], axis=1)
        if self.axes is not None:
            n_columns = len(self.axes)
            v = xp.concatenate([v[:, :n_columns] @ self.axes, v[:, n_columns:]], axis=1)
        return (v / xp.where(self.unit > 0, self.unit, math.inf)).astype(self.table.dtype)


def make_design(
    X: Array, intercept: Intercept, cost: float, *, l2: float, l1: float, allow_float32: bool
) -> Design:
    """Coordinates for  Σ cᵢ·loss(zᵢ) + l2·½‖w‖² + l1·‖w‖₁,  where `cost` is the mean of the cᵢ."""
    xp = array_module(X)
    n, d = X.shape
    centre = column_means(X) if intercept.value and not intercept.penalised else xp.zeros(d)
    n_penalised = d + intercept.penalised

    # float32 halves the time of every product, but only tame data can afford it.
    try_float32 = allow_float32 and l2 > 0 and not l1 and X.size > SMALL_TABLE
    A, squares = _centred(X, centre, intercept.value, np.float32 if try_float32 else np.float64)
    is_tame = _is_tame(to_host(squares[:n_penalised]), l2 / cost)
    if try_float32 and not is_tame:
        del A
        A, squares = _centred(X, centre, intercept.value, np.float64)
    _check_range(squares)

    axes = None  # ‖w‖₁ does change under a rotation, so an L1 penalty rules one out
    if not l1 and min(n, d) <= MOST_AXES and not (is_tame and X.size > SMALL_TABLE and is_round(A)):
        # With no penalty nothing else would stop the fit from chasing float32's rounding.
        noise = _rounding(squares, centre * n**0.5, np.float64 if l2 else X.dtype)
        axes = principal_axes(A[:, :n_penalised], l2 / cost, noise[:n_penalised])
        A = rotate(A, axes)
        squares, n_penalised = _column_squares(A), axes.shape[1]

    penalised = xp.arange(len(squares)) < n_penalised
    is_empty = squares == 0  # such a column gets the unit 0, and any ridge will hold its u at 0
    unit = 1 / xp.sqrt(xp.where(is_empty, math.inf, cost * squares + l2 * penalised))
    A *= unit.astype(A.dtype)
    ridge = (l2 * penalised * unit * unit + is_empty).astype(A.dtype)
    spread = (squares / n * unit * unit).astype(A.dtype)
    return Design(A, ridge, l1 * penalised * unit, spread, unit, axes, centre, intercept, is_tame)


def _is_tame(squares: np.ndarray, penalty: float) -> bool:
    """Whether no column dwarfs the others, and the penalty keeps the valley from being thin."""
    largest_first = np.sort(squares)[::-1]
    typical = largest_first[(len(squares) + 2) // 4]  # pixels at the border are often blank
    return bool(largest_first[0] / 1e3 <= typical and squares.sum() < 1e9 * penalty)


def _rounding(squares: Array, offsets: Array, dtype: Any) -> Array:
    """How long each column's rounding error may be: that of storing it in `dtype`, and our own.

    Centring does not shrink the first kind, so the length of what was taken away counts too.
    """
    stored = 2.0**-24 if dtype == np.float32 else 2.0**-53
    noise = (stored + 1e-14) * squares**0.5
    noise[:-1] += stored * abs(offsets)
    return noise


def _centred(X: Array, centre: Array, last: float, dtype: Any) -> tuple[Array, Array]:
    """X − centre with one more column that holds `last`, and each column's sum of squares."""
    xp = array_module(X)
    A = xp.empty((len(X), X.shape[1] + 1), dtype)
    with np.errstate(over="ignore"):  # the caller sees an overflow in the sums
        xp.subtract(X, centre, out=A[:, :-1])  # subtracts in float64, and only then rounds
        A[:, -1] = last
        return A, _column_squares(A)


def _column_squares(A: Array) -> Array:
    return array_module(A).einsum("ij,ij->j", A, A).astype(np.float64)


def _check_range(squares: Array) -> None:
    if not squares.max() < 1e290:
        raise ValueError(
            f"Column {int(squares.argmax())} of X holds values so large (about 1e145 or more) that "
            "their squares overflow. Scale the features first, with StandardScaler."
        )
