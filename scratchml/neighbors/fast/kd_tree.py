"""Nearest neighbours among few features, by a k-d tree (Friedman, Bentley and Finkel, 1977).

Cut the rows in half at the median of their widest column, cut each half again, and so on until a
leaf holds a few dozen. Keep the bounding box of every node. A query then takes three steps:

1. Follow the cuts down to its home, a small node. The k-th nearest row there gives a radius.
2. Walk down from the root again, into every box that comes within that radius.
3. In the leaves that are reached, keep the rows within the radius.

A textbook does this by recursion, for one node and one query at a time. Here all nodes of a level
have the same size, so one reshape makes them a table and the whole level is cut at once. The walk
is a list of (query, node) pairs that moves down together. Node i has the children 2i and 2i + 1.
Arrays have the features on their first axis, since NumPy adds up long rows faster than short ones.

Building costs O(d·n log n), and a query about O(2ᵈ·k + log n): a ball in d dimensions touches many
boxes, which is why this only suits small d.
"""

import math

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.neighbors.fast.refine import MARGIN, true_cells
from scratchml.numerics.blocks import MIB, rows_per_block
from scratchml.numerics.distances import minkowski

LEAF_SIZE = 28
STRIDE = 2  # the walk goes straight to the grandchildren: as many boxes, in half the steps


