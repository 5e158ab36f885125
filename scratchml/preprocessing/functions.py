"""Changes to a table that learn nothing: three small ones, and any function as a transformer."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.base import BaseEstimator, TransformerMixin, all_or_nothing
from scratchml.base.names import input_names
from scratchml.base.output import as_frame
from scratchml.preprocessing.scalers import StandardScaler
from scratchml.validation import as_features, as_numbers
from scratchml.validation.parameters import BOOLEAN, CALLABLE, NONE, instance_of, one_of
from scratchml.validation.rows import count_rows, take_rows


def scale(
    X: Any, *, axis: int = 0, with_mean: bool = True, with_std: bool = True, copy: bool = True
) -> Array:
    """Standardize each column, or each row if `axis=1`.

    Before a split this leaks the test rows into training. Put a StandardScaler in a pipeline.

    >>> scale([1, 3])
    array([-1.,  1.])
    """
    one_of(0, 1).check("axis", axis)
    values = as_numbers(X, "X", "any", allow_nan=True)
    table = values[:, None] if values.ndim == 1 else values.T if axis else values
    scaler = StandardScaler(with_mean=with_mean, with_std=with_std).set_output(transform="default")
    scaled = scaler.fit_transform(table)
    return (scaled.T if axis else scaled).reshape(values.shape)


def binarize(X: Any, *, threshold: float = 0.0, copy: bool = True) -> Array:
    """1 where X is above the threshold, and 0 elsewhere."""
    table = as_features(X, "any", upload=False)
    return (table > threshold).astype(table.dtype)


def add_dummy_feature(X: Any, value: float = 1.0) -> Array:
    """X with a first column of ones, whose weight in a linear model is the intercept.

    >>> add_dummy_feature([[5], [7]])
    array([[1., 5.],
           [1., 7.]])
    """
    table = as_features(X, "float", upload=False)
    xp = array_module(table)
    return xp.hstack([xp.full((len(table), 1), value, table.dtype), table])


class FunctionTransformer(TransformerMixin, BaseEstimator):
    """A function as a step of a pipeline.

    >>> FunctionTransformer(np.log10).transform([[10, 1000]])
    array([[1., 3.]])

    Options:
        func, inverse_func: What `transform` and `inverse_transform` call. None changes nothing.
        validate: Whether to turn X into a finite array of numbers first.
        accept_sparse: Accepted and not used.
        check_inverse: Whether `fit` warns if `inverse_func` does not undo `func`.
        feature_names_out: "one-to-one" keeps the columns' names. Or a function of the transformer
            and those names, which returns the new ones.
        kw_args, inv_kw_args: A dict of further arguments for each function.

    Learns:
        n_features_in_: Only the number of columns, so it works without `fit` too.
    """

    _rules = {
        **dict.fromkeys(["func", "inverse_func"], CALLABLE | NONE),
        **dict.fromkeys(["validate", "check_inverse"], BOOLEAN),
        **dict.fromkeys(["kw_args", "inv_kw_args"], instance_of(dict, "a dict") | NONE),
        "feature_names_out": one_of("one-to-one", None) | CALLABLE,
    }

    def __init__(
        self,
        func: Callable[..., Any] | None = None,
        inverse_func: Callable[..., Any] | None = None,
        *,
        validate: bool = False,
        accept_sparse: bool = False,
        check_inverse: bool = True,
        feature_names_out: Any = None,
        kw_args: dict[str, Any] | None = None,
        inv_kw_args: dict[str, Any] | None = None,
    ) -> None:
        self.func = func
        self.inverse_func = inverse_func
        self.validate = validate
        self.accept_sparse = accept_sparse
        self.check_inverse = check_inverse
        self.feature_names_out = feature_names_out
        self.kw_args = kw_args
        self.inv_kw_args = inv_kw_args

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        shape = self._input(X).shape if self.validate else getattr(X, "shape", None)
        shape = np.array(X, dtype=object).shape if shape is None else shape
        if len(shape) == 2:
            self._remember_columns(X, shape[1])
        if self.check_inverse and self.func and self.inverse_func:
            some = take_rows(X, np.arange(0, count_rows(X), 1 + count_rows(X) // 100))
            if not is_same(self.inverse_transform(self.transform(some)), some):
                message = "inverse_func does not undo func. If that is meant, set check_inverse"
                warnings.warn(f"{message} to False.", stacklevel=3)
        return self

    def transform(self, X: Any) -> Any:
        table, is_fitted = self._input(X), hasattr(self, "n_features_in_")
        if self.validate and is_fitted:
            self._check_columns(X, table.shape[1])
        result = table if self.func is None else self.func(table, **(self.kw_args or {}))
        if hasattr(result, "columns") and self.feature_names_out and is_fitted:
            if hasattr(X, "columns"):  # or else the names could land on the wrong columns
                self._check_columns(X, X.shape[1])
            return as_frame(result, self.get_feature_names_out(), X)
        return result

    def inverse_transform(self, X: Any) -> Any:
        table, undo = self._input(X), self.inverse_func
        return table if undo is None else undo(table, **(self.inv_kw_args or {}))

    @property
    def get_feature_names_out(self) -> Callable[..., np.ndarray]:
        """A method that exists only if `feature_names_out` is set."""
        if self.feature_names_out is None:
            raise AttributeError(
                "This FunctionTransformer cannot name its columns. Set its feature_names_out."
            )
        return self._names_out

    def _names_out(self, input_features: Any = None) -> np.ndarray:
        is_fitted = hasattr(self, "n_features_in_")
        names = input_names(self, input_features) if is_fitted else input_features
        if callable(self.feature_names_out):
            names = self.feature_names_out(self, names)
        if names is None:
            raise ValueError("Fit this FunctionTransformer on a table, or pass input_features.")
        return np.array(names, dtype=object)

    def _input(self, X: Any) -> Any:
        return as_features(X, "any", upload=False) if self.validate else X

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.no_validation = False, not self.validate
        return tags


def is_same(a: Any, b: Any) -> bool:
    """Whether two tables hold the same numbers, but for rounding."""
    a, b = (to_host(table).astype(np.float64) for table in (a, b))
    return a.size == b.size and np.allclose(a.ravel(), b.ravel(), equal_nan=True)
