"""The first stage of design.py: a centred copy of X, and what its columns' sizes say about it.

Most tables pass straight through. The rest of this file is for those that do not: a column that
dwarfs the others, holds a wild value, or is too large or too tiny to square.
"""

from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.numerics.moments import column_means
from scratchml.numerics.newton.outliers import find_outliers


class Intercept(NamedTuple):
    """The intercept is the weight of one more column, which holds `value` in every row."""

    value: float  # 0 for no intercept
    penalised: bool


class Columns(NamedTuple):
    table: Array  # (n, d + 1): X − μ, and the intercept's column
    squares: Array  # (d + 1,): each column's sum of squares
    centre: Array  # (d,): μ
    is_well_scaled: bool
    n_wild: int  # how many columns hold an outlier


def centred_columns(X: Array, intercept: Intercept, penalty: float, try_float32: bool) -> Columns:
    """`penalty` is the curvature that the L2 penalty adds to each column's `squares`."""
    xp, d = array_module(X), X.shape[1]
    may_centre = intercept.value and not intercept.penalised
    centre = column_means(X) if may_centre else xp.zeros(d)
    A, squares = _shifted(X, centre, intercept.value, np.float32 if try_float32 else np.float64)

    on_host = to_host(squares)
    wild, ordinary = find_outliers(X, on_host[:d], penalty)
    is_well_scaled = not len(wild) and _is_well_scaled(on_host[: d + intercept.penalised], penalty)
    if len(wild) and may_centre:  # taking away a huge mean would round off the ordinary values
        centre[xp.asarray(wild)] = xp.asarray(ordinary)
    # float32 halves the time of every product, but only well scaled data can afford it.
    if len(wild) or (try_float32 and not is_well_scaled):
        del A
        A, squares = _shifted(X, centre, intercept.value, np.float64)
    _check_range(squares)
    return Columns(A, squares, centre, is_well_scaled, len(wild))


def magnification(A: Array, squares: Array) -> Array:
    """Factors for the columns that rounding would lose beside the largest, or when squared.

    Only with no penalty may we change their units, and only then do such columns matter.
    """
    xp = array_module(A)
    if squares.min() > 1e-8 * squares.max() + 1e-200:
        return xp.ones(len(squares))
    sizes = xp.maximum(A.max(axis=0), -A.min(axis=0))
    least = xp.maximum(1e-4 * sizes.max(), 1e-100)
    return least / xp.where((sizes < least) & (sizes > 1e-300 * xp.maximum(least, 1)), sizes, least)


def rounding_noise(squares: Array, offsets: Array, dtype: Any, is_penalised: bool) -> Array:
    """How long each column's rounding error may be: that of storing it, and our own.

    Centring does not shrink the first kind, so the length of what was taken away counts too.
    With no penalty nothing else stops the fit from chasing rounding, so we allow for more: that of
    float32, and that which the largest column spreads over the others.
    """
    stored = 2.0**-24 if dtype == np.float32 and not is_penalised else 2.0**-53
    noise = (stored + 1e-14) * squares**0.5
    noise[:-1] += stored * abs(offsets)
    return noise if is_penalised else noise + 1e-15 * squares[:-1].max() ** 0.5


def column_squares(A: Array) -> Array:
    return array_module(A).einsum("ij,ij->j", A, A).astype(np.float64)


def _is_well_scaled(squares: np.ndarray, penalty: float) -> bool:
    """Whether no column dwarfs the others, and the penalty keeps the valley from being thin."""
    largest_first = np.sort(squares)[::-1]
    typical = largest_first[(len(squares) + 2) // 4]  # pixels at the border are often blank
    return bool(largest_first[0] / 1e3 <= typical and squares.sum() < 1e9 * penalty)


def _shifted(X: Array, centre: Array, last: float, dtype: Any) -> tuple[Array, Array]:
    """X − centre with one more column that holds `last`, and each column's sum of squares."""
    xp = array_module(X)
    A = xp.empty((len(X), X.shape[1] + 1), dtype)
    with np.errstate(over="ignore"):  # the caller sees an overflow in the sums
        xp.subtract(X, centre, out=A[:, :-1])  # subtracts in float64, and only then rounds
        A[:, -1] = last
        return A, column_squares(A)


def _check_range(squares: Array) -> None:
    if not squares.max() < 1e290:
        raise ValueError(
            f"Column {int(squares.argmax())} of X holds values so large (about 1e145 or more) that "
            "their squares overflow. Scale the features first, with StandardScaler."
        )
