"""Numbering a tree's nodes depth first, as scikit-learn does, once it has grown level by level."""

import numpy as np

from scratchml.tree.structure import LEAF, UNDEFINED, Tree


def depth_first(tree: Tree, is_split: np.ndarray) -> np.ndarray:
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


def renumbered(tree: Tree, order: np.ndarray) -> Tree:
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
        sqrt_decrease=np.where(is_leaf, 0, tree.sqrt_decrease[order]),
        impurity=tree.impurity[order],
        n_node_samples=tree.n_node_samples[order],
        weighted_n_node_samples=tree.weighted_n_node_samples[order],
        value=tree.value.take(order, axis=0),
        integer_threshold=None if tree.integer_threshold is None else tree.integer_threshold[order],
    )


def _depth(children: np.ndarray) -> int:
    depth, nodes = 0, children[0]
    while len(nodes := nodes[nodes != LEAF]):
        depth, nodes = depth + 1, children[nodes]
    return depth
