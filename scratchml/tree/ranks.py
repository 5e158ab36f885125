"""Lining up the rows of every node by every feature, with one sort of plain integers.

A tree cares only for the order of a feature's values, so each value is replaced by its rank, once.
On each level, three small numbers are then packed into one integer per row and feature:

    key = │ node │ rank │ tag │

Sorting the keys keeps each node's rows together and orders them by the feature. The tag, which
tells the criterion what it must know about the row, rides along in the low bits. This needs no
`argsort`, and a CPU sorts bare integers with vector instructions, at 2 to 4 ns each.
"""

from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import row_blocks
from scratchml.tree.level import Level

KEY_BITS = 63


class Ranks(NamedTuple):
    table: Array  # (features, rows): equal values share a rank
    count: int  # every rank is below this


def rank_columns(X: Array) -> Ranks:
    xp = array_module(X)
    blocks = []
    for features in row_blocks(X.shape[1], len(X) * X.itemsize, xp):
        # Copying the strip before turning it visits each memory page once, not once per column.
        columns = X[:, features].copy().T.copy()
        blocks.append(columns if X.dtype == np.uint8 else _ranks_within_rows(columns))
    table = xp.concatenate(blocks)
    return Ranks(table, int(table.max()) + 1)


def _ranks_within_rows(values: Array) -> Array:
    xp = array_module(values)
    if values.dtype.kind != "f":
        values = values.astype(np.float64)  # a float64 threshold can tell no more apart
    order = flat_index(values.argsort(axis=1))
    ordered = values.take(order)
    rises = xp.zeros(values.shape, dtype=bool)
    rises[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    rising_ranks = rises.cumsum(axis=1)
    ranks = xp.empty(values.size, dtype=np.min_scalar_type(int(rising_ranks[:, -1].max())))
    ranks[order.ravel()] = rising_ranks.astype(ranks.dtype).ravel()
    return ranks.reshape(values.shape)


def flat_index(index: Array) -> Array:
    """Turn, in place, positions within each row of a matrix into positions in its `ravel()`."""
    index += array_module(index).arange(0, index.size, index.shape[1])[:, None]
    return index


class Sorter:
    """Sorts the `tags` of a level's rows, which are below `n_tags`, by node and then by rank."""

    def __init__(self, level: Level, n_ranks: int, tags: Array, n_tags: int) -> None:
        self.level, self.tags = level, tags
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
            keys.sort(axis=1)
            tags = keys & ((1 << self.tag_bits) - 1)
            keys >>= self.tag_bits
        else:  # beyond two million rows there may be no room for the tag
            keys = self.level.node << self.rank_bits | ranks
            tags = self.tags.take(keys.argsort(axis=1))
            keys.sort(axis=1)
        tied = xp.ones(keys.shape, dtype=bool)
        xp.equal(keys[:, :-1], keys[:, 1:], out=tied[:, :-1])
        return tags, tied
