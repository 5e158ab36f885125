"""Finding the k nearest rows: which method to use, and feeding it a block of queries at a time.

Every method gives the answer of tests/reference/neighbors.py, so the choice is only about speed.
One that works from a bound gives up on a block when the bound rules out too few rows. The block
then goes to the next method in line, which is finer and slower. The last in line never gives up.
"""

import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.neighbors.exhaustive import Exhaustive
from scratchml.neighbors.grid_bound import GridBound
from scratchml.neighbors.kd_tree import KDTree
from scratchml.neighbors.product_bound import ProductBound
from scratchml.neighbors.ranking import smallest_in_table
from scratchml.neighbors.shadows import Shadows
from scratchml.neighbors.shortlist import Shortlist
from scratchml.numerics.blocks import MIB, rows_per_block

PART_SIZE = 64_000  # the most rows that are scored at once


class Method(Protocol):
    def queries_per_block(self, k: int) -> int:
        """How many queries to pass at once."""

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array] | None:
        """Distances and row numbers for float64 queries, or None to give up."""


def count_wide_columns(points: Array) -> int:
    """How many columns a k-d tree would cut. In an unscaled table, a few dwarf all the others."""
    n_rows, n_columns = points.shape
    if n_rows < 20_000 or not 3 < n_columns < 16:  # elsewhere a tree has little to gain
        return n_columns
    sample = np.sort(to_host(points[:: n_rows // 200]), axis=0) / 1000  # too small to overflow
    spread = sample[-10] - sample[10]
    # Judge the widest column by its usual step, so that a jump to a sentinel does not count.
    widest = np.median(np.diff(sample, axis=0), axis=0).max() * len(sample)
    return int((spread >= widest / 20).sum())


class Search:
    """The nearest among `points`, by Minkowski distance. A method is built when first needed."""

    def __init__(self, points: Array, p: float) -> None:
        self.xp = array_module(points)
        self.points, self.p = points, p
        self.n_wide_columns = count_wide_columns(points)
        self.built: dict[str, Method] = {}

    def choose_methods(self, n_queries: int, k: int) -> list[str]:
        """The methods to try, in order. The thresholds are about where their timings cross."""
        n_rows, n_columns = self.points.shape
        work_per_query = n_rows * (n_columns + 2)
        if n_rows < 8 * k or work_per_query < 600 or n_queries * work_per_query < 100_000:
            return ["exhaustive"]
        if n_columns <= 3 or n_rows > 100 * 3**self.n_wide_columns:
            return ["k-d tree"]
        if n_rows > PART_SIZE > 8 * k:
            return ["parts"]
        if self.p in (1, math.inf):
            return ["grid", "exhaustive"]
        products = ["float32 product", "float64 product", "exhaustive"]
        if self.p == 2 and n_columns >= 256 and n_rows >= 8000 and k <= 64:
            return ["shadows", *products]
        return products

    def nearest(
        self,
        queries: Array,
        k: int,
        on_progress: Callable[[int], Any] = lambda n_done: None,
        names: list[str] | None = None,
    ) -> tuple[Array, Array]:
        """The distances and the row numbers, both (queries, k), nearest first."""
        name, *fallbacks = names or self.choose_methods(len(queries), k)
        method = self._method(name)

        xp = self.xp
        distance, row = xp.empty((len(queries), k)), xp.empty((len(queries), k), xp.intp)
        step = method.queries_per_block(k)
        for start in range(0, len(queries), step):
            block = slice(start, start + step)
            found = method.nearest(queries[block].astype(xp.float64, copy=False), k)
            if found is None:
                found = self.nearest(queries[block], k, on_progress, fallbacks)
            else:
                on_progress(len(found[0]))
            distance[block], row[block] = found
        return distance, row

    def _method(self, name: str) -> Method:
        points, p = self.points, self.p
        builders: dict[str, Callable[[], Method]] = {
            "exhaustive": lambda: Exhaustive(points, p),
            "k-d tree": lambda: KDTree(points, p),
            "grid": lambda: Shortlist(points, p, GridBound(points, p)),
            "float32 product": lambda: Shortlist(points, p, ProductBound(points, p, np.float32)),
            "float64 product": lambda: Shortlist(points, p, ProductBound(points, p, np.float64)),
            "shadows": lambda: Shadows(points),
            "parts": lambda: Parts(points, p),
        }
        if name not in self.built:
            self.built[name] = builders[name]()
        return self.built[name]


class Parts:
    """A very long table, searched in parts whose scores fit the cache. Their winners play off."""

    def __init__(self, points: Array, p: float) -> None:
        self.xp = array_module(points)
        n_parts = math.ceil(len(points) / PART_SIZE)
        self.starts = [len(points) * i // n_parts for i in range(n_parts)]
        parts = self.xp.split(points, self.starts[1:])
        self.searches = [Search(part, p) for part in parts]

    def queries_per_block(self, k: int) -> int:
        return rows_per_block(16 * k * len(self.starts), self.xp, 4 * MIB)

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        xp = self.xp
        distances, rows = zip(*(search.nearest(queries, k) for search in self.searches))
        row = xp.hstack([row + start for row, start in zip(rows, self.starts)])
        distance, place = smallest_in_table(xp.hstack(distances), k)  # an earlier part wins a tie
        return distance, xp.take_along_axis(row, place, axis=1)
