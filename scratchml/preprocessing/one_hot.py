"""One-hot encoding: one column for each category, holding 1 in the rows of that category.

    oak, elm, ash, oak   →   [0 0 1], [0 1 0], [1 0 0], [0 0 1]

The codes 2, 1, 0, 2 would tell a model that elm lies halfway between ash and oak. Here all pairs of
categories are equally far apart. The result is dense: O(rows · categories) memory.
"""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, on_gpu, returned_like, to_host
from scratchml.base import all_or_nothing, check_is_fitted
from scratchml.preprocessing.encoder import PER_COLUMN, Encoder, decoded
from scratchml.validation import as_features, require_memory
from scratchml.validation.categories import UNKNOWN, describe_unknown, find_codes
from scratchml.validation.parameters import BOOLEAN, CALLABLE, NONE, one_of


def one_hot(codes: list[np.ndarray], kept: list[np.ndarray], dtype: Any) -> np.ndarray:
    """For each column of codes, one column of 0s and 1s for each code that is kept."""
    n_rows, width = len(codes[0]), sum(map(len, kept))
    require_memory(
        n_rows * width * np.dtype(dtype).itemsize,
        f"A one-hot table of {n_rows:,} rows and {width:,} columns",
        "Leave out columns, such as names or IDs, in which most values are different.",
    )
    # hot[i, c] = [codeᵢ = c]
    return np.hstack([code[:, None] == c for code, c in zip(codes, kept)], dtype=dtype)


class OneHotArray(np.ndarray):
    """An ordinary array that also answers `toarray()`, as scikit-learn's sparse result does."""

    def toarray(self) -> np.ndarray:
        return np.asarray(self)

    todense = toarray

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)  # sums and the like are plain


class OneHotEncoder(Encoder):
    """Replace each column by one column of 0s and 1s per category.

    >>> encoder = OneHotEncoder()
    >>> encoder.fit_transform([["oak"], ["elm"], ["oak"]]).toarray()
    array([[0., 1.],
           [1., 0.],
           [0., 1.]])
    >>> encoder.get_feature_names_out(["tree"]).tolist()
    ['tree_elm', 'tree_oak']

    Options:
        drop: "first" leaves out one category of each column, which the others imply. A linear
            model without regularization needs that. Or "if_binary", or a list of categories.
        sparse_output: Whether the result has a `toarray` method. It is dense either way.
        handle_unknown: For a category that `fit` did not see: "error", or "ignore" for all zeros.
            "infrequent_if_exist" counts it as infrequent, and "warn" does so with a warning.
        feature_name_combiner: A function from a column's name and a category to a new name.

    Learns:
        categories_: Each column's categories. A missing value is one, and comes last.
        drop_idx_: The place of each column's dropped category among them.
    """

    _rules = Encoder._rules | {
        "drop": one_of(None, "first", "if_binary") | PER_COLUMN,
        "sparse_output": BOOLEAN,
        "handle_unknown": one_of("error", "ignore", "warn", "infrequent_if_exist"),
        "min_frequency": NONE,
        "max_categories": NONE,
        "feature_name_combiner": one_of("concat") | CALLABLE,
    }
    _remedy = "Use handle_unknown='ignore' to encode them as zeros."

    def __init__(
        self,
        *,
        categories: Any = "auto",
        drop: Any = None,
        sparse_output: bool = True,
        dtype: Any = np.float64,
        handle_unknown: str = "error",
        min_frequency: float | None = None,
        max_categories: int | None = None,
        feature_name_combiner: str | Callable[[str, Any], str] = "concat",
    ) -> None:
        self.categories = categories
        self.drop = drop
        self.sparse_output = sparse_output
        self.dtype = dtype
        self.handle_unknown = handle_unknown
        self.min_frequency = min_frequency
        self.max_categories = max_categories
        self.feature_name_combiner = feature_name_combiner

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        columns = self._fit_categories(X)
        dropped = [self._code_to_drop(j) for j in range(len(columns))]
        self.drop_idx_ = None if self.drop is None else np.array(dropped, dtype=object)
        return self

    def transform(self, X: Any) -> Array:
        codes = [self._hot_codes(j, values) for j, values in enumerate(self._columns(X))]
        hot = one_hot(codes, self._kept(), self.dtype)
        is_like_sparse = self.sparse_output and not on_gpu(X)
        return hot.view(OneHotArray) if is_like_sparse else returned_like(hot, X)

    def inverse_transform(self, X: Any) -> Array:
        """The categories again. All zeros mean the dropped category, or else an unknown: None."""
        check_is_fitted(self)
        table, kept = to_host(as_features(X, "any")), self._kept()
        ends = np.cumsum([len(codes) for codes in kept])
        self._check_width(table.shape[1], ends[-1])
        columns = []
        for j, hot in enumerate(np.split(table, ends[:-1], axis=1)):
            hottest = kept[j][hot.argmax(axis=1)] if hot.size else 0
            codes = np.where(hot.any(axis=1), hottest, self._dropped(j))
            if codes.min() == UNKNOWN and self.handle_unknown == "error":
                raise ValueError(
                    f"Row {codes.argmin()} is all zeros for {self._label(j)}, which stands for no "
                    "category. Use handle_unknown='ignore' to get None for it."
                )
            columns.append(decoded(codes, self.categories_[j]))
        return returned_like(np.column_stack(columns), X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names, combine = self._input_names(input_features), self.feature_name_combiner
        if isinstance(combine, str):
            combine = "{}_{!s}".format
        shown = [self.categories_[j][kept] for j, kept in enumerate(self._kept())]
        return np.array([combine(n, c) for n, each in zip(names, shown) for c in each], object)

    def _hot_codes(self, j: int, values: np.ndarray) -> np.ndarray:
        codes = self._codes(j, values)
        if codes.min() == UNKNOWN and (self.handle_unknown == "warn" or self.drop is not None):
            problem = describe_unknown(values, codes, self._label(j))
            warnings.warn(f"{problem} They get no column of their own.", stacklevel=4)
        return codes

    def _code_to_drop(self, j: int) -> int | None:
        categories = self.categories_[j]
        if not PER_COLUMN.accepts(self.drop):
            drops = self.drop == "first" or (self.drop == "if_binary" and len(categories) == 2)
            return 0 if drops else None
        self._check_one_per_column("drop")
        code = int(find_codes(np.array([self.drop[j]], dtype=object), categories)[0])
        if code == UNKNOWN:
            raise ValueError(f"drop names {self.drop[j]!r}, but {self._label(j)} has {categories}.")
        return code

    def _dropped(self, j: int) -> int:
        """The code that a row of zeros stands for."""
        is_whole = self.drop_idx_ is None or self.drop_idx_[j] is None
        return UNKNOWN if is_whole else self.drop_idx_[j]  # type: ignore[index]

    def _kept(self) -> list[np.ndarray]:
        """For each column, the codes that get a column in the output."""
        every = [np.arange(len(categories)) for categories in self.categories_]
        return [codes[codes != self._dropped(j)] for j, codes in enumerate(every)]
