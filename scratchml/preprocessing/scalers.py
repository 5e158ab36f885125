"""Feature scaling: putting all columns on one scale, so that none outweighs the others by its unit.

    StandardScaler:  z = (x − mean) / std              mean 0, variance 1
    MinMaxScaler:    z = (x − min) / (max − min)       from 0 to 1

A constant column has no spread to divide by, so it is only shifted. Missing values (NaN) are left
out by `fit`, and stay missing in `transform`.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, returned_like, to_active, to_host
from scratchml.base import all_or_nothing, check_is_fitted
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.moments import Moments, column_counts, column_moments, pooled_moments
from scratchml.preprocessing.base import Preprocessor, float_type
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


class Scaler(Preprocessor):
    """Measures each column from a new origin, in a new unit."""

    _allow_nan = True
    n_samples_seen_: Any

    def _origin_and_unit(self) -> tuple[Any, Any]:
        raise NotImplementedError

    def transform(self, X: Any) -> Array:
        table = self._features(X, "any", order="K")
        origin, unit = map(to_active, self._origin_and_unit())
        return returned_like(by_blocks(lambda x: self._scaled(x, origin, unit), table), X)

    def inverse_transform(self, X: Any) -> Array:
        check_is_fitted(self)
        table = as_features(X, "any", order="K", allow_nan=True)
        self._check_width(table.shape[1], self.n_features_in_)
        origin, unit = map(to_active, self._origin_and_unit())
        return returned_like(by_blocks(lambda z: self._unscaled(z, origin, unit), table), X)

    def _scaled(self, x: Array, origin: Array, unit: Array) -> Array:
        return (x - origin) / unit

    def _unscaled(self, z: Array, origin: Array, unit: Array) -> Array:
        return z * unit + origin

    def _unit(self, spread: np.ndarray, size: np.ndarray) -> np.ndarray:
        """`spread`, but 1 where values of that `size` differ only as 0.1 + 0.2 does from 0.3."""
        for j in np.flatnonzero(spread > 1e300).tolist():
            raise ValueError(
                f"The spread of {self._label(j)} overflows float64. If its largest values mark "
                "missing ones, replace them with NaN. Otherwise divide the column by 1e100."
            )
        return np.where(spread <= 2 * np.finfo(np.float64).eps * np.abs(size), 1.0, spread)

    def _next_batch(self, X: Any) -> tuple[Array, bool]:
        """The table given to `partial_fit`, and whether other rows came before it."""
        is_later = bool(np.any(getattr(self, "n_samples_seen_", 0)))
        validate = self._features if is_later else self._fit_features
        return validate(X, "any", order="K"), is_later


def by_blocks(formula: Callable[[Array], Array], X: Array) -> Array:
    """formula(X), worked out in float64. A block of rows at a time needs little spare memory."""
    xp = array_module(X)
    result = xp.empty_like(X, dtype=float_type(X))
    for rows in row_blocks(len(X), 8 * X.shape[1], xp, cpu_bytes=MIB // 2):
        result[rows] = formula(X[rows].astype(np.float64, copy=False))
    return result


class StandardScaler(Scaler):
    """Standardization: give every column a mean of 0 and a variance of 1.

    >>> StandardScaler().fit_transform([[1, 500], [3, 100]])
    array([[-1.,  1.],
           [ 1., -1.]])

    Options:
        with_mean: Whether to subtract the mean. Turn it off to keep zeros as zeros.
        with_std: Whether to divide by the standard deviation.

    Learns:
        mean_, var_, scale_: Each column's mean, variance and standard deviation.
        n_samples_seen_: The number of rows, or of values in each column if some are missing.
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
        table, is_later = self._next_batch(X)
        weights = as_sample_weight(sample_weight, len(table))
        moments = Moments(*map(to_host, column_moments(table, weights, ignore_nan=True)))
        count: Any = len(table) if weights is None else float(weights.sum())
        if np.isnan(float(table.max())):
            count = to_host(column_counts(table, weights))
        if is_later:
            moments = pooled_moments(self._moments, self.n_samples_seen_, moments, count)
            count = count + self.n_samples_seen_

        self._moments, self.n_samples_seen_ = moments, np.float64(count)
        self.mean_: Any = moments.mean if self.with_mean or self.with_std else None
        self.var_: Any = moments.variance if self.with_std else None
        self.scale_: Any = self._unit(moments.std, moments.mean) if self.with_std else None
        return self

    def _origin_and_unit(self) -> tuple[Any, Any]:
        # z = (x − μ) / σ
        return self.mean_ if self.with_mean else 0.0, 1.0 if self.scale_ is None else self.scale_


class MinMaxScaler(Scaler):
    """Min-max normalization: stretch every column over one range.

    >>> MinMaxScaler().fit_transform([[10], [15], [30]]).ravel()
    array([0.  , 0.25, 1.  ])

    Options:
        feature_range: Where each column's least and greatest training values land.
        clip: Whether to keep new values inside that range too.

    Learns:
        data_min_, data_max_, data_range_: Each column's ends, and the distance between them.
        scale_, min_: The same change, written as x * scale_ + min_.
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
        table, is_later = self._next_batch(X)
        dtype = float_type(table)
        least, most = (to_host(ends).astype(dtype) for ends in (table.min(0), table.max(0)))
        for j in np.flatnonzero(np.isnan(least)).tolist():  # fmin and fmax pass over NaN
            least[j], most[j] = (end.reduce(to_host(table[:, j])) for end in (np.fmin, np.fmax))
        if is_later:
            least, most = np.fmin(least, self.data_min_), np.fmax(most, self.data_max_)

        self.data_min_, self.data_max_ = least, most
        self.n_samples_seen_ = len(table) + (self.n_samples_seen_ if is_later else 0)
        with np.errstate(over="ignore"):
            (low, high), (_, span) = self.feature_range, self._origin_and_unit()
            self.data_range_ = most - least
            self.scale_ = ((high - low) / span).astype(dtype)
            self.min_ = (low - least / span * (high - low)).astype(dtype)
        return self

    def _origin_and_unit(self) -> tuple[Any, Any]:
        span = np.subtract(self.data_max_, self.data_min_, dtype=np.float64)
        return self.data_min_.astype(np.float64), self._unit(span, self.data_max_)

    def _scaled(self, x: Array, origin: Array, unit: Array) -> Array:
        low, high = self.feature_range
        # z = (x − min) / (max − min), stretched from (0, 1) to (low, high)
        z = (x - origin) / unit * (high - low) + low
        return z.clip(low, high) if self.clip else z

    def _unscaled(self, z: Array, origin: Array, unit: Array) -> Array:
        low, high = self.feature_range
        return (z - low) / (high - low) * unit + origin
