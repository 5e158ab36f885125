"""*Sparse histograms*: sums over a node's rows, for each distinct value of each column.

One pass adds every row to its cells (tree/fast/cells.py), and running sums then give every cut.
"""

import numpy as np

from scratchml.backend import Array, to_host
from scratchml.numerics.blocks import row_blocks
from scratchml.tree.fast.ranks import Ranks


class Histograms:
    """Cut c lies just after the value of cell c."""

    def __init__(self, ranks: Ranks) -> None:
        self.ranks, self.cells, self.columns = ranks, ranks.cells, ranks.table.T.copy()

    def left_sums(self, rows: Array, terms: Array, totals: list[int]) -> np.ndarray:
        """Each term's sum over the rows on the left of each cut: (terms, cuts), on the host."""
        xp, cells, width = self.ranks.xp, self.cells, self.cells.of_rows.shape[1]
        sums = xp.zeros((len(terms), cells.size), np.int64)
        for block in row_blocks(len(rows), 128 * width, xp):
            listed = cells.of_rows.take(rows[block], axis=0).astype(np.intp).ravel()
            for i in range(len(terms)):
                xp.add.at(sums[i], listed, terms[i].take(rows[block]).repeat(width))

        sums = to_host(sums)
        for histogram, total in zip(sums, totals):
            histogram[cells.common] += total - np.add.reduceat(histogram, cells.first)
            histogram[cells.first[1:]] -= total  # so that the running sum starts again
        return sums.cumsum(axis=1, out=sums)
