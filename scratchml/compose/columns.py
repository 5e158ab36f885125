"""A table with numbers, text and gaps needs a different treatment for each kind of column.

X ─┬─ ["age", "fare"] ─ StandardScaler ─┬─ the results, side by side
   └─ ["port"]        ─ OneHotEncoder  ─┘
"""

from collections import Counter
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from scratchml.backend import returned_like, to_host
from scratchml.base import TransformerMixin, all_or_nothing, check_is_fitted, clone
from scratchml.base.bunch import Bunch
from scratchml.base.composite import Composite, check_part, is_word, named_list, names_for
from scratchml.base.names import input_names
from scratchml.base.output import as_frame, pass_output_on, wants_frame
from scratchml.parallel import Workers
from scratchml.pipeline import fit_step
from scratchml.preprocessing import FunctionTransformer
from scratchml.preprocessing.base import as_mixed_table
from scratchml.preprocessing.one_hot import OneHotArray
from scratchml.validation import column_names
from scratchml.validation.arrays import as_array
from scratchml.validation.parameters import (
    BOOLEAN,
    CALLABLE,
    NONE,
    Rule,
    between,
    instance_of,
    is_whole,
    one_of,
)


class ColumnTransformer(TransformerMixin, Composite):
    """Transform groups of columns separately, and put the results side by side.

    >>> from scratchml.preprocessing import OneHotEncoder, StandardScaler
    >>> parts = ColumnTransformer([("age", StandardScaler(), [0]), ("port", OneHotEncoder(), [1])])
    >>> parts.fit_transform([[20, "Cobh"], [40, "Cherbourg"]])
    array([[-1.,  0.,  1.],
           [ 1.,  1.,  0.]])

    Options:
        transformers: A list of (name, transformer, columns). The transformer may be "drop" or
            "passthrough". The columns are names, positions, a slice, a mask, or a function of X.
        remainder: For all other columns: "drop", "passthrough" or a transformer.
        sparse_threshold: A result that is sparser than this has a `toarray` method. It is dense.
        transformer_weights: A dict of name: a factor for that transformer's result.
        verbose_feature_names_out: Whether a column's name starts with its transformer's. Or a
            format with {transformer_name} and {feature_name}, or a function of the two.

    Learns:
        transformers_, named_transformers_: The fitted copies, with the remainder last.
        output_indices_: The slice of the result that each one fills.
    """

    _parts_option = "transformers"
    _allow_nan = True
    _rules = {
        "transformers": named_list("(name, transformer, columns)", length=3),
        "remainder": one_of("drop", "passthrough")
        | Rule("a transformer", lambda t: hasattr(t, "fit")),
        "sparse_threshold": between(0, 1),
        "transformer_weights": instance_of(dict, "a dict") | NONE,
        "verbose_feature_names_out": BOOLEAN | CALLABLE | Rule("a format", lambda f: "{" in str(f)),
    }

    def __init__(
        self,
        transformers: Any,
        *,
        remainder: Any = "drop",
        sparse_threshold: float = 0.3,
        n_jobs: int | None = None,
        transformer_weights: dict[str, float] | None = None,
        verbose: bool = False,
        verbose_feature_names_out: Any = True,
    ) -> None:
        self.transformers = transformers
        self.remainder = remainder
        self.sparse_threshold = sparse_threshold
        self.n_jobs = n_jobs
        self.transformer_weights = transformer_weights
        self.verbose = verbose
        self.verbose_feature_names_out = verbose_feature_names_out

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit_parts(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:  # type: ignore[override]
        return self._side_by_side(self._fit_parts(X, y), X)

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        table, place = self._table_and_places(X)
        results = {
            name: part.transform(take_columns(table, place[positions]))
            for name, part, positions in self._active()
        }
        return self._side_by_side(results, X)

    @all_or_nothing
    def _fit_parts(self, X: Any, y: Any) -> dict[str, Any]:
        """Fit a copy of each transformer on its columns, and return the results by name."""
        table = as_mixed_table(X)
        self._remember_columns(X, table.shape[1])
        self._assign_columns(table)
        tasks = [(name, part, take_columns(table, at)) for name, part, at in self._active()]
        done = Workers(self.n_jobs, verbose=self.verbose).run(_fit_part, (y,), tasks)
        fitted = {name: part for name, part, _ in done}
        self.transformers_: list[Any] = [(n, fitted.get(n, t), c) for n, t, c in self.transformers_]

        results = {name: result for name, _, result in done}
        self._widths = {name: np.shape(result)[1] for name, result in results.items()}
        self._names_seen = {name: column_names(result) for name, result in results.items()}
        self.sparse_output_ = bool(density(list(results.values())) < self.sparse_threshold)
        return results

    def _assign_columns(self, table: Any) -> None:
        """Set `transformers_`, still unfitted, and the positions of each one's columns."""
        entries = [(n, t, c(table) if callable(c) else c) for n, t, c in self.transformers]
        self._positions = {name: positions_of(columns, table) for name, _, columns in entries}
        rest = np.setdiff1d(np.arange(table.shape[1]), np.hstack(list(self._positions.values())))
        if len(rest):
            # The remainder's columns are listed by name, if all the others are.
            given = [column for *_, columns in self.transformers for column in np.ravel(columns)]
            by_name = hasattr(self, "feature_names_in_") and all(isinstance(c, str) for c in given)
            columns = self.feature_names_in_[rest] if by_name else rest
            entries.append(("remainder", self.remainder, columns.tolist()))
            self._positions["remainder"] = rest
        self.transformers_ = [(name, self._fresh(name, t), c) for name, t, c in entries]

    def _fresh(self, name: str, part: Any) -> Any:
        if is_word(part, "drop"):
            return part
        if is_word(part, "passthrough"):
            return FunctionTransformer(
                accept_sparse=True, check_inverse=False, feature_names_out="one-to-one"
            )
        check_part(name, part, "fit", "transform")
        return clone(part, safe=False)

    def _active(self) -> list[tuple[str, Any, Any]]:
        """Each transformer that has work to do, with its name and its columns' positions."""
        kept = [(name, part) for name, part, _ in self.transformers_ if not is_word(part, "drop")]
        return [(n, part, self._positions[n]) for n, part in kept if np.size(self._positions[n])]

    def _table_and_places(self, X: Any) -> tuple[Any, np.ndarray]:
        """X, and where each column that `fit` saw is now. Named ones may have moved, or gone."""
        table, given = as_mixed_table(X), column_names(X)
        seen, place = getattr(self, "feature_names_in_", None), np.arange(self.n_features_in_)
        if seen is None or given is None or given.tolist() == seen.tolist():
            self._check_columns(X, table.shape[1])
        else:
            for *_, positions in self._active():
                needed = np.ravel(positions)
                place[needed] = [position_of(name, given.tolist()) for name in seen[needed]]
        if seen is not None and not hasattr(table, "iloc"):  # the parts expect a DataFrame
            table = as_frame(table, seen if given is None else given, None).infer_objects()
        return table, place

    def _side_by_side(self, results: dict[str, Any], X: Any) -> Any:
        weights = self.transformer_weights or {}
        tables = [t * weights[name] if name in weights else t for name, t in results.items()]
        if wants_frame(self) and tables:  # each column keeps its dtype
            import pandas as pd

            frames = [as_frame(table, None, X) for table in tables]
            index = X.index if hasattr(X, "iloc") else pd.RangeIndex(len(frames[0]))
            return pd.concat([frame.set_axis(index) for frame in frames], axis=1)
        arrays = [to_host(as_array(table, "A transformer's result")) for table in tables]
        stacked = np.hstack(arrays) if arrays else np.zeros((np.shape(X)[0], 0))
        result = returned_like(stacked, X)
        return result.view(OneHotArray) if self.sparse_output_ and result is stacked else result

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The name of each column that `transform` puts out."""
        names_in, style = input_names(self, input_features), self.verbose_feature_names_out
        names: list[str] = []
        if BOOLEAN.accepts(style):
            style = "{transformer_name}__{feature_name}" if style else "{feature_name}"
        for name, part, positions in self._active():
            try:
                own = part.get_feature_names_out(names_in[np.ravel(positions)])
            except AttributeError:
                if (own := self._names_seen[name]) is None:
                    raise
            if callable(style):
                names += [style(name, each) for each in own]
            else:
                names += [style.format(transformer_name=name, feature_name=each) for each in own]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(f"{repeated[:5]} repeat. Set verbose_feature_names_out=True.")
        return np.array(names, dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Make this and each transformer return a DataFrame ("pandas") or an array ("default")."""
        fitted = [part for _, part, _ in getattr(self, "transformers_", [])]
        pass_output_on([*self._parts().values(), self.remainder, *fitted], transform)
        return super().set_output(transform=transform)

    @property
    def named_transformers_(self) -> Bunch:
        return Bunch(entry[:2] for entry in self.transformers_)

    @property
    def output_indices_(self) -> dict[str, slice]:
        ends = zip(self._widths.items(), np.cumsum(list(self._widths.values())).tolist())
        filled = {name: slice(end - width, end) for (name, width), end in ends}
        return {name: filled.get(name, slice(0, 0)) for name in [*self._positions, "remainder"]}

    def _diagram(self) -> list[list[tuple[str, Any]]]:
        entries = self.transformers if self._parts() else []
        branches = [(f"{name}: {_describe(columns)}", part) for name, part, columns in entries]
        if not is_word(self.remainder, "drop"):
            branches.append(("remainder", self.remainder))
        return [branches]


def _describe(columns: Any) -> str:
    is_list = np.ndim(columns) == 1
    return ", ".join(map(str, columns)) if is_list else str(columns)


def _fit_part(y: Any, name: str, part: Any, columns: Any) -> tuple[str, Any, Any]:
    result = fit_step(part, "fit_transform", columns, y)
    if np.ndim(result) != 2 or np.shape(result)[0] != len(columns):
        raise ValueError(
            f"The transformer {name!r} must return a 2-D table of {len(columns)} rows, but its "
            f"result has shape {np.shape(result)}. If it has one column, put that in a list."
        )
    return name, part, result


def density(results: list[Any]) -> float:
    """The share of the entries that would be stored, if one-hot zeros were not."""
    if not any(isinstance(result, OneHotArray) for result in results):
        return 1.0
    sizes = [int(np.prod(np.shape(result))) for result in results]
    stored = [
        np.count_nonzero(r) if isinstance(r, OneHotArray) else n for r, n in zip(results, sizes)
    ]
    return sum(stored) / max(1, sum(sizes))


# ---- Choosing columns


def take_columns(table: Any, positions: Any) -> Any:
    """A copy of those columns, which a transformer may edit. A single position gives a flat one."""
    return table.iloc[:, positions].copy() if hasattr(table, "iloc") else table[:, positions].copy()


def positions_of(columns: Any, table: Any) -> Any:
    """The position of one column, or an array of the positions of several."""
    every = np.arange(table.shape[1])
    names = [] if (found := column_names(table)) is None else found.tolist()
    if isinstance(columns, slice):
        if isinstance(columns.start, str) or isinstance(columns.stop, str):  # includes its end
            first = 0 if columns.start is None else position_of(columns.start, names)
            last = len(every) if columns.stop is None else position_of(columns.stop, names)
            return every[first : last + 1 : columns.step]
        return every[columns]
    if isinstance(columns, str):
        return position_of(columns, names)
    if is_whole(columns):
        if not -len(every) <= columns < len(every):
            raise ValueError(f"X has no column at position {columns}: it has {len(every)} in all.")
        return int(every[columns])
    if np.ndim(columns) != 1:
        raise ValueError(f"Choose columns by a list of names or of positions, not by {columns!r}.")
    if np.asarray(columns).dtype == bool:
        return every[np.asarray(columns)]
    return np.array([positions_of(column, table) for column in columns], dtype=np.intp)


def position_of(name: str, names: list[str]) -> int:
    if names.count(name) != 1:
        raise ValueError(
            f"X must have one column named {name!r}, but has {names.count(name)}. "
            + (f"Its columns are {names[:30]}." if names else "Pass a DataFrame, or use positions.")
        )
    return names.index(name)


@dataclass(eq=False)
class make_column_selector:
    """A function that picks a DataFrame's columns by dtype, and by a regular expression.

    `dtype_include=np.number` picks the numbers, and `dtype_exclude=np.number` all the others.
    """

    pattern: str | None = None
    _: KW_ONLY
    dtype_include: Any = None
    dtype_exclude: Any = None

    def __call__(self, df: Any) -> list[Any]:
        if not hasattr(df, "select_dtypes"):
            raise ValueError("make_column_selector needs a DataFrame. For an array, use positions.")
        if self.dtype_include is not None or self.dtype_exclude is not None:
            df = df.iloc[:1].select_dtypes(self.dtype_include, self.dtype_exclude)
        return list(df.columns if self.pattern is None else df.filter(regex=self.pattern).columns)


def make_column_transformer(*transformers: tuple[Any, Any], **options: Any) -> ColumnTransformer:
    """A ColumnTransformer from (transformer, columns) pairs, named after their classes."""
    names = names_for([part for part, _ in transformers])
    return ColumnTransformer([(name, *pair) for name, pair in zip(names, transformers)], **options)
