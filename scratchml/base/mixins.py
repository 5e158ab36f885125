"""The methods that come for free once an estimator has `fit` and `predict` or `transform`."""

from typing import Any

from scratchml.backend import Array
from scratchml.metrics import accuracy_score, r2_score


class ClassifierMixin:
    _estimator_type = "classifier"

    def score(self: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows whose class is predicted correctly."""
        return accuracy_score(y, self.predict(X), sample_weight=sample_weight)


class RegressorMixin:
    _estimator_type = "regressor"

    def score(self: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R²: 1 for perfect predictions, 0 for always guessing the mean."""
        return r2_score(y, self.predict(X), sample_weight=sample_weight)


class TransformerMixin:
    def fit_transform(self: Any, X: Any, y: Any = None, **fit_params: Any) -> Array:
        fitted = self.fit(X, **fit_params) if y is None else self.fit(X, y, **fit_params)
        return fitted.transform(X)


def is_classifier(estimator: Any) -> bool:
    return _kind(estimator) == "classifier"


def is_regressor(estimator: Any) -> bool:
    return _kind(estimator) == "regressor"


def _kind(estimator: Any) -> str | None:
    if hasattr(estimator, "__sklearn_tags__"):
        return estimator.__sklearn_tags__().estimator_type
    return getattr(estimator, "_estimator_type", None)
