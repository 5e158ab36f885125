"""Sorting the rows of many nodes by a feature, with one sort of *packed keys*.

    key = the node's base + (rank, place in the node)

Each node has a range of keys to itself, so its rows stay together, in the order of their ranks. The
place rides along in the low bits. That needs no `argsort`, and a CPU sorts bare integers with
vector instructions, twice as fast again if they fit in 32 bits.
"""

import numpy as np

from scratchml.backend import Array
from scratchml.tree.fast.gains import Gains


class SortedCuts:
    """One cut after each row."""

    def __init__(self, gains: Gains, n_ranks: int) -> None:
        self.gains, self.cuts = gains, gains.level
        level = gains.level
        place_bits = np.frexp(level.sizes - 1)[1].astype(np.int64)
        span = np.int64(n_ranks) << place_bits
        ends = span.cumsum()
        dtype = np.uint32 if ends[-1] < 2**32 else np.int64
        self.base, self.shift = level.spread(np.array([ends - span, place_bits], dtype))
        self.start, places = level.spread(level.starts), level.places()
        self.tag, self.mask = self.base + places.astype(dtype), (dtype(1) << self.shift) - dtype(1)
        self.rows_left = places + 1

    def sums(self, ranks: Array, count_rows: bool) -> tuple[Array, ...]:
        """The running sums, the weight and rows on the left, which cuts exist, their ranks."""
        gains, xp = self.gains, self.cuts.xp
        keys = ranks.astype(self.tag.dtype)
        keys <<= self.shift
        keys += self.tag
        keys.sort(axis=1)
        keys -= self.base
        order = (keys & self.mask).astype(np.intp, copy=False)
        order += self.start
        keys >>= self.shift

        differs = xp.zeros(keys.shape, dtype=bool)  # from the next value
        xp.not_equal(keys[:, :-1], keys[:, 1:], out=differs[:, :-1])
        w = None if gains.w is None else gains.w.take(order)
        left = self.rows_left if w is None else self.cuts.running_sum(w, gains.W)
        sums = (term.cumsum(axis=1) for term in gains.terms_in(order, w))
        return sums, left, self.rows_left, differs, keys
