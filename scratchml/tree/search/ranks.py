"""Replacing each value by its rank within its column, once, before a tree grows.

    values   0.7  −3.0  0.7  1e9
    ranks    1     0    1    2

A tree cares only for the order of a feature's values. Ranks keep that order exactly, however close
two values are, and are small: a column of pixels needs one byte a row, and bytes serve as their own
ranks. The cost is O(n log n) per feature.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.tree.level import Level, flat_index


class Ranks(NamedTuple):
    table: Array  # (features, rows)
    limit: int  # every rank is below this

    def of_features(self, features: slice, level: Level) -> Array:
        """The ranks of a level's rows: (features, rows)."""
        columns = self.table[features]
        if 8 * len(level.rows) > columns.shape[1]:
            columns = columns.copy()  # read straight through, it reaches the cache far sooner
        return columns.take(level.rows, axis=1)

    def of_own_features(self, features: Array, level: Level) -> Array:
        """The same, for each node's own features: (features, nodes) → (features, rows)."""
        first_cell = features * self.table.shape[1]
        return self.table.take(first_cell.take(level.node, axis=1) + level.rows)


def rank_columns(X: Array) -> Ranks:
    xp = array_module(X)
    table = xp.zeros(X.shape[::-1], dtype=np.uint8)  # widened only if some column needs it
    done = 0
    for columns in _columns_as_rows(X):
        ranks = columns if X.dtype == np.uint8 else _ranks_within_rows(columns)
        table = table.astype(np.promote_types(table.dtype, ranks.dtype), copy=False)
        table[done : done + len(ranks)] = ranks
        done += len(ranks)
    return Ranks(table, int(table.max()) + 1)


def _columns_as_rows(X: Array) -> Iterator[Array]:
    """A few columns at a time, transposed.

    A column is scattered over all of X's memory, so a strip of neighbouring ones is copied out in
    one visit. It is handed over in smaller blocks, which can be sorted within the cache.
    """
    xp, strip_bytes = array_module(X), min(MIB + X.nbytes // 16, 4 * MIB)
    for features in row_blocks(X.shape[1], len(X) * X.itemsize, xp, strip_bytes):
        strip = X[:, features].copy().T
        for block in row_blocks(len(strip), 8 * len(X), xp, MIB // 2):
            yield strip[block].copy()


def _ranks_within_rows(values: Array) -> Array:
    """Sort each row, count how often the value has risen so far, and put the counts back."""
    xp = array_module(values)
    order = _rough_order(values.astype(np.float64, copy=False))
    ordered = values.take(order)
    if (ordered[:, 1:] < ordered[:, :-1]).any():  # finish it: a stable sort is quick from here
        order = order.take(flat_index(xp.argsort(ordered, axis=1, kind="stable")))
        ordered = values.take(order)
    rises = xp.zeros(values.shape, dtype=bool)
    rises[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    ordered_ranks = rises.cumsum(axis=1)
    ranks = xp.empty(values.size, dtype=np.min_scalar_type(int(ordered_ranks[:, -1].max())))
    ranks[order.ravel()] = ordered_ranks.astype(ranks.dtype).ravel()
    return ranks.reshape(values.shape)


def _rough_order(values: Array) -> Array:
    """A flat index that sorts each row, except perhaps where values differ only in their last bits.

    Those bits are overwritten with the value's position, and read back after a plain sort. That is
    twice as fast as `argsort`, and more where values repeat.
    """
    last_bits = (1 << values.shape[1].bit_length()) - 1
    keys = values.view(np.int64) & ~last_bits
    keys |= array_module(values).arange(values.shape[1])
    keys.view(np.float64).sort(axis=1)
    return flat_index(keys & last_bits)
