"""Growing trees a whole level at a time. The roots of all the trees are the first level."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from scratchml.numerics.blocks import rows_per_block
from scratchml.tree.cart import TIE, TINY, Impurity, Rules, halfway
from scratchml.tree.draws import child_seeds
from scratchml.tree.fast.duplicates import merged
from scratchml.tree.fast.ranks import Ranks
from scratchml.tree.fast.search import Search
from scratchml.tree.fast.segments import Level
from scratchml.tree.numbering import Grown


def grow_levels(
    ranks: Ranks, jobs: Sequence[Any], impurity: Impurity, rules: Rules, n_classes: int
) -> Iterator[Grown]:
    """The nodes of each level in turn, with their splits."""
    level = roots(ranks, jobs, impurity, rules, n_classes)
    seeds = None if jobs[0].seed is None else np.array([job.seed for job in jobs], np.uint64)
    tree, root_weight = np.arange(len(jobs)), level.weight  # `tree` is that of each node
    budget, n_nodes = LeafBudget(len(jobs), rules.max_leaves), 0

    for depth in itertools.count():
        n = len(level.sizes)
        n_nodes += n
        facts = level.n_rows, level.weight, level.value, level.impurity
        nodes = Grown.leaves(np.full(n, depth), *facts)
        if depth >= min(rules.max_depth, rules.max_leaves - 1):  # k leaves need k − 1 splits
            break

        share = np.maximum(level.weight / root_weight[tree], TINY)
        gain, column, cut = best = np.full((3, n), -1.0)
        for batch in batches(level, level.is_mixed & (level.n_rows >= rules.min_rows_to_split)):
            own = rules.min_leaf_share / share[batch], None if seeds is None else seeds[batch]
            best[:, batch] = Search(ranks, level.only(batch), rules, *own).best_splits()
        nodes.decrease[:] = share * gain
        is_split = (gain >= 0) & (nodes.decrease >= rules.min_decrease * (1 - TIE))
        if rules.max_leaves < math.inf:
            is_split = budget.admit(is_split, nodes.decrease, tree)
        (made,) = is_split.nonzero()
        if len(made) == 0:
            break

        column = np.maximum(column, 0).astype(np.intp)
        level, threshold, missing_left = split(ranks, level, is_split, column, cut, rules)
        nodes = nodes._replace(threshold=nodes.threshold.astype(threshold.dtype, copy=False))
        nodes.children[made] = np.arange(n_nodes, n_nodes + 2 * len(made)).reshape(2, -1).T
        nodes.feature[made] = ranks.feature[column[made]]
        nodes.threshold[made], nodes.missing_left[made] = threshold, missing_left
        yield nodes
        tree = np.concatenate([tree[made], tree[made]])
        seeds = None if seeds is None else child_seeds(seeds[made, None]).T.ravel()
    yield nodes


def roots(ranks: Ranks, jobs: Any, impurity: Impurity, rules: Rules, n_classes: int) -> Level:
    """A node for each tree, with the rows that have any weight in it."""
    xp, n = ranks.xp, len(ranks.X)
    can_merge = 0 < n_classes <= 16 and rules.min_leaf_rows == 1 and ranks.distinct
    parts = []
    for y, w, _ in jobs:
        if can_merge:
            parts.append(merged(ranks.distinct, y, w, n_classes, xp))
        else:
            rows = xp.arange(n) if w is None else (w > 0).nonzero()[0]
            parts.append([rows, y.T.take(rows, axis=-1), w if w is None else w.take(rows), None])
    rows, y, w, copies = (None if p[0] is None else xp.concatenate(p, axis=-1) for p in zip(*parts))
    if w is not None and (w == xp.floor(w)).all() and w.sum() <= 4 * n * len(jobs):
        w = None if w.max() == 1 else w.astype(np.int64)  # such as a bootstrap's counts
    sizes = np.array([len(part[0]) for part in parts], np.intp)
    return Level(sizes, rows, y, w, impurity, n_classes).describe(copies)


def batches(level: Level, wanted: np.ndarray) -> Iterator[np.ndarray]:
    """The wanted nodes, in groups that fit the cache and are alike in size and in classes."""
    (nodes,) = wanted.nonzero()
    limit = rows_per_block(256, level.xp)
    if level.sizes[nodes].sum() <= limit:
        return iter([nodes] if len(nodes) else [])
    kind = np.frexp(level.sizes[nodes])[1] // 2 * 256
    if level.n_classes > 2:
        kind += (level.value[nodes] > 0).sum(axis=1).clip(0, 255)
    nodes = nodes[kind.astype(np.uint16).argsort(kind="stable")]
    return iter(np.split(nodes, np.diff(level.sizes[nodes].cumsum() // limit).nonzero()[0] + 1))


def split(
    ranks: Ranks,
    level: Level,
    is_split: np.ndarray,
    column: np.ndarray,
    cut: np.ndarray,
    rules: Rules,
) -> tuple[Level, np.ndarray, np.ndarray]:
    """The next level, with all left children before all right ones; thresholds; where NaN goes."""
    xp, is_random = level.xp, rules.splitter == "random"
    x = rank = ranks.at(level.rows, level.spread(column))
    if is_random:
        x = ranks.values.take(level.spread(ranks.first[column]) + rank.astype(np.intp))
    goes_right, stays = x > level.spread(cut), level.spread(is_split)
    (left,), (right,) = (stays & ~goes_right).nonzero(), (stays & goes_right).nonzero()
    n_right = level.reduce("add", goes_right.astype(np.intp))[is_split].astype(np.intp)
    n_left, order = level.sizes[is_split] - n_right, xp.concatenate([left, right])
    rows, y = level.rows.take(order), level.y.take(order, axis=-1)
    w = None if level.w is None else level.w.take(order)
    sizes = np.concatenate([n_left, n_right])
    children = Level(sizes, rows, y, w, level.criterion, level.n_classes)
    children.describe(None if level.copies is None else level.copies.take(order))

    column, threshold, rank = column[is_split], cut[is_split], rank.take(order)
    lowest = children.reduce("minimum", rank).reshape(2, -1)
    if not is_random:
        low, high = ranks.value(column, np.array([threshold, lowest[1]]))
        if low.dtype.kind in "iu" and max(-int(low.min()), int(high.max())) > 2**52:
            threshold = np.array(list(map(halfway, low.tolist(), high.tolist())), dtype=object)
        else:
            threshold = halfway(low.astype(float), high.astype(float))

    missing_left = np.greater(*children.n_rows.reshape(2, -1))  # unseen, NaN follows the majority
    if ranks.has_gaps:
        highest = children.reduce("maximum", rank).reshape(2, -1)
        first, last = ranks.value(column, np.array([lowest[0], highest[1]]))
        missing_left = (first == -np.inf) | (missing_left & (last < np.inf))
    return children, threshold, missing_left


class LeafBudget:
    """Stops the levels from making splits that best-first growth could never reach.

    Call a split's priority the least decrease on the path from the root to it. Best-first growth
    makes splits in order of priority, so for k leaves only a tree's k − 1 highest can matter.
    """

    def __init__(self, n_trees: int, max_leaves: float) -> None:
        self.max_splits = max_leaves - 1
        self.inherited = np.full(n_trees, np.inf)  # for each node, its parent's priority
        self.highest = [np.zeros(0)] * n_trees

    def admit(self, wanted: np.ndarray, decrease: np.ndarray, tree: np.ndarray) -> np.ndarray:
        priority, least = np.minimum(self.inherited, decrease), np.zeros(len(self.highest))
        for i in np.unique(tree[wanted]):
            so_far = np.concatenate([self.highest[i], priority[wanted & (tree == i)]])
            self.highest[i] = np.sort(so_far)[-int(self.max_splits) :]
            least[i] = self.highest[i][0] if len(so_far) >= self.max_splits else 0
        wanted = wanted & (priority >= least[tree] * (1 - 1e-6))  # keep what may tie
        self.inherited = np.tile(priority[wanted], 2)
        return wanted
