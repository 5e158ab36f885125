"""A *sparse* form of the ranks, in which each column's commonest value is left out.

A cell is one value of one column. A node's sums for the common cell need no counting, since it has
whatever the others leave of the total. So a category that is one-hot encoded in 30 columns costs as
much as one column.
"""

from functools import cached_property

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.numerics.blocks import row_blocks


class Cells:
    """They are numbered column by column: the cell of a rank is `first[column] + rank`."""

    def __init__(self, table: Array, first: np.ndarray, counts: np.ndarray) -> None:
        self.table, self.first, self.counts, self.size = table, first, counts, int(counts.sum())

        # A value that most rows have is also their median. A wrong guess would only cost time.
        sample = np.sort(to_host(table[:: len(table) // 200 + 1]), axis=0)
        self.common_rank = sample[len(sample) // 2]
        self.common = first + self.common_rank
        self.density = float((sample != self.common_rank).mean())

    @cached_property
    def column(self) -> np.ndarray:
        """The column of each cell."""
        return np.arange(len(self.counts)).repeat(self.counts)

    @cached_property
    def of_rows(self) -> Array:
        """Each row's other cells: (rows, the most that any has). Common ones fill the lists up."""
        xp, d = array_module(self.table), len(self.first)
        is_common = self.table == move(self.common_rank, xp)
        width = max(1, d - int(is_common.sum(axis=1).min()))
        lists = xp.empty((len(self.table), width), np.min_scalar_type(self.size))
        for rows in row_blocks(len(lists), 32 * d, xp):
            common_last = self.table[rows] + move(self.first, xp) + self.size * is_common[rows]
            lists[rows] = xp.sort(common_last, axis=1)[:, :width] % self.size
        return lists
