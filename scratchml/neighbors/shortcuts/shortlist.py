"""Nearest neighbours in many columns: score every row roughly, and measure only a shortlist.

A *bound* (product_bound.py, grid_bound.py) gives each row a score that is far cheaper than its
distance, and makes one promise:

    distance(query, row) ≤ radius   ⟹   score(query, row) < limit(query, radius)

1. Measure the k rows with the lowest scores. The farthest of them gives a radius that the true
   neighbours cannot lie beyond.
2. Measure every other row whose score is below the limit for that radius. Usually there is none.

So rough scores can make the shortlist long, but never the answer wrong.

Picking out the low scores would take longer than computing them. So the rows are dealt into groups
like cards, one quick pass finds each group's lowest score, and only the groups where that is low
are looked into. The cost is still O(n·d) per query, as in tests/reference/neighbors.py, but with a
far smaller constant.
"""

import math
from typing import Protocol

from scratchml.backend import Array, array_module
from scratchml.neighbors.distances import MARGIN, distances_to_rows
from scratchml.neighbors.ranking import places_of_smallest, smallest_in_list, true_cells
from scratchml.numerics.blocks import MIB, rows_per_block

LARGEST_GROUP = 32


class Bound(Protocol):
    least_queries: int  # the smallest block that is scored efficiently
    tolerated_share: float  # with more of the rows on a shortlist, a finer method is faster

    def scores(self, queries: Array, n_places: int) -> Array:
        """A new array (n_places, queries) that starts with the scores of all the rows."""

    def limit(self, queries: Array, radius: Array) -> Array:
        """For each query, a score that no row within its radius reaches."""


class Shortlist:
    def __init__(self, points: Array, p: float, bound: Bound) -> None:
        self.xp = array_module(points)
        self.points, self.p, self.bound = points, p, bound

    def queries_per_block(self, k: int) -> int:
        query_bytes = 4 * len(self.points) + 16 * self.points.shape[1] + 256 * k
        return max(self.bound.least_queries, rows_per_block(query_bytes, self.xp, 6 * MIB))

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array] | None:
        """None if the bound rules out too few rows to be of use."""
        scores = self._grouped_scores(queries, k)  # (members of a group, groups, queries)
        _, n_groups, n_queries = scores.shape
        lowest = scores.min(axis=0)
        scores = scores.T  # so that scores[query, group] is a group's members

        # Step 1. The k lowest scores are inside the k groups with the lowest minima.
        every_query = self.xp.arange(n_queries)[:, None]
        groups = places_of_smallest(lowest.T, k)
        member, group = best_members(scores[every_query, groups], groups, k)
        finalists = Finalists(self.points, queries, member * n_groups + group, k, self.p)
        scores[every_query, group, member] = self.xp.inf  # struck out: measured already

        # Step 2.
        limit = self.bound.limit(queries, finalists.radius)
        group, query = true_cells(lowest < limit)
        if is_too_long(len(group), finalists, self.bound):  # no need to look inside
            return None
        pair, member = true_cells(scores[query, group] < limit.take(query)[:, None])
        if is_too_long(len(pair), finalists, self.bound):
            return None
        return finalists.against(member * n_groups + group.take(pair), query.take(pair))

    def _grouped_scores(self, queries: Array, k: int) -> Array:
        """Row r is member r // n_groups of group r % n_groups. Empty places score infinity."""
        n_rows = len(self.points)
        size = max(1, min(LARGEST_GROUP, math.isqrt(n_rows // k) // 2))
        scores = self.bound.scores(queries, n_places=n_rows + -n_rows % size)
        scores[n_rows:] = self.xp.inf
        return scores.reshape(size, -1, len(queries))


def best_members(scores: Array, groups: Array, k: int) -> tuple[Array, Array]:
    """The member and group of each query's k lowest `scores` (queries, groups, members)."""
    n_queries, _, size = scores.shape
    place = places_of_smallest(scores.reshape(n_queries, -1), k)
    return place % size, array_module(scores).take_along_axis(groups, place // size, axis=1)


class Finalists:
    """The measured rows of step 1, from row numbers of shape (queries, k or more)."""

    def __init__(self, points: Array, queries: Array, rows: Array, k: int, p: float) -> None:
        xp = array_module(rows)
        self.points, self.queries, self.k, self.p = points, queries, k, p
        every_query = xp.arange(len(rows))
        table = distances_to_rows(points, rows, queries, every_query, p)
        self.radius = xp.sort(table, axis=1)[:, k - 1] * MARGIN
        self.distance, self.row = table.ravel(), rows.ravel()
        self.query = every_query.repeat(rows.shape[1])

    def against(self, row: Array, query: Array) -> tuple[Array, Array]:
        """Measure the challengers of step 2, and return the k nearest of all."""
        xp = array_module(row)
        distance = distances_to_rows(self.points, row[:, None], self.queries, query, self.p)[:, 0]
        return smallest_in_list(
            xp.concatenate([self.distance, distance]),
            xp.concatenate([self.row, row]),
            xp.concatenate([self.query, query]),
            len(self.queries),
            self.k,
        )


def is_too_long(n_challengers: int, finalists: Finalists, bound: Bound) -> bool:
    n_rows, n_queries = len(finalists.points), len(finalists.queries)
    per_query = 8 * finalists.k + bound.tolerated_share * n_rows
    return n_challengers > n_queries * per_query + n_rows / 8  # allowing for one odd query
