"""Class labels as the codes 0, 1, 2, ..., and back. For features, see one_hot.py."""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import BaseEstimator, all_or_nothing, check_is_fitted
from scratchml.validation.arrays import as_array, flattened
from scratchml.validation.categories import UNKNOWN, describe_unknown, find_categories, find_codes


class LabelEncoder(BaseEstimator):
    """Number the classes of a target from 0.

    >>> encoder = LabelEncoder()
    >>> encoder.fit_transform(["oak", "elm", "oak"])
    array([1, 0, 1])
    >>> encoder.inverse_transform([0, 1]).tolist()
    ['elm', 'oak']

    Learns:
        classes_: The labels, sorted. A missing value is one, and comes last.
    """

    @all_or_nothing
    def fit(self, y: Any) -> Self:
        self.classes_ = find_categories(as_column(y), "y")
        return self

    def fit_transform(self, y: Any) -> Array:
        labels = as_column(y)
        return returned_like(self.fit(labels).transform(labels), y)

    def transform(self, y: Any) -> Array:
        check_is_fitted(self)
        labels = as_column(y)
        codes = find_codes(labels, self.classes_)
        if (codes == UNKNOWN).any():
            raise ValueError(f"{describe_unknown(labels, codes, 'y')} Fit on all the labels.")
        return returned_like(codes, y)

    def inverse_transform(self, y: Any) -> Array:
        check_is_fitted(self)
        given = as_column(y)
        codes = find_codes(given, np.arange(len(self.classes_)))
        if (wrong := codes == UNKNOWN).any():
            raise ValueError(
                f"y holds the unseen code {given[wrong].tolist()[0]!r}. Pass whole numbers from "
                f"0 to {len(self.classes_) - 1}, as transform returns them."
            )
        return returned_like(self.classes_.take(codes), y)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.target_tags.one_d_labels = False, True
        return tags


def as_column(y: Any) -> np.ndarray:
    return flattened(to_host(as_array(y, "y")), "y")
