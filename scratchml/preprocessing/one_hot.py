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
from scratchml.base.names import input_names
from scratchml.preprocessing.encoder import PER_COLUMN, Encoder, decoded
from scratchml.validation import as_features, require_memory
from scratchml.validation.categories import UNKNOWN, describe_unknown, find_codes
from scratchml.validation.parameters import BOOLEAN, CALLABLE, NONE, between, one_of, whole

INFREQUENT = "infrequent_sklearn"  # the name that lessons expect for the rare categories together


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
        min_frequency: Categories with fewer rows (an integer) or a smaller share (a float) are
            infrequent, and share one column. Raise it for fewer columns.
        max_categories: The most columns that one column becomes. The rarest share the last.
        feature_name_combiner: A function from a column's name and a category to a new name.

    Learns:
        categories_: Each column's categories. A missing value is one, and comes last.
        infrequent_categories_: Those of them that share a column, if an option asks for that.
        drop_idx_: The place of each column's dropped category among them.
    """

    _rules = Encoder._rules | {
        "drop": one_of(None, "first", "if_binary") | PER_COLUMN,
        "sparse_output": BOOLEAN,
        "handle_unknown": one_of("error", "ignore", "warn", "infrequent_if_exist"),
        "min_frequency": whole(1) | between(0, 1, "()") | NONE,
        "max_categories": whole(1) | NONE,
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
        vars(self).pop("infrequent_categories_", None)
        if self.min_frequency or self.max_categories:
            self.infrequent_categories_ = [self._rare(j, x) for j, x in enumerate(columns)]
        dropped = [self._place_to_drop(j) for j in range(len(columns))]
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
            columns.append(decoded(codes, self._shown(j)))
        return returned_like(np.column_stack(columns), X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names, combine = input_names(self, input_features), self.feature_name_combiner
        if isinstance(combine, str):
            combine = "{}_{!s}".format
        shown = [self._shown(j)[kept] for j, kept in enumerate(self._kept())]
        return np.array([combine(n, c) for n, each in zip(names, shown) for c in each], object)

    def _rare(self, j: int, values: np.ndarray) -> np.ndarray | None:
        """The infrequent categories of column j, if it has any."""
        categories, codes = self.categories_[j], self._codes(j, values)
        counts = np.bincount(codes[codes != UNKNOWN], minlength=len(categories))
        least = self.min_frequency or 0
        is_rare = counts < (least * len(values) if least < 1 else least)
        if self.max_categories and self.max_categories <= (~is_rare).sum():
            is_rare[counts.argsort(kind="stable")[: len(counts) - self.max_categories + 1]] = True
        return categories[is_rare] if is_rare.any() else None

    def _shown(self, j: int) -> np.ndarray:
        """The categories of column j that have a code of their own, then one for all rare ones."""
        categories = self.categories_[j]
        rare = self.infrequent_categories_[j] if hasattr(self, "infrequent_categories_") else None
        if rare is None:
            return categories
        frequent = categories[find_codes(categories, rare) == UNKNOWN]
        return np.append(frequent.astype(object), INFREQUENT)

    def _hot_codes(self, j: int, values: np.ndarray) -> np.ndarray:
        """The place of each value among those that are shown, or UNKNOWN."""
        codes, shown = self._codes(j, values), self._shown(j)
        is_unknown = codes == UNKNOWN
        if is_unknown.any() and (self.handle_unknown == "warn" or self.drop is not None):
            problem = describe_unknown(values, codes, self._label(j))
            warnings.warn(f"{problem} They get no column of their own.", stacklevel=4)
        if shown is not self.categories_[j]:  # the rare ones share the last code
            codes = find_codes(values, shown)
            is_left_out = is_unknown & (self.handle_unknown == "ignore")
            codes[(codes == UNKNOWN) & ~is_left_out] = len(shown) - 1
        return codes

    def _place_to_drop(self, j: int) -> int | None:
        shown = self._shown(j)
        if PER_COLUMN.accepts(self.drop):
            self._check_one_per_column("drop")
            chosen = np.array([self.drop[j]], dtype=object)
            if find_codes(chosen, shown)[0] == UNKNOWN:
                raise ValueError(f"drop names {chosen[0]!r}, but {self._label(j)} has {shown}.")
        elif self.drop == "first" or (self.drop == "if_binary" and len(shown) == 2):
            chosen = shown[:1]
        else:
            return None
        return max(0, int(find_codes(chosen, self.categories_[j])[0]))  # 0 if all are rare

    def _dropped(self, j: int) -> int:
        """The code that a row of zeros stands for."""
        place = None if self.drop_idx_ is None else self.drop_idx_[j]
        return UNKNOWN if place is None else self._hot_codes(j, self.categories_[j][[place]])[0]

    def _kept(self) -> list[np.ndarray]:
        """For each column, the codes that get a column in the output."""
        every = [np.arange(len(self._shown(j))) for j in range(self.n_features_in_)]
        return [codes[codes != self._dropped(j)] for j, codes in enumerate(every)]
