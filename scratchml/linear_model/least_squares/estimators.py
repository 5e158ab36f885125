"""LinearRegression and Ridge. `fit` centres the data, and runs normal_equations.py."""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.base import all_or_nothing
from scratchml.linear_model.lasso.coordinate_descent import Penalty
from scratchml.linear_model.lasso.solving import solve_elastic_net
from scratchml.linear_model.least_squares.base import Problem, SquaredErrorModel
from scratchml.linear_model.least_squares.fast.wide import solve_dual
from scratchml.linear_model.least_squares.normal_equations import least_squares
from scratchml.linear_model.least_squares.svd import truncated_solution
from scratchml.validation import as_numbers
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


class LinearRegression(SquaredErrorModel):
    """Ordinary least squares. Where several w fit equally well, it gives the shortest.

    >>> model = LinearRegression().fit([[0], [1], [2]], [1, 3, 5])
    >>> model.coef_, model.predict([[10]])
    (array([2.]), array([21.]))

    Options:
        tol: Ignore directions whose singular value is below this share of the largest. Scale the
            features first. None ignores only what is rounding error, whatever the units.
        positive: Keep every weight at or above zero.
        n_jobs: Accepted and not used.

    Learns:
        coef_, intercept_: The weights w, one per feature, and the intercept b.
        rank_, singular_: The rank and the singular values of the centred table.
    """

    _rules = {
        "fit_intercept": BOOLEAN,
        "copy_X": BOOLEAN,
        "tol": NON_NEGATIVE | NONE,
        "n_jobs": INTEGER | NONE,
        "positive": BOOLEAN,
    }

    def __init__(
        self,
        *,
        fit_intercept: bool = True,
        copy_X: bool = True,
        tol: float | None = None,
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
        problem = self._problem(X, y, sample_weight)
        if self.positive:
            W = positive_weights(problem, problem.Y, alpha=0.0)
            for name in ("rank_", "singular_"):  # that solver never learns these
                vars(self).pop(name, None)
        else:
            W, self.rank_ = best_weights(problem, problem.Y, 0.0, self.fit_intercept)
            s = singular_values(problem.A)
            if self.tol and (kept := int((s > self.tol * s[0]).sum())) < self.rank_:
                W, self.rank_ = truncated_solution(problem.A, problem.Y, kept), kept
            self.singular_: np.ndarray = s.astype(problem.dtype)
        self._store(problem, W, flat=problem.y_mean.ndim == 0)
        return self


def _all_non_negative(alphas: Any) -> bool:
    return np.ndim(alphas) == 1 and all(map(NON_NEGATIVE.accepts, alphas))


class Ridge(SquaredErrorModel):
    """Least squares with L2 regularization, α‖w‖², which shrinks the weights.

    >>> Ridge(alpha=2).fit([[0], [1], [2]], [1, 3, 5]).coef_
    array([1.])

    Options:
        alpha: α, or one α per output. Raise it if the model overfits. The penalty treats all
            weights alike, so scale the features first.
        positive: Keep every weight at or above zero.
        solver, max_iter, tol, random_state: Accepted and not used: we solve for the minimum itself.

    Learns:
        coef_, intercept_: The weights w, one per feature, and the intercept b.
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
        alphas = as_numbers(self.alpha, "alpha").ravel().tolist()
        problem = self._problem(X, y, sample_weight, min(alphas, default=0.0))
        outputs = problem.Y.shape[1]
        if len(alphas) not in (1, outputs):
            raise ValueError(
                f"alpha holds {len(alphas)} penalties but y has {outputs} outputs. "
                "Pass one number, or one per output."
            )
        parts = []
        for Y, alpha in zip(array_module(problem.Y).split(problem.Y, len(alphas), axis=1), alphas):
            if self.positive:
                parts.append(positive_weights(problem, Y, alpha))
            else:
                parts.append(to_host(best_weights(problem, Y, alpha, self.fit_intercept)[0]))
        self._store(problem, np.hstack(parts), flat=outputs == 1)
        self.n_iter_ = None
        self.solver_ = "cholesky" if self.solver == "auto" else self.solver
        return self


@np.errstate(all="ignore")  # some BLAS libraries raise false flags
def best_weights(problem: Problem, Y: Array, alpha: float, centred: bool) -> tuple[Array, int]:
    A, noise = problem.A, rounding_error(problem, is_penalised=alpha > 0)
    if problem.is_large and A.shape[1] > len(A):
        return solve_dual(A, Y, alpha, noise, centred)
    return least_squares(A, Y, alpha, noise)


def positive_weights(problem: Problem, Y: Array, alpha: float) -> np.ndarray:
    """A floor at zero leaves no closed form. The lasso's solver can hold weights there."""
    penalty = Penalty(l1=0.0, l2=alpha, positive=True)
    return np.array([solve_elastic_net(problem.A, y, penalty, problem.is_large).w for y in Y.T]).T


def rounding_error(problem: Problem, is_penalised: bool) -> Array:
    """How much of each column's length may be rounding error, which centring does not shrink."""
    xp = array_module(problem.A)
    # A penalty already keeps the weights from chasing float32's errors, so those count as data.
    epsilon = float(np.finfo(np.float64 if is_penalised else problem.dtype).eps)
    length = xp.sqrt(xp.einsum("ij,ij->j", problem.A, problem.A))
    noise = epsilon * (problem.total**0.5 * abs(problem.x_mean) + 4 * length)
    # A column can truly vary in its last digit alone, as the date 20240102 does in float32. So it
    # is all put down to rounding only if it is also tiny beside the other columns.
    return xp.where(length > 1e-6 * length.max(), xp.minimum(noise, length / 10), noise)


def singular_values(A: Array) -> np.ndarray:
    tall = A if len(A) >= A.shape[1] else A.T
    return to_host(array_module(A).linalg.svd(tall, compute_uv=False))
