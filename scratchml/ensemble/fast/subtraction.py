"""`cart.grow` with the *histogram subtraction* trick (Ke et al., 2017).

Only the smaller child of a split is counted: the sums of the other are their parent's minus those.
A child also inherits its parent's list of cuts, since one that is of no use there never will be.
"""

import heapq
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, to_host
from scratchml.ensemble.fast.criteria import Criterion
from scratchml.ensemble.fast.histograms import Histograms
from scratchml.tree.cart import TIE, Node, Rules, Split, Step, halfway, priority
from scratchml.tree.draws import child_seeds, feature_order


class Leaf(NamedTuple):
    node: Node
    sums: list[int]  # over its rows
    cuts: np.ndarray  # the cells after which it may be cut
    left: np.ndarray  # the sums on the left of those cuts
    seed: int | None


class Subtraction(NamedTuple):
    histograms: Histograms
    criterion: Criterion
    rules: Rules

    def grow(self, rows: Array, seed: int | None) -> tuple[Node, list[Step]]:
        """The root, and the steps that `cart.grow` would yield."""
        histograms, criterion, rules = self
        sums = to_host(criterion.terms.take(rows, axis=1).sum(axis=1)).tolist()
        root, left = criterion.node(0, 0, rows, sums), self.left_sums(rows, sums)
        waiting: list[Any] = []
        steps: list[Step] = []

        def consider(leaf: Leaf) -> None:
            if found := self.can_split(leaf.node) and self.best_cut(leaf := self.thinned(leaf)):
                decrease = found[1] * (leaf.node.weight / root.weight)
                if decrease >= rules.min_decrease * (1 - TIE):
                    heapq.heappush(waiting, (priority(decrease), leaf.node.number, leaf, *found))

        consider(Leaf(root, sums, np.arange(left.shape[1]), left, seed))
        while waiting and len(steps) + 1 < rules.max_leaves:
            *_, parent, i, gain = heapq.heappop(waiting)
            sums = [parent.left[:, i].tolist(), (parent.sums - parent.left[:, i]).tolist()]
            split, *sides = self.split(parent.node.rows, int(parent.cuts[i]), gain)
            number, depth = 2 * len(steps) + 1, parent.node.depth + 1
            nodes = [criterion.node(number + k, depth, sides[k], sums[k]) for k in (0, 1)]
            steps.append(Step(parent.node, split, *nodes))

            if len(steps) + 1 < rules.max_leaves and any(map(self.can_split, nodes)):
                small = int(len(sides[1]) < len(sides[0]))
                counted = self.left_sums(sides[small], sums[small]).take(parent.cuts, axis=1)
                seeds = (None, None) if parent.seed is None else child_seeds(parent.seed).tolist()
                for k, left in (small, counted), (1 - small, parent.left - counted):
                    consider(Leaf(nodes[k], sums[k], parent.cuts, left, seeds[k]))
        return root, steps

    def left_sums(self, rows: Array, sums: list[int]) -> np.ndarray:
        return self.histograms.left_sums(rows, self.criterion.terms, sums)

    def can_split(self, node: Node) -> bool:
        has_room = node.depth < self.rules.max_depth and node.weight >= self.rules.min_rows_to_split
        return has_room and not node.is_pure

    def thinned(self, leaf: Leaf) -> Leaf:
        """Without the cuts that leave too few rows on a side."""
        n_left, least = leaf.left[1] & self.criterion.count_mask, self.rules.min_leaf_rows
        (kept,) = ((n_left >= least) & (n_left <= leaf.node.weight - least)).nonzero()
        return Leaf(leaf.node, leaf.sums, leaf.cuts.take(kept), leaf.left.take(kept, 1), leaf.seed)

    def best_cut(self, leaf: Leaf) -> tuple[int, float] | None:
        """Its place among the leaf's cuts, and its gain."""
        if leaf.seed is None:
            return self.criterion.best(leaf.node, leaf.sums, leaf.left) if len(leaf.cuts) else None
        tried = self.drawn(leaf)
        if len(tried) == 0:
            return None
        i, gain = self.criterion.best(leaf.node, leaf.sums, leaf.left.take(tried, axis=1))
        return tried[i], gain

    def drawn(self, leaf: Leaf) -> np.ndarray:
        """The cuts that `Draws.split` would try, in its order."""
        ranks, columns = self.histograms.ranks, self.histograms.cells.column[leaf.cuts]
        order = feature_order(leaf.seed, d := ranks.X.shape[1])
        turn = order.argsort()[ranks.feature[columns]]
        (tried,) = (turn < self.rules.max_features).nonzero()
        if len(tried) == 0:  # draw on, until a feature is not constant
            table = ranks.table.take(leaf.node.rows, axis=0)
            (tried,) = (turn == to_host((table != table[0]).any(axis=0))[order].argmax()).nonzero()
        return tried[(turn + d * (columns >= d))[tried].argsort(kind="stable")]

    def split(self, rows: Array, cut: int, gain: float) -> tuple[Split, Array, Array]:
        """The split after a cell, and the rows on its two sides."""
        ranks, column = self.histograms.ranks, self.histograms.cells.column[cut]
        x, first = self.histograms.columns[column].take(rows), int(ranks.first[column])
        goes_left = x <= cut - first
        left, right = rows.take(goes_left.nonzero()[0]), rows.take((~goes_left).nonzero()[0])

        threshold = ranks.values[cut].item()
        if self.rules.splitter != "bins":
            threshold = halfway(threshold, ranks.values[first + int(x[~goes_left].min())].item())
        missing_left = len(left) > len(right)  # unseen, NaN follows the majority
        if column >= ranks.X.shape[1]:
            missing_left = True
        elif ranks.second[column] != column and ranks.values[first + int(x.max())] == np.inf:
            missing_left = False
        return Split(int(ranks.feature[column]), threshold, gain, missing_left), left, right
