"""Ordinal encoding: each category becomes its place in the list of categories.

    small, large, medium   →   0, 2, 1

A linear model reads an order and equal steps into those numbers. So use this where the categories
have an order, or for trees, which can cut anywhere. Otherwise see one_hot.py.
"""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import all_or_nothing, check_is_fitted
from scratchml.preprocessing.encoder import Encoder, decoded
from scratchml.validation import as_features
from scratchml.validation.categories import UNKNOWN, find_codes, is_nan
from scratchml.validation.parameters import NONE, Rule, is_real, is_whole, one_of

CODE = Rule("an integer or np.nan", lambda x: is_whole(x) or (is_real(x) and np.isnan(x)))


class OrdinalEncoder(Encoder):
    """Replace each category by its code: 0, 1, 2, ...

    >>> encoder = OrdinalEncoder(categories=[["small", "medium", "large"]])
    >>> encoder.fit_transform([["small"], ["large"], ["medium"]]).ravel()
    array([0., 2., 1.])

    Options:
        handle_unknown: For a category that `fit` did not see: "error", or "use_encoded_value".
        unknown_value: The code that it then gets, such as -1.
        encoded_missing_value: The code of a missing value. By default it stays missing.
        min_frequency, max_categories: Only None. OneHotEncoder can group rare categories.

    Learns:
        categories_: Each column's categories, in the order of their codes.
    """

    _rules = Encoder._rules | {
        "handle_unknown": one_of("error", "use_encoded_value"),
        "unknown_value": CODE | NONE,
        "encoded_missing_value": CODE,
        "min_frequency": NONE,
        "max_categories": NONE,
    }
    _remedy = "Use handle_unknown='use_encoded_value', with unknown_value=-1 for example."

    def __init__(
        self,
        *,
        categories: Any = "auto",
        dtype: Any = np.float64,
        handle_unknown: str = "error",
        unknown_value: Any = None,
        encoded_missing_value: float = np.nan,
        min_frequency: None = None,
        max_categories: None = None,
    ) -> None:
        self.categories = categories
        self.dtype = dtype
        self.handle_unknown = handle_unknown
        self.unknown_value = unknown_value
        self.encoded_missing_value = encoded_missing_value
        self.min_frequency = min_frequency
        self.max_categories = max_categories

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        if (self.handle_unknown == "error") != (self.unknown_value is None):
            raise ValueError("Give handle_unknown='use_encoded_value' and unknown_value together.")
        for j in range(len(self._fit_categories(X))):
            self._check_numbers(j)
        return self

    def transform(self, X: Any) -> Array:
        columns = [self._numbers(j)[self._codes(j, x)] for j, x in enumerate(self._columns(X))]
        return returned_like(np.column_stack(columns).astype(self.dtype), X)

    def inverse_transform(self, X: Any) -> Array:
        """The categories again, and None for `unknown_value`."""
        check_is_fitted(self)
        table, columns = to_host(as_features(X, allow_nan=True)), []
        self._check_width(table.shape[1], self.n_features_in_)
        for j, categories in enumerate(self.categories_):
            codes = find_codes(table[:, j], self._numbers(j))
            if codes.min() == UNKNOWN:
                raise ValueError(f"{table[codes.argmin(), j]} is not a code of {self._label(j)}.")
            columns.append(decoded(np.where(codes < len(categories), codes, UNKNOWN), categories))
        return returned_like(np.column_stack(columns), X)

    def _numbers(self, j: int) -> np.ndarray:
        """What is put out for each category, and last, where UNKNOWN points, for any other."""
        missing = is_nan(self.categories_[j])
        numbers = np.where(missing, self.encoded_missing_value, np.arange(len(missing)))
        return numbers if self.unknown_value is None else np.append(numbers, self.unknown_value)

    def _check_numbers(self, j: int) -> None:
        numbers, codes = self._numbers(j), np.flatnonzero(~is_nan(self.categories_[j]))
        with np.errstate(invalid="ignore"):
            fits = np.array_equal(numbers.astype(self.dtype), numbers, equal_nan=True)
        if not fits or np.isin(np.delete(numbers, codes), codes).any():
            raise ValueError(
                f"The codes of {self._label(j)} must fit the dtype, and unknown_value and "
                "encoded_missing_value must not be among them. Use floats, and -1 or np.nan."
            )
