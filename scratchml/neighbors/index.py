"""The training rows, made ready to be searched: the one thing that the estimators talk to.

Before search.py sees a problem, it is made simpler where it can be. The cosine distance becomes a
Euclidean one, surplus copies of a row are dropped (copies.py), and a dense mesh of queries shares
its searches (crowds.py). None of that changes the answer of tests/reference/neighbors.py.
"""

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.neighbors.copies import first_copies
from scratchml.neighbors.crowds import is_crowd, nearest_in_crowds
from scratchml.neighbors.search import Search
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.progress import progress_bar


class Index:
    """Finds up to `max_k` neighbours among `points`, by the Minkowski distance of power `p`."""

    def __init__(self, points: Array, p: float, max_k: int) -> None:
        self.max_k = max_k
        self.kept = first_copies(points, max_k)
        self.search = Search(points if self.kept is None else points.take(self.kept, axis=0), p)

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        """The distances and the row numbers, both (queries, k), nearest first."""
        # Values near the ends of float64 overflow on the way, and each method allows for that.
        with np.errstate(all="ignore"):
            if is_crowd(self.search, queries, k):
                distance, row = nearest_in_crowds(self.search, queries, k)
            else:
                with progress_bar(len(queries), "Nearest neighbours") as bar:
                    distance, row = self.search.nearest(queries, k, bar.update)
        return distance, row if self.kept is None else self.kept.take(row)


class CosineIndex(Index):
    """The cosine distance, as a Euclidean search among the rows' directions."""

    def __init__(self, points: Array, max_k: int) -> None:
        super().__init__(directions(points, zero_axis=0), 2, max_k)

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        xp = array_module(queries)
        unit_queries = directions(queries, zero_axis=1)
        chord, row = super().nearest(unit_queries, k)
        is_zero = unit_queries[:, -1:] == 1  # at distance 1 from every row, so the first k win
        distance = xp.where(is_zero, 1.0, xp.minimum(chord**2 / 2, 2.0))
        return distance, xp.where(is_zero, xp.arange(k), row)


def directions(table: Array, zero_axis: int) -> Array:
    """Rows scaled to length 1, which turns the cosine distance into a Euclidean one:

        1 − cos(a, b) = ‖a/‖a‖ − b/‖b‖‖² / 2

    A row of zeros has no direction, and counts as perpendicular to everything. So there are two
    more columns, and it points along the one that `zero_axis` (0 or 1) names.
    """
    xp = array_module(table)
    n_rows, n_columns = table.shape
    result = xp.zeros((n_rows, n_columns + 2))
    for block in row_blocks(n_rows, 8 * n_columns, xp, MIB // 4):
        rows = table[block].astype(xp.float64)
        largest = xp.abs(rows).max(axis=1, keepdims=True)
        is_zero = largest == 0
        rows /= largest + is_zero  # so that the squares cannot overflow
        lengths = xp.sqrt(xp.einsum("ij,ij->i", rows, rows))[:, None]
        result[block, :n_columns] = rows / (lengths + is_zero)
        result[block, n_columns + zero_axis] = is_zero[:, 0]
    return result
