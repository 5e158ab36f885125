"""Running sums from a *histogram*, with no sort.

A pixel has only 256 values, so a node of 10,000 images has at most 255 cuts on it. One pass adds up
the rows that have each value. Nothing is rounded into bins: the gains are those that sorting finds.
The cost is O(rows + values), which beats sorting in a large node and loses in a small one.
"""

import numpy as np

from scratchml.backend import Array
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.tree.fast.gains import Gains
from scratchml.tree.fast.segments import Segments


class CountedCuts:
    """One cut after each rank."""

    def __init__(self, gains: Gains, n_ranks: int) -> None:
        level = gains.level
        self.gains, self.n_ranks = gains, n_ranks
        self.cuts = Segments(np.full(len(level.sizes), n_ranks), level.xp)
        self.first_cell = level.node * n_ranks

    def sums(self, ranks: Array, count_rows: bool) -> tuple[Array, ...]:
        """As in sorting.py."""
        gains, level, cuts = self.gains, self.gains.level, self.cuts
        if gains.terms is None:
            terms = self.histogram(ranks, gains.w, gains.labels, gains.n_sums)
            w = terms.sum(axis=0)
        else:
            terms = [self.histogram(ranks, term)[0] for term in gains.terms]
            w = self.histogram(ranks, gains.w)[0]
        rows_left = left = cuts.running_sum(w, gains.W)
        if count_rows and gains.w is not None:
            rows_left = cuts.running_sum(self.histogram(ranks, None)[0], level.sizes)
        sums = (term.cumsum(axis=1) for term in terms)
        return sums, left, rows_left if count_rows else None, w > 0, None

    def histogram(self, ranks: Array, values: Array, labels: Array = None, n: int = 1) -> Array:
        """The sum of `values`, or of 1, in each cell: (n labels, features, nodes · ranks)."""
        level, xp, width = self.gains.level, self.cuts.xp, len(self.cuts.node)
        sums = xp.zeros((n, len(ranks), width), np.int64)
        blocks = row_blocks(len(ranks), 16 * ranks.shape[1], xp, MIB)
        if self.n_ranks == 2 and n <= 3 and xp is np:  # the ranks are 0 and 1, so multiply by them
            for k in range(n):
                own = np.ones(ranks.shape[1], np.int32) if values is None else values
                own = own if labels is None else own * (labels == k)
                for block in blocks:
                    ones = np.add.reduceat(ranks[block] * own, level.starts, 1, own.dtype)
                    sums[k, block, 1::2] = ones
                sums[k, :, ::2] = level.reduce("add", own) - sums[k, :, 1::2]
            return sums
        first_cell = self.first_cell if labels is None else self.first_cell + labels * sums[0].size
        feature_start = xp.arange(0, sums[0].size, width)[:, None]
        for block in blocks:
            cells = ranks[block].astype(np.intp)
            cells += first_cell
            cells += feature_start[block]
            each = 1 if values is None else xp.broadcast_to(values, cells.shape).ravel()
            xp.add.at(sums.ravel(), cells.ravel(), each)
        return sums
