"""One column for each category, holding 1 in the rows of that category.

    oak, elm, ash, oak   →   [0 0 1], [0 1 0], [1 0 0], [0 0 1]

The codes 2, 1, 0, 2 would tell a model that elm lies halfway between ash and oak. Here all pairs of
categories are equally far apart. Each row sums to 1, as the intercept's column does, so `drop` can
leave one category out at no loss. The result is dense: O(rows · categories) memory.
"""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, on_gpu, returned_like, to_host
from scratchml.base import all_or_nothing, check_is_fitted
from scratchml.preprocessing.base import Preprocessor
from scratchml.preprocessing.categories import (
    UNKNOWN,
    describe_unknown,
    find_categories,
    find_codes,
    refuse_missing,
)
from scratchml.validation import as_features, require_memory
from scratchml.validation.arrays import as_array
from scratchml.validation.parameters import BOOLEAN, CALLABLE, NONE, Rule, instance_of, one_of

PER_COLUMN = instance_of(list | tuple | np.ndarray, "a list with one entry per column")


def is_number_type(dtype: Any) -> bool:
    try:
        return dtype is not None and np.dtype(dtype).kind in "biuf"
    except (TypeError, ValueError):
        return False


class OneHotArray(np.ndarray):
    """An ordinary array that also answers `toarray()`, as scikit-learn's sparse result does."""

    def toarray(self) -> np.ndarray:
        return np.asarray(self)

    todense = toarray

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)  # sums and the like are plain


