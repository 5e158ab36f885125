"""What all splitters share: `split(X, y)` yields pairs of row numbers, (train, test).

Row numbers are drawn on the host from NumPy's `RandomState`, in the order in which scikit-learn
draws them, so a seed picks the same rows in both libraries and on any back end.
"""

import warnings
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from scratchml.backend import to_host
from scratchml.validation.arrays import as_array
from scratchml.validation.categories import find_categories, find_codes, is_blank
from scratchml.validation.rows import count_rows

Split: TypeAlias = tuple[np.ndarray, np.ndarray]


class Splitter:
    n_splits: int

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        if groups is not None:
            message = f"{type(self).__name__} ignores groups: one group may land on both sides."
            warnings.warn(message, stacklevel=2)
        return self._splits(count_rows(X, y), y)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def _splits(self, n_rows: int, y: Any) -> Iterator[Split]:
        raise NotImplementedError

    def __repr__(self) -> str:
        """Every option, with lines broken where scikit-learn breaks them."""
        name = type(self).__name__
        new_line = ",\n" + " " * (len(name) // 2 + 1)
        first, *others = [f"{key}={value!r}" for key, value in sorted(vars(self).items())] or [""]
        text, used = first, len(name) + len(first)
        for option in others:
            fits = used + len(option) < 75
            text += (", " if fits else new_line) + option
            used = (used + 2 if fits else len(new_line)) + len(option)
        return f"{name}({text})"


def rows_by_class(y: Any) -> list[np.ndarray]:
    """The row numbers of each class, for the classes in sorted order."""
    if y is None:
        raise ValueError("A stratified split needs the labels. Call split(X, y).")
    codes = numbered(y, "labels to stratify by")
    small = codes.astype(np.min_scalar_type(codes.max()))  # quicker to sort
    return np.split(small.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])


def numbered(values: Any, name: str) -> np.ndarray:
    """Each row's class or group as a code: 0, 1, 2, ... in sorted order."""
    labels = to_host(as_array(values, name))
    if labels.ndim == 2:  # each combination of values is a class
        labels = np.array([" ".join(row) for row in labels.astype(str).tolist()])
    classes = find_categories(labels, f"the {name}")
    if is_blank(classes).any():
        raise ValueError(f"The {name} have missing values. Drop or fill those rows first.")
    return find_codes(labels, classes)
