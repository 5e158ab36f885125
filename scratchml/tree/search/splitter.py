"""The best split of every node on a level, in bounded memory and by the quickest method.

Every cut between two different values of every feature is scored, so splits are exact. A small
level goes straight to sorting.py. On a large one, all the scores would take far more memory than
the data, so the search has two passes:

1. Go through the features in blocks, and keep only each one's best score in each node.
2. Sort each node by its winning feature to find the cut. That order lays out the next level.
"""

from dataclasses import dataclass

from scratchml.backend import Array
from scratchml.numerics.blocks import row_blocks
from scratchml.tree.criteria.base import Criterion, MakeCriterion
from scratchml.tree.level import Level
from scratchml.tree.limits import Limits
from scratchml.tree.search.counting import CountedCuts, rows_worth_counting
from scratchml.tree.search.ranks import Ranks
from scratchml.tree.search.sorting import SortedCuts, Splits, first_best

FEW_VALUES = 20_000  # up to here the number of array calls is the cost, and one pass makes fewer


@dataclass
class Splitter:
    ranks: Ranks
    make_criterion: MakeCriterion
    limits: Limits

    def best_splits(self, criterion: Criterion, wanted: Array) -> Splits:
        """The best split of each node that is `wanted`. What the others get means nothing."""
        level, cuts = criterion.level, SortedCuts(criterion, self.ranks.limit, self.limits)
        if self._one_pass_will_do(level):
            return cuts.best_splits(self.ranks.table.take(level.rows, axis=1))
        feature = self._best_features(cuts, wanted)
        splits = cuts.best_splits(self.ranks.of_own_features(feature[None], level))
        return splits._replace(feature=feature)

    def _one_pass_will_do(self, level: Level) -> bool:
        return len(self.ranks.table) * len(level.rows) <= FEW_VALUES

    def _best_features(self, cuts: SortedCuts, wanted: Array) -> Array:
        return first_best(self._scores(cuts, wanted))[0]

    def _scores(self, cuts: SortedCuts, wanted: Array, tried: Array = None) -> Array:
        """The best score of each feature in each node: (features, nodes).

        Large nodes are counted, and the others sorted. `tried`, of the same shape as the result,
        gives each node features of its own.
        """
        level = cuts.level
        large = wanted & (level.sizes >= rows_worth_counting(cuts.criterion, self.ranks.limit))
        if not large.any():
            return self._in_blocks(cuts, tried)
        scores = level.xp.zeros((self._count(tried), len(wanted)))
        for method, chosen in (CountedCuts, large), (SortedCuts, wanted & ~large):
            if chosen.any():
                own = None if tried is None else tried[:, chosen]
                scores[:, chosen] = self._in_blocks(self._cuts(method, level.only(chosen)), own)
        return scores

    def _cuts(self, method: type, level: Level) -> SortedCuts | CountedCuts:
        return method(self.make_criterion(level), self.ranks.limit, self.limits)

    def _in_blocks(self, cuts: SortedCuts | CountedCuts, tried: Array = None) -> Array:
        level = cuts.criterion.level
        scores = level.xp.empty((self._count(tried), len(level.sizes)))
        for block in row_blocks(len(scores), 64 * len(level.rows), level.xp):
            if tried is None:
                ranks = self.ranks.of_features(block, level)
            else:
                ranks = self.ranks.of_own_features(tried[block], level)
            scores[block] = cuts.best_scores(ranks)
        return scores

    def _count(self, tried: Array) -> int:
        return len(self.ranks.table if tried is None else tried)
