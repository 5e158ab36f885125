"""Euclidean neighbours of images and the like: rule out most rows from a projection of them.

Project the rows onto a few orthonormal axes A. Projections are never farther apart than their rows:

    ‖Aᵀq − Aᵀx‖ ≤ ‖q − x‖

Images vary mostly along a few dozen directions. With those as the axes, most distant rows have
distant projections too, which are far cheaper to compare. Put rows with similar projections into
groups, the leaves of a k-d tree. The two steps of shortlist.py then become:

1. Measure a few rows whose projections are near the query's. That gives a radius.
2. Visit only the groups with a projection inside that radius, about one in ten, and score their
   rows with the full product of product_bound.py.

The worst case is still O(n·d) per query.
"""

import itertools
import math
from collections.abc import Callable

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.neighbors.fast.kd_tree import KDTree
from scratchml.neighbors.fast.product_bound import FAR, ProductBound
from scratchml.neighbors.fast.refine import lowest_columns, radius_from, true_cells
from scratchml.neighbors.fast.shortlist import most_candidates
from scratchml.numerics.blocks import MIB, row_blocks, rows_per_block

N_AXES = 48
N_SORTING_AXES = 8  # the first axes, along which the rows are grouped
GROUP_SIZE = 256
N_GUESSED_GROUPS = 4  # where step 1 looks
LEAST_VARIANCE = 0.6  # the axes are of no use unless they hold this share of the variance
MOST_VISITS = 0.4  # beyond this share of all (group, query) pairs, one whole product is faster


