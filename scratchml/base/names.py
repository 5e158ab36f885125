"""The names of the columns that a transformer puts out."""

from typing import Any

import numpy as np

from scratchml.base.estimator import check_is_fitted


def input_names(transformer: Any, given: Any = None) -> np.ndarray:
    """The names given, or else those that `fit` saw, or else x0, x1, ..."""
    check_is_fitted(transformer)
    seen, n = getattr(transformer, "feature_names_in_", None), transformer.n_features_in_
    if given is None:
        given = [f"x{j}" for j in range(n)] if seen is None else seen
    names = np.array(given, dtype=object)
    if names.shape != (n,):
        raise ValueError(
            f"input_features has {names.size} names, but the fitted table had {n} columns. "
            "Pass a list with one name for each."
        )
    if seen is not None and names.tolist() != list(seen):
        raise ValueError(
            f"input_features differs from the names that fit saw, {list(seen)}. "
            "Leave it out to use those."
        )
    return names


class OneToOneFeatureMixin:
    """For a transformer whose columns keep their meaning, as a scaler's do."""

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The name of each column that `transform` puts out."""
        return input_names(self, input_features)


class ClassNamePrefixFeaturesOutMixin:
    """For a transformer that makes `_n_features_out` new columns: pca0, pca1, ..."""

    def get_feature_names_out(self: Any, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        if input_features is not None:
            input_names(self, input_features)
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{j}" for j in range(self._n_features_out)], dtype=object)
