"""The best split of every node on a level.

Every cut between two different values of every feature is scored, so splits are exact. The search
has two passes. The first goes through the features in blocks and keeps only each one's best gain.
The second sorts each node by its winning feature to find the cut, and that order is also the
layout of the next level.

Ties follow a fixed rule: among gains equal to within rounding, the feature with the lowest index
wins, and then the lowest threshold. (Under `max_features`, the feature that was drawn first.)
"""

from typing import NamedTuple

from scratchml.backend import Array
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.tree.counting import Counter, worth_counting
from scratchml.tree.criterion import NO_CUT, Criterion
from scratchml.tree.ranks import Ranks, Sorter

TIE = 1e-13  # gains are about 1 at most, so this is a few hundred rounding errors


class Splits(NamedTuple):
    feature: Array  # (nodes,)
    gain: Array  # (nodes,): NO_CUT where there is none
    cut: Array  # (nodes,): the position in `rows` of the last row that goes left
    rows: Array  # the level's rows, each node's sorted by its feature


class Search:
    """The search on one level. Each side of a cut needs `min_rows` rows and `min_weight`."""

    def __init__(self, ranks: Ranks, criterion: Criterion, min_rows: int, min_weight: float):
        self.ranks, self.criterion, self.level = ranks, criterion, criterion.level
        self.min_rows, self.min_weight = min_rows, min_weight
        level = self.level
        n_left = level.positions - (level.starts - 1)[level.node]
        self.too_few = level.xp.minimum(n_left, level.sizes[level.node] - n_left) < min_rows

    def best_gains(self, drawn: Array | None = None) -> Array:
        """The best gain of each feature, or of each node's `drawn` ones: (features, nodes)."""
        level, criterion, table = self.level, self.criterion, self.ranks.table
        if worth_counting(criterion, self.ranks.count):
            best_of = Counter(criterion, self.ranks.count, self.min_rows).best_gains
        else:
            sorter = Sorter(level, self.ranks.count, criterion.tags, criterion.n_tags)

            def best_of(ranks: Array) -> Array:
                return level.max(self._gains(*sorter.line_up(ranks)))

        n_features = len(table if drawn is None else drawn)
        best = level.xp.empty((n_features, len(level.sizes)))
        for block in row_blocks(n_features, 64 * len(level.rows), level.xp, 4 * MIB):
            if drawn is None:
                best[block] = best_of(table[block].take(level.rows, axis=1))
            else:
                best[block] = best_of(self._ranks_of(drawn[block]))
        return best

    def split_on(self, feature: Array) -> Splits:
        """The best cut of each node along its own `feature`."""
        level = self.level
        sorter = Sorter(level, self.ranks.count, level.positions, len(level.rows))
        order, tied = sorter.line_up(self._ranks_of(feature[None]))
        gains = self._gains(self.criterion.tags.take(order), tied)[0]
        best = level.max(gains)
        (candidates,) = (gains >= (best - TIE)[level.node]).nonzero()
        cut = candidates[candidates.searchsorted(level.starts)]  # each node's first
        return Splits(feature, best, cut, level.rows.take(order[0]))

    def _ranks_of(self, features: Array) -> Array:
        """Each row's rank in the features of its own node: (features, nodes) → (features, rows)."""
        level, table = self.level, self.ranks.table
        return table.take((features * table.shape[1]).take(level.node, axis=1) + level.rows)

    def _gains(self, tags: Array, tied: Array) -> Array:
        level = self.level
        sides = self.criterion.sides(tags)
        forbidden = tied | self.too_few
        if self.min_weight > 0:
            least = self.min_weight / level.node_weight - TIE
            forbidden |= sides.min(axis=0) < least[level.node]
        gains = self.criterion.gains(tags, sides)
        gains += NO_CUT * forbidden  # several times as fast as `where` when ties are scattered
        return gains


def first_best(gains: Array) -> Array:
    """For each node, the first feature whose gain ties with the best."""
    return (gains >= gains.max(axis=0) - TIE).argmax(axis=0)
