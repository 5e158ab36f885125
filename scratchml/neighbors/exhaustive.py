"""Nearest neighbours by definition: measure the distance to every row, and keep the k smallest.

That is O(n·d) per query for n rows of d columns, with nothing to prepare, so it is the quickest way
for small tables. Only a block of the distances exists at any time. The loop version is in
tests/reference/neighbors.py.
"""

import math

from scratchml.backend import Array, array_module
from scratchml.neighbors.distances import NARROW, distances
from scratchml.neighbors.ranking import smallest_in_table
from scratchml.numerics.blocks import MIB, row_blocks, rows_per_block


class Exhaustive:
    """A table of distances, (queries, rows), and then the k smallest in each of its rows."""

    def __init__(self, points: Array, p: float) -> None:
        self.xp = array_module(points)
        self.p = p
        # NumPy's inner loop follows the memory layout. Running it down the rows is quickest, but
        # wide rows are summed along the row, as everywhere else, so that they round the same.
        self.layout = "C" if points.shape[1] <= NARROW or p == math.inf else "F"
        self.columns = self.xp.asarray(points.T, order=self.layout)  # (columns, rows)

    def queries_per_block(self, k: int) -> int:
        return rows_per_block(8 * self.columns.size, self.xp, MIB)

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        n_rows = self.columns.shape[1]
        targets = self.xp.asarray(queries.T, order=self.layout)[:, :, None]  # (columns, queries, 1)
        table = self.xp.empty((len(queries), n_rows))
        for rows in row_blocks(n_rows, 8 * queries.size, self.xp, MIB):
            table[:, rows] = distances(self.columns[:, None, rows], targets, self.p)
        return smallest_in_table(table, k)
