"""Nearest neighbours in many columns: score every row roughly, and measure only a shortlist.

A *bound* (product_bound.py, grid_bound.py) gives each row a score that is far cheaper than its
distance, and makes one promise:

    distance(query, row) ≤ radius   ⟹   score(query, row) < limit(query, radius)

1. Measure a few rows with low scores. The k-th nearest of them gives a radius that the true
   neighbours cannot lie beyond.
2. Measure every row whose score is below the limit for that radius. The neighbours are among them.

So rough scores can make the shortlist long, but never the answer wrong.

Picking out the low scores would take longer than computing them. So the rows are dealt into groups
like cards, one quick pass finds each group's lowest score, and only the groups where that is low
are looked into. The cost is still O(n·d) per query, as in tests/reference/neighbors.py, but with a
constant some hundred times smaller.
"""

import math
from typing import Protocol

from scratchml.backend import Array, array_module
from scratchml.neighbors.distances import MARGIN, pair_distances
from scratchml.neighbors.ranking import smallest_in_list, smallest_in_table
from scratchml.numerics.blocks import MIB, rows_per_block

LARGEST_GROUP = 32
SPARE = 3  # step 1 measures k + SPARE rows, so that one misleading score cannot spoil the radius


class Bound(Protocol):
    dtype: type  # of the scores
    least_queries: int  # the smallest block that is scored efficiently
    tolerated_share: (
        float  # once a shortlist holds this share of the rows, a finer method is faster
    )

    def score(self, queries: Array, out: Array) -> None: ...
    def limit(self, queries: Array, radius: Array) -> Array: ...


class Shortlist:
    def __init__(self, points: Array, p: float, bound: Bound) -> None:
        self.xp = array_module(points)
        self.points, self.p, self.bound = points, p, bound

    def queries_per_block(self, k: int) -> int:
        query_bytes = 4 * len(self.points) + 16 * self.points.shape[1] + 256 * k
        return max(self.bound.least_queries, rows_per_block(query_bytes, self.xp, 12 * MIB))

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array] | None:
        """None if the bound rules out too few rows to be of use."""
        xp = self.xp
        n_queries = len(queries)
        scores = self._grouped_scores(queries, k)  # (queries, members of a group, groups)
        n_groups = scores.shape[2]
        lowest = scores.min(axis=1)

        _, group = smallest_in_table(lowest.copy(), k + SPARE)
        query, group = xp.arange(n_queries).repeat(k + SPARE), group.ravel()
        row = scores[query, :, group].argmin(axis=1) * n_groups + group
        distance = pair_distances(self.points, queries, row, query, self.p)
        radius = xp.sort(distance.reshape(n_queries, -1), axis=1)[:, k - 1] * MARGIN

        limit = self.bound.limit(queries, radius).astype(scores.dtype)[:, None]
        query, group = _true_cells(lowest < limit)
        pair, member = _true_cells(scores[query, :, group] < limit.take(query, axis=0))
        if self._is_too_long(len(pair), n_queries, k):
            return None
        query, row = query.take(pair), member * n_groups + group.take(pair)
        distance = pair_distances(self.points, queries, row, query, self.p)
        return smallest_in_list(distance, row, query, n_queries, k)

    def _is_too_long(self, n_pairs: int, n_queries: int, k: int) -> bool:
        n_rows = len(self.points)
        usual = 8 * k + self.bound.tolerated_share * n_rows
        return n_pairs > n_queries * usual + n_rows / 8  # one odd query is no reason to give up

    def _grouped_scores(self, queries: Array, k: int) -> Array:
        """Row r is member r // n_groups of group r % n_groups. Empty places score infinity."""
        n_rows = len(self.points)
        size = max(1, min(LARGEST_GROUP, math.isqrt(n_rows // k) // 2))
        scores = self.xp.empty((len(queries), n_rows + -n_rows % size), self.bound.dtype)
        self.bound.score(queries, out=scores[:, :n_rows])
        scores[:, n_rows:] = self.xp.inf
        return scores.reshape(len(queries), size, -1)


def _true_cells(mask: Array) -> tuple[Array, Array]:
    """`mask.nonzero()` for a table. The flat search is many times faster."""
    place = array_module(mask).flatnonzero(mask)
    return place // mask.shape[1], place % mask.shape[1]
