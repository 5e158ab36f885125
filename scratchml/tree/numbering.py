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


def renumber(tree: Tree, order: np.ndarray) -> None:
    """Keep just the nodes in `order`. One whose children are left out becomes a leaf.

    The arrays are replaced one at a time, so that a large tree is never held twice.
    """
    n_before = tree.node_count
    number = np.full(n_before + 1, LEAF)  # the spare last entry maps LEAF to itself
    number[order] = np.arange(len(order))
    for name in vars(tree):
        if isinstance(getattr(tree, name), np.ndarray):
            setattr(tree, name, getattr(tree, name).take(order, axis=0))
    tree.children = number.take(tree.children)
    if len(order) < n_before:
        leaves = tree.children_left == LEAF
        tree.feature[leaves], tree.threshold[leaves] = UNDEFINED, UNDEFINED
        tree.sqrt_decrease[leaves] = 0
        tree.max_depth = _depth(tree.children)


def _depth(children: np.ndarray) -> int:
    depth, nodes = 0, children[0]
    while len(nodes := nodes[nodes != LEAF]):
        depth, nodes = depth + 1, children[nodes]
    return depth
