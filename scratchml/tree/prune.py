"""Choosing which splits of a grown tree to keep.

`max_leaf_nodes` keeps the splits that best-first growth would have made. `ccp_alpha` keeps the
subtree that minimises

    impurity of the leaves + α · number of leaves

Both take one node at a time, so they run on the host, in O(n log² n) at most for n nodes.
"""

import heapq
from types import ModuleType

import numpy as np

from scratchml.backend import Array
from scratchml.tree.numbering import depth_first, renumber
from scratchml.tree.structure import LEAF, Tree


def prune(tree: Tree, max_leaves: int | None, alpha: float) -> None:
    """Prune a grown tree, and number it: in the order of growth if best first, else depth first."""
    if max_leaves:
        renumber(tree, _best_first(tree, max_leaves))
    if alpha > 0:
        critical, _ = weakest_links(tree)
        renumber(tree, depth_first(tree, critical > alpha * (1 + 1e-12)))
    elif not max_leaves:
        renumber(tree, depth_first(tree, tree.children_left != LEAF))


# ---- A limit on the leaves


def _best_first(tree: Tree, max_leaves: int) -> np.ndarray:
    """The nodes in the order that they appear if the best waiting split is always next."""
    order, waiting = [0], [] if tree.is_leaf(0) else [(0.0, 0, 0)]
    while waiting and len(order) < 2 * max_leaves - 1:
        *_, node = heapq.heappop(waiting)
        for child in tree.children[node].tolist():
            if not tree.is_leaf(child):
                heapq.heappush(waiting, (-tree.sqrt_decrease.item(child), len(order), child))
            order.append(child)
    return np.array(order)


class LeafBudget:
    """Stops level-by-level growth from making splits that `_best_first` could never reach.

    Call a split's priority the least decrease on the path from the root to it. Best-first growth
    makes splits in order of priority, so for k leaves only the k − 1 highest can matter.
    """

    def __init__(self, max_leaves: int, xp: ModuleType) -> None:
        self.xp, self.max_splits = xp, max_leaves - 1
        self.inherited = xp.full(1, np.inf)  # for each node of the level, its parent's priority
        self.highest = xp.zeros(0)

    def admit(self, wanted: Array, sqrt_decrease: Array) -> Array:
        """Those of a level's `wanted` splits that are among the best so far."""
        xp = self.xp
        priority = xp.minimum(self.inherited, sqrt_decrease)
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
    decreases = [root * root for root in tree.sqrt_decrease.tolist()]
    below: dict[int, list[tuple[float, float, int]]] = {}  # heaps of (−α, decrease, splits)
    for node in np.flatnonzero(tree.children_left != LEAF)[::-1].tolist():  # children first
        few, groups = sorted((below.pop(child, []) for child in tree.children[node]), key=len)
        for group in few:
            heapq.heappush(groups, group)
        decrease, count = decreases[node], 1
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
