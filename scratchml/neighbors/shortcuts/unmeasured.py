"""Few rows and very many columns: rank the rows by one matrix product, and measure nothing.

    ‖q − x‖² = ‖q‖² + (‖x‖² − 2·q·x) = ‖q‖² + score

Among a thousand rows, measuring just the k nearest takes as long as scoring them all. An
unweighted vote has no use for distances, only for who is nearest. Rounding moves a score by less
than d·ε·(‖q‖ + ‖x‖)², so if the k + 1 lowest scores are well over that apart, their order is the
true one. The few queries with a closer call go to an ordinary search.

It costs O(n·d) per query, and the rows are those of tests/reference/neighbors.py.
"""

import sys
from collections.abc import Callable
from typing import Any

from scratchml.backend import Array, array_module
from scratchml.neighbors.ranking import smallest_in_table
from scratchml.numerics.blocks import row_blocks

SAFE_SQUARES = (1e-290, 1e290)  # between these, nothing underflows or overflows


def is_short_and_wide(points: Array, k: int, p: float) -> bool:
    n_rows, n_columns = points.shape
    return p == 2 and n_columns >= 100 and k < n_rows <= 400 * min(k, 8)


def rows_by_score(
    points: Array, queries: Array, k: int, search: Callable[[Array, int], Any]
) -> Array:
    """The nearest rows, (queries, k). `search(queries, k)` is the ordinary search."""
    xp = array_module(points)
    n_rows, n_columns = points.shape
    x = points.astype(xp.float64, copy=False)
    x_squared = xp.einsum("ij,ij->i", x, x)

    row, is_clear = xp.empty((len(queries), k), xp.intp), xp.zeros(len(queries), xp.bool_)
    for block in row_blocks(len(queries), 8 * (n_rows + n_columns), xp):
        q = queries[block].astype(xp.float64, copy=False)
        size = 2 * (xp.einsum("ij,ij->i", q, q) + x_squared.max())  # at least (‖q‖ + ‖x‖)²
        if size.max() < SAFE_SQUARES[1]:
            lowest, place = smallest_in_table(x_squared - 2 * (q @ x.T), k + 1)
            rounding = n_columns * sys.float_info.epsilon * size + SAFE_SQUARES[0]
            is_clear[block] = (lowest[:, 1:] - lowest[:, :-1]).min(axis=1) > 4 * rounding
            row[block] = place[:, :k]

    unclear = xp.flatnonzero(~is_clear)
    if len(unclear):
        _, row[unclear] = search(queries.take(unclear, axis=0), k)
    return row
