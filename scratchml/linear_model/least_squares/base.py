"""The first and last steps of `fit`, for every model that minimises the squared error.

Whatever w is, the best intercept makes the fit pass through the means: b = ȳ − x̄·w. So we centre
the data, find w alone, and add b afterwards. That also keeps b out of the penalty.
"""

from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.linear_model.base import LinearRegressor
from scratchml.linear_model.least_squares.fast.tall import fewer_rows
from scratchml.numerics.moments import centred
from scratchml.paths import is_large
from scratchml.validation import as_sample_weight, as_targets, column_label


class Problem(NamedTuple):
    """Minimise ‖Aw − y‖² plus a penalty, for each column y of Y."""

    A: Array  # (rows, features)
    Y: Array  # (rows, outputs)
    x_mean: Array
    y_mean: Array  # one number for a flat y
    total: float  # the number of rows, or their total weight
    dtype: type  # of coef_
    is_large: bool


class SquaredErrorModel(LinearRegressor):
    _multi_output = True
    fit_intercept: bool

    def _problem(
        self, X: Any, y: Any, sample_weight: Any, alpha: float = 0.0, keep_rows: bool = False
    ) -> Problem:
        """Check and centre the data. `alpha` is the least L2 penalty that will be applied."""
        table = self._fit_features(X, "any", order="K")
        (n, d), dtype = table.shape, np.float32 if table.dtype == np.float32 else np.float64
        targets = as_targets(y, n, self._multi_output)
        weights = as_sample_weight(sample_weight, n)
        y_mean, Y = self._centred(targets.reshape(n, -1), weights, y, "y")

        large, small_table = is_large(max(n, d) * d * (d + 20), threshold=1e7), None
        if large and n > 2 * d and not keep_rows:
            small_table = fewer_rows(table, Y, weights, self.fit_intercept, alpha)
        if small_table:
            x_mean, A, Y = small_table
        else:
            x_mean, A = self._centred(table, weights, X, "X")
            if weights is not None:  # sᵢ·(aᵢ·w − yᵢ)² = (√sᵢ·aᵢ·w − √sᵢ·yᵢ)²
                A, Y = A * weights[:, None] ** 0.5, Y * weights[:, None] ** 0.5
        total = n if weights is None else float(weights.sum())
        return Problem(A, Y, x_mean, y_mean.reshape(targets.shape[1:]), total, dtype, large)

    @np.errstate(over="ignore", invalid="ignore")  # the check reports it
    def _centred(self, table: Array, weights: Any, source: Any, name: str) -> tuple[Array, Array]:
        if self.fit_intercept:
            mean, A = centred(table, weights)
        else:
            mean, A = array_module(table).zeros(table.shape[1]), table.astype(np.float64)
        check_squares(A, source, name)
        return mean, A

    def _store(self, problem: Problem, W: Array, flat: bool) -> None:
        """Keep the weights W, (features, outputs), and the intercept that goes with them."""
        if not (np.abs(W := to_host(W)) <= np.finfo(problem.dtype).max).all():
            raise ValueError(
                f"The weights overflow {problem.dtype.__name__}, since y is so large beside X. "
                "Change the unit of y, or put a StandardScaler before this model."
            )
        rows = W.T.astype(problem.dtype, order="C")
        self.coef_ = rows[0] if flat else rows

        # b = ȳ − x̄·w. It stays float64, since far from the origin it must cancel a large x·w.
        x_mean, y_mean = to_host(problem.x_mean), to_host(problem.y_mean)
        b = y_mean - (rows @ x_mean).reshape(y_mean.shape)
        self.intercept_ = b if self.fit_intercept else 0.0


def check_squares(A: Array, source: Any, name: str) -> None:
    """Raise if the squares of some column overflow or vanish."""
    squares = to_host(array_module(A).einsum("ij,ij->j", A, A))
    suspects = np.flatnonzero(~((squares > 1e-280) & (squares < 1e300)))
    if len(suspects) and len(bad := suspects[to_host(A.any(axis=0))[suspects]]):
        size = "small" if squares[bad[0]] < 1 else "large"
        raise ValueError(
            f"The values in {column_label(source, bad[0])} of {name} are too {size} to square. "
            "Change the unit of that column, with StandardScaler for example."
        )
