"""Linear regression: the w and b that minimise the squared error, with an optional penalty.

    Σᵢ sᵢ (xᵢ·w + b − yᵢ)² + α‖w‖²          sᵢ: the weight of row i

Whatever w is, the best b makes the fit pass through the means: b = ȳ − x̄·w. So we centre the data,
find w alone, and add b afterwards. That also keeps b out of the penalty. For the centred table A,

    (AᵀA + αI) w = Aᵀy

and numerics/least_squares/normal_equations.py solves that.
"""

import warnings
from typing import Any, NamedTuple, Self

import numpy as np

from scratchml.backend import Array, to_host
from scratchml.base import all_or_nothing
from scratchml.exceptions import ConvergenceWarning
from scratchml.linear_model.base import LinearRegressor
from scratchml.linear_model.lasso.solve import solve_elastic_net
from scratchml.numerics.coordinate_descent import Penalty
from scratchml.numerics.gram import centred_copy
from scratchml.numerics.least_squares.normal_equations import solve_least_squares
from scratchml.numerics.least_squares.svd import LeastSquares
from scratchml.validation import as_numbers, as_sample_weight, as_targets
from scratchml.validation.parameters import (
    BOOLEAN,
    INTEGER,
    NON_NEGATIVE,
    NONE,
    SEED,
    Rule,
    one_of,
    whole,
)


class Problem(NamedTuple):
    X: Array  # (n, d), as given: the solvers centre it a block at a time
    Y: Array  # (n, outputs), centred
    weights: Array | None
    y_mean: np.ndarray  # one number for a flat y, and otherwise (outputs,)


class SquaredErrorModel(LinearRegressor):
    """The first and last steps of `fit`, which are the same whatever the penalty."""

    _multi_output = True
    fit_intercept: bool

    def _problem(self, X: Any, y: Any, sample_weight: Any) -> Problem:
        table = self._fit_features(X, "any", order="K")
        targets = as_targets(y, len(table), multi_output=True)
        weights = as_sample_weight(sample_weight, len(table))
        y_mean, Y = centred_copy(targets.reshape(len(table), -1), weights, self.fit_intercept)
        return Problem(table, Y, weights, to_host(y_mean).reshape(targets.shape[1:]))

    def _solve(
        self, X: Array, Y: Array, weights: Array | None, alpha: float, positive: bool
    ) -> LeastSquares:
        if not positive:
            return solve_least_squares(X, Y, weights, alpha, self.fit_intercept)
        # A floor at zero leaves no closed form. The lasso's solver knows how to stop weights there.
        fit = solve_elastic_net(X, Y, weights, Penalty(0, alpha, positive), self.fit_intercept)
        if not fit.converged:
            message = "The fit with positive=True did not converge. Drop collinear columns."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return LeastSquares(fit.coef, fit.mean)

    def _store(self, problem: Problem, coef: Array, x_mean: Array, flat: bool) -> None:
        """Keep `coef`, of shape (d, outputs), and the intercept that goes with it."""
        dtype = np.float32 if problem.X.dtype == np.float32 else np.float64
        if not (np.abs(coef := to_host(coef)) <= np.finfo(dtype).max).all():
            raise ValueError(
                f"The weights overflow {dtype.__name__}, since y is so large beside X. "
                "Change the unit of y, or put a StandardScaler before this model."
            )
        rows = coef.T.astype(dtype, order="C")  # (outputs, d)
        self.coef_ = rows[0] if flat else rows
        # b is worked out from the rounded w and stays float64. Far from the origin it has to
        # cancel a large x·w, and float32 would leave little of the prediction.
        x_part = (rows @ to_host(x_mean)).reshape(problem.y_mean.shape)
        self.intercept_ = problem.y_mean - x_part if self.fit_intercept else 0.0


class LinearRegression(SquaredErrorModel):
    """Ordinary least squares. Where several w fit equally well, it gives the shortest.

    `positive` keeps every weight at or above zero. `copy_X`, `tol` and `n_jobs` change nothing:
    X is never edited, and a direction is dropped only when it is rounding noise.

    >>> model = LinearRegression().fit([[0], [1], [2]], [1, 3, 5])
    >>> model.coef_, model.predict([[10]])
    (array([2.]), array([21.]))
    """

    _rules = {
        "fit_intercept": BOOLEAN,
        "copy_X": BOOLEAN,
        "tol": NON_NEGATIVE,
        "n_jobs": INTEGER | NONE,
        "positive": BOOLEAN,
    }

    def __init__(
        self,
        *,
        fit_intercept: bool = True,
        copy_X: bool = True,
        tol: float = 1e-6,
        n_jobs: int | None = None,
        positive: bool = False,
    ) -> None:
        self.fit_intercept = fit_intercept
        self.copy_X = copy_X
        self.tol = tol
        self.n_jobs = n_jobs
        self.positive = positive

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, Y, weights, y_mean = problem = self._problem(X, y, sample_weight)
        solution = self._solve(X, Y, weights, 0.0, self.positive)
        self._store(problem, solution.coef, solution.mean, flat=y_mean.ndim == 0)
        if self.positive:  # that solver never learns these two
            vars(self).pop("rank_", None)
            vars(self).pop("singular_", None)
        else:
            self.rank_ = solution.rank
            self.singular_ = to_host(solution.singular).astype(self.coef_.dtype)
        return self


def _all_non_negative(alphas: Any) -> bool:
    return np.ndim(alphas) == 1 and all(map(NON_NEGATIVE.accepts, alphas))


class Ridge(SquaredErrorModel):
    """Least squares plus α‖w‖², which shrinks the weights. `alpha` may hold one α per output.

    Every `solver` leads to the same minimum and we solve for it directly, so that option,
    `max_iter`, `tol` and `random_state` change nothing.

    >>> Ridge(alpha=2).fit([[0], [1], [2]], [1, 3, 5]).coef_
    array([1.])
    """

    _rules = {
        "alpha": NON_NEGATIVE | Rule("a list of them, one per output", _all_non_negative),
        "fit_intercept": BOOLEAN,
        "copy_X": BOOLEAN,
        "max_iter": whole(1) | NONE,
        "tol": NON_NEGATIVE,
        "solver": one_of("auto", "svd", "cholesky", "lsqr", "sparse_cg", "sag", "saga", "lbfgs"),
        "positive": BOOLEAN,
        "random_state": SEED,
    }

    def __init__(
        self,
        alpha: Any = 1.0,
        *,
        fit_intercept: bool = True,
        copy_X: bool = True,
        max_iter: int | None = None,
        tol: float = 1e-4,
        solver: str = "auto",
        positive: bool = False,
        random_state: Any = None,
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.copy_X = copy_X
        self.max_iter = max_iter
        self.tol = tol
        self.solver = solver
        self.positive = positive
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, Y, weights, _ = problem = self._problem(X, y, sample_weight)
        alphas = as_numbers(self.alpha, "alpha").ravel().tolist()
        if len(alphas) not in (1, Y.shape[1]):
            raise ValueError(
                f"alpha holds {len(alphas)} penalties but y has {Y.shape[1]} outputs. "
                "Pass one number, or one per output."
            )
        outputs = [Y] if len(alphas) == 1 else [Y[:, k : k + 1] for k in range(len(alphas))]
        fits = [self._solve(X, y, weights, a, self.positive) for y, a in zip(outputs, alphas)]
        coef = np.hstack([to_host(fit.coef) for fit in fits])
        self._store(problem, coef, fits[0].mean, flat=Y.shape[1] == 1)
        self.n_iter_ = None
        self.solver_ = "cholesky" if self.solver == "auto" else self.solver
        return self
