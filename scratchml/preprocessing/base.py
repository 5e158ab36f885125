"""What the transformers of a table share: its columns, their names and their number."""

from typing import Any

import numpy as np

from scratchml.backend import Array, to_host
from scratchml.base import BaseEstimator, TransformerMixin
from scratchml.base.names import input_names
from scratchml.validation import as_features
from scratchml.validation.arrays import as_array


class Preprocessor(TransformerMixin, BaseEstimator):
    _input_names = input_names

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The name of each column that `transform` puts out."""
        return input_names(self, input_features)

    def _label(self, j: int) -> str:
        return f"column {self.feature_names_in_[j] if hasattr(self, 'feature_names_in_') else j!r}"

    def _check_width(self, n_columns: int, expected: int) -> None:
        """Check a table given to `inverse_transform`."""
        if n_columns != expected:
            raise ValueError(
                f"X has {n_columns} columns, but this {type(self).__name__} puts out {expected}. "
                "Pass inverse_transform a table like those that transform returns."
            )


def float_type(X: Array) -> type:
    return np.float32 if X.dtype == np.float32 else np.float64


def as_mixed_table(X: Any) -> Any:
    """A DataFrame, or a 2-D array on the host in which text has not turned numbers into text."""
    table = X if hasattr(X, "iloc") else to_host(as_array(X, "X"))
    if isinstance(X, list | tuple) and table.dtype.kind == "U":
        table = np.array(X, dtype=object)
    if table.ndim != 2 or table.size == 0:  # raise, in the words that every other model uses
        as_features(X.isna() if hasattr(X, "iloc") else np.zeros(table.shape))
    return table


def split_columns(X: Any) -> list[np.ndarray]:
    """The columns of a table, on the host, each in its own dtype."""
    table = as_mixed_table(X)
    if hasattr(table, "iloc"):
        return [np.asarray(column) for _, column in table.items()]
    return list(np.ascontiguousarray(table.T))
