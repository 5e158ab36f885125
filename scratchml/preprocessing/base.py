"""What the transformers of a table share: the names and the number of their columns."""

from typing import Any

import numpy as np

from scratchml.base import BaseEstimator, TransformerMixin, check_is_fitted


class Preprocessor(TransformerMixin, BaseEstimator):
    def _input_names(self, given: Any = None) -> np.ndarray:
        """The names given, or else those that `fit` saw, or else x0, x1, ..."""
        check_is_fitted(self)
        seen = getattr(self, "feature_names_in_", None)
        if given is None:
            given = [f"x{j}" for j in range(self.n_features_in_)] if seen is None else seen
        names = np.array(given, dtype=object)
        if names.shape != (self.n_features_in_,):
            raise ValueError(
                f"input_features has {names.size} names, but the fitted table had "
                f"{self.n_features_in_} columns. Pass a list with one name for each."
            )
        if seen is not None and names.tolist() != seen.tolist():
            raise ValueError(
                f"input_features differs from the names that fit saw, {seen.tolist()}. "
                "Leave it out to use those."
            )
        return names

    def _check_width(self, n_columns: int, expected: int) -> None:
        """Check a table given to `inverse_transform`."""
        if n_columns != expected:
            raise ValueError(
                f"X has {n_columns} columns, but this {type(self).__name__} puts out {expected}. "
                "Pass inverse_transform a table like those that transform returns."
            )
