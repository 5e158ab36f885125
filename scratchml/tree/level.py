"""One level of a growing tree: the rows of all its nodes, laid end to end.

    rows     7 2 5 │ 0 4 │ 1 6 3         one array operation then serves every node, and
    node     0 0 0 │ 1 1 │ 2 2 2         Python loops once per level, not once per node

Cut i of a level sends position i, and those before it in the same node, to the left. What lies to
the left of each cut is a running sum. Every running sum in this package is over integers, with
the fraction p stored as p · 2⁵⁸, for three reasons: a large node leaves no rounding error behind
for the small node after it, two features that make the same cut get exactly the same gain, and
NumPy's `cumsum` is ten times as fast on integers as on floats.
"""

import numpy as np

from scratchml.backend import Array, array_module

ONE = 2.0**58
TINY = float(np.finfo(np.float64).tiny)


class Level:
    """Nodes of `sizes` rows each. `row_weights` is for the whole table, and None means all 1."""

    def __init__(self, rows: Array, sizes: Array, row_weights: Array | None) -> None:
        self.xp = xp = array_module(rows)
        self.rows, self.sizes, self.row_weights = rows, sizes, row_weights
        self.starts = sizes.cumsum() - sizes  # (nodes,)
        self.node = xp.arange(len(sizes)).repeat(sizes)  # (rows,)
        self.positions = xp.arange(len(rows))

        self.weighted = row_weights is not None
        self.weights = 1.0 if row_weights is None else row_weights[rows]
        self.node_weight = self.sum(self.weights) if self.weighted else sizes.astype(float)
        self.shares = self.weights / self.node_weight[self.node]  # each node's add up to 1

    def rows_on_left(self) -> Array:
        """For each cut, how many rows it sends left."""
        return self.positions - (self.starts - 1)[self.node]

    def only(self, chosen: Array) -> "Level":
        """The level that holds just the nodes marked in `chosen`."""
        return Level(self.rows[chosen[self.node]], self.sizes[chosen], self.row_weights)

    def children(self, chosen: Array, rows: Array, cuts: Array) -> "Level":
        """The next level, made by cutting each chosen node's sorted `rows` after its cut."""
        sizes = self.xp.empty(2 * len(cuts), dtype=np.intp)
        parents = self.node[cuts]
        sizes[0::2] = cuts + 1 - self.starts[parents]
        sizes[1::2] = self.sizes[parents] - sizes[0::2]
        return Level(rows[chosen[self.node]], sizes, self.row_weights)

    def sum(self, values: Array) -> Array:
        """(..., rows) → (..., nodes)"""
        return self._reduce(self.xp.add, values)

    def max(self, values: Array) -> Array:
        """(..., rows) → (..., nodes), for values ≥ 0."""
        return self._reduce(self.xp.maximum, values)

    def _reduce(self, operation: np.ufunc, values: Array) -> Array:
        """Reduce node by node, or scatter each value to its node where that is the better way.

        It is on a GPU: CuPy has no maximum.reduceat, and its add.reduceat leaks rounding from one
        node to the next. It is also on a CPU, once there are very many nodes of a few rows each.
        """
        xp, n_nodes = self.xp, len(self.sizes)
        if xp is np and n_nodes < 200 + len(self.rows) // 8:
            return operation.reduceat(values, self.starts, axis=-1)
        result = xp.zeros((*values.shape[:-1], n_nodes), dtype=values.dtype)
        targets = xp.arange(0, result.size, n_nodes)[:, None] + self.node
        operation.at(result.ravel(), targets.ravel(), values.ravel())
        return result


def fixed_point(fractions: Array) -> Array:
    return (fractions * ONE).astype(np.int64)


def left_and_right(values: Array, totals: Array, group: Array) -> Array:
    """The sum of a group's values up to each position, and after it: (..., n) → (2, ..., n).

    Groups are contiguous, and add up to `totals`. The running sum passes through all of them and
    may overflow on the way, but the difference of two wrapped integers is still exact.
    """
    xp = array_module(values)
    sums = xp.empty((2, *values.shape), dtype=values.dtype)
    xp.subtract(totals.cumsum()[group], values.cumsum(axis=-1), out=sums[1])
    xp.subtract(totals[group], sums[1], out=sums[0])
    return sums
