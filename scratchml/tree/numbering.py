"""From nodes in the order in which they grew to a `Tree`, numbered as scikit-learn numbers it."""

import heapq
import math
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array
from scratchml.tree.cart import Rules, priority
from scratchml.tree.structure import LEAF, UNDEFINED, Tree


class Grown(NamedTuple):
    """The nodes of one tree or of several. The roots come first."""

    depth: np.ndarray
    size: np.ndarray
    weight: np.ndarray
    value: np.ndarray  # (nodes, classes or outputs)
    impurity: np.ndarray
    children: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    missing_left: np.ndarray
    decrease: np.ndarray

    @classmethod
    def leaves(cls, depth: Any, size: Any, weight: Any, value: Any, impurity: Any) -> "Grown":
        """Nodes that are not yet split."""
        n = len(size)
        links = np.full((n, 2), LEAF), np.full(n, UNDEFINED), np.full(n, float(UNDEFINED))
        return cls(depth, size, weight, value, impurity, *links, np.zeros(n, np.uint8), np.zeros(n))


def as_trees(grown: Grown, X: Array, rules: Rules, n_classes: int) -> list[Tree]:
    """One tree for each root: numbered best first if the leaves are limited, else depth first."""
    value = np.ascontiguousarray(grown.value)  # or each `take` in `subtree` would copy it all
    value = value[:, None, :] if n_classes else value[:, :, None]
    questions = grown.feature, grown.threshold.astype(float, copy=False), grown.missing_left
    whole = Tree(
        X.shape[1], 0, grown.children, *questions, grown.impurity, grown.size, grown.weight, value
    )
    if X.dtype.kind in "iu" and abs(whole.threshold).max() >= 2**51 and rules.splitter == "best":
        floors = [math.floor(t) * (f >= 0) for t, f in zip(grown.threshold, grown.feature.tolist())]
        whole.integer_threshold = np.array(floors, X.dtype)

    (roots,) = (grown.depth == 0).nonzero()
    if rules.max_leaves < math.inf:
        orders = [best_first(grown, root, rules.max_leaves) for root in roots.tolist()]
    else:
        orders = depth_first(grown.children, roots, grown.children[:, 0] != LEAF)
    return [subtree(whole, order, grown.depth) for order in orders]


def best_first(grown: Grown, root: int, max_leaves: float) -> np.ndarray:
    """The nodes that `cart.grow` makes, in its order."""
    order: list[int] = []
    waiting: list[tuple[float, int, int]] = []
    new = [root]
    while True:
        for node in new:
            if grown.children.item(node, 0) != LEAF:
                heapq.heappush(waiting, (priority(grown.decrease.item(node)), len(order), node))
            order.append(node)
        if not waiting or len(order) >= 2 * max_leaves - 1:
            return np.array(order)
        new = grown.children[heapq.heappop(waiting)[-1]].tolist()


def depth_first(children: np.ndarray, roots: np.ndarray, is_split: np.ndarray) -> list[np.ndarray]:
    """For each root, its nodes in pre-order: a node, then its left subtree, then its right."""
    levels, nodes = [], roots
    while len(parents := nodes[is_split[nodes]]):
        nodes = children[parents].T.ravel()
        levels.append((parents, nodes[: len(parents)], nodes[len(parents) :]))
    count, place = np.ones(len(children), np.intp), np.full(len(children), -1)
    for parents, left, right in reversed(levels):
        count[parents] = 1 + count[left] + count[right]
    ends = count[roots].cumsum()
    place[roots] = ends - count[roots]
    for parents, left, right in levels:
        place[left] = first = place[parents] + 1
        place[right] = first + count[left]
    order = np.empty(ends[-1] + 1, np.intp)  # the spare last entry takes the nodes left out
    order[place] = np.arange(len(place))
    return [order[start:end] for start, end in zip(place[roots], ends)]


def subtree(tree: Tree, order: np.ndarray, depth: np.ndarray) -> Tree:
    """Just the nodes in `order`, renumbered. One whose children are left out becomes a leaf."""
    arrays = {k: v.take(order, axis=0) for k, v in vars(tree).items() if isinstance(v, np.ndarray)}
    fields: dict[str, Any] = vars(tree) | arrays | {"max_depth": int(depth[order].max())}
    part = Tree(**fields)
    number = np.zeros(tree.node_count + 1, np.intp)  # the spare last entry is for LEAF
    number[order] = np.arange(1, len(order) + 1)
    part.children = number.take(part.children) - 1
    (leaves,) = (part.children_left == LEAF).nonzero()
    part.feature[leaves], part.threshold[leaves] = UNDEFINED, UNDEFINED
    part.missing_go_to_left[leaves] = 0
    return part
