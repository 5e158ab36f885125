"""Class labels as the codes 0, 1, 2, ..., or as one-hot rows. For features, see one_hot.py."""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import BaseEstimator, all_or_nothing, check_is_fitted
from scratchml.preprocessing.one_hot import one_hot
from scratchml.validation import as_labels, as_numbers
from scratchml.validation.arrays import as_array, flattened
from scratchml.validation.categories import UNKNOWN, describe_unknown, find_categories, find_codes
from scratchml.validation.parameters import INTEGER, one_of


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
        return self.fit(y).transform(y)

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


class LabelBinarizer(LabelEncoder):
    """A column for each class, for one-vs-rest. Two classes need only the second column.

    >>> LabelBinarizer().fit_transform(["oak", "elm", "ash"])
    array([[0, 0, 1],
           [0, 1, 0],
           [1, 0, 0]])

    Options:
        neg_label, pos_label: What stands for "no" and for "yes".
        sparse_output: Only False.

    Learns:
        classes_: The labels, sorted.
    """

    _rules = {"neg_label": INTEGER, "pos_label": INTEGER, "sparse_output": one_of(False)}

    def __init__(
        self, *, neg_label: int = 0, pos_label: int = 1, sparse_output: bool = False
    ) -> None:
        self.neg_label = neg_label
        self.pos_label = pos_label
        self.sparse_output = sparse_output

    @all_or_nothing
    def fit(self, y: Any) -> Self:
        if self.neg_label >= self.pos_label:
            raise ValueError("neg_label must be less than pos_label.")
        return super().fit(as_labels(y, warn=False))

    def transform(self, y: Any) -> Array:
        """A label that `fit` did not see gets "no" in every column."""
        check_is_fitted(self)
        codes, k = find_codes(as_labels(y, warn=False), self.classes_), len(self.classes_)
        hot = one_hot([codes], [np.arange(k) if k > 2 else np.array([1])], np.int64)
        return returned_like(np.where(hot, self.pos_label, self.neg_label), y)

    def inverse_transform(self, Y: Any, threshold: float | None = None) -> Array:
        """The class with the highest score. Of two, the second where it is above `threshold`."""
        check_is_fitted(self)
        scores, k = to_host(as_numbers(Y, "Y")), len(self.classes_)
        scores = scores.reshape(len(scores), -1)
        if scores.shape[1] != k and (k > 2 or scores.shape[1] > 1):
            raise ValueError(f"Y has {scores.shape[1]} columns, but there are {k} classes.")
        threshold = (self.neg_label + self.pos_label) / 2 if threshold is None else threshold
        codes = scores.argmax(axis=1) if k > 2 else (scores[:, -1] > threshold) * (k - 1)
        return returned_like(self.classes_[codes], Y)


def as_column(y: Any) -> np.ndarray:
    return flattened(to_host(as_array(y, "y")), "y")
