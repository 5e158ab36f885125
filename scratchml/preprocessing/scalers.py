"""Putting all columns on one scale, so that none outweighs the others by its unit alone.

    StandardScaler:  z = (x − mean) / std              mean 0, variance 1
    MinMaxScaler:    z = (x − min) / (max − min)       from 0 to 1

`fit` finds each column's origin and unit, and rescaling.py applies them. A constant column has no
spread to divide by, so it is only shifted.

Fitting and transforming cost O(rows · columns) time, and one block of memory beside the result.
"""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import all_or_nothing, check_is_fitted
from scratchml.numerics.moments import Moments, column_moments, pooled_moments
from scratchml.preprocessing.base import Preprocessor
from scratchml.preprocessing.rescaling import Ruler, column_extremes, float_type, rescale
from scratchml.validation import as_features, as_sample_weight
from scratchml.validation.parameters import BOOLEAN, FINITE, Rule

RANGE = Rule(
    "a pair (low, high) with low < high",
    lambda pair: (
        isinstance(pair, tuple | list)
        and len(pair) == 2
        and all(map(FINITE.accepts, pair))
        and pair[0] < pair[1]
    ),
)


def divisor(spread: np.ndarray, size: np.ndarray) -> np.ndarray:
    """`spread`, but 1 where values of that `size` differ only as 0.1 + 0.2 does from 0.3."""
    return np.where(spread > 2 * np.finfo(np.float64).eps * np.abs(size), spread, 1.0)


class Scaler(Preprocessor):
    """A change from the ruler of the data to a common one. The caller's array is never edited."""

    n_samples_seen_: Any

    def _rulers(self) -> tuple[Ruler, Ruler]:
        raise NotImplementedError

    def transform(self, X: Any) -> Array:
        return returned_like(rescale(self._features(X, "any", order="K"), *self._rulers()), X)

    def inverse_transform(self, X: Any) -> Array:
        check_is_fitted(self)
        table = as_features(X, "any", order="K")
        self._check_width(table.shape[1], self.n_features_in_)
        return returned_like(rescale(table, *reversed(self._rulers())), X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return self._input_names(input_features)

    def _next_batch(self, X: Any) -> tuple[Array, Any]:
        """The table given to `partial_fit`, and how many rows came before it."""
        seen = getattr(self, "n_samples_seen_", 0)
        validate = self._features if seen else self._fit_features
        return validate(X, "any", order="K"), seen


class StandardScaler(Scaler):
    """Give every column a mean of 0 and a variance of 1.

    >>> StandardScaler().fit_transform([[1, 500], [3, 100]])
    array([[-1.,  1.],
           [ 1., -1.]])
    """

    _rules = {"copy": BOOLEAN, "with_mean": BOOLEAN, "with_std": BOOLEAN}
    _moments: Moments  # of all rows so far; the options decide which parts become public

    def __init__(self, *, copy: bool = True, with_mean: bool = True, with_std: bool = True) -> None:
        self.copy = copy
        self.with_mean = with_mean
        self.with_std = with_std

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self.n_samples_seen_ = 0
        return self.partial_fit(X, y, sample_weight)

    @all_or_nothing
    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Take more rows into account, as if they had come with all the earlier ones."""
        table, seen = self._next_batch(X)
        weights = as_sample_weight(sample_weight, len(table))
        count = len(table) if weights is None else float(weights.sum())

        moments = Moments(*map(to_host, column_moments(table, weights)))
        if seen:
            moments = pooled_moments(self._moments, seen, moments, count)

        self._moments = moments
        self.n_samples_seen_ = np.float64(seen + count)
        self.mean_: Any = moments.mean if self.with_mean or self.with_std else None
        self.var_: Any = moments.variance if self.with_std else None
        self.scale_: Any = divisor(moments.std, moments.mean) if self.with_std else None
        return self

    def _rulers(self) -> tuple[Ruler, Ruler]:
        origin = self.mean_ if self.with_mean else 0.0
        return Ruler(origin, 1.0 if self.scale_ is None else self.scale_), Ruler()


class MinMaxScaler(Scaler):
    """Stretch every column over `feature_range`. With `clip`, new values stay inside it too.

    >>> MinMaxScaler().fit_transform([[10], [15], [30]]).ravel()
    array([0.  , 0.25, 1.  ])
    """

    _rules = {"feature_range": RANGE, "copy": BOOLEAN, "clip": BOOLEAN}
    data_min_: np.ndarray
    data_max_: np.ndarray

    def __init__(
        self, feature_range: tuple[float, float] = (0, 1), *, copy: bool = True, clip: bool = False
    ) -> None:
        self.feature_range = feature_range
        self.copy = copy
        self.clip = clip

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        self.n_samples_seen_ = 0
        return self.partial_fit(X, y)

    @all_or_nothing
    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Take more rows into account, as if they had come with all the earlier ones."""
        table, seen = self._next_batch(X)
        dtype = float_type(table)
        least, most = (to_host(ends).astype(dtype) for ends in column_extremes(table))
        if seen:
            least, most = np.minimum(least, self.data_min_), np.maximum(most, self.data_max_)

        self.data_min_, self.data_max_, self.n_samples_seen_ = least, most, seen + len(table)
        with np.errstate(over="ignore"):
            data, goal = self._rulers()
            self.data_range_ = most - least
            self.scale_ = (goal.unit / data.unit).astype(dtype)
            self.min_ = (goal.origin - least / data.unit * goal.unit).astype(dtype)
        for column in np.flatnonzero(np.isinf(data.unit)):
            raise ValueError(f"The range of column {column} overflows float64. Divide X by 2.")
        return self

    def transform(self, X: Any) -> Array:
        scaled = super().transform(X)
        return scaled.clip(*self.feature_range, out=scaled) if self.clip else scaled

    def _rulers(self) -> tuple[Ruler, Ruler]:
        low, high = self.feature_range
        span = np.subtract(self.data_max_, self.data_min_, dtype=np.float64)
        return Ruler(self.data_min_, divisor(span, self.data_max_)), Ruler(low, high - low)
