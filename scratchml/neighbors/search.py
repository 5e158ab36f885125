"""Finding the k nearest rows: which method to use, and feeding it a block of queries at a time.

Every method gives the answer of tests/reference/neighbors.py, so the choice is only about speed.
A shortcut gives up on a block when it can rule out too few rows. The block then goes to the next
method in line, which is finer and slower. The last in line never gives up.
"""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.neighbors.exhaustive import Exhaustive
from scratchml.neighbors.shortcuts.duplicates import first_copies
from scratchml.neighbors.shortcuts.grid_bound import GridBound
from scratchml.neighbors.shortcuts.kd_tree import KDTree, count_wide_columns
from scratchml.neighbors.shortcuts.mesh import is_mesh, nearest_in_mesh
from scratchml.neighbors.shortcuts.parts import Parts, part_size
from scratchml.neighbors.shortcuts.product_bound import ProductBound
from scratchml.neighbors.shortcuts.projection import Projection
from scratchml.neighbors.shortcuts.shortlist import Shortlist
from scratchml.neighbors.shortcuts.unmeasured import is_short_and_wide, rows_by_score
from scratchml.progress import progress_bar


class Method(Protocol):
    def queries_per_block(self, k: int) -> int:
        """How many queries to pass at once."""

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array] | None:
        """Distances and row numbers for float64 queries, or None to give up."""


METHODS: dict[str, Callable[[Array, float], Method]] = {
    "exhaustive": Exhaustive,
    "k-d tree": KDTree,
    "grid": lambda points, p: Shortlist(points, p, GridBound(points, p)),
    "float32 product": lambda points, p: Shortlist(points, p, ProductBound(points, p, np.float32)),
    "float64 product": lambda points, p: Shortlist(points, p, ProductBound(points, p, np.float64)),
    "projection": lambda points, p: Projection(points),
    "parts": lambda points, p: Parts(points, lambda part: Search(part, p, max_k=len(part))),
}


class Search:
    """Finds up to `max_k` neighbours among `points`, by the Minkowski distance of power `p`."""

    def __init__(self, points: Array, p: float, max_k: int) -> None:
        self.p, self.max_k = p, max_k
        self.kept = first_copies(points, max_k)  # row numbers, or None for all
        self.points = points if self.kept is None else points.take(self.kept, axis=0)
        self.n_wide_columns = count_wide_columns(self.points)
        self.built: dict[str, Method] = {}  # each method is built when it is first needed

    def choose_methods(self, n_queries: int, k: int) -> list[str]:
        """The methods to try, in order. The thresholds are about where their timings cross."""
        n_rows, n_columns = self.points.shape
        work_per_query = n_rows * (n_columns + 2)
        if n_rows < 8 * k or work_per_query < 600 or n_queries * work_per_query < 100_000:
            return ["exhaustive"]
        if n_columns <= 3 or n_rows > 100 * 3**self.n_wide_columns:
            return ["k-d tree"]
        if n_rows > part_size(self.points) > 8 * k:
            return ["parts"]
        if self.p in (1, math.inf):
            return ["grid", "exhaustive"]
        products = ["float32 product", "float64 product", "exhaustive"]
        if self.p == 2 and n_columns >= 256 and n_rows >= 8000 and k <= 64:
            return ["projection", *products]
        return products

    @np.errstate(all="ignore")  # extreme values overflow on the way; each method allows for that
    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        """The distances and the row numbers, both (queries, k), nearest first."""
        if is_mesh(self.points, queries, k, self.p):
            distance, row = nearest_in_mesh(self.points, queries, k, self.p, self._in_blocks)
        else:
            with progress_bar(len(queries), "Nearest neighbours") as bar:
                distance, row = self._in_blocks(queries, k, bar.update)
        return distance, row if self.kept is None else self.kept.take(row)

    @np.errstate(all="ignore")
    def nearest_rows(self, queries: Array, k: int) -> Array:
        """The row numbers alone."""
        if self.kept is None and is_short_and_wide(self.points, k, self.p):
            return rows_by_score(self.points, queries, k, self._in_blocks)
        return self.nearest(queries, k)[1]

    def _in_blocks(
        self,
        queries: Array,
        k: int,
        on_progress: Callable[[int], object] = lambda n_done: None,
        names: list[str] | None = None,
    ) -> tuple[Array, Array]:
        name, *fallbacks = names or self.choose_methods(len(queries), k)
        if name not in self.built:
            self.built[name] = METHODS[name](self.points, self.p)
        method = self.built[name]

        xp = array_module(queries)
        distance, row = xp.empty((len(queries), k)), xp.empty((len(queries), k), xp.intp)
        step = method.queries_per_block(k)
        for start in range(0, len(queries), step):
            block = slice(start, start + step)
            found = method.nearest(queries[block].astype(xp.float64, copy=False), k)
            if found is None:
                found = self._in_blocks(queries[block], k, on_progress, fallbacks)
            else:
                on_progress(len(found[0]))
            distance[block], row[block] = found
        return distance, row
