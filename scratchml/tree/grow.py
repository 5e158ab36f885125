"""Growing a tree, one whole level per pass, with no recursion.

    level = the root, with every row
    while some node of the level may be split:
        find each node's best split (splits.py)
        level = their children; the rows of the other nodes are finished, and drop out

A level of n rows and d features costs O(d · n log n), and a tree at most that times its depth.
Beside the data it needs one rank per value, and a few dozen numbers per row. The loop version, one
node at a time, is in tests/reference/tree.py.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.progress import progress_bar
from scratchml.tree.criterion import Measure, is_cut
from scratchml.tree.level import Level
from scratchml.tree.limits import Limits
from scratchml.tree.prune import LeafBudget
from scratchml.tree.ranks import rank_columns
from scratchml.tree.splits import Splitter
from scratchml.tree.structure import LEAF, UNDEFINED, Tree

Record: TypeAlias = tuple[Array, ...]  # some arrays about the nodes of one level


def grow_tree(X: Array, weights: Array | None, measure: Measure, limits: Limits, rng: Any) -> Tree:
    """A tree whose nodes are numbered level by level. Rows of weight 0 are left out."""
    xp = array_module(X)
    splitter = Splitter(rank_columns(X), measure, limits, rng)
    rows = xp.arange(len(X)) if weights is None else weights.nonzero()[0]
    level = Level(rows, xp.full(1, len(rows)), weights)
    total_weight = level.node_weight
    budget = LeafBudget(limits.max_leaves, xp) if limits.max_leaves else None
    nodes: list[Record] = []
    splits: list[Record] = []

    with progress_bar(total=limits.max_depth, label="Tree levels") as bar:
        while True:
            criterion = measure(level)
            nodes.append((criterion.impurity, level.sizes, level.node_weight, criterion.value))
            wanted = criterion.mixed & (level.sizes >= limits.min_rows_to_split)
            if len(splits) == limits.max_depth or not wanted.any():
                break

            feature, rows, gain, cut = splitter.best_splits(criterion, wanted)
            decrease = xp.maximum(gain, 0) * level.node_weight / total_weight
            strength = xp.sqrt(decrease) * criterion.scale
            wanted &= is_cut(gain)
            if limits.min_decrease:  # a split that is short only by rounding passes
                wanted &= strength >= math.sqrt(limits.min_decrease) * (1 - 1e-12)
            if budget:
                wanted = budget.admit(wanted, strength)

            (made,) = wanted.nonzero()
            if len(made) == 0:
                break
            cuts = cut[made]
            splits.append((wanted, feature[made], strength[made], rows[cuts], rows[cuts + 1]))
            level = level.children(wanted, rows, cuts)
            bar.update()
    return _assemble(X, nodes, splits)


def _assemble(X: Array, nodes: list[Record], splits: list[Record]) -> Tree:
    """Join the records of the levels. Counting from 0, split j made nodes 2j + 1 and 2j + 2."""
    xp = array_module(X)
    impurity, sizes, weight, value = (to_host(xp.concatenate(part)) for part in zip(*nodes))
    tree = Tree(
        n_features=X.shape[1],
        max_depth=len(splits),
        children=np.full((len(sizes), 2), LEAF),
        feature=np.full(len(sizes), UNDEFINED),
        threshold=np.full(len(sizes), float(UNDEFINED)),
        strength=np.zeros(len(sizes)),
        impurity=impurity,
        n_node_samples=sizes,
        weighted_n_node_samples=weight,
        value=value,
    )
    if splits:
        is_split, feature, strength, last_left, first_right = map(xp.concatenate, zip(*splits))
        (parents,) = to_host(is_split).nonzero()
        tree.children[parents] = np.arange(1, len(sizes)).reshape(-1, 2)
        tree.feature[parents], tree.strength[parents] = to_host(feature), to_host(strength)
        tree.threshold[parents] = _between(X[last_left, feature], X[first_right, feature])
    return tree


def _between(low: Array, high: Array) -> np.ndarray:
    """Thresholds with low ≤ threshold < high: half way, unless no float lies between the two."""
    low, high = to_host(low).astype(np.float64), to_host(high).astype(np.float64)
    middle = low / 2 + high / 2  # low + high could overflow
    return np.where((low <= middle) & (middle < high), middle, low)