class OneHotEncoder(Preprocessor):
    """Replace each column by one column of 0s and 1s per category.

    >>> encoder = OneHotEncoder()
    >>> encoder.fit_transform([["oak"], ["elm"], ["oak"]]).toarray()
    array([[0., 1.],
           [1., 0.],
           [0., 1.]])
    >>> encoder.get_feature_names_out(["tree"]).tolist()
    ['tree_elm', 'tree_oak']
    """

    _rules = {
        "categories": one_of("auto") | PER_COLUMN,
        "drop": one_of(None, "first", "if_binary") | PER_COLUMN,
        "sparse_output": BOOLEAN,
        "dtype": Rule("a numeric dtype", is_number_type),
        "handle_unknown": one_of("error", "ignore", "warn", "infrequent_if_exist"),
        "min_frequency": NONE,
        "max_categories": NONE,
        "feature_name_combiner": one_of("concat") | CALLABLE,
    }

    def __init__(
        self,
        *,
        categories: Any = "auto",
        drop: Any = None,
        sparse_output: bool = True,
        dtype: Any = np.float64,
        handle_unknown: str = "error",
        min_frequency: None = None,
        max_categories: None = None,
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
        columns = split_columns(X)
        self._remember_columns(X, len(columns))
        for option in ("categories", "drop"):
            value = getattr(self, option)
            if PER_COLUMN.accepts(value) and len(value) != len(columns):
                raise ValueError(
                    f"{option} has {len(value)} entries, but X has {len(columns)} columns. "
                    "Give one entry per column."
                )
        self.categories_ = [self._categories_of(j, values) for j, values in enumerate(columns)]
        dropped = [self._code_to_drop(j) for j in range(len(columns))]
        self.drop_idx_ = None if self.drop is None else np.array(dropped, dtype=object)
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        columns = split_columns(X)
        self._check_columns(X, len(columns))
        n_rows, width = len(columns[0]), self._width()
        require_memory(
            n_rows * width * np.dtype(self.dtype).itemsize,
            f"A one-hot table of {n_rows:,} rows and {width:,} columns",
            "Leave out columns, such as names or IDs, in which most values are different.",
        )

        result = np.zeros((n_rows, width), dtype=self.dtype)
        for j, kept, span in self._layout():
            # The output column of each code. The spare last entry is where UNKNOWN, −1, lands.
            column_of = np.full(len(self.categories_[j]) + 1, -1)
            column_of[kept] = np.arange(span.start, span.stop)
            hot = column_of[self._codes(j, columns[j], self.categories_[j])]
            rows = np.flatnonzero(hot >= 0)
            result.ravel()[rows * width + hot[rows]] = 1
        if self.sparse_output and not on_gpu(X):
            return result.view(OneHotArray)
        return returned_like(result, X)

    def inverse_transform(self, X: Any) -> Array:
        """The categories again. All zeros mean the dropped category, or else an unknown: None."""
        check_is_fitted(self)
        table = to_host(as_features(X, "any"))
        self._check_width(table.shape[1], self._width())
        columns = []
        for j, kept, span in self._layout():
            categories, is_hot = self.categories_[j], table[:, span] @ np.ones(len(kept)) != 0
            codes = kept[table[:, span].argmax(axis=1)] if len(kept) else 0
            if (dropped := self._dropped(j)) is not None:
                codes = np.where(is_hot, codes, dropped)
            elif not is_hot.all():
                if self.handle_unknown == "error":
                    raise ValueError(
                        f"Row {is_hot.argmin()} is all zeros for {self._label(j)}, which stands "
                        "for no category. Use handle_unknown='ignore' to get None for it."
                    )
                categories = np.append(categories.astype(object), [None])
                codes = np.where(is_hot, codes, UNKNOWN)
            columns.append(categories[codes])
        return returned_like(np.column_stack(columns), X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names = self._input_names(input_features)
        combine = self.feature_name_combiner
        if isinstance(combine, str):
            combine = "{}_{!s}".format
        pairs = [(names[j], c) for j, kept, _ in self._layout() for c in self.categories_[j][kept]]
        return np.array([combine(name, category) for name, category in pairs], dtype=object)

    def _categories_of(self, j: int, values: np.ndarray) -> np.ndarray:
        if isinstance(self.categories, str):
            return find_categories(values, self._label(j))
        is_text = values.dtype.kind in "OUS"
        given = np.array(self.categories[j], dtype=object if is_text else None)
        if given.ndim != 1 or not 0 < len(given) == len(find_categories(given, "categories")):
            raise ValueError(f"categories[{j}] must be a list of values, with none repeated.")
        if (
            not is_text
            and given.dtype.kind in "biuf"
            and (given.astype(values.dtype) == given).all()
        ):
            given = given.astype(values.dtype)
        if self.handle_unknown == "error":
            self._codes(j, values, given)
        return given

    def _code_to_drop(self, j: int) -> int | None:
        categories = self.categories_[j].tolist()
        if not PER_COLUMN.accepts(self.drop):
            drops = self.drop == "first" or (self.drop == "if_binary" and len(categories) == 2)
            return 0 if drops else None
        if self.drop[j] not in categories:
            raise ValueError(f"drop names {self.drop[j]!r}, but {self._label(j)} has {categories}.")
        return categories.index(self.drop[j])

    def _codes(self, j: int, values: np.ndarray, categories: np.ndarray) -> np.ndarray:
        codes = find_codes(values, categories)
        if codes.min() == UNKNOWN:
            refuse_missing(values[codes == UNKNOWN], self._label(j))
            if self.handle_unknown == "error":
                problem = describe_unknown(values, codes, self._label(j))
                raise ValueError(f"{problem} Use handle_unknown='ignore' to encode them as zeros.")
            if self.handle_unknown == "warn" or self.drop is not None:
                problem = describe_unknown(values, codes, self._label(j))
                warnings.warn(f"{problem} They are encoded as all zeros.", stacklevel=3)
        return codes

    def _layout(self) -> Iterator[tuple[int, np.ndarray, slice]]:
        """Each input column, the codes that are not dropped, and their columns in the output."""
        start = 0
        for j, categories in enumerate(self.categories_):
            codes, dropped = np.arange(len(categories)), self._dropped(j)
            kept = codes if dropped is None else np.delete(codes, dropped)
            yield j, kept, slice(start, start + len(kept))
            start += len(kept)

    def _width(self) -> int:
        return sum(len(kept) for _, kept, _ in self._layout())

    def _dropped(self, j: int) -> int | None:
        return None if self.drop_idx_ is None else self.drop_idx_[j]

    def _label(self, j: int) -> str:
        return f"column {self.feature_names_in_[j] if hasattr(self, 'feature_names_in_') else j!r}"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags


def split_columns(X: Any) -> list[np.ndarray]:
    """The columns of a table, on the host. Text in one does not turn the others into text."""
    if hasattr(X, "columns") and hasattr(X, "items"):
        check_table_shape(X.shape)
        return [np.asarray(column) for _, column in X.items()]
    table = to_host(as_array(X, "X"))
    if table.dtype.kind == "U" and not isinstance(X, np.ndarray):
        table = np.array(X, dtype=object)
    check_table_shape(table.shape)
    return list(np.ascontiguousarray(table.T))


def check_table_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or 0 in shape:
        as_features(np.zeros(shape))  # raises, in the words that every other model uses
