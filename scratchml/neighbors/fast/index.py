"""Choosing a filter, and feeding it a block of queries at a time.

A filter gives up on a block when it can rule out too few rows. The block then goes to the next in
line, which is finer and slower. The last in line is the plain algorithm.

Copies of a query have the same neighbours, so one search serves them all. Copies of a training row
tie for every query, and the earliest wins a tie, so only the first k can be anyone's neighbours.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.neighbors.fast.grid_bound import GridBound
from scratchml.neighbors.fast.kd_tree import KDTree, suits_a_tree
from scratchml.neighbors.fast.parts import Parts
from scratchml.neighbors.fast.product_bound import ProductBound
from scratchml.neighbors.fast.projection import Projection
from scratchml.neighbors.fast.refine import refine
from scratchml.neighbors.knn import nearest
from scratchml.numerics.blocks import row_blocks
from scratchml.numerics.fast.duplicates import Copies
from scratchml.progress import progress_bar


class Filter(Protocol):
    def queries_per_block(self, k: int) -> int:
        """How many queries to pass at once."""

    def candidates(self, Q: Array, k: int) -> tuple[Array, Array] | None:
        """(query, row) pairs that include each query's k nearest, or None to give up."""


FILTERS: dict[str, Callable[[Array, float], Filter]] = {
    "k-d tree": KDTree,
    "grid": lambda X, p: Parts(X, p, GridBound),
    "float32 product": lambda X, p: Parts(X, p, partial(ProductBound, dtype=np.float32)),
    "float64 product": lambda X, p: Parts(X, p, partial(ProductBound, dtype=np.float64)),
    "projection": lambda X, p: Projection(X),
}


class Index:
    """Finds up to `max_k` neighbours among the rows X, by the Minkowski distance of power p."""

    def __init__(self, X: Array, p: float, max_k: int) -> None:
        self.p, self.max_k = p, max_k
        self.kept = Copies(X).first(max_k)
        self.X = X if len(self.kept) == len(X) else X.take(self.kept, axis=0)
        self.suits_a_tree = suits_a_tree(self.X)
        self.built: dict[str, Filter] = {}  # each filter is built when it is first needed

    def choose_filters(self, k: int) -> list[str]:
        """The filters to try, in order. The thresholds are about where their timings cross."""
        n, d = self.X.shape
        if n < 2 * k:
            return []
        if self.suits_a_tree:
            return ["k-d tree"]
        if self.p in (1, math.inf):
            return ["grid"]
        products = ["float32 product", "float64 product"]
        is_like_images = self.p == 2 and d >= 256 and n >= 8000 and k <= 64
        return ["projection", *products] if is_like_images else products

    @np.errstate(all="ignore")  # float32 scores may overflow, and each bound allows for that
    def nearest(self, Q: Array, k: int) -> tuple[Array, Array]:
        """The distances and the row numbers, both (queries, k), nearest first."""
        distinct, inverse = Copies(Q).distinct()
        if len(distinct) < len(Q):
            distances, neighbours = self.nearest(Q.take(distinct, axis=0), k)
            return distances.take(inverse, axis=0), neighbours.take(inverse, axis=0)
        with progress_bar(len(Q), "Nearest neighbours") as bar:
            distances, neighbours = self._search(Q, k, self.choose_filters(k), bar)
        return distances, self.kept.take(neighbours)

    def _search(self, Q: Array, k: int, names: list[str], bar: Any) -> tuple[Array, Array]:
        xp = array_module(Q)
        distances, neighbours = xp.empty((len(Q), k)), xp.empty((len(Q), k), xp.intp)
        if not names:
            for block in row_blocks(len(Q), 8 * (self.X.size + 2 * len(self.X)), xp):
                distances[block], neighbours[block] = nearest(self.X, Q[block], k, self.p)
                bar.update(block.stop - block.start)
            return distances, neighbours

        name, *finer = names
        if name not in self.built:
            self.built[name] = FILTERS[name](self.X, self.p)
        step = self.built[name].queries_per_block(k)
        for start in range(0, len(Q), step):
            block = slice(start, start + step)
            if pairs := self.built[name].candidates(Q[block], k):
                distances[block], neighbours[block] = refine(self.X, Q[block], *pairs, k, self.p)
                bar.update(len(Q[block]))
            else:
                distances[block], neighbours[block] = self._search(Q[block], k, finer, bar)
        return distances, neighbours
