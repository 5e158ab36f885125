"""Sorting the rows of every node on a level, with one sort of plain integers per feature.

Three small numbers are packed into one integer for each row:

    key = │ node │ rank │ tag │

Sorting the keys keeps each node's rows together and orders them by the feature. The tag, which
tells the criterion what it must know about the row, rides along in the low bits. That needs no
`argsort`, and a CPU sorts bare integers with vector instructions, in a few nanoseconds each.
"""

from itertools import pairwise

import numpy as np

from scratchml.backend import Array
from scratchml.tree.level import Level

KEY_BITS = 63


class KeySorter:
    """Sorts the `tags` of a level's rows, which are below `n_tags`, by node and then by rank."""

    def __init__(self, level: Level, n_ranks: int, tags: Array, n_tags: int) -> None:
        self.level, self.tags, self.runs = level, tags, _runs_of_nodes(level)
        self.rank_bits, self.tag_bits = (n_ranks - 1).bit_length(), (n_tags - 1).bit_length()
        self.bits = (len(level.sizes) - 1).bit_length() + self.rank_bits + self.tag_bits
        self.dtype = np.uint32 if self.bits <= 32 else np.int64
        node_and_tag = level.node << (self.rank_bits + self.tag_bits) | tags
        self.node_and_tag = node_and_tag.astype(self.dtype, copy=False)

    def sort(self, ranks: Array) -> tuple[Array, Array]:
        """The sorted tags, and whether each row's value differs from the next: (features, rows)."""
        xp = self.level.xp
        tags, keys = self._packed(ranks) if self.bits <= KEY_BITS else self._unpacked(ranks)
        differs = xp.zeros(keys.shape, dtype=bool)
        xp.not_equal(keys[:, :-1], keys[:, 1:], out=differs[:, :-1])
        return tags, differs

    def _packed(self, ranks: Array) -> tuple[Array, Array]:
        keys = ranks.astype(self.dtype)
        keys <<= self.tag_bits
        keys |= self.node_and_tag
        for run in self.runs:
            keys[:, run].sort(axis=1)
        tags = keys & ((1 << self.tag_bits) - 1)
        keys >>= self.tag_bits
        return tags, keys

    def _unpacked(self, ranks: Array) -> tuple[Array, Array]:
        """Beyond two million rows, a key may have no room for the tag."""
        keys = self.level.node << self.rank_bits | ranks
        return self.tags.take(keys.argsort(axis=1)), self.level.xp.sort(keys, axis=1)


def _runs_of_nodes(level: Level) -> list[slice]:
    """Runs of whole nodes. Nodes never mix, and a CPU sorts runs that fit its L1 cache faster."""
    if level.xp is not np or len(level.rows) <= 4096:
        return [slice(None)]
    starts = level.starts[level.node[::1024]].tolist()
    return [slice(a, b) for a, b in pairwise([*starts, len(level.rows)]) if a < b]
