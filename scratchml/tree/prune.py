"""Choosing which splits of a grown tree to keep, and numbering the nodes that remain.

These steps visit one node at a time, so they run on the host.
"""

import heapq
from types import ModuleType

import numpy as np

from scratchml.backend import Array
from scratchml.tree.structure import LEAF, UNDEFINED, Tree


class LeafBudget:
    """Stops level-by-level growth from making splits that `best_first` could never reach.

    Call a split's priority the least strength on the path from the root to it. Best-first growth
    makes splits in order of priority, so for k leaves only the k − 1 highest can matter.
    """

    def __init__(self, max_leaves: int, xp: ModuleType) -> None:
        self.xp, self.max_splits = xp, max_leaves - 1
        self.inherited = xp.full(1, np.inf)  # for each node of the level, its parent's priority
        self.highest = xp.zeros(0)

    def admit(self, wanted: Array, strength: Array) -> Array:
        """Those of a level's `wanted` splits that are among the best so far."""
        xp = self.xp
        priority = xp.minimum(self.inherited, strength)
        self.highest = xp.sort(xp.concatenate([self.highest, priority[wanted]]))[-self.max_splits :]
        if len(self.highest) == self.max_splits:
            wanted = wanted & (priority >= self.highest[0])
        self.inherited = priority[wanted].repeat(2)
        return wanted


def best_first(tree: Tree, strength: np.ndarray, max_leaves: int) -> np.ndarray:
    """The nodes in the order that they appear if the strongest waiting split is always next."""
    order, waiting = [0], [(0.0, 0, 0)] if tree.node_count > 1 else []
    while waiting and len(order) < 2 * max_leaves - 1:
        *_, node = heapq.heappop(waiting)
        for child in tree.children[node].tolist():
            if tree.children[child, 0] != LEAF:
                heapq.heappush(waiting, (-strength[child], len(order), child))
            order.append(child)
    return np.array(order)


def depth_first(tree: Tree, is_split: np.ndarray) -> np.ndarray:
    """The nodes that the chosen splits lead to, each followed by its left and right subtree."""
    left, right = (tree.children_left * is_split).tolist(), tree.children_right.tolist()
    order, stack = [], [0]
    while stack:
        node = stack.pop()
        order.append(node)
        if left[node]:
            stack += right[node], left[node]
    return np.array(order)


def worth_their_cost(tree: Tree, strength: np.ndarray, alpha: float) -> np.ndarray:
    """Which splits minimise (impurity of the leaves) + α · (number of leaves).

    A split earns its decrease in impurity, less α for the leaf that it adds, plus whatever its
    children's subtrees earn. It stays if that is more than nothing.
    """
    profit = [0.0] * tree.node_count
    splits = zip(range(tree.node_count), tree.children.tolist(), strength.tolist())
    for node, (left, right), root in reversed(list(splits)):  # children before parents
        if left != LEAF:
            profit[node] = max(0.0, root * root - alpha + profit[left] + profit[right])
    return np.array(profit) > 0


def renumbered(tree: Tree, order: np.ndarray) -> Tree:
    """The tree of just the nodes in `order`. One whose children are left out becomes a leaf."""
    number = np.full(tree.node_count + 1, LEAF)  # the spare last entry maps LEAF to itself
    number[order] = np.arange(len(order))
    children = number.take(tree.children.take(order, axis=0))
    is_leaf = children[:, 0] == LEAF
    return Tree(
        tree.n_features,
        children,
        np.where(is_leaf, UNDEFINED, tree.feature[order]),
        np.where(is_leaf, UNDEFINED, tree.threshold[order]),
        tree.impurity[order],
        tree.n_node_samples[order],
        tree.weighted_n_node_samples[order],
        tree.value.take(order, axis=0),
        tree.max_depth if len(order) == tree.node_count else _depth(children),
    )


def _depth(children: np.ndarray) -> int:
    depth, nodes = 0, children[0]
    while len(nodes := nodes[nodes != LEAF]):
        depth, nodes = depth + 1, children[nodes]
    return depth
