"""The estimator. `fit` checks its input, runs likelihood.py to the minimum, and keeps w and b."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, returned_like, to_active
from scratchml.base import all_or_nothing
from scratchml.exceptions import InvalidParameterError
from scratchml.linear_model.base import LinearClassifier
from scratchml.linear_model.logistic.likelihood import LogisticObjective, newton
from scratchml.linear_model.logistic.separable import CERTAIN, SeparableObjective
from scratchml.linear_model.newton.solver import Solver
from scratchml.linear_model.newton.step import State
from scratchml.linear_model.newton.table import Intercept, Table, weighted_rows
from scratchml.numerics.activations import log_softmax, softmax
from scratchml.validation import as_sample_weight, encode_labels, weight_of_classes
from scratchml.validation import parameters as rules


class LogisticRegression(LinearClassifier):
    """A linear classifier that gives probabilities.

    >>> model = LogisticRegression().fit([[1], [2], [3], [4]], ["fail", "fail", "pass", "pass"])
    >>> model.predict_proba([[2.5], [4]]).round(2)
    array([[0.5 , 0.5 ],
           [0.19, 0.81]])

    Options:
        C: The inverse of the regularization's strength. Lower it if the model overfits, and raise
            it to follow the data closely. `np.inf` turns regularization off.
        l1_ratio: 0 is L2 regularization, which shrinks all weights. 1 is L1, which sets some to
            exactly zero. Anything between is the elastic net.
        penalty: The same choice by name: "l2", "l1", "elasticnet" or None.
        tol: Lower it for more digits.
        max_iter: The most steps of Newton's method. About ten are usual.
        solver: Every name runs Newton's method. With two classes, "liblinear" regularizes the
            intercept too.
        intercept_scaling: For "liblinear". Raise it to regularize the intercept less.
        dual, random_state, n_jobs: Accepted and not used.

    Learns:
        coef_: The weights w: one row for two classes, and otherwise one for each class.
        intercept_: b, for each row of `coef_`.
        classes_: The labels, sorted.
        n_iter_: The number of steps taken.
    """

    _rules = {
        "penalty": rules.one_of("l2", "l1", "elasticnet", None, "none", "deprecated"),
        "C": rules.between(0, math.inf, "(]"),
        "l1_ratio": rules.between(0, 1) | rules.NONE,
        "dual": rules.BOOLEAN,
        "tol": rules.NON_NEGATIVE,
        "fit_intercept": rules.BOOLEAN,
        "intercept_scaling": rules.POSITIVE,
        "class_weight": rules.CLASS_WEIGHT,
        "random_state": rules.SEED,
        "solver": rules.one_of("lbfgs", "liblinear", "newton-cg", "newton-cholesky", "sag", "saga"),
        "max_iter": rules.whole(0),
        "verbose": rules.VERBOSE,
        "warm_start": rules.BOOLEAN,
        "n_jobs": rules.INTEGER | rules.NONE,
    }

    def __init__(
        self,
        penalty: str | None = "deprecated",
        *,
        C: float = 1.0,
        l1_ratio: float | None = 0.0,
        dual: bool = False,
        tol: float = 1e-4,
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: Any = None,
        random_state: Any = None,
        solver: str = "lbfgs",
        max_iter: int = 100,
        verbose: int = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty = penalty
        self.C = C
        self.l1_ratio = l1_ratio
        self.dual = dual
        self.tol = tol
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.random_state = random_state
        self.solver = solver
        self.max_iter = max_iter
        self.verbose = verbose
        self.warm_start = warm_start
        self.n_jobs = n_jobs

    @all_or_nothing
    @np.errstate(all="ignore")  # some BLAS libraries raise false flags. The solver checks for real
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        rows = self._fit_features(X, "any")
        classes, labels = encode_labels(y, len(rows), min_classes=2)
        weights = as_sample_weight(sample_weight, len(rows))
        if self.class_weight is not None:
            by_class = weight_of_classes(self.class_weight, classes, labels, weights)
            weights = to_active(by_class[labels]) * (1 if weights is None else weights)
        rows, labels, weights = weighted_rows(rows, labels, weights)
        one_hot = labels == array_module(rows).arange(len(classes))[:, None]
        targets = one_hot[1:] if len(classes) == 2 else one_hot

        C, l2, l1 = self._penalties()
        intercept = self._intercept(len(classes), l2 + l1)
        solver = Solver(
            self, newton, rows, X, C * weights, intercept, l2=l2, l1=l1, n_scores=len(targets)
        )
        table = solver.table
        F = LogisticObjective(table.X, targets, (C * weights).astype(table.X.dtype), solver.l2)
        w = solver.finish(self._states(F, solver))

        coef, b = solver.weights(F, w, F.loss)
        if len(classes) > 2:  # only their differences matter, so make them sum to zero
            b = b - b.mean()
        # An outlier multiplies the rounding of its weights, which then need all their digits.
        is_float32 = rows.dtype == np.float32 and not (
            intercept.is_regularized or table.has_outliers
        )
        dtype = np.float32 if is_float32 else np.float64
        self.classes_, self.coef_, self.intercept_ = classes, coef.astype(dtype), b.astype(dtype)
        self.n_iter_ = np.array([solver.n_iter], dtype=np.int32)
        return self

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class, in the order of `classes_`."""
        return returned_like(softmax(self._class_scores(X), axis=0).T.copy(), X)

    def predict_log_proba(self, X: Any) -> Array:
        """log `predict_proba`, finite even where the probability rounds to zero."""
        return returned_like(log_softmax(self._class_scores(X), axis=0).T.copy(), X)

    def _states(self, F: LogisticObjective, solver: Solver) -> Iterator[State]:
        """Newton's states. With no regularization, separable classes have no minimum to reach."""
        _, l2, l1 = self._penalties()
        certain = CERTAIN * F.value_at() if l2 or l1 else 0
        for state in solver.minimise(F, self._warm_start(F, solver.table, l1)):
            yield state
            if state.objective < certain:
                yield from solver.minimise(SeparableObjective(F.X, F.y, F.C, F.l2), state.w)
                return

    def _class_scores(self, X: Any) -> Array:
        """One row of scores per class. sigmoid(z) is the softmax of the pair (0, z)."""
        scores = self._scores(X).T
        xp = array_module(scores)
        return (
            xp.concatenate([xp.zeros_like(scores), scores]) if len(scores) == 1 else scores.copy()
        )

    def _penalties(self) -> tuple[float, float, float]:
        """The weights of the loss, of ½‖w‖² and of ‖w‖₁."""
        if self.penalty in (None, "none") or math.isinf(self.C):
            return 1.0, 0.0, 0.0
        if self.penalty == "elasticnet" and self.l1_ratio is None:
            raise InvalidParameterError("penalty='elasticnet' needs an l1_ratio between 0 and 1.")
        ratio = {"l2": 0.0, "l1": 1.0}.get(str(self.penalty), float(self.l1_ratio or 0))
        return float(self.C), 1 - ratio, ratio

    def _intercept(self, n_classes: int, penalty: float) -> Intercept:
        if self.fit_intercept and self.solver == "liblinear" and n_classes == 2 and penalty:
            return Intercept(float(self.intercept_scaling), is_regularized=True)
        return Intercept(float(self.fit_intercept), is_regularized=False)

    def _warm_start(self, F: LogisticObjective, table: Table, l1: float) -> Array | None:
        """The last fit's answer, if it is wanted and suits this data better than zero does."""
        shape = (len(F.y), self.n_features_in_)
        if not (self.warm_start and hasattr(self, "coef_") and self.coef_.shape == shape):
            return None
        w = table.from_model(to_active(self.coef_), to_active(self.intercept_))
        if F.is_softmax and not l1:  # under L2 the best weights sum to zero
            w = w - w.mean(axis=0)
        return w if F.value_at(w) < F.value_at() else None
