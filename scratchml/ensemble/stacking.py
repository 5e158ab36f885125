"""Stacked generalization (Wolpert, 1992): a final model learns how to combine the members' answers.

1. By cross-validation, get each member's answer for each row, from a fit that did not see the row.
2. Fit the final model on those answers.
3. Fit the members again on all the rows, to answer for new ones.

On its own training rows, the member that overfits most would look best. Hence step 1.
"""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import (
    ClassifierMixin,
    RegressorMixin,
    all_or_nothing,
    check_is_fitted,
    is_classifier,
)
from scratchml.base.names import input_names
from scratchml.base.wrapping import offered_by
from scratchml.ensemble.committee import Committee, fitted_copy, weighted_by
from scratchml.linear_model import LogisticRegression, RidgeCV
from scratchml.model_selection import cross_val_predict
from scratchml.model_selection.folds import make_splits
from scratchml.validation import as_features
from scratchml.validation.parameters import BOOLEAN, one_of

METHODS = ("predict_proba", "decision_function", "predict")  # the most detailed first


def _final(stack: "Stacking") -> Any:
    if hasattr(stack, "final_estimator_"):
        return stack.final_estimator_
    if stack.final_estimator is None:
        return LogisticRegression() if is_classifier(stack) else RidgeCV()
    return stack.final_estimator


class Stacking(Committee):
    """Members, and a final model on top.

    Options:
        final_estimator: What combines them. By default LogisticRegression, or RidgeCV.
        cv: A number of folds (5 by default), a splitter, or a list of splits.
        passthrough: Whether the final model sees the features too.
    """

    _rules = Committee._rules | {"passthrough": BOOLEAN}
    final_estimator: Any
    cv: Any
    passthrough: bool

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y, members, weighting = self._targets(X, y), self._members(), weighted_by(sample_weight)
        self.stack_method_ = [self._method(name, member) for name, member in members.items()]
        splits = list(make_splits(self.cv, self, X, y, None))
        options: Any = {"cv": splits, "n_jobs": self.n_jobs, "params": weighting}

        held_out = [
            self._as_columns(cross_val_predict(member, X, y, method=method, **options), method)
            for member, method in zip(members.values(), self.stack_method_)
        ]
        self._widths = [columns.shape[1] for columns in held_out]
        vars(self).pop("final_estimator_", None)
        self.final_estimator_ = fitted_copy(self._joined(held_out, X), y, weighting, _final(self))
        self._fit_members(X, y, weighting)
        return self

    def transform(self, X: Any) -> Array:
        """The members' answers, as the final model sees them."""
        return returned_like(self._answers(X), X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        features = input_names(self, input_features)
        names = self._column_names(self._widths, input_features)
        return np.array([*names, *(features if self.passthrough else [])], dtype=object)

    def _answers(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        asked = zip(self.estimators_, self.stack_method_)
        return self._joined([self._as_columns(getattr(m, how)(X), how) for m, how in asked], X)

    def _ask_final(self, method: str, X: Any) -> np.ndarray:
        answers = self._answers(X)
        return getattr(self.final_estimator_, method)(answers)

    def _as_columns(self, answer: Array, method: str) -> np.ndarray:
        columns = to_host(answer).reshape(len(answer), -1)
        is_redundant = method == "predict_proba" and columns.shape[1] == 2  # p₀ = 1 − p₁
        return columns[:, 1:] if is_redundant else columns

    def _joined(self, answers: list[np.ndarray], X: Any) -> np.ndarray:
        if self.passthrough:
            answers = [*answers, to_host(as_features(X, "float", allow_nan=True, upload=False))]
        return np.hstack(answers)

    def _method(self, name: str, member: Any) -> str:
        wanted = getattr(self, "stack_method", "predict")
        for method in METHODS if wanted == "auto" else [wanted]:
            if hasattr(member, method):
                return method
        raise ValueError(f"The member {name!r} has no {wanted}. Use stack_method='auto'.")

    def _diagram(self) -> list[list[tuple[str, Any]]]:
        return [list(self._parts().items()), [("final_estimator", _final(self))]]


class StackingClassifier(ClassifierMixin, Stacking):
    """A classifier that learns from the answers of other classifiers.

    >>> from scratchml.neighbors import KNeighborsClassifier as KNN
    >>> model = StackingClassifier([("one", KNN(1)), ("two", KNN(2))], cv=2)
    >>> model.fit([[0], [1], [8], [9]], ["elm", "elm", "oak", "oak"]).predict([[7]]).tolist()
    ['oak']

    Options:
        stack_method: What each member is asked for. "auto" takes the first that it has of
            "predict_proba", "decision_function" and "predict".

    Learns:
        estimators_, named_estimators_, final_estimator_: The fitted members, and the final model.
        classes_: The labels, sorted.
    """

    _rules = Stacking._rules | {"stack_method": one_of("auto", *METHODS)}

    def __init__(
        self,
        estimators: Any,
        final_estimator: Any = None,
        *,
        cv: Any = None,
        stack_method: str = "auto",
        n_jobs: int | None = None,
        passthrough: bool = False,
        verbose: int = 0,
    ) -> None:
        self.estimators = estimators
        self.final_estimator = final_estimator
        self.cv = cv
        self.stack_method = stack_method
        self.n_jobs = n_jobs
        self.passthrough = passthrough
        self.verbose = verbose

    def predict(self, X: Any) -> Array:
        codes = self._ask_final("predict", X)
        return returned_like(self.le_.inverse_transform(codes), X)

    @offered_by(_final)
    def predict_proba(self, X: Any) -> Array:
        return returned_like(self._ask_final("predict_proba", X), X)

    @offered_by(_final)
    def decision_function(self, X: Any) -> Array:
        return returned_like(self._ask_final("decision_function", X), X)


class StackingRegressor(RegressorMixin, Stacking):
    """A regressor that learns from the predictions of other regressors.

    Learns:
        estimators_, named_estimators_, final_estimator_: The fitted members, and the final model.
    """

    def __init__(
        self,
        estimators: Any,
        final_estimator: Any = None,
        *,
        cv: Any = None,
        n_jobs: int | None = None,
        passthrough: bool = False,
        verbose: int = 0,
    ) -> None:
        self.estimators = estimators
        self.final_estimator = final_estimator
        self.cv = cv
        self.n_jobs = n_jobs
        self.passthrough = passthrough
        self.verbose = verbose

    def predict(self, X: Any) -> Array:
        return returned_like(self._ask_final("predict", X), X)
