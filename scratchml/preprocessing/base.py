"""What the transformers of a table share: its columns, their names and their number."""

from typing import Any

import numpy as np

from scratchml.backend import Array, on_gpu, to_host
from scratchml.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from scratchml.validation import as_features
from scratchml.validation.arrays import as_mixed_array


class Preprocessor(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    def _label(self, j: int) -> str:
        """Column j, as a message names it."""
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
    """A DataFrame, or a 2-D array on the host. It may hold text."""
    table = as_mixed_array(to_host(X) if on_gpu(X) else X)
    if table.ndim != 2 or table.size == 0:  # raise, in the words that every other model uses
        as_features(X.isna() if hasattr(X, "iloc") else np.zeros(table.shape))
    return table


def split_columns(X: Any) -> list[np.ndarray]:
    """The columns of a table, on the host, each in its own dtype."""
    table = as_mixed_table(X)
    if hasattr(table, "iloc"):
        return [np.asarray(column) for _, column in table.items()]
    return list(np.ascontiguousarray(table.T))
