"""Scoring every cut of every node on a level, with one sort of plain integers per feature.

Three small numbers are packed into one integer for each row:

    key = │ node │ rank │ tag │

Sorting the keys keeps each node's rows together and orders them by the feature. The tag, which
tells the criterion what it must know about the row, rides along in the low bits. That needs no
`argsort`, and a CPU sorts bare integers with vector instructions, in a few nanoseconds each. The
criterion then scores all the cuts, and those between two equal values are struck out.
"""

from itertools import pairwise

import numpy as np

from scratchml.backend import Array
from scratchml.tree.criterion import NO_CUT, TIE, Criterion, from_sides
from scratchml.tree.level import Level
from scratchml.tree.limits import Limits

KEY_BITS = 63


class SortedCuts:
    def __init__(self, criterion: Criterion, n_ranks: int, limits: Limits) -> None:
        level, xp = criterion.level, criterion.level.xp
        self.level, self.tags, self.score = level, criterion.tags, criterion.scorer()
        self.tag_sorter = Sorter(level, n_ranks, criterion.tags, criterion.n_tags)
        self.n_ranks = n_ranks

        n_left = level.positions - (level.starts - 1)[level.node]
        self.too_few = xp.minimum(n_left, level.sizes[level.node] - n_left) < limits.min_leaf_rows
        self.too_light = None
        if limits.min_leaf_weight > 0:
            least = (limits.min_leaf_weight / level.node_weight - TIE)[level.node]
            self.too_light = from_sides(level, lambda sides: sides.min(axis=0) < least)

    def best_gains(self, ranks: Array) -> Array:
        """(features, rows) → (features, nodes)"""
        return self.level.max(self._gains(*self.tag_sorter.line_up(ranks)))

    def best_cuts(self, ranks: Array) -> tuple[Array, Array, Array]:
        """For one rank per row: the sorted rows, each node's best gain, and its first such cut."""
        level = self.level
        order, tied = Sorter(level, self.n_ranks, level.positions, len(level.rows)).line_up(ranks)
        (gains,) = self._gains(self.tags.take(order), tied)
        best = level.max(gains)
        (cuts,) = (gains >= (best - TIE)[level.node]).nonzero()
        return level.rows.take(order[0]), best, cuts[cuts.searchsorted(level.starts)]

    def _gains(self, tags: Array, tied: Array) -> Array:
        forbidden = tied | self.too_few
        if self.too_light:
            forbidden |= self.too_light(tags)
        gains = self.score(tags)
        gains += NO_CUT * forbidden  # several times as fast as `where` when ties are scattered
        return gains


class Sorter:
    """Sorts the `tags` of a level's rows, which are below `n_tags`, by node and then by rank."""

    def __init__(self, level: Level, n_ranks: int, tags: Array, n_tags: int) -> None:
        self.level, self.tags, self.stretches = level, tags, _stretches(level)
        self.rank_bits, self.tag_bits = (n_ranks - 1).bit_length(), (n_tags - 1).bit_length()
        self.bits = (len(level.sizes) - 1).bit_length() + self.rank_bits + self.tag_bits
        frame = level.node << (self.rank_bits + self.tag_bits) | tags  # a key without its rank
        self.frame = frame.astype(np.uint32 if self.bits <= 32 else np.int64, copy=False)

    def line_up(self, ranks: Array) -> tuple[Array, Array]:
        """The sorted tags, and where a row has the same value as the next: (features, rows)."""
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
        tied = xp.zeros(keys.shape, dtype=bool)
        xp.equal(keys[:, :-1], keys[:, 1:], out=tied[:, :-1])
        return tags, tied


def _stretches(level: Level) -> list[slice]:
    """Runs of whole nodes. Nodes never mix, and a CPU sorts runs that fit its L1 cache faster."""
    if level.xp is not np or len(level.rows) <= 4096:
        return [slice(None)]
    starts = level.starts[level.node[::2048]].tolist()
    return [slice(a, b) for a, b in pairwise([*starts, len(level.rows)]) if a < b]