class Projection:
    def __init__(self, X: Array) -> None:
        xp = self.xp = array_module(X)
        n, d = X.shape
        self.X = X
        self.fine = ProductBound(X, 2, np.float32)  # scores whole rows
        self.axes = _main_axes(self.fine.centred(X[:: max(1, n // 1000)]))
        if self.axes is None:
            return
        projected = xp.empty((n, N_AXES), np.float32)
        for block in row_blocks(n, 4 * d, xp, MIB // 2):
            projected[block] = self.fine.centred(X[block]) @ self.axes

        tree = KDTree(projected[:, :N_SORTING_AXES], p=2, leaf_size=GROUP_SIZE)
        self.rows = tree.rows.reshape(2**tree.depth, -1)  # (groups, members); −1 is an empty place
        self.smallest_group = int((self.rows >= 0).sum(axis=1).min())
        self.coarse = ProductBound(projected[tree.rows], 2, np.float32)  # scores projections

    def queries_per_block(self, k: int) -> int:
        """Many, since each block fetches nearly every group once."""
        return rows_per_block(16 * self.X.shape[1], self.xp, 48 * MIB)

    def candidates(self, Q: Array, k: int) -> tuple[Array, Array] | None:
        if self.axes is None or 2 * k > self.smallest_group:
            return None
        centred = self.fine.centred(Q)
        projected = centred @ self.axes
        lowest = self._lowest_coarse_scores(projected)  # (groups, queries)

        # Step 1. Projections can mislead, so take some spare guesses.
        radius = radius_from(self.X, Q, self._guess(projected, lowest, 2 * k), k, p=2)

        # Step 2.
        limit = self.coarse.limit(projected, self._projected_radius(centred, radius))
        group, query = true_cells(lowest < limit)
        if len(group) > MOST_VISITS * lowest.size + len(lowest):
            return None
        return self._visit(group, query, Q, radius, k)

    def _lowest_coarse_scores(self, projected: Array) -> Array:
        """The best score among each group's projections, for each query."""
        n_groups, size = self.rows.shape
        factors = self.coarse.factors(projected).T
        lowest = self.xp.empty((n_groups, len(projected)), np.float32)
        for block in row_blocks(n_groups, 4 * size * len(projected), self.xp):
            scores = self.coarse.table[block.start * size : block.stop * size] @ factors
            lowest[block] = scores.reshape(-1, size, len(projected)).min(axis=1)
        return lowest

    def _guess(self, projected: Array, lowest: Array, count: int) -> Array:
        """Step 1: the rows with the nearest projections in each query's most promising groups."""
        xp, n_queries = self.xp, len(projected)
        groups = lowest_columns(lowest.T, N_GUESSED_GROUPS)  # (queries, N_GUESSED_GROUPS)
        order = xp.argsort(groups.ravel())
        tables = self.coarse.table.reshape(*self.rows.shape, -1)
        visits = groups.take(order), order // N_GUESSED_GROUPS
        scores = self._scores(lambda i: tables[i], self.coarse.factors(projected), *visits)
        scores = scores.take(xp.argsort(order), axis=0).reshape(n_queries, -1)
        rows = self.rows.take(groups, axis=0).reshape(n_queries, -1)
        xp.copyto(scores, xp.inf, where=rows < 0)
        return xp.take_along_axis(rows, lowest_columns(scores, count), axis=1)

    def _projected_radius(self, centred: Array, radius: Array) -> Array:
        """How far off the projection of a row within `radius` can be, allowing for rounding.

        Each of its coordinates is a dot product, so the reasoning of ProductBound.limit holds.
        """
        radius = radius * self.fine.scale
        size = 2 * self.xp.linalg.norm(centred, axis=1) + radius + 1 / FAR
        n_roundings = (centred.shape[1] + 16) * math.sqrt(N_AXES)
        return radius + n_roundings * float(np.finfo(np.float32).eps) * size

    def _visit(
        self, group: Array, query: Array, Q: Array, radius: Array, k: int
    ) -> tuple[Array, Array] | None:
        """Step 2: each (query, row) of these visits whose fine score is below the limit."""
        xp = self.xp
        factors, limit = self.fine.factors(Q), self.fine.limit(Q, radius)
        queries, rows = [], []
        for block in row_blocks(len(group), 4 * self.rows.shape[1], xp, 8 * MIB):
            scores = self._scores(
                lambda i: self.fine.with_norms(self.rows[i]), factors, group[block], query[block]
            )
            visit, member = true_cells(scores < limit.take(query[block])[:, None])
            queries.append(query[block].take(visit))
            rows.append(self.rows[group[block].take(visit), member])
            if sum(map(len, rows)) > most_candidates(len(self.X), len(Q), k, self.fine):
                return None
        query, row = xp.concatenate(queries), xp.concatenate(rows)
        real = xp.flatnonzero(row >= 0)
        return query.take(real), row.take(real)

    def _scores(
        self, table_of: Callable[[int], Array], factors: Array, group: Array, query: Array
    ) -> Array:
        """The scores of the members of group[i] for query[i]: (visits, members).

        `group` must be sorted, so that one product can serve all the visitors of a group.
        """
        xp = self.xp
        edges = xp.searchsorted(group, xp.arange(len(self.rows) + 1)).tolist()
        scores = xp.empty((len(group), self.rows.shape[1]), np.float32)
        for i, (start, stop) in enumerate(itertools.pairwise(edges)):
            if start < stop:
                visitors = factors.take(query[start:stop], axis=0)
                xp.matmul(visitors, table_of(i).T, out=scores[start:stop])
        return scores


def _main_axes(sample: Array) -> Array | None:
    """Orthonormal axes, (features, N_AXES), that hold most of the variance, if there are any.

    Power iteration, started from some of the rows, comes close enough to the principal axes.
    """
    xp = array_module(sample)
    sample = sample - xp.median(sample[::32], axis=0)
    sample /= xp.linalg.norm(sample, axis=1, keepdims=True) + 1 / FAR  # so that no outlier decides
    axes = sample[:: len(sample) // N_AXES][:N_AXES].T
    for _ in range(2):
        axes, _ = xp.linalg.qr(sample.T @ (sample @ axes))
    share = xp.square(sample @ axes).sum() / len(sample)
    return axes if share > LEAST_VARIANCE else None
