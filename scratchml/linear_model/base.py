"""Prediction with a fitted linear model. However w and b were found, the score is z = Xwᵀ + b."""

from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, returned_like, to_active, to_host
from scratchml.base import BaseEstimator, ClassifierMixin, RegressorMixin
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.validation import as_features


class LinearModel(BaseEstimator):
    coef_: np.ndarray
    intercept_: Any  # a number, or one per row of coef_

    @np.errstate(all="ignore")  # some BLAS libraries raise false flags
    def _scores(self, X: Any) -> Array:
        table, coef = self._rows_to_score(X), to_active(self.coef_).T
        xp, dtype = array_module(table), np.result_type(table.dtype, coef.dtype)
        if table.dtype == np.float64:
            scores = table @ coef
        else:  # in float64 all the same, a block at a time, while it is in the cache
            blocks = row_blocks(len(table), 8 * table.shape[1], xp, MIB // 2)
            scores = xp.concatenate([table[rows].astype(np.float64) @ coef for rows in blocks])
        scores += to_active(self.intercept_)
        return scores.astype(dtype, copy=False) if table.dtype == np.float32 else scores

    def _rows_to_score(self, X: Any) -> Array:
        if hasattr(self, "n_features_in_") or not hasattr(self, "coef_"):
            return self._features(X, "any", order="K")
        table, width = as_features(X, "any", order="K"), np.shape(self.coef_)[-1]  # set by hand
        if table.shape[1] != width:
            raise ValueError(f"X has {table.shape[1]} features, but coef_ has {width} weights.")
        return table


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
        return returned_like(np.take(self.classes_, to_host(winners)), X)
