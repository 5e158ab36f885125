"""The best split of every node on a level.

Every cut between two different values of every feature is scored, so splits are exact. The search
has two passes. The first goes through the features in blocks and keeps only each one's best gain
(by sorting.py, or by counting.py in nodes where that is cheaper). The second sorts each node by its
winning feature to find the cut, and that order is also the layout of the next level.

Ties follow a fixed rule: among gains equal to within rounding, the feature with the lowest index
wins, and then the lowest threshold. Under `max_features`, the feature drawn first wins.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from scratchml.backend import Array, move
from scratchml.numerics.blocks import row_blocks
from scratchml.tree.counting import CountedCuts, rows_worth_counting
from scratchml.tree.criterion import NO_CUT, TIE, Criterion, Measure
from scratchml.tree.level import Level
from scratchml.tree.limits import Limits
from scratchml.tree.ranks import Ranks
from scratchml.tree.sorting import SortedCuts

FEW_VALUES = 50_000  # on a level this small, a second method costs more calls than it saves


class Splits(NamedTuple):
    feature: Array  # (nodes,)
    rows: Array  # the level's rows, each node's sorted by its feature
    gain: Array  # (nodes,)
    cut: Array  # (nodes,): the position in `rows` of the last row that goes left


@dataclass
class Splitter:
    ranks: Ranks
    measure: Measure
    limits: Limits
    rng: Any  # a RandomState to draw `max_features` with, or None to try every feature

    def best_splits(self, criterion: Criterion, wanted: Array) -> Splits:
        """The best split of each node that is `wanted`. What the others get means nothing."""
        cuts = SortedCuts(criterion, self.ranks.limit, self.limits)
        if self.rng is None:
            feature = _first_best(self._gains(criterion, cuts, wanted, None))
        else:
            feature = self._best_of_drawn(criterion, cuts, wanted)
        return Splits(feature, *cuts.best_cuts(self._ranks_of(criterion.level, feature[None])))

    def _best_of_drawn(self, criterion: Criterion, cuts: SortedCuts, wanted: Array) -> Array:
        """Each node draws some features. If none of them has a cut, it goes on drawing."""
        xp = criterion.level.xp
        lots = move(self.rng.random_sample((len(wanted), len(self.ranks.table))), xp)
        drawn = lots.argsort(axis=1)[:, : self.limits.max_features].T  # (max_features, nodes)
        gains = self._gains(criterion, cuts, wanted, drawn)
        feature = drawn[_first_best(gains), xp.arange(len(wanted))]

        stuck = wanted & ~is_cut(gains.max(axis=0))
        if stuck.any():
            useless = ~is_cut(self._gains_of_some(SortedCuts, criterion.level, stuck, None))
            feature[stuck] = (lots[stuck] + useless.T).argmin(axis=1)
        return feature

    def _gains(self, criterion: Criterion, cuts: SortedCuts, wanted: Array, drawn: Array) -> Array:
        """The best gain of each feature, or of each node's `drawn` ones: (features, nodes)."""
        level = criterion.level
        large = wanted & (level.sizes >= rows_worth_counting(criterion, self.ranks.limit))
        if len(level.rows) * self._n_tried(drawn) < FEW_VALUES or not large.any():
            return self._in_blocks(cuts, level, drawn)
        gains = level.xp.zeros((self._n_tried(drawn), len(wanted)))
        for method, chosen in (CountedCuts, large), (SortedCuts, wanted & ~large):
            if chosen.any():
                gains[:, chosen] = self._gains_of_some(method, level, chosen, drawn)
        return gains

    def _gains_of_some(self, method: type, level: Level, chosen: Array, drawn: Array) -> Array:
        part = level.only(chosen)
        cuts = method(self.measure(part), self.ranks.limit, self.limits)
        return self._in_blocks(cuts, part, None if drawn is None else drawn[:, chosen])

    def _in_blocks(self, cuts: SortedCuts | CountedCuts, level: Level, drawn: Array) -> Array:
        gains = level.xp.empty((self._n_tried(drawn), len(level.sizes)))
        for block in row_blocks(len(gains), 64 * len(level.rows), level.xp):
            if drawn is None:
                gains[block] = cuts.best_gains(self.ranks.table[block].take(level.rows, axis=1))
            else:
                gains[block] = cuts.best_gains(self._ranks_of(level, drawn[block]))
        return gains

    def _ranks_of(self, level: Level, features: Array) -> Array:
        """Each row's rank in the features of its own node: (features, nodes) → (features, rows)."""
        table = self.ranks.table
        return table.take((features * table.shape[1]).take(level.node, axis=1) + level.rows)

    def _n_tried(self, drawn: Array) -> int:
        return len(self.ranks.table if drawn is None else drawn)


def is_cut(gain: Array) -> Array:
    return gain > NO_CUT / 2


def _first_best(gains: Array) -> Array:
    """For each node, the first feature whose gain ties with the best."""
    return (gains >= gains.max(axis=0) - TIE).argmax(axis=0)
