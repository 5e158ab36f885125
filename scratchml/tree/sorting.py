"""Scoring every cut of every node on a level, with one sort of plain integers per feature.

Three small numbers are packed into one integer for each row:

    key = │ node │ rank │ tag │

Sorting the keys keeps each node's rows together and orders them by the feature. The tag, which
tells the criterion what it must know about the row, rides along in the low bits. That needs no
`argsort`, and a CPU sorts bare integers with vector instructions, in a few nanoseconds each. The
criterion then scores all the cuts, and those between two equal values are struck out.
"""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scratchml.backend import Array
from scratchml.tree.criterion import NO_CUT, TIE, Criterion, first_best, fixed_shares, from_sides
from scratchml.tree.level import Level
from scratchml.tree.limits import Limits

KEY_BITS = 63


class Splits(NamedTuple):
    feature: Array  # (nodes,)
    rows: Array  # the level's rows, each node's sorted by its feature
    gain: Array  # (nodes,)
    cut: Array  # (nodes,): the position in `rows` of the last row that goes left


class SortedCuts:
    """The cuts of one level. Which of them leave enough on each side is worked out once."""

    def __init__(self, criterion: Criterion, n_ranks: int, limits: Limits) -> None:
        level, xp = criterion.level, criterion.level.xp
        self.level, self.criterion, self.n_ranks = level, criterion, n_ranks
        self.score = criterion.scorer()

        n_left = level.rows_on_left()
        n_right = level.sizes[level.node] - n_left
        self.enough_rows = xp.minimum(n_left, n_right) >= limits.min_leaf_rows
        self.enough_weight = None
        if limits.min_leaf_weight > 0:
            least = (limits.min_leaf_weight / level.node_weight - TIE)[level.node]
            shares = fixed_shares(level)
            self.enough_weight = from_sides(level, shares, lambda sides: sides.min(axis=0) >= least)

    @cached_property
    def _tag_sorter(self) -> "Sorter":
        return Sorter(self.level, self.n_ranks, self.criterion.tags, self.criterion.n_tags)

    def best_gains(self, ranks: Array) -> Array:
        """Only the best gain of each feature in each node: (features, rows) → (features, nodes)."""
        return self.level.max(self._margins(*self._tag_sorter.line_up(ranks))) + NO_CUT

    def best_splits(self, ranks: Array) -> Splits:
        """Each node's first best cut, among the features whose `ranks` are given."""
        level = self.level
        order, rises = Sorter(level, self.n_ranks, level.positions, len(level.rows)).line_up(ranks)
        margins = self._margins(self.criterion.tags.take(order), rises)  # (features, rows)
        feature, gain = first_best(level.max(margins) + NO_CUT)
        winning = (feature * len(level.rows))[level.node] + level.positions  # a flat index
        (cuts,) = (margins.take(winning) >= (gain - (NO_CUT + TIE))[level.node]).nonzero()
        first_cut = cuts[cuts.searchsorted(level.starts)]
        return Splits(feature, level.rows.take(order.take(winning)), gain, first_cut)

    def _margins(self, tags: Array, rises: Array) -> Array:
        """By how much each cut beats NO_CUT: positive if it is allowed, and otherwise 0."""
        allowed = rises & self.enough_rows
        if self.enough_weight:
            allowed &= self.enough_weight(tags)
        margins = self.score(tags)
        margins -= NO_CUT
        margins *= allowed  # several times as fast as `where` when ties are scattered
        return margins


class Sorter:
    """Sorts the `tags` of a level's rows, which are below `n_tags`, by node and then by rank."""

    def __init__(self, level: Level, n_ranks: int, tags: Array, n_tags: int) -> None:
        self.level, self.tags, self.stretches = level, tags, _stretches(level)
        self.rank_bits, self.tag_bits = (n_ranks - 1).bit_length(), (n_tags - 1).bit_length()
        self.bits = (len(level.sizes) - 1).bit_length() + self.rank_bits + self.tag_bits
        frame = level.node << (self.rank_bits + self.tag_bits) | tags  # a key without its rank
        self.frame = frame.astype(np.uint32 if self.bits <= 32 else np.int64, copy=False)

    def line_up(self, ranks: Array) -> tuple[Array, Array]:
        """The sorted tags, and where a row has a lower value than the next: (features, rows)."""
        xp = self.level.xp
        if self.bits <= KEY_BITS:
            keys = ranks.astype(self.frame.dtype)
            keys <<= self.tag_bits
            keys |= self.frame
            for stretch in self.stretches:
                keys[:, stretch].sort(axis=1)
            tags = keys & ((1 << self.tag_bits) - 1)
            keys >>= self.tag_bits
        else:  # beyond two million rows there may be no room for the tag
            keys = self.level.node << self.rank_bits | ranks
            tags = self.tags.take(keys.argsort(axis=1))
            keys.sort(axis=1)
        rises = xp.zeros(keys.shape, dtype=bool)
        xp.not_equal(keys[:, :-1], keys[:, 1:], out=rises[:, :-1])
        return tags, rises


def _stretches(level: Level) -> list[slice]:
    """Runs of whole nodes. Nodes never mix, and a CPU sorts runs that fit its L1 cache faster."""
    if level.xp is not np or len(level.rows) <= 4096:
        return [slice(None)]
    starts = level.starts[level.node[::1024]].tolist()
    return [slice(a, b) for a, b in pairwise([*starts, len(level.rows)]) if a < b]
