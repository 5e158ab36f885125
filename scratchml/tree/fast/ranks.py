"""Replacing each value by its rank within its column, once, before any tree grows.

    values   0.7  −3.0  0.7  1e9
    ranks    1     0    1    2

A tree cares only for the order of a feature's values. Ranks keep that order exactly, and are small:
a pixel needs one byte. As in cart.py, a feature with gaps has two columns, with NaN as +∞ and −∞.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.tree.fast.cells import Cells
from scratchml.tree.fast.duplicates import distinct_rows


class Ranks:
    def __init__(self, X: Array) -> None:
        xp, d = array_module(X), X.shape[1]
        self.X, self.xp = X, xp
        # Once glibc has seen an array of this size freed, it reuses the pages of smaller ones.
        # That halves the time of a booster that is the first thing which a program does.
        np.empty(8 * MIB, np.uint8)
        (gaps,) = np.isnan(to_host(X.max(axis=0))).nonzero()
        self.feature = np.concatenate([np.arange(d), gaps])  # of each column
        self.second = np.arange(d)  # each feature's column with NaN as −∞, if it has one
        self.second[gaps] = np.arange(d, len(self.feature))
        self.has_gaps = len(gaps) > 0

        ranks, values, counts = zip(*map(ranked, self._columns(gaps)))
        self.values = xp.concatenate(values)  # the distinct values of each column in turn
        self.counts = np.concatenate(counts)
        self.first = self.counts.cumsum() - self.counts
        self.table = xp.empty(
            (len(X), len(self.feature)), np.min_scalar_type(self.counts.max() - 1)
        )
        for rows in row_blocks(len(X), 4 * len(self.feature), xp):
            self.table[rows] = xp.concatenate([part[:, rows] for part in ranks]).T

    @cached_property
    def distinct(self) -> Any:
        return distinct_rows(self.table, self.counts)

    @cached_property
    def cells(self) -> Cells:
        return Cells(self.table, self.first, self.counts)

    def _columns(self, gaps: np.ndarray) -> Iterator[Array]:
        """A few columns at a time, as rows. Neighbouring columns are copied out in one visit."""
        xp, X = self.xp, self.X
        for table, fill in (X, np.inf), (X[:, move(gaps, xp)], -np.inf):
            for features in row_blocks(table.shape[1], len(X) * X.itemsize, xp):
                strip = table[:, features].copy().T
                for block in row_blocks(len(strip), 64 * len(X), xp):
                    columns = strip[block].copy()
                    yield xp.where(xp.isnan(columns), fill, columns) if len(gaps) else columns

    def of_rows(self, rows: Array) -> Array:
        """(columns, rows), transposed in pieces that fit the cache."""
        ranks = self.xp.empty((len(self.feature), len(rows)), self.table.dtype)
        for block in row_blocks(len(rows), self.table[0].nbytes, self.xp, MIB // 8):
            ranks[:, block] = self.table.take(rows[block], axis=0).T
        return ranks

    def at(self, rows: Array, columns: Array) -> Array:
        return self.table.take(columns + rows * len(self.feature))

    def value(self, columns: np.ndarray, ranks: np.ndarray) -> np.ndarray:
        return to_host(self.values.take(move(self.first[columns] + ranks.astype(np.intp), self.xp)))


def ranked(columns: Array) -> tuple[Array, Array, np.ndarray]:
    """The ranks within each row of `columns`, its distinct values, and how many there are."""
    xp, (d, n) = array_module(columns), columns.shape
    if columns.dtype == np.uint8 or are_bytes(columns[:, :20]) and are_bytes(columns):
        counts = to_host(columns.max(axis=1)).astype(np.intp) + 1
        values = np.concatenate([np.arange(count, dtype=columns.dtype) for count in counts])
        return columns.astype(np.uint8, copy=False), move(values, xp), counts

    # Overwrite each value's last bits with its position, and sort: twice as fast as `argsort`.
    last_bits = (1 << n.bit_length()) - 1
    keys = columns.astype(np.float64).clip(-1e308, 1e308).view(np.int64) & ~last_bits
    keys |= xp.arange(n)
    keys.view(np.float64).sort(axis=1)
    row_start = xp.arange(0, d * n, n)[:, None]
    order = (keys & last_bits).astype(np.intp, copy=False) + row_start
    ordered = columns.take(order)
    if (ordered[:, 1:] < ordered[:, :-1]).any():  # those bits mattered, so finish the sort
        order = order.take(xp.argsort(ordered, axis=1, kind="stable") + row_start)
        ordered = columns.take(order)

    is_new = xp.ones((d, n), dtype=bool)
    is_new[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    seen = is_new.cumsum(axis=1)
    counts = to_host(seen[:, -1]).astype(np.intp)
    ranks = xp.empty(d * n, np.min_scalar_type(counts.max() - 1))
    ranks[order.ravel()] = (seen - 1).astype(ranks.dtype).ravel()
    return ranks.reshape(d, n), ordered.take(is_new.ravel().nonzero()[0]), counts


def are_bytes(values: Array) -> bool:
    """Whole numbers from 0 to 255 can serve as their own ranks, with no sort."""
    in_range = float(values.min()) >= 0 and float(values.max()) <= 255
    return in_range and bool((values.astype(np.uint8) == values).all())
