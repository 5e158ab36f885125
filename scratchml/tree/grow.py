"""Growing a tree, one whole level per pass, with no recursion.

    level = the root, with every row
    while some node of the level may be split:
        find each node's best split          (splits.py)
        level = their children; the rows of the other nodes are finished and drop out

A level of n rows and d features costs O(d · n log n), so a tree costs that times its depth at most.
The loop version, one node at a time, is in tests/reference/tree.py.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.progress import progress_bar
from scratchml.tree.criterion import NO_CUT, Criterion
from scratchml.tree.level import Level
from scratchml.tree.prune import LeafBudget
from scratchml.tree.ranks import rank_columns
from scratchml.tree.splits import Search, first_best
from scratchml.tree.structure import LEAF, UNDEFINED, Tree


@dataclass
class Limits:
    max_depth: float
    min_rows_to_split: int
    min_rows: int  # in a leaf
    min_weight: float  # in a leaf
    min_decrease: float
    max_leaves: int | None
    max_features: int


def grow_tree(
    X: Array,
    rows: Array,
    weights: Array | None,
    measure: Callable[[Level], Criterion],
    limits: Limits,
    rng: "np.random.RandomState | None",
) -> tuple[Tree, np.ndarray]:
    """The tree for some `rows` of X, numbered level by level, and the strength of each split.

    Strength is the square root of the impurity that a split removes from the whole tree. The
    impurity itself is in the squared unit of y, and so can overflow or vanish where y does not.
    """
    xp = array_module(X)
    ranks = rank_columns(X)
    level = Level(rows, xp.full(1, len(rows)), weights)
    total_weight = float(level.node_weight[0])
    budget = LeafBudget(limits.max_leaves, xp) if limits.max_leaves else None
    nodes, splits = [], []

    with progress_bar(
        None if math.isinf(limits.max_depth) else int(limits.max_depth), "tree"
    ) as bar:
        while True:
            criterion = measure(level)
            nodes.append((level.sizes, level.node_weight, criterion.impurity, criterion.value))
            wanted = criterion.mixed & (level.sizes >= limits.min_rows_to_split)
            if len(nodes) > limits.max_depth or not wanted.any():
                break

            search = Search(ranks, criterion, limits.min_rows, limits.min_weight)
            if rng is None:
                feature = first_best(search.best_gains())
            else:
                feature = _best_of_drawn(search, wanted, measure, limits, rng)
            found = search.split_on(feature)
            decrease = xp.maximum(found.gain, 0) * level.node_weight / total_weight
            strength = xp.sqrt(decrease) * criterion.scale
            wanted &= found.gain > NO_CUT / 2
            if limits.min_decrease:
                wanted &= strength >= math.sqrt(limits.min_decrease) * (1 - 1e-12)
            if budget:
                wanted = budget.admit(wanted, strength)

            (parents,) = wanted.nonzero()
            if len(parents) == 0:
                break
            cut = found.cut[parents]
            splits.append(
                (wanted, feature[parents], strength[parents], found.rows[cut], found.rows[cut + 1])
            )
            sizes = xp.empty(2 * len(parents), dtype=np.intp)
            sizes[0::2] = cut + 1 - level.starts[parents]
            sizes[1::2] = level.sizes[parents] - sizes[0::2]
            level = Level(found.rows[wanted[level.node]], sizes, weights)
            bar.update()
    return _assemble(X, nodes, splits)


def _best_of_drawn(search, wanted, measure, limits, rng):
    level, xp = search.level, search.level.xp
    lots = move(rng.random_sample((len(level.sizes), len(search.ranks.table))), xp)
    drawn = lots.argsort(axis=1)[:, : limits.max_features].T
    gains = search.best_gains(drawn)
    feature = drawn[first_best(gains), xp.arange(len(level.sizes))]
    stuck = wanted & (gains.max(axis=0) < NO_CUT / 2)
    if stuck.any():
        retry = Search(search.ranks, measure(level.only(stuck)), limits.min_rows, limits.min_weight)
        feature[stuck] = (lots[stuck] + (retry.best_gains().T < NO_CUT / 2)).argmin(axis=1)
    return feature


def _assemble(X, nodes, splits):
    xp = array_module(X)
    sizes, weight, impurity, value = (to_host(xp.concatenate(part)) for part in zip(*nodes))
    n = len(sizes)
    tree = Tree(
        X.shape[1],
        np.full((n, 2), LEAF),
        np.full(n, UNDEFINED),
        np.full(n, float(UNDEFINED)),
        impurity,
        sizes,
        weight,
        value,
        len(nodes) - 1,
    )
    strengths = np.zeros(n)
    if splits:
        wanted, feature, strength, below, above = map(xp.concatenate, zip(*splits))
        (parents,) = to_host(wanted).nonzero()
        tree.children[parents] = np.arange(1, n).reshape(-1, 2)
        tree.feature[parents] = to_host(feature)
        tree.threshold[parents] = _between(to_host(X[below, feature]), to_host(X[above, feature]))
        strengths[parents] = to_host(strength)
    return tree, strengths


def _between(low, high):
    low, high = low.astype(np.float64), high.astype(np.float64)
    middle = low / 2 + high / 2
    return np.where((low <= middle) & (middle < high), middle, low)
