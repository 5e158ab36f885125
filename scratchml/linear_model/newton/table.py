"""X as Newton's method gets it. Two changes of variable help it, and neither changes the model:

    centre    X·w + b = (X − μ)·w + (b + μ·w), provided that b is not regularized
    rotate    X·w = (X·V)·v for w = V·v. The principal axes V are orthonormal, so ‖w‖ = ‖v‖

The method does not mind the columns' units. It does mind columns that nearly repeat each other,
such as two timestamps, for the Hessian then rounds their difference away. Only such an
*ill-conditioned* table is rotated, or a wide one, which comes out with only n columns.
"""

from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, to_active, to_host
from scratchml.linear_model.newton.checks import check_outliers
from scratchml.numerics.moments import column_moments
from scratchml.validation import check_magnitude


class Intercept(NamedTuple):
    """The intercept is the weight of one more column, which holds `value` in every row."""

    value: float  # 0 for no intercept
    is_regularized: bool


class Table(NamedTuple):
    X: Array  # with the intercept's column last
    mean_squares: Array  # of each column
    intercept: Intercept
    centre: Array  # μ
    axes: Array | None = None  # V
    has_outliers: bool = False
    is_large: bool = False

    @property
    def regularized(self) -> Array:
        """1 for each column whose weight is regularized, and 0 for a free intercept."""
        xp, d = array_module(self.X), self.X.shape[1]
        return (xp.arange(d) < d - 1 + self.intercept.is_regularized).astype(self.X.dtype)

    def to_model(self, w: Array) -> tuple[Array, Array]:
        """The weights and intercepts, for X as it was given, that the rows of w stand for."""
        w = w.astype(np.float64) if self.axes is None else w.astype(np.float64) @ self.axes.T
        return w[:, :-1], self.intercept.value * w[:, -1] - w[:, :-1] @ self.centre

    def from_model(self, coef: Array, intercept: Array) -> Array:
        last = (intercept + coef @ self.centre) / (self.intercept.value or np.inf)
        w = array_module(coef).hstack([coef, last[:, None]])
        return (w if self.axes is None else w @ self.axes).astype(self.X.dtype)

    def on_axes(self, V: Array) -> "Table":
        """The table with its regularized columns rotated. A free intercept stays as it is."""
        if not self.intercept.is_regularized:
            padded = array_module(V).zeros((len(V) + 1, V.shape[1] + 1), V.dtype)
            padded[:-1, :-1], padded[-1, -1] = V, 1
            V = padded
        X = self.X @ V
        return self._replace(X=X, mean_squares=mean_squares(X), axes=V)


def centred_table(X: Array, source: Any, intercept: Intercept, dtype: Any = np.float64) -> Table:
    """X − μ, and the intercept's column. `source` is what the user passed, for its column names."""
    xp, (n, d) = array_module(X), X.shape
    may_centre = bool(intercept.value) and not intercept.is_regularized
    sample = X[:: 1 + n // 2000]  # near the mean is enough
    centre = column_moments(sample).mean if may_centre else xp.zeros(d)
    A = xp.empty((n, d + 1), dtype)
    xp.subtract(X, centre, out=A[:, :d])
    A[:, d] = intercept.value
    squares = mean_squares(A)

    has_outliers, on_host = False, to_host(squares)
    if not on_host.max() < 1e290 or on_host[:d].max() < 1e-260:
        check_magnitude(X, source)
    for j in np.flatnonzero(on_host[:d] * n > 1e8).tolist():
        ordinary = check_outliers(to_host(X[:, j]), source, j)
        has_outliers |= ordinary is not None
        if ordinary is not None and may_centre:  # an outlier drags the mean away from the others
            centre[j] = ordinary
            A[:, j] = X[:, j] - centre[j]
    squares = mean_squares(A) if has_outliers else squares
    return Table(A, squares, intercept, centre, has_outliers=has_outliers)


def well_conditioned(table: Table, penalty: float, given: Any) -> Table:
    """The table, rotated if it needs to be. Regularization adds `penalty` to the diagonal of XᵀX.

    `given` is the dtype that X came in, which says how small a direction is mere rounding.
    """
    xp, (n, d) = array_module(table.X), table.X.shape
    A = table.X[:, : d - 1 + table.intercept.is_regularized]
    if n >= A.shape[1]:
        gram = A.T @ A + (penalty + 1e-300) * xp.eye(A.shape[1])
        scale = gram.diagonal() ** -0.5
        if xp.linalg.eigh(gram * scale * scale[:, None])[0][0] > 1e-7:
            return table

    # With no regularization the units are ours to choose, so let no column be lost beside another.
    lengths = xp.sqrt(n * table.mean_squares[: A.shape[1]])
    least = 0 if penalty else 1e-4 * lengths.max()
    unit = xp.maximum(least / xp.where(lengths > 0, lengths, np.inf), 1)

    # A = U·Σ·Vᵀ. Taking large columns first keeps their rounding errors out of the small ones.
    order = xp.argsort(-lengths, kind="stable")
    A = A.take(order, axis=1) * unit[order]
    R = xp.linalg.qr(A, mode="r") if n > A.shape[1] else A  # the same V from fewer rows
    V, sigma, _ = xp.linalg.svd(R.T, full_matrices=False)
    V = V[xp.argsort(order)] * unit[:, None]

    # Along some axes there is nothing but rounding error, which an unregularized fit would chase.
    stored = 2.0**-24 if given == np.float32 and not penalty else 2.0**-53
    noise = (stored + 1e-14) * lengths
    noise[: d - 1] += stored * n**0.5 * abs(table.centre)
    return table.on_axes(V * (sigma > noise @ abs(V) + 1e-11 * least))


def mean_squares(A: Array) -> Array:
    return array_module(A).einsum("ij,ij->j", A, A) / len(A)


def weighted_rows(X: Array, y: Array, weights: Array | None) -> tuple[Array, Array, Array]:
    """X, y and the weights, without the rows of zero weight: they may hold anything."""
    if weights is None:
        return X, to_active(y), array_module(X).ones(len(X))
    kept = array_module(X).flatnonzero(weights != 0)
    if len(kept) == 0:
        raise ValueError(
            "sample_weight times class_weight is zero for every row. Give some a positive weight."
        )
    y = to_active(y)
    return (X, y, weights) if len(kept) == len(X) else (X[kept], y[kept], weights[kept])
