"""The cosine distance compares the directions of two rows, whatever their lengths.

For rows scaled to length 1 it is a Euclidean distance in disguise:

    1 − cos(a, b) = ‖a/‖a‖ − b/‖b‖‖² / 2

So scale the rows once, in O(n·d), and the Euclidean search finds the same neighbours.
"""

from scratchml.backend import Array, array_module
from scratchml.neighbors.search import Search
from scratchml.numerics.blocks import MIB, row_blocks


class CosineSearch(Search):
    def __init__(self, points: Array, max_k: int) -> None:
        super().__init__(directions(points, zero_axis=0), 2, max_k)

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        xp = array_module(queries)
        unit_queries = directions(queries, zero_axis=1)
        chord, row = super().nearest(unit_queries, k)
        is_zero = unit_queries[:, -1:] == 1  # at distance 1 from every row, so the first k win
        distance = xp.where(is_zero, 1.0, xp.minimum(chord**2 / 2, 2.0))
        return distance, xp.where(is_zero, xp.arange(k), row)

    def nearest_rows(self, queries: Array, k: int) -> Array:
        return self.nearest(queries, k)[1]


def directions(table: Array, zero_axis: int) -> Array:
    """Rows scaled to length 1.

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
