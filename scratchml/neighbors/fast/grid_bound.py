"""A bound on Manhattan and Chebyshev distances from small integers, for shortlist.py.

No matrix product gives Σⱼ |qⱼ − xⱼ|, so every gap has to be formed. But a processor handles four
16-bit integers in the time of one float64. So lay a grid over the data, replace each coordinate by
the number of its cell, and take as the score the distance between cell numbers.

Two coordinates that are g cell widths apart have cell numbers less than g + 1 apart. Hence

    score < distance / cell width + d    (Manhattan, over d columns; + 1 for Chebyshev)

Values beyond the grid go to its outermost cells, which only lowers a score.
"""

import sys

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.numerics.blocks import MIB, row_blocks

N_CELLS = 2048
RUN = 16  # this many gaps, each below N_CELLS, add up without overflowing int16


class GridBound:
    least_queries = 1
    tolerated_share = 1 / 8

    def __init__(self, X: Array, p: float) -> None:
        xp = self.xp = array_module(X)
        n_rows, n_columns = X.shape
        self.combine = xp.add if p == 1 else xp.maximum
        self.slack = n_columns if p == 1 else 1

        # The grid spans a sample of the rows, less the extremes of each column.
        sample = np.sort(to_host(X[:: max(1, n_rows // 256)]), axis=0).astype(np.float64)
        low, high = sample[len(sample) // 64], sample[-1 - len(sample) // 64]
        self.centre = move(low / 2 + high / 2, xp)
        span = 2 * float((high - low).max())
        self.cell_width = min(max(span, 1e-300), sys.float_info.max) / N_CELLS

        self.cells = xp.empty((n_columns, n_rows), xp.int16)
        for block in row_blocks(n_rows, 8 * n_columns, xp, MIB):
            self.cells[:, block] = self._cells(X[block])

    def scores(self, Q: Array, n_places: int) -> Array:
        xp = self.xp
        n_columns, n_rows = self.cells.shape
        targets = self._cells(Q)[:, :, None]  # (columns, queries, 1)
        scores = xp.zeros((len(Q), n_places), xp.float32)
        for block in row_blocks(len(Q), 2 * n_rows, xp, MIB // 3):
            out = scores[block, :n_rows]
            for first in range(0, n_columns, RUN):
                run = slice(first, first + RUN)
                self.combine(out, self._distance(self.cells[run], targets[run, block]), out=out)
        return scores.T

    def limit(self, Q: Array, radius: Array) -> Array:
        limit = (radius / self.cell_width + self.slack) * 1.001  # a margin for rounding
        return limit.astype(self.xp.float32)

    def _distance(self, cells: Array, targets: Array) -> Array:
        """One column at a time, so that the running total stays in the processor's cache."""
        xp = self.xp
        total = xp.zeros((targets.shape[1], cells.shape[1]), xp.int16)  # (queries, rows)
        gaps = xp.empty_like(total)
        with np.errstate():  # which also restores the buffer size
            np.setbufsize(1024)  # NumPy copies rows shorter than its buffer, at twice the cost
            for column, target in zip(cells, targets):
                xp.subtract(column, target, out=gaps)
                self.combine(total, xp.abs(gaps, out=gaps), out=total)
        return total

    def _cells(self, rows: Array) -> Array:
        """Cell numbers from 0 to N_CELLS − 1, with shape (columns, rows)."""
        position = (rows - self.centre) / self.cell_width + N_CELLS / 2
        return position.clip(0, N_CELLS - 1).astype(self.xp.int16).T
