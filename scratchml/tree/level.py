"""One level of a growing tree: the rows of all its nodes, laid end to end.

    rows     7 2 5 │ 0 4 │ 1 6 3         one array operation then serves every node, and
    node     0 0 0 │ 1 1 │ 2 2 2         Python loops once per level, not once per node

Cut i of a level sends position i, and those before it in the same node, to the left. What lies to
the left of each cut is a running sum. Every running sum in this package is over integers, with
the fraction p stored as p · 2⁵⁸, for three reasons: a large node leaves no rounding error behind
for the small node after it, two features that make the same cut get exactly the same gain, and
NumPy adds up integers ten times as fast as floats.
"""

import numpy as np

from scratchml.backend import Array, array_module

ONE = 2.0**58


def fixed_point(fractions: Array) -> Array:
    return (fractions * ONE).astype(np.int64)


class Level:
    """Nodes of `sizes` rows each. `row_weights` is for the whole table, and None means all 1."""

    def __init__(self, rows: Array, sizes: Array, row_weights: Array | None) -> None:
        self.xp = xp = array_module(rows)
        self.rows, self.row_weights = rows, row_weights
        self.weighted = row_weights is not None

        self.sizes = sizes  # (nodes,)
        self.starts = sizes.cumsum() - sizes
        self.node = xp.arange(len(sizes)).repeat(sizes)  # (rows,)
        self.positions = xp.arange(len(rows))

        self.weights = xp.ones(len(rows)) if row_weights is None else row_weights[rows]
        self.node_weight = self.sum(self.weights)
        self.shares = self.weights / self.node_weight[self.node]  # each node's add up to 1

    def only(self, chosen: Array) -> "Level":
        """The level that holds just the nodes marked in `chosen`."""
        return Level(self.rows[chosen[self.node]], self.sizes[chosen], self.row_weights)

    def sum(self, values: Array) -> Array:
        """(..., rows) → (..., nodes)"""
        return self._reduce(self.xp.add, values, start=0)

    def max(self, values: Array) -> Array:
        """(..., rows) → (..., nodes)"""
        return self._reduce(self.xp.maximum, values, start=-np.inf)

    def _reduce(self, operation: np.ufunc, values: Array, start: float) -> Array:
        if self.xp is np:
            return operation.reduceat(values, self.starts, axis=-1)
        # CuPy has no maximum.reduceat, and its add.reduceat leaks rounding from node to node.
        result = self.xp.full((*values.shape[:-1], len(self.sizes)), start, dtype=values.dtype)
        operation.at(result, (..., self.node), values)
        return result
