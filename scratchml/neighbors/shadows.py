"""Euclidean neighbours of images and the like: skip most rows by looking at their shadows.

Project the rows onto a few orthonormal axes. Shadows are never farther apart than the rows:

    ‖Aᵀq − Aᵀx‖ ≤ ‖q − x‖

Images vary mostly along a few dozen directions, so with those as the axes most distant rows have
distant shadows too, at a small part of the cost. Group rows with similar shadows (the leaves of a
k-d tree). A query then needs the full product of product_bound.py only for the groups that hold a
shadow within its radius, about one in ten. The rest is the two steps of shortlist.py.

The worst case is still O(n·d) per query. The answer is that of tests/reference/neighbors.py.
"""

import itertools
import math

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.neighbors.kd_tree import KDTree
from scratchml.neighbors.product_bound import FAR, ProductBound
from scratchml.neighbors.ranking import places_of_smallest, true_cells
from scratchml.neighbors.shortlist import Finalists, best_members, is_too_long
from scratchml.numerics.blocks import MIB, row_blocks, rows_per_block

FLOAT32_EPSILON = 2.0**-23
N_AXES = 48
LEAST_SHARE = 0.6  # of the rows' spread, that the axes must hold to be of any use
N_SORTING_AXES = 8  # the k-d tree would hardly ever cut along the others
GROUP_SIZE = 256
N_FIRST_GROUPS = 2  # where step 1 looks for its k rows
MOST_VISITS = 0.3  # beyond this share of (query, group) pairs, one whole product is faster


class Shadows:
    def __init__(self, points: Array, fine: ProductBound) -> None:
        self.xp = array_module(points)
        self.points, self.fine = points, fine
        centred = fine.table[:, :-1]
        self.axes = _main_axes(centred)
        if self.axes is None:
            return
        shadows = centred @ self.axes
        tree = KDTree(shadows[:, :N_SORTING_AXES], p=2, leaf_size=GROUP_SIZE)
        self.rows = tree.rows.reshape(2**tree.depth, -1)  # (groups, members); −1 is an empty place
        self.smallest_group = int((self.rows >= 0).sum(axis=1).min())
        self.coarse = ProductBound(shadows.take(tree.rows, axis=0), 2, np.float32)

    def queries_per_block(self, k: int) -> int:
        """Many, since each block fetches nearly every group once."""
        n_rows, n_columns = self.points.shape
        return rows_per_block(n_rows + 16 * n_columns, self.xp, 160 * MIB)

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array] | None:
        """None if the shadows rule out too few rows to be of use."""
        if self.axes is None or k > self.smallest_group:
            return None
        centred, factors = self.fine.centred(queries), self.fine.factors(queries)
        shadows = centred @ self.axes
        lowest = self._lowest_coarse_scores(shadows)  # (groups, queries)
        first_rows = self._first_rows(factors, lowest, k)
        finalists = Finalists(self.points, queries, first_rows, p=2)

        reach = self._shadow_radius(centred, finalists.radius)
        group, query = true_cells(lowest < self.coarse.limit(shadows, reach))
        if len(group) > MOST_VISITS * lowest.size + len(lowest):
            return None
        limit = self.fine.limit(queries, finalists.radius).take(query)[:, None]
        pair, member = true_cells(self._fine_scores(factors, group, query) < limit)
        if is_too_long(len(pair), len(queries), k, len(self.points), self.fine):
            return None
        row, query = self.rows[group.take(pair), member], query.take(pair)
        is_new = (row >= 0) & (first_rows.take(query, axis=0) != row[:, None]).all(axis=1)
        return finalists.against(row[is_new], query[is_new])

    def _first_rows(self, factors: Array, lowest: Array, k: int) -> Array:
        """Step 1: the k rows with the lowest fine scores in each query's most promising groups."""
        xp = self.xp
        groups = places_of_smallest(lowest.T, N_FIRST_GROUPS)  # (queries, N_FIRST_GROUPS)
        order = xp.argsort(groups.ravel())
        scores = self._fine_scores(factors, groups.take(order), order // N_FIRST_GROUPS)
        scores = scores.take(xp.argsort(order), axis=0).reshape(*groups.shape, -1)
        xp.copyto(scores, xp.inf, where=(self.rows < 0).take(groups, axis=0))
        member, group = best_members(scores, groups, k)
        return self.rows[group, member]

    def _shadow_radius(self, centred: Array, radius: Array) -> Array:
        """How far the shadow of a row within `radius` can be, once projecting has rounded both."""
        radius = radius * self.fine.scale
        size = 2 * self.xp.linalg.norm(centred, axis=1) + radius + 1 / FAR
        return radius + centred.shape[1] * math.sqrt(N_AXES) * FLOAT32_EPSILON * size

    def _lowest_coarse_scores(self, shadows: Array) -> Array:
        n_groups, size = self.rows.shape
        factors = self.coarse.factors(shadows).T
        lowest = self.xp.empty((n_groups, len(shadows)), np.float32)
        for block in row_blocks(n_groups, 4 * size * len(shadows), self.xp):
            scores = self.coarse.table[block.start * size : block.stop * size] @ factors
            lowest[block] = scores.reshape(-1, size, len(shadows)).min(axis=1)
        return lowest

    def _fine_scores(self, factors: Array, group: Array, query: Array) -> Array:
        """The scores of the rows of group[i] for query[i]. `group` must be sorted, so that one
        product can serve all the visitors of a group."""
        xp = self.xp
        edges = xp.searchsorted(group, xp.arange(len(self.rows) + 1)).tolist()
        scores = xp.empty((len(group), self.rows.shape[1]), np.float32)
        for i, (start, stop) in enumerate(itertools.pairwise(edges)):
            if start < stop:
                members = self.fine.table.take(xp.maximum(self.rows[i], 0), axis=0)
                visitors = factors.take(query[start:stop], axis=0)
                xp.matmul(visitors, members.T, out=scores[start:stop])
        return scores


def _main_axes(centred: Array) -> Array | None:
    """Orthonormal axes, (columns, N_AXES), that hold most of the rows' spread, if there are any.

    Power iteration on a sample, started from some of its rows, comes close to the principal axes.
    """
    xp = array_module(centred)
    sample = centred[:: max(1, len(centred) // 1000)]
    sample = sample / (xp.linalg.norm(sample, axis=1, keepdims=True) + 1e-6)  # one vote per row
    axes = sample[:: len(sample) // N_AXES][:N_AXES].T
    for _ in range(2):
        axes, _ = xp.linalg.qr(sample.T @ (sample @ axes))
    share = xp.square(sample @ axes).sum() / (xp.square(sample).sum() + 1e-6)
    return None if share < LEAST_SHARE else axes
