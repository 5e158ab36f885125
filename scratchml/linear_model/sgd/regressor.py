"""Linear regression by stochastic gradient descent, which learns from one row at a time.

    minimise  mean loss(w·x + b, y) + α · penalty(w)

It never needs all rows at once, so `partial_fit` can learn from a stream. The steps are in
steps.py and their schedule in epochs.py. They run on the host, whatever the back end.
"""

import warnings
from typing import Any, Self

import numpy as np

from scratchml.backend import use_backend
from scratchml.base import all_or_nothing
from scratchml.exceptions import ConvergenceWarning
from scratchml.linear_model.base import LinearRegressor
from scratchml.linear_model.descent import remedy
from scratchml.linear_model.sgd.base import MAX_SEED, SGDModel
from scratchml.linear_model.sgd.diagnosis import error_beside_a_constant, is_bouncing
from scratchml.linear_model.sgd.epochs import Problem
from scratchml.linear_model.sgd.losses import WITH_EPSILON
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
        self.loss = loss
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.shuffle = shuffle
        self.verbose = verbose
        self.epsilon = epsilon
        self.random_state = random_state
        self.learning_rate = learning_rate
        self.eta0 = eta0
        self.power_t = power_t
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.warm_start = warm_start
        self.average = average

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
        self._warn_if_poor(problem)
        return self

    @all_or_nothing
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """One more epoch, on these rows."""
        self._refuse_early_stopping()
        first = not hasattr(self, "t_")
        X = self._table(X, first)
        if first:
            self._restart(1)
        self._learn(X, y, sample_weight, n_epochs=1)
        return self

    def _learn(self, X: np.ndarray, y: Any, sample_weight: Any, n_epochs: int) -> Problem:
        with use_backend("numpy"):
            problem = Problem(X, as_targets(y, len(X)), self._row_weights(sample_weight, len(X)))
        held_out = self._held_out(ShuffleSplit, problem.y, problem.weights)
        random = check_random_state(self.random_state)
        seed, _ = random.randint(MAX_SEED), random.randint(1, MAX_SEED)  # as scikit-learn draws
        self._train([(problem, seed)], held_out, n_epochs)
        self.coef_ = self.coef_[0]
        return problem

    @np.errstate(over="ignore", invalid="ignore")
    def _warn_if_poor(self, problem: Problem) -> None:
        """A loss that has stopped falling passes for convergence, even far from the minimum."""
        end, options = np.append(self.coef_, self.intercept_), self._options()
        has_stalled = self.n_iter_ < self.max_iter
        if is_bouncing(problem, end, self.t_, options):
            advice = remedy(problem.X, self._rate_option())
            message = f"SGDRegressor bounces about instead of settling on a fit. {advice}"
        elif has_stalled and error_beside_a_constant(problem, end, options) > 1.5:
            message = (
                "SGDRegressor stopped at a fit that is worse than predicting the mean of y. "
                "Scale the features and the targets with StandardScaler, or lower tol."
            )
        else:
            return
        warnings.warn(message, ConvergenceWarning, stacklevel=5)

    def _held_out_score(self, z: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
        return r2_score(y, z, sample_weight=weights)
