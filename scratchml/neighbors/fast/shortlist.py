"""Nearest neighbours among many features: score every row cheaply, and keep a shortlist.

A *bound* (product_bound.py, grid_bound.py) gives each row a score that is far cheaper than its
distance, and makes one promise:

    distance(query, row) ≤ radius   ⟹   score(query, row) < limit(query, radius)

1. Measure k rows with low scores, which gives a radius.
2. Keep every row whose score is below the limit for that radius.

So rounding in the scores can make the shortlist long, but never the answer wrong.

Picking out the low scores would take longer than computing them. So the rows are dealt into groups
like cards, one quick pass finds each group's lowest score, and only the groups where that is low
are looked into. The cost is still O(n·d) per query, with a far smaller constant.
"""

import math
from typing import Protocol

from scratchml.backend import Array, array_module
from scratchml.neighbors.fast.refine import lowest_columns, radius_from, true_cells
from scratchml.numerics.blocks import MIB, rows_per_block

LARGEST_GROUP = 32


class Bound(Protocol):
    least_queries: int  # the smallest block that is scored efficiently
    tolerated_share: float  # with more of the rows on a shortlist, a finer filter is faster

    def scores(self, Q: Array, n_places: int) -> Array:
        """A new array (n_places, queries) that starts with the scores of all the rows."""

    def limit(self, Q: Array, radius: Array) -> Array:
        """For each query, a score that no row within its radius reaches."""


class Shortlist:
    def __init__(self, X: Array, p: float, bound: Bound) -> None:
        self.xp = array_module(X)
        self.X, self.p, self.bound = X, p, bound

    def queries_per_block(self, k: int) -> int:
        query_bytes = 4 * len(self.X) + 16 * self.X.shape[1] + 256 * k
        return max(self.bound.least_queries, rows_per_block(query_bytes, self.xp, 6 * MIB))

    def candidates(self, Q: Array, k: int) -> tuple[Array, Array] | None:
        # Row r is member r // n_groups of group r % n_groups. Empty places score infinity.
        n = len(self.X)
        size = max(1, min(LARGEST_GROUP, math.isqrt(n // k) // 2))
        n_groups = math.ceil(n / size)
        scores = self.bound.scores(Q, n_places=size * n_groups)
        scores[n:] = self.xp.inf
        scores = scores.reshape(size, n_groups, len(Q))
        lowest = scores.min(axis=0)  # (groups, queries)
        scores = scores.T  # so that scores[query, group] is a group's members

        # Step 1: the best member of each of the k best groups.
        group = lowest_columns(lowest.T, k)
        member = scores[self.xp.arange(len(Q))[:, None], group].argmin(axis=2)
        radius = radius_from(self.X, Q, member * n_groups + group, k, self.p)

        # Step 2.
        limit = self.bound.limit(Q, radius)
        group, query = true_cells(lowest < limit)
        most = most_candidates(n, len(Q), k, self.bound)
        if len(group) > most:
            return None
        pair, member = true_cells(scores[query, group] < limit.take(query)[:, None])
        if len(pair) > most:
            return None
        return query.take(pair), member * n_groups + group.take(pair)


def most_candidates(n: int, n_queries: int, k: int, bound: Bound) -> float:
    """The longest list that is worth measuring. The last term allows for one unusual query."""
    return n_queries * (8 * k + bound.tolerated_share * n) + n / 8
