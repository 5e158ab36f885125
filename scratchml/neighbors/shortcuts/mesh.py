"""Many more queries than rows, as in the mesh behind a plot: close queries share one search.

Lay a grid over the queries, and find the m nearest rows of each cell's centre c, for an m a few
times k. Each query q then measures only the m rows of its cell. Any other row x is at least
reach(c) from the centre, the distance of the m-th, so by the triangle inequality

    distance(q, x) ≥ reach(c) − distance(q, c)

If q's k-th nearest is closer than that, its answer is proven at a cost of O(m·d). The few queries
that are left go to an ordinary search. The answer is that of tests/reference/neighbors.py.
"""

import sys
from collections.abc import Callable
from typing import Any

from scratchml.backend import Array, array_module
from scratchml.neighbors.distances import MARGIN, distances
from scratchml.neighbors.ranking import smallest_in_table
from scratchml.numerics.blocks import MIB, row_blocks


def is_mesh(points: Array, queries: Array, k: int, p: float) -> bool:
    """Whether the queries are dense enough to share. Below p = 1 the triangle inequality fails."""
    n_rows, n_columns = points.shape
    return n_columns <= 2 and p >= 1 and n_rows > 8 * k and len(queries) > 50 * n_rows


def nearest_in_mesh(
    points: Array, queries: Array, k: int, p: float, search: Callable[[Array, int], Any]
) -> tuple[Array, Array]:
    """`search(queries, k)` is the ordinary search among `points`."""
    xp = array_module(points)
    n_queries, n_columns = queries.shape
    m = min(2 * k + 6, len(points))
    targets = xp.ascontiguousarray(queries.T, dtype=xp.float64)  # (columns, queries)
    # Cells should be more than the rows and fewer than the queries: take the geometric mean.
    cell_of, centres = _grid(targets, n_cells=(len(points) * n_queries) ** 0.5)

    centre_distance, shared = search(centres.T, m)  # (cells, m)
    reach = centre_distance[:, -1] / MARGIN - sys.float_info.min
    shared = xp.sort(shared, axis=1)  # in row order, for the rule on ties
    columns = xp.ascontiguousarray(points.T).take(shared, axis=1)  # (columns, cells, m)

    distance, row = xp.empty((n_queries, k)), xp.empty((n_queries, k), xp.intp)
    for block in row_blocks(n_queries, 8 * n_columns * m, xp, MIB):
        cell, target = cell_of[block], targets[:, block]
        table = distances(columns.take(cell, axis=1), target[:, :, None], p)  # (queries, m)
        distance[block], place = smallest_in_table(table, k)
        row[block] = shared.take(cell[:, None] * m + place)

    offset = distances(centres.take(cell_of, axis=1), targets, p)
    unproven = xp.flatnonzero(distance[:, -1] + offset >= reach.take(cell_of))
    distance[unproven], row[unproven] = search(queries.take(unproven, axis=0), k)
    return distance, row


def _grid(targets: Array, n_cells: float) -> tuple[Array, Array]:
    """The cell of each target in an even grid over them all, and the centres: (columns, cells)."""
    xp = array_module(targets)
    n_columns = len(targets)
    side = round(n_cells ** (1 / n_columns))
    # Dividing before subtracting cannot overflow. A rounded cell number costs time at worst.
    low = targets.min(axis=1, keepdims=True) / side
    width = targets.max(axis=1, keepdims=True) / side - low + sys.float_info.min

    # A cell's number has one digit in base `side` for each column.
    place_values = side ** xp.arange(n_columns)[:, None]
    digits = ((targets / side - low) / width * side).clip(0, side - 1).astype(xp.intp)
    every_cell = xp.arange(side**n_columns) // place_values % side
    centres = (low + width * ((every_cell + 0.5) / side)) * side
    return (digits * place_values).sum(axis=0), centres
