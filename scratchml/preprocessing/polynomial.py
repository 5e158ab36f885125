"""Products of columns as new columns, so that a linear model can fit a curve.

    [a, b, c]  →  1,   a, b, c,   a·a, a·b, a·c,  b·b, b·c,  c·c,   ...

In this order, the terms that begin with b are b times a tail of the degree before: the part from
its own first b onward. So every term costs one multiplication, whatever its degree, and a whole
tail is one array operation.

With d columns there are C(d + degree, degree) terms, which grows so fast that we count them first.
Time and memory are O(rows · terms).
"""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, combinations_with_replacement
from math import comb
from typing import Any, Literal, Self

import numpy as np

from scratchml.backend import Array, active_module, array_module, returned_like
from scratchml.base import all_or_nothing, check_is_fitted
from scratchml.base.names import input_names
from scratchml.preprocessing.base import Preprocessor
from scratchml.validation import require_memory
from scratchml.validation.parameters import BOOLEAN, Rule, one_of, whole

DEGREES = Rule(
    "a pair (lowest, highest) of such integers in order",
    lambda pair: (
        isinstance(pair, tuple | list)
        and len(pair) == 2
        and all(map(whole(0).accepts, pair))
        and pair[0] <= pair[1]
    ),
)


def count_terms(n_features: int, degree: int, distinct: bool) -> int:
    """How many products have at most `degree` factors, counting the empty product, 1."""
    if distinct:
        return sum(comb(n_features, k) for k in range(degree + 1))
    return comb(n_features + degree, degree)


def fill_terms(terms: Array, X: Array, degree: int, distinct: bool) -> None:
    """Fill `terms` with every product of 1 to `degree` columns, all different if `distinct`."""
    xp, n_features = array_module(X), X.shape[1]
    if degree > 0:
        terms[:, :n_features] = X
    starts = list(range(n_features + 1))  # where each column's terms start, and where all end
    for _ in range(2, degree + 1):
        before, starts = starts, starts[-1:]
        for j in range(n_features):
            tail = terms[:, before[j + 1 if distinct else j] : before[-1]]
            starts.append(starts[j] + tail.shape[1])
            # the terms that begin with xⱼ = xⱼ · tail
            xp.multiply(tail, terms[:, j : j + 1], out=terms[:, starts[j] : starts[j + 1]])


class PolynomialFeatures(Preprocessor):
    """All products of up to `degree` columns.

    >>> poly = PolynomialFeatures(degree=2)
    >>> poly.fit_transform([[2, 3]])
    array([[1., 2., 3., 4., 6., 9.]])
    >>> poly.get_feature_names_out(["a", "b"]).tolist()
    ['1', 'a', 'b', 'a^2', 'a b', 'b^2']

    Options:
        degree: The most factors in a product, or (fewest, most). Raise it for a more flexible
            model, which overfits sooner.
        interaction_only: Whether to leave out squares, cubes and so on.
        include_bias: Whether the first column is all ones. A model with an intercept needs none.
        order: How the result lies in memory: "C" by rows, or "F" by columns.

    Learns:
        powers_: The exponent of each input column in each output column.
    """

    _rules = {
        "degree": whole(0) | DEGREES,
        "interaction_only": BOOLEAN,
        "include_bias": BOOLEAN,
        "order": one_of("C", "F"),
    }

    def __init__(
        self,
        degree: int | tuple[int, int] = 2,
        *,
        interaction_only: bool = False,
        include_bias: bool = True,
        order: Literal["C", "F"] = "C",
    ) -> None:
        self.degree = degree
        self.interaction_only = interaction_only
        self.include_bias = include_bias
        self.order = order

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        n_features = self._fit_features(X, "any").shape[1]
        low, high = self.degree if isinstance(self.degree, tuple | list) else (1, self.degree)
        if self.interaction_only:
            high = min(high, n_features)
        self._min_degree, self._max_degree = max(1, int(low)), int(high)

        n_terms = count_terms(n_features, self._max_degree, self.interaction_only)
        n_too_low = count_terms(n_features, self._min_degree - 1, self.interaction_only)
        self.n_output_features_ = n_terms - n_too_low + int(self.include_bias)
        if self.n_output_features_ == 0:
            raise ValueError(
                f"degree={self.degree} without the bias leaves no columns. Change either option."
            )
        self._require_memory(1, 8)
        return self

    def transform(self, X: Any) -> Array:
        table = self._features(X, "float")
        xp = array_module(table)
        n_terms = self._require_memory(len(table), table.itemsize)
        bias = int(self.include_bias)
        result = xp.empty((len(table), bias + n_terms - 1), table.dtype, order=self.order)
        with np.errstate(over="ignore", invalid="ignore"):
            fill_terms(result[:, bias:], table, self._max_degree, self.interaction_only)
            largest = xp.maximum(table.max(), -table.min())
            if xp.isinf((2 * largest) ** self._max_degree) and xp.isinf(result[:, bias:]).any():
                raise ValueError(
                    f"Products of {self._max_degree} values as large as {float(largest):.3g} "
                    f"overflow {table.dtype}. Scale X first, or lower the degree."
                )
        if n_too_low := result.shape[1] - self.n_output_features_:
            result = result[:, n_too_low:].copy(order=self.order)
        result[:, :bias] = 1
        return returned_like(result, X)

    @property
    def powers_(self) -> np.ndarray:
        check_is_fitted(self)
        shape = self.n_output_features_, self.n_features_in_
        require_memory(8 * shape[0] * shape[1], "The table of powers", "Lower the degree.")
        powers = np.zeros(shape, dtype=np.int64)
        for i, factors in enumerate(self._factors()):
            for j in factors:
                powers[i, j] += 1
        return powers

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names = input_names(self, input_features)

        def spell(factors: tuple[int, ...]) -> str:
            powers = Counter(factors).items()
            return " ".join(f"{names[j]}^{k}" if k > 1 else f"{names[j]}" for j, k in powers) or "1"

        return np.array([spell(factors) for factors in self._factors()], dtype=object)

    def _factors(self) -> Iterator[tuple[int, ...]]:
        """For each output column, the input columns that it multiplies."""
        choose = combinations if self.interaction_only else combinations_with_replacement
        if self.include_bias:
            yield ()
        for degree in range(self._min_degree, self._max_degree + 1):
            yield from choose(range(self.n_features_in_), degree)

    def _require_memory(self, n_rows: int, itemsize: int) -> int:
        """Return the number of terms, if there is room for them."""
        n_terms = count_terms(self.n_features_in_, self._max_degree, self.interaction_only)
        rows = "One row" if n_rows == 1 else f"{n_rows:,} rows"
        require_memory(
            itemsize * n_rows * n_terms,
            f"Degree {self._max_degree} on {self.n_features_in_} columns makes "
            f"{Decimal(self.n_output_features_):,} features. {rows} of them",
            "Lower the degree, keep fewer columns, or use a kernel: SVC(kernel='poly').",
            active_module(),
        )
        return n_terms
