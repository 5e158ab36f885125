"""The methods that come for free once an estimator has `fit` and `predict` or `transform`."""

import inspect
from typing import Any, Self

from scratchml.backend import Array
from scratchml.base.output import choose_output, with_chosen_output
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


class ClusterMixin:
    _estimator_type = "clusterer"

    def fit_predict(self: Any, X: Any, y: Any = None, **fit_params: Any) -> Array:
        """The cluster of each row."""
        return self.fit(X, **fit_params).labels_


class MetaEstimatorMixin:
    """Marks an estimator that is built around another. It adds nothing."""


class TransformerMixin:
    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in ("transform", "fit_transform"):
            if inspect.isfunction(method := vars(cls).get(name)):
                setattr(cls, name, with_chosen_output(method))

    def set_output(self, *, transform: str | None = None) -> Self:
        """Make `transform` return a DataFrame ("pandas") or an array ("default")."""
        choose_output(self, transform)
        return self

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
