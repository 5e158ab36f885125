"""Learning f(y) in place of y. A skewed target, such as a price, is often easier as log(y).

fit:      regressor.fit(X, f(y))
predict:  ŷ = f⁻¹(regressor.predict(X))
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import BaseEstimator, RegressorMixin, all_or_nothing, check_is_fitted, clone
from scratchml.linear_model import LinearRegression
from scratchml.preprocessing import FunctionTransformer
from scratchml.preprocessing.base import as_mixed_table
from scratchml.validation import as_targets


class TransformedTargetRegressor(RegressorMixin, BaseEstimator):
    """A regressor that learns a transformed target, and predicts in the original units.

    >>> model = TransformedTargetRegressor(func=np.log, inverse_func=np.exp)
    >>> model.fit([[0], [1], [2]], [1, 10, 100]).predict([[3]]).round(6)
    array([1000.])

    Options:
        regressor: The model. By default it is LinearRegression.
        transformer: What changes y, such as a StandardScaler. Or else give the next two.
        func, inverse_func: The function f, and the one that undoes it.
        check_inverse: Whether to warn if `inverse_func` does not undo `func`.

    Learns:
        regressor_, transformer_: The fitted copies.
    """

    _multi_output = True

    def __init__(
        self,
        regressor: Any = None,
        *,
        transformer: Any = None,
        func: Callable[..., Any] | None = None,
        inverse_func: Callable[..., Any] | None = None,
        check_inverse: bool = True,
    ) -> None:
        self.regressor = regressor
        self.transformer = transformer
        self.func = func
        self.inverse_func = inverse_func
        self.check_inverse = check_inverse

    @all_or_nothing
    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        y = to_host(as_targets(y, len(as_mixed_table(X)), multi_output=True))
        self._is_flat, column = y.ndim == 1, y.reshape(len(y), -1)
        self.transformer_ = self._new_transformer().fit(column)
        z = to_host(self.transformer_.transform(column))
        regressor = LinearRegression() if self.regressor is None else clone(self.regressor)
        regressor.fit(X, z.ravel() if self._is_flat and z.size == len(y) else z, **fit_params)
        self.regressor_ = regressor
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        z = to_host(self.regressor_.predict(X))
        y = to_host(self.transformer_.inverse_transform(z.reshape(len(z), -1)))
        return returned_like(y.ravel() if self._is_flat else y, X)

    def _new_transformer(self) -> Any:
        n_functions = (self.func is not None) + (self.inverse_func is not None)
        if n_functions == 1 or (n_functions and self.transformer is not None):
            raise ValueError("Give either a transformer, or both func and inverse_func.")
        if self.transformer is None:
            return FunctionTransformer(
                self.func, self.inverse_func, check_inverse=self.check_inverse
            )
        transformer = clone(self.transformer)
        if hasattr(transformer, "set_output"):
            transformer.set_output(transform="default")
        return transformer

    @property
    def n_features_in_(self) -> int:  # type: ignore[override]
        return self.regressor_.n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:  # type: ignore[override]
        return self.regressor_.feature_names_in_
