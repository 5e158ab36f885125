"""Imputation: filling each gap with a value that is typical of its column.

The values come from the training rows alone. Medians and modes need a sort, and a column may be
text, so this runs on the host.
"""

import warnings
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import all_or_nothing, check_is_fitted
from scratchml.base.names import input_names
from scratchml.manual import public_names
from scratchml.preprocessing.base import Preprocessor, as_mixed_table
from scratchml.validation import as_features
from scratchml.validation.categories import find_categories, find_codes, is_blank, is_nan
from scratchml.validation.parameters import BOOLEAN, CALLABLE, is_real, one_of

__all__ = ["SimpleImputer"]
__dir__ = public_names(globals())


def mode(x: np.ndarray, name: str) -> Any:
    """The most frequent value. Of several, the least."""
    values = find_categories(x, name)
    return values[np.bincount(find_codes(x, values)).argmax()]


class SimpleImputer(Preprocessor):
    """Fill the gaps of each column with its mean, median or mode, or with a constant.

    >>> SimpleImputer(strategy="median").fit_transform([[1], [np.nan], [2], [90]]).ravel()
    array([ 1.,  2.,  2., 90.])

    Options:
        missing_values: What marks a gap. NaN, None and pandas' NA count as one mark.
        strategy: "mean", or "median", which resists outliers. For text, "most_frequent" or
            "constant". Or a function of a column's known values.
        fill_value: The constant. By default it is 0, or "missing_value" for text.
        add_indicator: Whether to add columns of 0s and 1s that say where the gaps were. Turn it on
            if being missing tells something.
        keep_empty_features: Whether a column with no known value is filled, or else dropped.

    Learns:
        statistics_: The value that fills each column, or NaN if the column is dropped.
    """

    _rules = {
        "strategy": one_of("mean", "median", "most_frequent", "constant") | CALLABLE,
        **dict.fromkeys(["copy", "add_indicator", "keep_empty_features"], BOOLEAN),
    }
    _allow_nan = True

    def __init__(
        self,
        *,
        missing_values: Any = np.nan,
        strategy: Any = "mean",
        fill_value: Any = None,
        copy: bool = True,
        add_indicator: bool = False,
        keep_empty_features: bool = False,
    ) -> None:
        self.missing_values = missing_values
        self.strategy = strategy
        self.fill_value = fill_value
        self.copy = copy
        self.add_indicator = add_indicator
        self.keep_empty_features = keep_empty_features

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        table, missing = self._table_and_gaps(X)
        self._remember_columns(X, table.shape[1])
        fills = [self._fill(j, x[~gaps]) for j, (x, gaps) in enumerate(zip(table.T, missing.T))]
        is_numeric = table.dtype != object and all(map(is_real, fills))
        self.statistics_ = np.array(fills, dtype=np.float64 if is_numeric else object)
        self._flagged = np.flatnonzero(missing.any(axis=0) & self.add_indicator)
        for j in np.flatnonzero(is_nan(self.statistics_)).tolist():
            message = f"No value is known in {self._label(j)}, so it is dropped."
            warnings.warn(f"{message} Keep it with keep_empty_features=True.", stacklevel=3)
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        table, missing = self._table_and_gaps(X)
        self._check_columns(X, table.shape[1])
        kept = ~is_nan(self.statistics_)
        fills = self.statistics_[kept]
        is_float = table.dtype.kind == "f"
        if fills.dtype != object and (is_float or (fills.astype(table.dtype) == fills).all()):
            fills = fills.astype(table.dtype)  # so that float32 and integers stay what they are

        filled = np.where(missing[:, kept], fills, table[:, kept])
        return returned_like(np.hstack([filled, missing[:, self._flagged]]), X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names = input_names(self, input_features)
        flags = [f"missingindicator_{name}" for name in names[self._flagged]]
        return np.array([*names[~is_nan(self.statistics_)], *flags], dtype=object)

    def _fill(self, j: int, known: np.ndarray) -> Any:
        if len(known) == 0 and not self.keep_empty_features:
            return np.nan
        if self.strategy == "constant":
            default = "missing_value" if known.dtype == object else 0
            return default if self.fill_value is None else self.fill_value
        if len(known) == 0:
            return 0
        if self.strategy == "most_frequent":
            return mode(known, self._label(j))
        typical: Any = {"mean": np.mean, "median": np.median}.get(self.strategy, self.strategy)
        return typical(known if known.dtype == object else known.astype(np.float64))

    def _table_and_gaps(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """X as numbers, or as objects if it has text and the strategy can take text."""
        table = np.asarray(as_mixed_table(X))
        if self.strategy in ("mean", "median") or table.dtype.kind not in "OUS":
            precision: Any = "float" if self.strategy in ("mean", "median") else "any"
            table = to_host(as_features(X, precision, allow_nan=True, upload=False))
        else:
            table = table.astype(object)
        blank = np.column_stack([is_blank(x) for x in table.T])
        if is_blank(np.array([self.missing_values], dtype=object))[0]:
            return table, blank
        if table.dtype != object and blank.any():
            raise ValueError(f"X contains NaN, but missing_values is {self.missing_values!r}.")
        return table, np.where(blank, np.nan, table) == self.missing_values
