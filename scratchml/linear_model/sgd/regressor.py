"""Linear regression by SGD (steps.py). `partial_fit` learns from a stream, a batch at a time."""

import warnings
from typing import Any, Self

import numpy as np

from scratchml.backend import use_backend
from scratchml.base import all_or_nothing
from scratchml.exceptions import ConvergenceWarning
from scratchml.linear_model.base import LinearRegressor
from scratchml.linear_model.sgd.base import MAX_SEED, SGDModel
from scratchml.linear_model.sgd.diagnosis import is_unscaled, overshoots, some_rows
from scratchml.linear_model.sgd.epochs import Problem, learning_rates
from scratchml.linear_model.sgd.losses import WITH_EPSILON, loss_named
from scratchml.metrics import r2_score
from scratchml.model_selection import ShuffleSplit
from scratchml.validation import as_targets, check_random_state
from scratchml.validation.parameters import one_of


class SGDRegressor(LinearRegressor, SGDModel):
    """Least squares, Huber or support vector regression, one row at a time. Scale X first.

    >>> model = SGDRegressor(learning_rate="constant", eta0=0.1)
    >>> for _ in range(100):
    ...     model = model.partial_fit([[-1], [0], [1]], [-1, 1, 3])
    >>> model.coef_.round(2), model.intercept_.round(2)
    (array([2.]), array([1.]))

    Options:
        loss: "squared_error" is least squares, and "huber" minds outliers less.
            "epsilon_insensitive" and "squared_epsilon_insensitive" are support vector regression.

    Learns:
        coef_, intercept_: w and b.
        n_iter_: The number of epochs.
        t_: The number of the next step.
    """

    _rules = SGDModel._rules | {"loss": one_of("squared_error", *WITH_EPSILON)}
    _passive_aggressive_loss = "epsilon_insensitive"

    def __init__(
        self,
        loss: str = "squared_error",
        *,
        penalty: str | None = "l2",
        alpha: float = 0.0001,
        l1_ratio: float | None = 0.15,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        shuffle: bool = True,
        verbose: int = 0,
        epsilon: float = 0.1,
        random_state: Any = None,
        learning_rate: str = "invscaling",
        eta0: float = 0.01,
        power_t: float = 0.25,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        warm_start: bool = False,
        average: bool | int = False,
    ) -> None:
        self._store(locals())

    @all_or_nothing
    def fit(
        self,
        X: Any,
        y: Any,
        coef_init: Any = None,
        intercept_init: Any = None,
        sample_weight: Any = None,
    ) -> Self:
        X = self._table(X, first=True)
        self._restart(1, coef_init, intercept_init)
        problem = self._learn(X, y, sample_weight, self.max_iter)
        self._warn_if_unfinished()
        self._check_fit(some_rows(problem), is_final=True)
        return self

    @all_or_nothing
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """One more epoch, on these rows."""
        self._refuse_early_stopping()
        first = not hasattr(self, "t_")
        X = self._table(X, first)
        if first:
            self._restart(1)
        self._check_fit(some_rows(self._learn(X, y, sample_weight, n_epochs=1)), is_final=False)
        return self

    def _learn(self, X: np.ndarray, y: Any, sample_weight: Any, n_epochs: int) -> Problem:
        with use_backend("numpy"):
            problem = Problem(X, as_targets(y, len(X)), self._row_weights(sample_weight, len(X)))
        held_out = self._held_out(ShuffleSplit, problem.y, problem.weights)
        random = check_random_state(self.random_state)
        seed, _ = random.randint(MAX_SEED), random.randint(1, MAX_SEED)  # as scikit-learn draws
        columns = Problem(X, problem.y[:, None], problem.weights[:, None])
        self._train(columns, np.array([seed]), held_out, n_epochs)
        self.coef_ = self.coef_[0]
        return problem

    @np.errstate(over="ignore", invalid="ignore")
    def _check_fit(self, rows: Problem, is_final: bool) -> None:
        """A loss that has stopped falling passes for convergence, even far from the minimum."""
        X, y, weights = rows
        unscaled, z = is_unscaled(X), X @ self.coef_ + self.intercept_
        if not (is_final or unscaled):
            return

        # The error, as a share of that made by ignoring X. It is 0 if that makes none.
        spread = weights @ abs(y - self.fit_intercept * (weights @ y) / (weights.sum() or 1))
        error = weights @ abs(z - y) / spread if spread and np.ptp(y) else 0

        eta = learning_rates(np.array([self.t_]), self.eta0, self)[0]
        adapts = self.learning_rate in ("adaptive", "pa1", "pa2")  # these shorten their steps
        matters = error > (1 if self.average else 0.05) or not (is_final or spread)
        if matters and not adapts and overshoots(rows, z, eta, loss_named(self.loss, self.epsilon)):
            message = f"SGDRegressor bounces about instead of settling on a fit. {self._remedy(X)}"
        elif error > (1 if unscaled else 1.5) and self.n_iter_ < self.max_iter:
            message = (
                "SGDRegressor stopped at a fit that is worse than predicting the mean of y. "
                "Scale the features and the targets with StandardScaler, or lower tol."
            )
        else:
            return
        warnings.warn(message, ConvergenceWarning, stacklevel=5)

    def _held_out_score(self, z: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
        return r2_score(y, z, sample_weight=weights)
