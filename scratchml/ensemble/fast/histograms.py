"""*Sparse histograms*: sums over a node's rows, for each distinct value of each column.

One pass adds every row to the cells of its values. A column's commonest value needs no counting,
since it has whatever the others leave of the total. So a row lists only its other cells, and a
category that is one-hot encoded in 30 columns costs as much as one column.
"""

import numpy as np

from scratchml.backend import Array, move, to_host
from scratchml.numerics.blocks import row_blocks
from scratchml.tree.fast.ranks import Ranks


class Histograms:
    """The cells are numbered as `ranks.values` is. Cut c lies just after the value of cell c."""

    def __init__(self, ranks: Ranks) -> None:
        xp, table, self.first = ranks.xp, ranks.table, ranks.first
        self.ranks, self.columns = ranks, table.T.copy()
        self.column_of = np.arange(len(self.first)).repeat(ranks.counts)  # for each cell
        modes = np.array([np.bincount(to_host(column)).argmax() for column in self.columns])
        self.commonest = self.first + modes

        # Each row's rarer cells come first. Common ones fill the shorter lists up.
        is_common = table == move(modes.astype(table.dtype), xp)
        width = max(1, len(self.first) - int(is_common.sum(axis=1).min()))
        self.cells = xp.empty((len(table), width), np.min_scalar_type(len(self.column_of)))
        for rows in row_blocks(len(table), 32 * len(self.first), xp):
            listed = xp.argsort(is_common[rows], axis=1, kind="stable")[:, :width]
            self.cells[rows] = xp.take_along_axis(table[rows] + move(self.first, xp), listed, 1)

    def left_sums(self, rows: Array, terms: Array, totals: list[int]) -> np.ndarray:
        """Each term's sum over the rows on the left of each cut: (terms, cuts), on the host."""
        xp, width = self.ranks.xp, self.cells.shape[1]
        sums = xp.zeros((len(terms), len(self.column_of)), np.int64)
        for block in row_blocks(len(rows), 128 * width, xp):
            cells = self.cells.take(rows[block], axis=0).astype(np.intp).ravel()
            for i in range(len(terms)):
                xp.add.at(sums[i], cells, terms[i].take(rows[block]).repeat(width))

        sums = to_host(sums)
        for histogram, total in zip(sums, totals):
            histogram[self.commonest] += total - np.add.reduceat(histogram, self.first)
            histogram[self.first[1:]] -= total  # so that the running sum starts again
        return sums.cumsum(axis=1, out=sums)
