"""Choosing which splits of a grown tree to keep, and numbering the nodes that remain.

`max_leaf_nodes` keeps the splits that best-first growth would have made. `ccp_alpha` keeps the
subtree that minimises

    impurity of the leaves + α · number of leaves

Both take one node at a time, so they run on the host, in O(n log² n) at most for n nodes.
"""

import heapq
from types import ModuleType

import numpy as np

from scratchml.backend import Array
from scratchml.tree.structure import LEAF, UNDEFINED, Tree


def finished(tree: Tree, max_leaves: int | None, alpha: float) -> Tree:
    """A grown tree, pruned and numbered: in the order of growth if best first, else depth first."""
    if max_leaves:
        tree = _renumbered(tree, _best_first(tree, max_leaves))
    if alpha > 0:
        critical, _ = weakest_links(tree)
        return _renumbered(tree, _depth_first(tree, critical > alpha * (1 + 1e-12)))
    return tree if max_leaves else _renumbered(tree, _depth_first(tree, tree.feature >= 0))


# ---- A limit on the leaves


def _best_first(tree: Tree, max_leaves: int) -> np.ndarray:
    """The nodes in the order that they appear if the strongest waiting split is always next."""
    order, waiting = [0], [] if tree.is_leaf(0) else [(0.0, 0, 0)]
    while waiting and len(order) < 2 * max_leaves - 1:
        *_, node = heapq.heappop(waiting)
        for child in tree.children[node].tolist():
            if not tree.is_leaf(child):
                heapq.heappush(waiting, (-tree.strength.item(child), len(order), child))
            order.append(child)
    return np.array(order)


class LeafBudget:
    """Stops level-by-level growth from making splits that `_best_first` could never reach.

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


# ---- A price on each leaf


def weakest_links(tree: Tree) -> tuple[np.ndarray, np.ndarray]:
    """The α at which each split stops paying, and every pruning step as (α, impurity regained).

    A group of splits pays while α is below its mean decrease in impurity. A split cannot go before
    those under it, so it joins forces with any group below that would outlast it.
    """
    critical = np.zeros(tree.node_count)
    below: dict[int, list[tuple[float, float, int]]] = {}  # heaps of (−α, decrease, splits)
    for node in np.flatnonzero(tree.children_left != LEAF)[::-1].tolist():  # children first
        few, groups = sorted((below.pop(child, []) for child in tree.children[node]), key=len)
        for group in few:
            heapq.heappush(groups, group)
        decrease, count = tree.strength.item(node) * tree.strength.item(node), 1
        while groups and -groups[0][0] >= decrease / count * (1 - 1e-12):
            _, more_decrease, more_splits = heapq.heappop(groups)
            decrease, count = decrease + more_decrease, count + more_splits
        heapq.heappush(groups, (-decrease / count, decrease, count))
        critical[node], below[node] = decrease / count, groups
    steps = sorted((-alpha, decrease) for alpha, decrease, _ in below.get(0, []))
    return critical, np.array([(0.0, 0.0), *steps])


class PruningPath(dict[str, np.ndarray]):
    """Each α at which the pruned tree changes, and the impurity of its leaves from there on."""

    ccp_alphas = property(lambda self: self["ccp_alphas"])
    impurities = property(lambda self: self["impurities"])


def pruning_path(tree: Tree) -> PruningPath:
    alphas, regained = weakest_links(tree)[1].T
    weight, leaves = tree.weighted_n_node_samples, tree.children_left == LEAF
    unpruned = tree.impurity[leaves] @ weight[leaves] / weight[0]
    return PruningPath(ccp_alphas=alphas, impurities=unpruned + regained.cumsum())


# ---- Numbering


def _depth_first(tree: Tree, is_split: np.ndarray) -> np.ndarray:
    """The nodes that the chosen splits lead to, each followed by its left and its right subtree.

    That is the order of how many training rows lie to the left of a node, with parents first.
    """
    rows_before = np.zeros(tree.node_count, dtype=np.intp)
    levels = [np.zeros(1, dtype=np.intp)]
    while len(parents := levels[-1][is_split[levels[-1]]]):
        children = tree.children.take(parents, axis=0)
        left, right = children[:, 0], children[:, 1]
        rows_before[left] = rows_before[parents]
        rows_before[right] = rows_before[parents] + tree.n_node_samples[left]
        levels.append(children.ravel())
    nodes = np.concatenate(levels)
    return nodes[rows_before[nodes].argsort(kind="stable")]


def _renumbered(tree: Tree, order: np.ndarray) -> Tree:
    """The tree of just the nodes in `order`. One whose children are left out becomes a leaf."""
    number = np.full(tree.node_count + 1, LEAF)  # the spare last entry maps LEAF to itself
    number[order] = np.arange(len(order))
    children = number.take(tree.children.take(order, axis=0))
    is_leaf = children[:, 0] == LEAF
    return Tree(
        n_features=tree.n_features,
        max_depth=tree.max_depth if len(order) == tree.node_count else _depth(children),
        children=children,
        feature=np.where(is_leaf, UNDEFINED, tree.feature[order]),
        threshold=np.where(is_leaf, UNDEFINED, tree.threshold[order]),
        strength=np.where(is_leaf, 0, tree.strength[order]),
        impurity=tree.impurity[order],
        n_node_samples=tree.n_node_samples[order],
        weighted_n_node_samples=tree.weighted_n_node_samples[order],
        value=tree.value.take(order, axis=0),
    )


def _depth(children: np.ndarray) -> int:
    depth, nodes = 0, children[0]
    while len(nodes := nodes[nodes != LEAF]):
        depth, nodes = depth + 1, children[nodes]
    return depth
