"""Finding the k nearest rows: which method to use, and feeding it a block of queries at a time.

Every method gives the answer of tests/reference/neighbors.py, so the choice is only about speed.
A shortlist gives up on a block when its bound rules out too few rows. The block then goes to the
next method in line, which is finer and slower. The last in line never gives up.
"""

import math
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.neighbors.copies import first_copies
from scratchml.neighbors.distances import directions
from scratchml.neighbors.exhaustive import Exhaustive
from scratchml.neighbors.grid_bound import GridBound
from scratchml.neighbors.kd_tree import KDTree
from scratchml.neighbors.product_bound import ProductBound
from scratchml.neighbors.shortlist import Shortlist
from scratchml.progress import progress_bar

METHODS = {
    "exhaustive": Exhaustive,
    "k-d tree": KDTree,
    "grid": lambda X, p: Shortlist(X, p, GridBound(X, p)),
    "projected product": lambda X, p: Shortlist(X, p, ProductBound(X, p, np.float32, project=True)),
    "float32 product": lambda X, p: Shortlist(X, p, ProductBound(X, p, np.float32)),
    "float64 product": lambda X, p: Shortlist(X, p, ProductBound(X, p, np.float64)),
}


def choose_methods(n_rows: int, n_columns: int, n_queries: int, k: int, p: float) -> list[str]:
    """The methods to try, in order. The thresholds are where their timings cross."""
    if n_rows < 8 * k + 16 or n_queries * n_rows * n_columns < 100_000 or n_rows * n_columns < 600:
        return ["exhaustive"]
    if n_columns <= 3 or n_rows >= 500 * 2**n_columns:
        return ["k-d tree"]
    if p in (1, math.inf):
        return ["grid", "exhaustive"]
    projected = ["projected product"] if n_columns >= 192 and n_rows >= 8000 else []
    return [*projected, "float32 product", "float64 product", "exhaustive"]


class Search:
    """Finds up to `max_k` neighbours among `points`. Each method is built when first needed."""

    def __init__(self, points: Array, p: float, max_k: int) -> None:
        self.xp = array_module(points)
        self.p, self.max_k = p, max_k
        with np.errstate(all="ignore"):
            self.kept = first_copies(points, max_k) if len(points) > 256 else None
        self.points = points if self.kept is None else points.take(self.kept, axis=0)
        self.built: dict[str, Any] = {}

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        """The distances and the row numbers, both (queries, k), nearest first."""
        methods = choose_methods(*self.points.shape, len(queries), k, self.p)
        # Values near the ends of float64 overflow on the way, and each method allows for that.
        with np.errstate(all="ignore"), progress_bar(len(queries), "Nearest neighbours") as bar:
            distance, row = self._in_blocks(methods, queries, k, bar)
        return distance, row if self.kept is None else self.kept.take(row)

    def _in_blocks(
        self, methods: list[str], queries: Array, k: int, bar: Any
    ) -> tuple[Array, Array]:
        xp = self.xp
        name, *fallbacks = methods
        if name not in self.built:
            self.built[name] = METHODS[name](self.points, self.p)
        method = self.built[name]

        distance, row = xp.empty((len(queries), k)), xp.empty((len(queries), k), xp.intp)
        step = method.queries_per_block(k)
        for start in range(0, len(queries), step):
            block = slice(start, start + step)
            found = method.nearest(queries[block].astype(xp.float64, copy=False), k)
            if found is None:
                found = self._in_blocks(fallbacks, queries[block], k, bar)
            else:
                bar.update(len(found[0]))
            distance[block], row[block] = found
        return distance, row


class CosineSearch(Search):
    """The cosine distance, as a Euclidean search among the rows' directions."""

    def __init__(self, points: Array, max_k: int) -> None:
        super().__init__(directions(points, zero_axis=0), 2, max_k)

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        xp = self.xp
        unit_queries = directions(queries, zero_axis=1)
        chord, row = super().nearest(unit_queries, k)
        is_zero = unit_queries[:, -1:] == 1  # at distance 1 from every row, so the first k win
        distance = xp.where(is_zero, 1.0, xp.minimum(chord**2 / 2, 2.0))
        return distance, xp.where(is_zero, xp.arange(k), row)
