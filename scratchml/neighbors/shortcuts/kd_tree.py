"""Nearest neighbours in few columns, by a k-d tree.

Cut the rows in half at the median of their widest column, cut each half again, and so on until a
leaf holds a few dozen. Keep the bounding box of every node. A query then takes three steps:

1. Follow the cuts down to its home, a small node. The k-th nearest row there gives a radius that
   the true neighbours cannot lie beyond.
2. Walk down from the root again, into every box that comes within that radius.
3. Measure the rows of the leaves that are reached.

A textbook does this by recursion, for one node and one query at a time. Here all nodes of a level
have the same size, so one reshape makes them a table and the whole level is cut at once. The walk
is a list of (query, node) pairs that moves down together. Node i has the children 2i and 2i + 1.

Building costs O(d·n·log n), and a query about O(2ᵈ·k + log n): a ball in d dimensions touches many
boxes, which is why this only suits small d. The answer is that of tests/reference/neighbors.py.
"""

import math

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.neighbors.distances import MARGIN, distances, is_within
from scratchml.neighbors.ranking import smallest_in_list, true_cells
from scratchml.numerics.blocks import MIB, rows_per_block

LEAF_SIZE = 28
STRIDE = 2  # the walk goes straight to the grandchildren: as many boxes, in half the steps


class KDTree:
    def __init__(self, points: Array, p: float, leaf_size: int = LEAF_SIZE) -> None:
        xp = self.xp = array_module(points)
        n_rows, n_columns = points.shape
        self.p = p
        self.depth = max(0, math.ceil(math.log2(n_rows / leaf_size)))

        # Repeat a few rows so that every halving is even. The repeats get the row number −1.
        n_repeats = -n_rows % 2**self.depth
        repeats = points[:: n_rows // max(1, n_repeats)][:n_repeats]
        columns = xp.ascontiguousarray(xp.concatenate([points, repeats]).T, dtype=xp.float64)
        rows = xp.concatenate([xp.arange(n_rows), xp.full(n_repeats, -1)])

        self.boxes: list[tuple[Array, Array]] = []  # for each level, the low and high corners
        self.cuts: list[tuple[Array, Array]] = []  # for each level, the columns and thresholds
        for level in range(self.depth + 1):
            nodes = columns.reshape(n_columns, 2**level, -1)  # (columns, nodes, rows in a node)
            low, high = nodes.min(axis=2), nodes.max(axis=2)
            self.boxes.append((low, high))
            if level < self.depth:
                widest = (high - low).argmax(axis=0)
                order, median = _halve(nodes[widest, xp.arange(2**level)])
                self.cuts.append((widest, median))
                columns, rows = columns.take(order, axis=1), rows.take(order)
        self.columns, self.rows = columns, rows  # in tree order: each node is one run

    def queries_per_block(self, k: int) -> int:
        rows_reached = 2 ** min(len(self.columns), 5) * (LEAF_SIZE + k)  # roughly, for one query
        return rows_per_block(16 * rows_reached, self.xp)

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        targets = self.xp.ascontiguousarray(queries.T)  # (columns, queries)
        return self._search(targets, self._radius(targets, k), k)

    def _radius(self, targets: Array, k: int) -> Array:
        """Step 1: a distance within which each query has at least k rows."""
        xp = self.xp
        n_columns, n_queries = targets.shape
        home_size = 3 * k + 2 ** min(n_columns + 1, 7)  # a larger home gives a tighter radius
        home_level = min(self.depth, max(0, int(math.log2(len(self.rows) / home_size))))
        query, node = xp.arange(n_queries), xp.zeros(n_queries, xp.intp)
        for column, threshold in self.cuts[:home_level]:
            value = targets.take(column.take(node) * n_queries + query)
            node = 2 * node + (value >= threshold.take(node))

        distance = self._measure(targets, node, home_level)
        is_repeat = self.rows.reshape(2**home_level, -1).take(node, axis=0) < 0
        xp.copyto(distance, xp.inf, where=is_repeat)
        return xp.sort(distance, axis=1)[:, k - 1] * MARGIN

    def _search(self, targets: Array, radius: Array, k: int) -> tuple[Array, Array]:
        """Steps 2 and 3. Queries that reach too many leaves for the memory are taken in halves."""
        xp = self.xp
        n_queries = len(radius)
        reached = self._walk(targets, radius)
        if reached is None:
            halves = slice(n_queries // 2), slice(n_queries // 2, None)
            found = [self._search(targets[:, half], radius[half], k) for half in halves]
            distance, row = map(xp.concatenate, zip(*found))
            return distance, row

        query, leaf = reached
        distance = self._measure(targets.take(query, axis=1), leaf, self.depth)
        pair, member = true_cells(distance <= radius.take(query)[:, None])
        leaf_size = distance.shape[1]
        row = self.rows.take(leaf.take(pair) * leaf_size + member)
        # A repeat is put infinitely far away, where it cannot win.
        distance = xp.where(row < 0, xp.inf, distance.take(pair * leaf_size + member))
        return smallest_in_list(distance, xp.maximum(row, 0), query.take(pair), n_queries, k)

    def _walk(self, targets: Array, radius: Array) -> tuple[Array, Array] | None:
        """Step 2: each (query, leaf) whose box is within the radius. None if they are too many."""
        xp = self.xp
        n_columns, n_queries = targets.shape
        most_pairs = rows_per_block(8 * n_columns * LEAF_SIZE, xp, 16 * MIB)
        query, node = xp.arange(n_queries), xp.zeros(n_queries, xp.intp)
        level = 0
        while level < self.depth:
            # A handful of queries can take longer strides, since each NumPy call has a fixed cost.
            stride = min(max(STRIDE, int(math.log2(512 / len(query)))), self.depth - level)
            level += stride
            below = (node << stride) + xp.arange(2**stride)[:, None]  # (descendants, pairs)
            low, high = (corner.take(below, axis=1) for corner in self.boxes[level])
            target = targets.take(query, axis=1)[:, None]
            closest = xp.minimum(xp.maximum(target, low, out=low), high, out=low)  # in the box
            closest -= target
            child, pair = true_cells(is_within(closest, radius.take(query), self.p))
            query, node = query.take(pair), (node.take(pair) << stride) + child
            if len(query) > most_pairs and n_queries > 1:
                return None
        return query, node

    def _measure(self, targets: Array, node: Array, level: int) -> Array:
        """Distances from the i-th target to the rows of the i-th node: (targets, rows in a node)"""
        nodes = self.columns.reshape(len(self.columns), 2**level, -1)
        return distances(nodes.take(node, axis=1), targets[:, :, None], self.p)


def _halve(values: Array) -> tuple[Array, Array]:
    """The flat order that moves each row's smaller half to its front, and each row's median."""
    xp = array_module(values)
    n_nodes, size = values.shape
    order = xp.argpartition(values, size // 2, axis=1)
    order += size * xp.arange(n_nodes)[:, None]
    return order.ravel(), values.take(order[:, size // 2])


def count_wide_columns(points: Array) -> int:
    """How many columns a k-d tree would cut. In an unscaled table, a few dwarf all the others."""
    n_rows, n_columns = points.shape
    if n_rows < 20_000 or not 3 < n_columns < 16:  # elsewhere a tree has little to gain
        return n_columns
    sample = np.sort(to_host(points[:: n_rows // 200]), axis=0) / 1000  # too small to overflow
    spread = sample[-10] - sample[10]
    # Judge the widest column by its usual step, so that a jump to a sentinel does not count.
    widest = np.median(np.diff(sample, axis=0), axis=0).max() * len(sample)
    return int((spread >= widest / 20).sum())
