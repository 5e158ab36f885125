"""Running sums over only the values that are not their column's commonest (cells.py).

    a column's values in a node     1   2  [3]  4   5        3 is the commonest
    cuts                              |   |   |   |
    the sums run                    ──────▶   ◀──────

Each cut is scored from its side that lacks the commonest value, since a gain is the same from both.
This is the *sparsity-aware* search of XGBoost (Chen and Guestrin, 2016). The sizes of its arrays
depend on the data, so it is for a CPU.
"""

from typing import Any

import numpy as np

from scratchml.tree.fast.gains import Gains
from scratchml.tree.fast.ranks import Ranks
from scratchml.tree.fast.segments import Level, Segments


def is_sparse(ranks: Ranks, level: Level, features: Any) -> bool:
    """Whether most values are common ones, and the others are few enough to sort at once."""
    if ranks.xp is not np or ranks.has_gaps or ranks.cells.density > 0.25:
        return False
    width = ranks.cells.of_rows.shape[1] if features is None else len(features)
    return len(level.rows) * width < 2**20


class SparseCuts:
    """One cut beside each cell that a node has, among all features or among each node's own."""

    def __init__(self, gains: Gains, ranks: Ranks, features: Any) -> None:
        self.gains, cells, bits = gains, ranks.cells, len(gains.level.rows).bit_length()
        keys = packed_keys(ranks, gains.level, features, bits)
        keys.sort()
        self.order = (keys & (2**bits - 1)).astype(np.intp, copy=False)

        # A group is the rows that share a node and a cell. Each gives a cut.
        bounds = edges(keys >> bits)
        group = keys.take(bounds[:-1]) >> bits
        node, cell = (part.astype(np.intp, copy=False) for part in np.divmod(group, cells.size))
        self.cuts = Segments(np.bincount(node), np)
        common = cells.common.take(cells.column.take(cell))
        self.side = np.sign(cell - common)

        # A run is a node's groups on one side of one column's common cell. The cut of a group
        # below it comes just after the group, and that of a group above it comes just before.
        runs, is_above = edges(3 * (group - cell + common) + self.side), self.side > 0
        run = np.arange(len(runs) - 1).repeat(np.diff(runs))
        far_end = bounds.take(runs.take(run + is_above))
        self.start = np.where(is_above, bounds[:-1], far_end)
        self.stop = np.where(is_above, far_end, bounds[1:])
        previous = np.maximum(cell - np.diff(group, prepend=-1), common)
        self.last_on_left = np.where(is_above, previous, cell)

    def sums(self, ranks: None, count_rows: bool) -> tuple[Any, ...]:
        """As in sorting.py, but with cells in place of ranks."""
        gains, n_rows = self.gains, (self.stop - self.start)[None]
        w = None if gains.w is None else gains.w.take(self.order)
        sums = (self.on_one_side(term) for term in gains.terms_in(self.order, w))
        if gains.terms is None:  # a class's sums run on through the nodes
            sums = (s + self.cuts.spread(t.cumsum() - t) for s, t in zip(sums, gains.totals))
        weight = n_rows if w is None else self.on_one_side(w)
        return sums, weight, n_rows, self.side[None] != 0, self.last_on_left

    def on_one_side(self, terms: np.ndarray) -> np.ndarray:
        running = np.zeros(len(terms) + 1, np.int64)
        terms.cumsum(out=running[1:])
        return (running.take(self.stop) - running.take(self.start))[None]


def packed_keys(ranks: Ranks, level: Level, features: Any, bits: int) -> np.ndarray:
    """(node, cell, the row's place in the level) as one integer, for each value to search."""
    cells, place = ranks.cells, np.arange(len(level.rows))
    base = np.arange(len(level.sizes), dtype=np.int64) * cells.size
    if features is None:
        keys = cells.of_rows.take(level.rows, axis=0).astype(np.int64) << bits
        keys += (level.spread(base << bits) + place)[:, None]
        return keys.ravel()
    table = ranks.at(level.rows, level.spread(features))
    is_kept = table != level.spread(cells.common_rank[features])
    is_kept[0, level.starts] = True  # so that no node is left out
    keys = level.spread(base + cells.first[features])
    keys += table
    keys <<= bits
    keys += place
    return keys.compress(is_kept.ravel())


def edges(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and where the last one ends."""
    is_edge = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_edge[1:-1])
    return is_edge.nonzero()[0]
