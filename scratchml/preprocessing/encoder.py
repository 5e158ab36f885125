"""What the encoders of a table share: finding each column's categories."""

from typing import Any

import numpy as np

from scratchml.base import check_is_fitted
from scratchml.preprocessing.base import Preprocessor, split_columns
from scratchml.validation.categories import UNKNOWN, describe_unknown, find_categories, find_codes
from scratchml.validation.parameters import Rule, instance_of, one_of

PER_COLUMN = instance_of(list | tuple | np.ndarray, "a list with one entry per column")


def is_number_type(dtype: Any) -> bool:
    try:
        return dtype is not None and np.dtype(dtype).kind in "biuf"
    except (TypeError, ValueError):
        return False


class Encoder(Preprocessor):
    """Reads each column as categories.

    Options:
        categories: "auto" finds and sorts them. Or give a list for each column, in your own order.
    """

    _rules = {
        "categories": one_of("auto") | PER_COLUMN,
        "dtype": Rule("a numeric dtype", is_number_type),
    }
    _allow_nan = True
    _remedy: str  # for an unknown category
    categories: Any
    handle_unknown: str

    def _fit_categories(self, X: Any) -> list[np.ndarray]:
        """Set `categories_`, and return the columns of X."""
        columns = split_columns(X)
        self._remember_columns(X, len(columns))
        if isinstance(self.categories, str):
            self.categories_ = [find_categories(x, self._label(j)) for j, x in enumerate(columns)]
            return columns
        self._check_one_per_column("categories")
        self.categories_ = [checked_categories(*pair) for pair in zip(self.categories, columns)]
        for j, values in enumerate(columns):
            self._codes(j, values)  # raises if the lists must be complete, and are not
        return columns

    def _columns(self, X: Any) -> list[np.ndarray]:
        check_is_fitted(self)
        columns = split_columns(X)
        self._check_columns(X, len(columns))
        return columns

    def _codes(self, j: int, values: np.ndarray) -> np.ndarray:
        codes = find_codes(values, self.categories_[j])
        if self.handle_unknown == "error" and codes.min() == UNKNOWN:
            raise ValueError(f"{describe_unknown(values, codes, self._label(j))} {self._remedy}")
        return codes

    def _check_one_per_column(self, option: str) -> None:
        if len(getattr(self, option)) != self.n_features_in_:
            raise ValueError(f"{option} needs one entry per column, {self.n_features_in_} in all.")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags


def checked_categories(given: Any, values: np.ndarray) -> np.ndarray:
    """The user's list for one column, in the column's own dtype if that changes no value."""
    categories = np.array(given, dtype=object if values.dtype.kind in "OUS" else None)
    if categories.ndim != 1 or not 0 < len(given) == len(find_categories(categories, "categories")):
        raise ValueError(f"categories must hold lists of values, none repeated, not {given!r}.")
    if categories.dtype.kind in "biuf" and np.isin(categories, values).all():
        return categories.astype(values.dtype)
    return categories


def decoded(codes: np.ndarray, categories: np.ndarray) -> np.ndarray:
    """The category of each code, and None for UNKNOWN, which as −1 picks the last entry."""
    if codes.min() == UNKNOWN:
        categories = np.append(categories.astype(object), [None])
    return categories[codes]
