"""A very long table, searched in parts whose scores fit the cache. Their winners then play off."""

import itertools
import math
from collections.abc import Callable
from typing import Any

from scratchml.backend import Array, array_module
from scratchml.neighbors.ranking import smallest_in_table
from scratchml.numerics.blocks import rows_per_block


def part_size(points: Array) -> int:
    """The most rows to score at once."""
    return rows_per_block(64, array_module(points))


class Parts:
    def __init__(self, points: Array, search_among: Callable[[Array], Any]) -> None:
        self.xp = array_module(points)
        n_parts = math.ceil(len(points) / part_size(points))
        self.edges = [len(points) * i // n_parts for i in range(n_parts + 1)]
        self.searches = [search_among(points[a:b]) for a, b in itertools.pairwise(self.edges)]

    def queries_per_block(self, k: int) -> int:
        return rows_per_block(16 * k * len(self.searches), self.xp)

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        xp = self.xp
        distances, rows = zip(*(search.nearest(queries, k) for search in self.searches))
        row = xp.hstack([row + start for row, start in zip(rows, self.edges)])
        distance, place = smallest_in_table(xp.hstack(distances), k)  # an earlier part wins a tie
        return distance, xp.take_along_axis(row, place, axis=1)
