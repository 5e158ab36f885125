"""Prediction with a fitted linear model. However w and b were found, the score is z = Xwᵀ + b."""

from typing import Any

import numpy as np

from scratchml.backend import Array, returned_like, to_active, to_host
from scratchml.base import BaseEstimator, ClassifierMixin, RegressorMixin


class LinearModel(BaseEstimator):
    coef_: np.ndarray
    intercept_: Any  # a number, or one per row of coef_

    def _scores(self, X: Any) -> Array:
        scores = self._features(X, order="K") @ to_active(self.coef_).T
        scores += to_active(self.intercept_)
        return scores


class LinearRegressor(RegressorMixin, LinearModel):
    def predict(self, X: Any) -> Array:
        return returned_like(self._scores(X), X)


class LinearClassifier(ClassifierMixin, LinearModel):
    """One score per class, and the highest wins. Two classes can share one: its sign decides."""

    classes_: np.ndarray

    def decision_function(self, X: Any) -> Array:
        scores = self._scores(X)
        return returned_like(scores[:, 0] if scores.shape[1] == 1 else scores, X)

    def predict(self, X: Any) -> Array:
        scores = self._scores(X)
        winners = scores[:, 0] > 0 if scores.shape[1] == 1 else scores.argmax(axis=1)
        return returned_like(self.classes_.take(to_host(winners)), X)