class KDTree:
    def __init__(self, X: Array, p: float, leaf_size: int = LEAF_SIZE) -> None:
        xp = self.xp = array_module(X)
        n, d = X.shape
        self.p = p
        self.depth = max(0, math.ceil(math.log2(n / leaf_size)))

        # Repeat a few rows so that every halving is even. The repeats get the row number −1.
        n_repeats = -n % 2**self.depth
        repeats = X[:: n // max(1, n_repeats)][:n_repeats]
        columns = xp.ascontiguousarray(xp.concatenate([X, repeats]).T, dtype=xp.float64)
        rows = xp.concatenate([xp.arange(n), xp.full(n_repeats, -1)])

        self.boxes: list[tuple[Array, Array]] = []  # for each level, the low and high corners
        self.cuts: list[tuple[Array, ...]] = []  # and the columns, thresholds and sides for ties
        for level in range(self.depth + 1):
            nodes = columns.reshape(d, 2**level, -1)  # (features, nodes, rows in a node)
            low, high = nodes.min(axis=2), nodes.max(axis=2)
            self.boxes.append((low, high))
            if level < self.depth:
                widest = (high - low).argmax(axis=0)
                cut = widest, xp.arange(2**level)
                order, median = _halve(nodes[cut])
                # Rows equal to the median can fall on both sides. The narrower side has more.
                self.cuts.append((widest, median, median - low[cut] < high[cut] - median))
                columns, rows = columns.take(order, axis=1), rows.take(order)
        self.columns, self.rows = columns, rows  # in tree order: each node is one run

    def queries_per_block(self, k: int) -> int:
        rows_reached = 2 ** min(len(self.columns), 5) * (LEAF_SIZE + k)  # roughly, for one query
        return rows_per_block(16 * rows_reached, self.xp)

    def candidates(self, Q: Array, k: int) -> tuple[Array, Array]:
        Q = self.xp.ascontiguousarray(Q.T, dtype=self.xp.float64)  # (features, queries)
        return self.within(Q, self._radius(Q, k))

    def _radius(self, Q: Array, k: int) -> Array:
        """Step 1: a distance within which each query has at least k rows."""
        xp = self.xp
        d, n_queries = Q.shape
        home_size = 3 * k + 2 ** min(d + 1, 7)  # a larger home gives a tighter radius
        home_level = min(self.depth, max(0, int(math.log2(len(self.rows) / home_size))))
        query, node = xp.arange(n_queries), xp.zeros(n_queries, xp.intp)
        for cuts in self.cuts[:home_level]:
            column, threshold, ties_go_left = (part.take(node) for part in cuts)
            value = Q.take(column * n_queries + query)
            node = 2 * node + xp.where(ties_go_left, value > threshold, value >= threshold)

        distance = self._measure(Q, node, home_level)
        is_repeat = self.rows.reshape(2**home_level, -1).take(node, axis=0) < 0
        xp.copyto(distance, xp.inf, where=is_repeat)
        return xp.sort(distance, axis=1)[:, k - 1] * MARGIN

    def within(self, Q: Array, radius: Array) -> tuple[Array, Array]:
        """Steps 2 and 3: each (query, row) within the query's radius. Q is (features, queries)."""
        xp = self.xp
        reached = self._walk(Q, radius)
        if reached is None:  # too many leaves for the memory, so take the queries in halves
            half = len(radius) // 2
            query_a, row_a = self.within(Q[:, :half], radius[:half])
            query_b, row_b = self.within(Q[:, half:], radius[half:])
            return xp.concatenate([query_a, query_b + half]), xp.concatenate([row_a, row_b])

        query, leaf = reached
        distance = self._measure(Q.take(query, axis=1), leaf, self.depth)
        pair, member = true_cells(distance <= radius.take(query)[:, None])
        row = self.rows.take(leaf.take(pair) * distance.shape[1] + member)
        real = xp.flatnonzero(row >= 0)
        return query.take(pair.take(real)), row.take(real)

    def _walk(self, Q: Array, radius: Array) -> tuple[Array, Array] | None:
        """Step 2: each (query, leaf) whose box is within the radius. None if they are too many."""
        xp = self.xp
        d, n_queries = Q.shape
        most_pairs = rows_per_block(8 * d * LEAF_SIZE, xp, 16 * MIB)
        query, node = xp.arange(n_queries), xp.zeros(n_queries, xp.intp)
        for level in range(0, self.depth, STRIDE):
            stride = min(STRIDE, self.depth - level)
            below = (node << stride) + xp.arange(2**stride)[:, None]  # (descendants, pairs)
            low, high = (corner.take(below, axis=1) for corner in self.boxes[level + stride])
            q = Q.take(query, axis=1)[:, None]
            closest = xp.minimum(xp.maximum(q, low, out=low), high, out=low)  # in the box
            child, pair = true_cells(self._distance(closest, q) <= radius.take(query))
            query, node = query.take(pair), (node.take(pair) << stride) + child
            if len(query) > most_pairs and n_queries > 1:
                return None
        return query, node

    def _measure(self, Q: Array, node: Array, level: int) -> Array:
        """Distances from the i-th query to the rows of the i-th node: (queries, rows in a node)."""
        nodes = self.columns.reshape(len(self.columns), 2**level, -1)
        return self._distance(nodes.take(node, axis=1), Q[:, :, None])

    def _distance(self, a: Array, b: Array) -> Array:
        return minkowski(a.transpose(1, 2, 0), b.transpose(1, 2, 0), self.p)


def _halve(values: Array) -> tuple[Array, Array]:
    """The flat order that moves each row's smaller half to its front, and each row's median."""
    xp = array_module(values)
    n_nodes, size = values.shape
    order = xp.argpartition(values, size // 2, axis=1)
    order += size * xp.arange(n_nodes)[:, None]
    return order.ravel(), values.take(order[:, size // 2])


def suits_a_tree(X: Array) -> bool:
    return X.shape[1] <= 3 or len(X) > 100 * 3 ** count_wide_columns(X)


def count_wide_columns(X: Array) -> int:
    """How many columns a k-d tree would cut. In an unscaled table, a few dwarf all the others."""
    n, d = X.shape
    if n < 2000 or not 3 < d < 16:  # elsewhere a tree has little to gain
        return d
    sample = to_host(X[:: n // 200]).astype(np.float64)
    low, high = np.quantile(sample, [0.25, 0.75], axis=0)  # quartiles, which outliers do not move
    return int((high - low >= (high - low).max() / 20).sum())
