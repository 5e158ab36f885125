"""A fitted tree: flat arrays with one entry per node, and no node objects.

Node i sends a row left if row[feature[i]] ≤ threshold[i], and right otherwise. The root is node 0,
and a child always has a higher number than its parent. Since nothing is nested, a tree of any
depth can be copied, pickled and walked without recursion. A prediction costs O(depth).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.numerics.blocks import row_blocks

LEAF = -1  # a leaf's children
UNDEFINED = -2  # a leaf's feature and threshold


@dataclass(eq=False, repr=False)
class Tree:
    """The `tree_` of a fitted model.

    `sqrt_decrease` is the square root of the impurity that a split removes from the whole tree.
    That impurity is in the squared unit of y, so it can overflow or vanish where y does not.

    `integer_threshold` is there only if the tree split integers too large for a float64 to part,
    such as timestamps in nanoseconds. It stands in for `threshold` on tables of its own dtype.
    """

    n_features: int
    max_depth: int
    children: np.ndarray  # (nodes, 2): left and right
    feature: np.ndarray
    threshold: np.ndarray
    sqrt_decrease: np.ndarray
    impurity: np.ndarray
    n_node_samples: np.ndarray
    weighted_n_node_samples: np.ndarray
    value: np.ndarray  # (nodes, outputs, classes): the shares of the classes, or the mean
    integer_threshold: np.ndarray | None = None

    @property
    def children_left(self) -> np.ndarray:
        return self.children[:, 0]

    @property
    def children_right(self) -> np.ndarray:
        return self.children[:, 1]

    @property
    def node_count(self) -> int:
        return len(self.children)

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.children_left == LEAF))

    @property
    def n_outputs(self) -> int:
        return self.value.shape[1]

    @property
    def n_classes(self) -> np.ndarray:
        return np.full(self.n_outputs, self.value.shape[2])

    def is_leaf(self, node: int) -> bool:
        return self.children.item(node, 0) == LEAF

    def compute_feature_importances(self) -> np.ndarray:
        """Each feature's share of all the impurity that the splits remove."""
        if not self.sqrt_decrease.any():
            return np.zeros(self.n_features)
        decrease = (self.sqrt_decrease / self.sqrt_decrease.max()) ** 2  # 0 at the leaves
        return np.bincount(self.feature.clip(0), decrease, self.n_features) / decrease.sum()

    def walk(self, start: int = 0, max_depth: int | None = None) -> Iterator[tuple[int, int, int]]:
        """(node, parent, depth) for each node from `start` down: depth first, left before right."""
        stack = [(start, LEAF, 0)]
        while stack:
            node, parent, depth = stack.pop()
            yield node, parent, depth
            if depth != max_depth and not self.is_leaf(node):
                left, right = self.children[node].tolist()
                stack += (right, node, depth + 1), (left, node, depth + 1)

    def thresholds_for(self, dtype: np.dtype) -> np.ndarray:
        exact = self.integer_threshold
        return exact if exact is not None and exact.dtype == dtype else self.threshold

    def apply(self, X: Array) -> Array:
        """The leaf that each row ends in."""
        xp, threshold = array_module(X), self.thresholds_for(X.dtype)
        if len(X) < 10:  # too few to pay for the array calls, so walk them on the host
            rows = to_host(X).astype(threshold.dtype)
            return move(np.array([self._leaf_of(row, threshold) for row in rows]), xp)
        arrays = [move(array, xp) for array in (self.children, self.feature, threshold)]
        blocks = row_blocks(len(X), 64 + min(X[0].nbytes, 256), xp)
        return xp.concatenate([_descend(X[block], self.max_depth, *arrays) for block in blocks])

    def _leaf_of(self, row: np.ndarray, threshold: np.ndarray) -> int:
        node = 0
        while not self.is_leaf(node):
            goes_right = row.item(self.feature.item(node)) > threshold.item(node)
            node = self.children.item(node, int(goes_right))
        return node


def _descend(X: Array, depth: int, children: Array, feature: Array, threshold: Array) -> Array:
    """The same walk for many rows, which move down together, one level per step.

    A row in a leaf reads some value that does not matter, and stays put, as both children are −1.
    """
    xp = array_module(X)
    leaves = xp.zeros(len(X), dtype=np.intp)
    moving, node = xp.arange(len(X)), leaves.copy()
    first_cell = moving * X.shape[1]
    for step in range(1, depth + 1):
        goes_right = X.take(first_cell + feature.take(node)) > threshold.take(node)
        node = xp.maximum(node, children.take(2 * node + goes_right))
        if step % 6 == 0:  # now and then, set aside the rows that have arrived
            leaves[moving] = node
            (inner,) = (children.take(2 * node) != LEAF).nonzero()
            moving, node, first_cell = moving.take(inner), node.take(inner), first_cell.take(inner)
            if len(inner) == 0:
                break
    leaves[moving] = node
    return leaves
