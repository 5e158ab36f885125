"""The best split of every node on a level.

Every cut between two different values of every feature is scored, so splits are exact. On a large
level the search has two passes. The first goes through the features in blocks and keeps only each
one's best gain (by sorting.py, or by counting.py in nodes where that is cheaper). The second sorts
each node by its winning feature to find the cut, and that order is the layout of the next level.

Ties follow a fixed rule: among gains equal to within rounding, the feature with the lowest index
wins, and then the lowest threshold. Under `max_features`, the feature drawn first wins.
"""

from dataclasses import dataclass
from typing import Any

from scratchml.backend import Array, move
from scratchml.numerics.blocks import row_blocks
from scratchml.tree.counting import CountedCuts, rows_worth_counting
from scratchml.tree.criterion import Criterion, Measure, first_best, is_cut
from scratchml.tree.level import Level
from scratchml.tree.limits import Limits
from scratchml.tree.ranks import Ranks
from scratchml.tree.sorting import SortedCuts, Splits

FEW_VALUES = 20_000  # up to here the number of array calls is the cost, and one pass makes fewer


@dataclass
class Splitter:
    ranks: Ranks
    measure: Measure
    limits: Limits
    rng: Any  # a RandomState to draw `max_features` with, or None to try every feature

    def best_splits(self, criterion: Criterion, wanted: Array) -> Splits:
        """The best split of each node that is `wanted`. What the others get means nothing."""
        level, table = criterion.level, self.ranks.table
        cuts = SortedCuts(criterion, self.ranks.limit, self.limits)
        if self.rng is not None:
            feature = self._best_of_drawn(cuts, wanted)
        elif len(table) * len(level.rows) > FEW_VALUES:
            feature, _ = first_best(self._gains(cuts, wanted, None))
        else:
            return cuts.best_splits(table.take(level.rows, axis=1))
        splits = cuts.best_splits(self.ranks.of_own_features(feature[None], level))
        return splits._replace(feature=feature)

    def _best_of_drawn(self, cuts: SortedCuts, wanted: Array) -> Array:
        """Each node draws some features. If none of them has a cut, it goes on drawing."""
        xp = cuts.level.xp
        lots = move(self.rng.random_sample((len(wanted), len(self.ranks.table))), xp)
        drawn = lots.argsort(axis=1)[:, : self.limits.max_features].T  # (max_features, nodes)
        choice, gain = first_best(self._gains(cuts, wanted, drawn))
        feature = drawn[choice, xp.arange(len(wanted))]

        stuck = wanted & ~is_cut(gain)
        if stuck.any():
            useless = ~is_cut(self._gains_of_some(SortedCuts, cuts.level, stuck, None))
            feature[stuck] = (lots[stuck] + useless.T).argmin(axis=1)
        return feature

    def _gains(self, cuts: SortedCuts, wanted: Array, drawn: Array | None) -> Array:
        """The best gain of each feature, or of each node's `drawn` ones: (features, nodes)."""
        level = cuts.level
        large = wanted & (level.sizes >= rows_worth_counting(cuts.criterion, self.ranks.limit))
        if not large.any():
            return self._in_blocks(cuts, level, drawn)
        gains = level.xp.zeros((self._n_tried(drawn), len(wanted)))
        for method, chosen in (CountedCuts, large), (SortedCuts, wanted & ~large):
            if chosen.any():
                gains[:, chosen] = self._gains_of_some(method, level, chosen, drawn)
        return gains

    def _gains_of_some(self, method: type, level: Level, chosen: Array, drawn: Array) -> Array:
        """The same for just the `chosen` nodes, which become a small level of their own."""
        part = level.only(chosen)
        cuts = method(self.measure(part), self.ranks.limit, self.limits)
        return self._in_blocks(cuts, part, None if drawn is None else drawn[:, chosen])

    def _in_blocks(self, cuts: SortedCuts | CountedCuts, level: Level, drawn: Array) -> Array:
        gains = level.xp.empty((self._n_tried(drawn), len(level.sizes)))
        for block in row_blocks(len(gains), 64 * len(level.rows), level.xp):
            if drawn is None:
                ranks = self.ranks.of_features(block, level)
            else:
                ranks = self.ranks.of_own_features(drawn[block], level)
            gains[block] = cuts.best_gains(ranks)
        return gains

    def _n_tried(self, drawn: Array) -> int:
        return len(self.ranks.table if drawn is None else drawn)
