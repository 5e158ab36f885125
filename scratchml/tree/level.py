"""One level of a growing tree: the rows of all its nodes, laid end to end.

    rows     7 2 5 │ 0 4 │ 1 6 3         one array operation then serves every node, and
    node     0 0 0 │ 1 1 │ 2 2 2         Python loops once per level, not once per node

Cut i of a level sends position i, and those before it in the same node, to the left.
"""

from functools import cached_property
from types import ModuleType

import numpy as np

from scratchml.backend import Array, array_module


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

    @classmethod
    def root(cls, n_rows: int, row_weights: Array | None, xp: ModuleType) -> "Level":
        """One node, with every row that has any weight."""
        rows = xp.arange(n_rows) if row_weights is None else row_weights.nonzero()[0]
        return cls(rows, xp.full(1, len(rows)), row_weights)

    @cached_property
    def shares(self) -> Array:
        """Each row's share of its node's weight."""
        return self.weights / self.node_weight[self.node]

    def rows_on_left(self) -> Array:
        """For each cut, how many rows it sends left."""
        return self.positions - (self.starts - 1)[self.node]

    def only(self, chosen: Array) -> "Level":
        """The level that holds just the nodes marked in `chosen`."""
        return Level(self.rows[chosen[self.node]], self.sizes[chosen], self.row_weights)

    def children(self, rows: Array, cuts: Array) -> "Level":
        """The next level, given the sorted `rows` of just the nodes that are cut."""
        sizes = self.xp.empty(2 * len(cuts), dtype=np.intp)
        parents = self.node[cuts]
        sizes[0::2] = cuts + 1 - self.starts[parents]
        sizes[1::2] = self.sizes[parents] - sizes[0::2]
        return Level(rows, sizes, self.row_weights)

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


def flat_index(index: Array) -> Array:
    """Turn, in place, positions within each row of a matrix into positions in its `ravel()`."""
    if len(index) > 1:
        index += array_module(index).arange(0, index.size, index.shape[1])[:, None]
    return index
