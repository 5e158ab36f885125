"""All rows within a radius. The filters of index.py serve, with their first step already given."""

from collections.abc import Iterator

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.neighbors.fast.grid_bound import GridBound
from scratchml.neighbors.fast.kd_tree import KDTree, suits_a_tree
from scratchml.neighbors.fast.product_bound import ProductBound
from scratchml.neighbors.fast.refine import MARGIN, measure, sort_pairs, true_cells
from scratchml.numerics.blocks import MIB, row_blocks


def within(X: Array, Q: Array, radius: float, p: float) -> Iterator[tuple[Array, Array, Array]]:
    """What `knn.within` returns, for one block of queries after another."""
    xp, n = array_module(X), len(X)
    tree = KDTree(X, p) if suits_a_tree(X) else None
    bound = GridBound(X, p) if p in (1, np.inf) else ProductBound(X, p, np.float64)
    for block in row_blocks(len(Q), n if tree else 8 * n, xp, 16 * MIB):
        reach = xp.full(len(Q[block]), radius * MARGIN)
        if tree:
            query, row = tree.within(xp.ascontiguousarray(Q[block].T, dtype=np.float64), reach)
        else:
            with np.errstate(all="ignore"):
                row, query = true_cells(bound.scores(Q[block], n) < bound.limit(Q[block], reach))
        query, row = sort_pairs(query + block.start, row)
        distance = measure(X, Q, query, row, p)
        inside = xp.flatnonzero(distance <= radius)
        yield query.take(inside), row.take(inside), distance.take(inside)
