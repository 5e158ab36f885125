"""A fitted tree: flat arrays with one entry per node, and no node objects.

Node i sends a row left if row[feature[i]] ≤ threshold[i], and right otherwise. The root is node 0,
and a child always has a higher number than its parent. Since nothing is nested, a tree of any
depth can be copied, pickled and walked without recursion. A prediction costs O(depth).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.numerics.blocks import row_blocks

LEAF = -1  # a leaf's children
UNDEFINED = -2  # a leaf's feature and threshold


@dataclass(eq=False, repr=False)
class Tree:
    """The `tree_` of a fitted model."""

    n_features: int
    max_depth: int
    children: np.ndarray  # (nodes, 2): left and right
    feature: np.ndarray
    threshold: np.ndarray
    missing_go_to_left: np.ndarray
    impurity: np.ndarray
    n_node_samples: np.ndarray
    weighted_n_node_samples: np.ndarray
    value: np.ndarray  # (nodes, outputs, classes): the shares of the classes, or the mean
    integer_threshold: np.ndarray | None = None  # only for integers that a float64 would round

    children_left = property(lambda self: self.children[:, 0])
    children_right = property(lambda self: self.children[:, 1])
    node_count = property(lambda self: len(self.children))
    n_leaves = property(lambda self: int(np.count_nonzero(self.children_left == LEAF)))
    n_outputs = property(lambda self: self.value.shape[1])
    max_n_classes = property(lambda self: self.value.shape[2])
    n_classes = property(lambda self: np.full(self.n_outputs, self.max_n_classes))

    def is_leaf(self, node: int) -> bool:
        return self.children.item(node, 0) == LEAF

    def thresholds_for(self, dtype: np.dtype) -> np.ndarray:
        exact = self.integer_threshold
        return exact if exact is not None and exact.dtype == dtype else self.threshold

    def path(self, row: np.ndarray) -> list[int]:
        """The nodes that one row passes, from the root to its leaf."""
        nodes, threshold = [node := 0], self.thresholds_for(row.dtype)
        row = row.astype(threshold.dtype)
        while not self.is_leaf(node):
            x = row.item(self.feature.item(node))
            goes_left = self.missing_go_to_left[node] if x != x else x <= threshold.item(node)
            nodes.append(node := self.children.item(node, 0 if goes_left else 1))
        return nodes

    def apply(self, X: Array) -> Array:
        """The leaf that each row ends in."""
        xp = array_module(X)
        if len(X) < 10:  # too few to pay for the array calls
            return move(np.array([self.path(row)[-1] for row in to_host(X)]), xp)
        links = self.children.astype(np.intp), np.maximum(self.feature, 0).astype(np.intp)
        questions = self.thresholds_for(X.dtype), self.missing_go_to_left == 0
        arrays = [move(array, xp) for array in (*links, *questions)]
        blocks = row_blocks(len(X), 64 + min(X[0].nbytes, 256), xp)
        return xp.concatenate([self._descend(X[block], *arrays) for block in blocks])

    def _descend(
        self, X: Array, children: Array, feature: Array, threshold: Array, missing_right: Array
    ) -> Array:
        """`path` for many rows, which move down together. A row in a leaf stays there."""
        xp, cells = array_module(X), X.ravel()
        leaves = xp.zeros(len(X), dtype=np.intp)
        moving, node = xp.arange(len(X)), leaves.copy()
        first_cell = moving * X.shape[1]
        for step in range(1, self.max_depth + 1):
            x = cells.take(first_cell + feature.take(node))
            goes_right, missing = x > threshold.take(node), xp.isnan(x)
            if xp is not np or missing.any():  # on a GPU, asking costs more than doing
                goes_right |= missing & missing_right.take(node)
            node = xp.maximum(node, children.take(2 * node + goes_right))
            if step % 6 == 0:  # now and then, set aside the rows that have arrived
                leaves[moving] = node
                (inner,) = (children.take(2 * node) != LEAF).nonzero()
                moving, node, first_cell = moving[inner], node[inner], first_cell[inner]
                if len(inner) == 0:
                    break
        leaves[moving] = node
        return leaves

    def decreases(self) -> np.ndarray:
        """The impurity that each node's split removes from the whole tree."""
        part = self.impurity * (self.weighted_n_node_samples / self.weighted_n_node_samples[0])
        return (part - part[self.children].sum(axis=1)).clip(0) * (self.children_left != LEAF)

    def compute_feature_importances(self, normalize: bool = True) -> np.ndarray:
        """The impurity that each feature's splits remove: the mean decrease in impurity."""
        removed = np.bincount(
            self.feature.clip(0).astype(np.intp), self.decreases(), self.n_features
        )
        return removed / removed.sum() if normalize and removed.any() else removed

    def compute_node_depths(self) -> np.ndarray:
        """The depth of each node, counting the root as 1."""
        (parents,) = (self.children_left != LEAF).nonzero()
        ancestor = np.zeros(self.node_count, np.intp)
        distance = np.arange(self.node_count).clip(0, 1)
        ancestor[self.children[parents]] = parents[:, None]
        while ancestor.any():  # pointer jumping: each pass looks twice as far up
            distance, ancestor = distance + distance[ancestor], ancestor[ancestor]
        return distance + 1

    def walk(self, start: int = 0, max_depth: int | None = None) -> Iterator[tuple[int, int, int]]:
        """(node, parent, depth) for each node from `start` down: depth first, left before right."""
        stack = [(start, LEAF, 0)]
        while stack:
            node, parent, depth = stack.pop()
            yield node, parent, depth
            if depth != max_depth and not self.is_leaf(node):
                left, right = self.children[node].tolist()
                stack += (right, node, depth + 1), (left, node, depth + 1)

    def _check_structure(self) -> None:
        """Raise ValueError unless these arrays are a tree. A file may hold anything."""

        def require(holds: Any, what: str) -> None:
            if not holds:
                raise ValueError(f"This is not a valid tree: {what}.")

        shape: Any = getattr(getattr(self, "children", None), "shape", ())
        require(len(shape) == 2 and shape[0] > 0 and shape[1] == 2, "each node needs two children")
        n, kinds = shape[0], {"children": "i", "feature": "i", "integer_threshold": "iu"}
        for name in list(self.__dataclass_fields__)[2:]:
            array: Any = getattr(self, name, None)
            ndim = {"children": 2, "value": 3}.get(name, 1)
            if array is not None or name != "integer_threshold":
                fits = isinstance(array, np.ndarray) and array.dtype.kind in kinds.get(name, "biuf")
                fits = fits and array.ndim == ndim and array.size > 0 and len(array) == n
                require(fits, f"{name} needs a number for each node")
        sizes = [getattr(self, name, None) for name in ("n_features", "max_depth")]
        require(all(isinstance(size, int | np.integer) for size in sizes), "a size is not whole")

        (parents,) = (self.children != LEAF).any(axis=1).nonzero()
        children, feature = self.children[parents], self.feature[parents]
        require((children > parents[:, None]).all(), "a child comes before its parent")
        once = np.array_equal(np.sort(children, axis=None), np.arange(1, n))
        require(once, "a node has no parent, or several, or does not exist")
        known = (feature >= 0).all() and self.feature.max() < self.n_features
        require(known, "a split asks about a feature that does not exist")
        require(self.compute_node_depths().max() - 1 == self.max_depth, "max_depth is wrong")


@dataclass(eq=False)
class Paths:
    """A sparse table (rows, nodes): row i passes the nodes indices[indptr[i]:indptr[i + 1]]."""

    indices: np.ndarray
    indptr: np.ndarray
    shape: tuple[int, int]

    @classmethod
    def of(cls, paths: list[list[int]], n_nodes: int) -> "Paths":
        return cls(np.concatenate(paths), np.cumsum([0, *map(len, paths)]), (len(paths), n_nodes))

    def toarray(self) -> np.ndarray:
        table = np.zeros(self.shape, np.int64)
        table[np.arange(len(table)).repeat(np.diff(self.indptr)), self.indices] = 1
        return table

    todense = toarray
