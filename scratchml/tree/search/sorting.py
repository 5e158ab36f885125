"""The best split of every node on a level: sort, find every gain, strike out, take the best.

Cuts are compared by their score, which is 1 + gain if the cut may be made, and 0 if not. A cut that
gains nothing thus still beats no cut, as it must: the first split of XOR gains nothing.

Ties follow a fixed rule: among scores equal to within rounding, the feature with the lowest index
wins, and then the lowest threshold. The cost is O(n log n) per feature. The loop version is
`best_split` in tests/reference/tree.py.
"""

from functools import cached_property
from typing import NamedTuple

from scratchml.backend import Array, array_module
from scratchml.tree.criteria.base import Criterion
from scratchml.tree.criteria.running_sums import function_of_sides
from scratchml.tree.limits import Limits
from scratchml.tree.search.keys import KeySorter

TIE = 1e-13  # a relative difference below this is rounding


class Splits(NamedTuple):
    found: Array  # (nodes,): whether the node has any cut. If not, its other entries mean nothing
    gain: Array  # (nodes,)
    feature: Array  # (nodes,)
    rows: Array  # the level's rows, each node's sorted by its feature
    cut: Array  # (nodes,): the position in `rows` of the last row that goes left


class SortedCuts:
    """The cuts of one level. Which of them leave enough on each side is worked out once."""

    def __init__(self, criterion: Criterion, n_ranks: int, limits: Limits) -> None:
        level, xp = criterion.level, criterion.level.xp
        self.level, self.criterion, self.n_ranks = level, criterion, n_ranks
        self.gains = criterion.gain_function()

        n_left = level.rows_on_left()
        n_right = level.sizes[level.node] - n_left
        self.enough_rows = xp.minimum(n_left, n_right) >= limits.min_leaf_rows
        self.enough_weight = None
        if limits.min_leaf_weight > 0:
            least = (limits.min_leaf_weight / level.node_weight - TIE)[level.node]
            self.enough_weight = function_of_sides(level, lambda sides: sides.min(axis=0) >= least)

    def best_splits(self, ranks: Array) -> Splits:
        """Each node's first best cut, among the features whose `ranks` are given."""
        level, n_rows = self.level, len(self.level.rows)
        order, differs = KeySorter(level, self.n_ranks, level.positions, n_rows).sort(ranks)
        scores = self._scores(self.criterion.tags.take(order), differs)  # (features, rows)
        feature, best = first_best(level.max(scores))

        winning = (feature * n_rows)[level.node] + level.positions  # each row in its node's feature
        scores, order = scores.take(winning), order.take(winning)  # (rows,)
        (best_cuts,) = (scores >= (best * (1 - TIE))[level.node]).nonzero()
        first_cut = best_cuts[best_cuts.searchsorted(level.starts)]
        rows = level.rows.take(order)
        return Splits(best > 0, level.xp.maximum(best - 1, 0), feature, rows, first_cut)

    def _scores(self, sorted_tags: Array, differs_from_next: Array) -> Array:
        allowed = differs_from_next & self.enough_rows
        if self.enough_weight:
            allowed &= self.enough_weight(sorted_tags)
        scores = self.gains(sorted_tags)
        scores += 1
        scores *= allowed
        return scores

    def best_scores(self, ranks: Array) -> Array:
        """Only the best score of each feature in each node: (features, rows) → (features, nodes).

        It need not know which row went where, so it sorts the tags alone, which may be shorter.
        """
        return self.level.max(self._scores(*self._tag_sorter.sort(ranks)))

    @cached_property
    def _tag_sorter(self) -> KeySorter:
        return KeySorter(self.level, self.n_ranks, self.criterion.tags, self.criterion.n_tags)


def first_best(scores: Array) -> tuple[Array, Array]:
    """The first feature to tie with the best, and its score: (features, nodes) → (nodes,)."""
    feature = (scores >= scores.max(axis=0) * (1 - TIE)).argmax(axis=0)
    return feature, scores[feature, array_module(scores).arange(len(feature))]
