"""Cost-complexity pruning (Breiman et al., 1984, chapter 3): keep the subtree that minimises

    impurity of the leaves + α · number of leaves

It takes one node at a time, so it runs on the host, in O(n log² n) at most for n nodes.
"""

import heapq

import numpy as np

from scratchml.base.bunch import Bunch
from scratchml.tree.cart import TIE
from scratchml.tree.numbering import depth_first, subtree
from scratchml.tree.structure import LEAF, Tree


def prune(tree: Tree, alpha: float) -> Tree:
    """The tree without the splits that do not pay for their leaves."""
    critical, _ = weakest_links(tree)
    (order,) = depth_first(tree.children, np.array([0]), critical > alpha * (1 + TIE))
    return subtree(tree, order, tree.compute_node_depths() - 1)


def weakest_links(tree: Tree) -> tuple[np.ndarray, np.ndarray]:
    """The α at which each split stops paying, and every pruning step as (α, impurity regained).

    A group of splits pays while α is below its mean decrease in impurity. A split cannot go before
    those under it, so it joins forces with any group below that would outlast it.
    """
    critical = np.zeros(tree.node_count)
    decreases = tree.decreases().tolist()
    below: dict[int, list[tuple[float, float, int]]] = {}  # heaps of (−α, decrease, splits)
    for node in np.flatnonzero(tree.children_left != LEAF)[::-1].tolist():  # children first
        few, groups = sorted((below.pop(child, []) for child in tree.children[node]), key=len)
        for group in few:
            heapq.heappush(groups, group)
        decrease, count = decreases[node], 1
        while groups and -groups[0][0] >= decrease / count * (1 - TIE):
            _, more_decrease, more_splits = heapq.heappop(groups)
            decrease, count = decrease + more_decrease, count + more_splits
        heapq.heappush(groups, (-decrease / count, decrease, count))
        critical[node], below[node] = decrease / count, groups
    steps = sorted((-alpha, decrease) for alpha, decrease, _ in below.get(0, []))
    return critical, np.array([(0.0, 0.0), *steps])


def pruning_path(tree: Tree) -> Bunch:
    """Each α at which the pruned tree changes, and the impurity of its leaves from there on."""
    alphas, regained = weakest_links(tree)[1].T
    weight, leaves = tree.weighted_n_node_samples, tree.children_left == LEAF
    unpruned = tree.impurity[leaves] @ weight[leaves] / weight[0]
    return Bunch(ccp_alphas=alphas, impurities=unpruned + regained.cumsum())
