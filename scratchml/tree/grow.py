"""Growing a tree, one whole level per pass, with no recursion.

    level = the root, with every row
    while some node of the level may be split:
        find each node's best split (search/)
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
from scratchml.tree.criteria.base import MakeCriterion
from scratchml.tree.level import Level
from scratchml.tree.limits import Limits
from scratchml.tree.prune import LeafBudget
from scratchml.tree.search.random_features import RandomFeatureSplitter
from scratchml.tree.search.ranks import rank_columns
from scratchml.tree.search.splitter import Splitter
from scratchml.tree.structure import LEAF, UNDEFINED, Tree

Records: TypeAlias = list[tuple[Array, ...]]  # for each level, some arrays about its nodes


def grow_tree(
    X: Array, weights: Array | None, make_criterion: MakeCriterion, limits: Limits, rng: Any
) -> Tree:
    """A tree whose nodes are numbered level by level. Rows of weight 0 are left out."""
    return _assemble(X, *_grow_levels(X, weights, make_criterion, limits, rng))


def _grow_levels(
    X: Array, weights: Array | None, make_criterion: MakeCriterion, limits: Limits, rng: Any
) -> tuple[Records, Records]:
    xp = array_module(X)
    splitter = _splitter(X, make_criterion, limits, rng)
    level = Level.root(len(X), weights, xp)
    total_weight = level.node_weight
    budget = LeafBudget(limits.max_leaves, xp) if limits.max_leaves else None
    nodes: Records = []
    splits: Records = []

    with progress_bar(total=limits.max_depth, label="Tree levels") as bar:
        while True:
            criterion = make_criterion(level)
            nodes.append((criterion.impurity, level.sizes, level.node_weight, criterion.value))
            wanted = criterion.is_mixed & (level.sizes >= limits.min_rows_to_split)
            if len(splits) == limits.max_depth or not wanted.any():
                break

            found, gain, feature, rows, cut = splitter.best_splits(criterion, wanted)
            sqrt_decrease = xp.sqrt(gain * (level.node_weight / total_weight)) * criterion.scale
            wanted &= found
            if limits.min_decrease:  # a split that is short only by rounding passes
                wanted &= sqrt_decrease >= math.sqrt(limits.min_decrease) * (1 - 1e-12)
            if budget:
                wanted = budget.admit(wanted, sqrt_decrease)

            (made,) = wanted.nonzero()
            if len(made) == 0:
                break
            cut = cut[made]
            splits.append((wanted, feature[made], sqrt_decrease[made], rows[cut], rows[cut + 1]))
            rows = rows[wanted[level.node]]
            level = level.children(rows, cut)
            bar.update()
    return nodes, splits


def _splitter(X: Array, make_criterion: MakeCriterion, limits: Limits, rng: Any) -> Splitter:
    if limits.max_features < X.shape[1]:
        return RandomFeatureSplitter(rank_columns(X), make_criterion, limits, rng)
    return Splitter(rank_columns(X), make_criterion, limits)


def _assemble(X: Array, nodes: Records, splits: Records) -> Tree:
    """Join the records of the levels. Counting from 0, split j made nodes 2j + 1 and 2j + 2."""
    xp = array_module(X)
    impurity, sizes, weight, value = (to_host(xp.concatenate(part)) for part in zip(*nodes))
    nodes.clear()  # so that a large tree is not held twice
    tree = Tree(
        n_features=X.shape[1],
        max_depth=len(splits),
        children=np.full((len(sizes), 2), LEAF),
        feature=np.full(len(sizes), UNDEFINED),
        threshold=np.full(len(sizes), float(UNDEFINED)),
        sqrt_decrease=np.zeros(len(sizes)),
        impurity=impurity,
        n_node_samples=sizes,
        weighted_n_node_samples=weight,
        value=value,
    )
    if splits:
        is_split, feature, sqrt_decrease, last_left, first_right = map(xp.concatenate, zip(*splits))
        (parents,) = to_host(is_split).nonzero()
        tree.children[parents] = np.arange(1, len(sizes)).reshape(-1, 2)
        tree.feature[parents] = to_host(feature)
        tree.sqrt_decrease[parents] = to_host(sqrt_decrease)
        low, high = to_host(X[last_left, feature]), to_host(X[first_right, feature])
        tree.threshold[parents] = _between(low.astype(float), high.astype(float))
        if low.dtype.kind in "iu" and max(-int(low.min()), int(high.max())) > 2**52:
            tree.integer_threshold = np.zeros(len(sizes), dtype=low.dtype)
            tree.integer_threshold[parents] = low // 2 + high // 2 + (low & high & 1)  # ⌊half way⌋
    return tree


def _between(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Thresholds with low ≤ threshold < high: half way, unless no float lies between the two."""
    middle = low / 2 + high / 2  # low + high could overflow
    return np.where((low <= middle) & (middle < high), middle, low)
