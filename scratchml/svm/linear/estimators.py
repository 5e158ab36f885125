"""The classifier and the regressor. `fit` checks its input, runs margin.py, and keeps w and b."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, to_active
from scratchml.base import BaseEstimator, all_or_nothing
from scratchml.exceptions import InvalidParameterError
from scratchml.linear_model.base import LinearClassifier, LinearRegressor
from scratchml.linear_model.newton.solver import Solver
from scratchml.linear_model.newton.table import Intercept, weighted_rows
from scratchml.svm.linear.margin import SquaredHinge, newton, one_vs_rest
from scratchml.svm.linear.training import train
from scratchml.validation import (
    as_sample_weight,
    as_targets,
    check_magnitude,
    encode_labels,
    weight_of_classes,
)
from scratchml.validation import parameters as rules

SHARED_RULES = {
    "tol": rules.POSITIVE,
    "C": rules.POSITIVE,
    "fit_intercept": rules.BOOLEAN,
    "intercept_scaling": rules.POSITIVE,
    "dual": rules.BOOLEAN | rules.one_of("auto"),
    "verbose": rules.VERBOSE,
    "random_state": rules.SEED,
    "max_iter": rules.whole(0),
}


class LinearSVM(BaseEstimator):
    """What the two share.

    Options:
        C: The price of a row's loss, against the regularization. Lower it if the model overfits,
            and raise it to follow the data closely.
        intercept_scaling: The value of the intercept's column. The intercept is regularized like
            any weight, so raise this if it has to be large.
        tol: Lower it for more digits.
        max_iter: The most steps of Newton's method, for each class.
        dual, random_state: Accepted and not used.
    """

    def _train(
        self: Any, X: Array, source: Any, y: Array, C: Array, epsilon: float | None = None
    ) -> None:
        """Fit one SVM for each row of y and of C, and keep their weights."""
        l1, is_squared = float(getattr(self, "penalty", "l2") == "l1"), "squared" in self.loss
        intercept = Intercept(self.intercept_scaling * self.fit_intercept, bool(self.fit_intercept))
        solver = Solver(
            self, newton, X, source, C, intercept, l2=1 - l1, l1=l1, n_problems=len(y),
            allow_float32=self.loss == "squared_hinge",
        )  # fmt: skip
        table = solver.table.X
        F = SquaredHinge(table, y, C.astype(table.dtype), solver.l2, epsilon)

        if solver.is_rough and table.dtype == np.float32:
            problems = [F]  # fast/ steps all the classes together
        else:
            problems = [replace(F, y=F.y[k], C=F.C[k]) for k in range(len(y))]
        w = [solver.finish(train(problem, solver, is_squared)) for problem in problems]

        loss = F.loss if is_squared else lambda z: abs(F.shortfall(z))
        self.coef_, b = solver.weights(F, array_module(X).concatenate(w), loss)
        self.intercept_ = b if self.fit_intercept else 0.0
        self.n_iter_ = solver.n_iter


class LinearSVC(LinearSVM, LinearClassifier):
    """A linear classifier with a wide margin. With three classes or more, each faces all the rest.

    >>> model = LinearSVC(C=100).fit([[-3], [-1], [1], [4]], ["no", "no", "yes", "yes"])
    >>> model.decision_function([[-1], [1]]).round(2)  # the nearest rows sit on the margin
    array([-1.,  1.])

    Options:
        loss: "hinge" is max(0, 1 - margin). "squared_hinge" is its square, which is quicker to fit
            and minds outliers more.
        penalty: "l2" regularization shrinks all weights, and "l1" sets some to exactly zero.
        multi_class: Only "ovr", for one-vs-rest.

    Learns:
        coef_: The weights w: one row for two classes, and otherwise one for each class.
        intercept_: b, for each row of `coef_`.
        classes_: The labels, sorted.
        n_iter_: The most steps that any class took.
    """

    _rules = SHARED_RULES | {
        "penalty": rules.one_of("l2", "l1"),
        "loss": rules.one_of("squared_hinge", "hinge"),
        "multi_class": rules.one_of("ovr"),
        "class_weight": rules.CLASS_WEIGHT,
    }

    def __init__(
        self,
        penalty: str = "l2",
        loss: str = "squared_hinge",
        *,
        dual: bool | str = "auto",
        tol: float = 1e-4,
        C: float = 1.0,
        multi_class: str = "ovr",
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: Any = None,
        verbose: int = 0,
        random_state: Any = None,
        max_iter: int = 1000,
    ) -> None:
        self.penalty = penalty
        self.loss = loss
        self.dual = dual
        self.tol = tol
        self.C = C
        self.multi_class = multi_class
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.verbose = verbose
        self.random_state = random_state
        self.max_iter = max_iter

    @all_or_nothing
    @np.errstate(all="ignore")  # some BLAS libraries raise false flags. The solver checks for real
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if self.penalty == "l1" and self.loss == "hinge":
            raise InvalidParameterError("penalty='l1' needs loss='squared_hinge', not 'hinge'.")
        rows = self._fit_features(X, "any")
        self.classes_, labels = encode_labels(y, len(rows), min_classes=2)
        weights = as_sample_weight(sample_weight, len(rows))
        by_class = weight_of_classes(self.class_weight, self.classes_, labels, weights)
        rows, labels, weights = weighted_rows(rows, labels, weights)
        signs = one_vs_rest(labels, len(self.classes_))

        # A class's weight counts only in its own SVM. The rest weigh 1, unless they are one class.
        own, rest = (
            to_active(by_class[-len(signs) :, None]),
            by_class[0] if len(signs) == 1 else 1.0,
        )
        C = self.C * weights * array_module(rows).where(signs > 0, own, rest)
        self._train(rows, X, signs, C)
        return self


class LinearSVR(LinearSVM, LinearRegressor):
    """A linear regression that ignores errors up to `epsilon`, and is not swayed by outliers.

    >>> LinearSVR(C=100).fit([[0], [1], [2], [3], [4]], [1, 3, 500, 7, 9]).coef_.round(3)
    array([2.])

    Options:
        epsilon: The radius of the tube inside which an error costs nothing, in the units of y.
        loss: "epsilon_insensitive" is max(0, |error| - epsilon). "squared_epsilon_insensitive" is
            its square, which minds outliers more.

    Learns:
        coef_, intercept_: w and b.
        n_iter_: The number of steps taken.
    """

    _rules = SHARED_RULES | {
        "epsilon": rules.NON_NEGATIVE,
        "loss": rules.one_of("epsilon_insensitive", "squared_epsilon_insensitive"),
    }

    def __init__(
        self,
        *,
        epsilon: float = 0.0,
        tol: float = 1e-4,
        C: float = 1.0,
        loss: str = "epsilon_insensitive",
        fit_intercept: bool = True,
        intercept_scaling: float = 1.0,
        dual: bool | str = "auto",
        verbose: int = 0,
        random_state: Any = None,
        max_iter: int = 1000,
    ) -> None:
        self.epsilon = epsilon
        self.tol = tol
        self.C = C
        self.loss = loss
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.dual = dual
        self.verbose = verbose
        self.random_state = random_state
        self.max_iter = max_iter

    @all_or_nothing
    @np.errstate(all="ignore")
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        rows = self._fit_features(X, "any")
        targets, weights = as_targets(y, len(rows)), as_sample_weight(sample_weight, len(rows))
        rows, targets, weights = weighted_rows(rows, targets, weights)
        check_magnitude(targets, y, "y", tiny=False)
        self._train(rows, X, targets[None], self.C * weights[None], float(self.epsilon))
        self.coef_ = self.coef_[0]
        return self
