"""Euclidean neighbours of images and the like: rule out most rows from a projection of them.

Project the rows onto a few orthonormal axes A, and call Aᵀx the shadow of x. Shadows are never
farther apart than their rows:

    ‖Aᵀq − Aᵀx‖ ≤ ‖q − x‖

Images vary mostly along a few dozen directions. With those as the axes, most distant rows have
distant shadows too, which are far cheaper to compare. Put rows with similar shadows into groups,
the leaves of a k-d tree. The two steps of shortlist.py then become:

1. Measure a few rows whose shadows are near the query's. That gives a radius.
2. Visit only the groups with a shadow inside that radius, about one in ten. Score their rows with
   the full product of product_bound.py, and measure those that it cannot rule out.

Only the shadows are stored. The worst case is still O(n·d) per query, and the answer is that of
tests/reference/neighbors.py.
"""

import itertools
import math
from collections.abc import Callable

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.neighbors.ranking import places_of_smallest, true_cells
from scratchml.neighbors.shortcuts.kd_tree import KDTree
from scratchml.neighbors.shortcuts.product_bound import FAR, ProductBound
from scratchml.neighbors.shortcuts.shortlist import Finalists, best_members, is_too_long
from scratchml.numerics.blocks import MIB, row_blocks, rows_per_block

N_AXES = 48
N_SORTING_AXES = 8  # the first axes, along which the rows are grouped
GROUP_SIZE = 256
N_GUESSED_GROUPS = 4  # where step 1 looks
LEAST_SPREAD = 0.6  # the axes are of no use unless they hold this share of the rows' spread
MOST_VISITS = 0.4  # beyond this share of all (group, query) pairs, one whole product is faster


class Projection:
    def __init__(self, points: Array) -> None:
        xp = self.xp = array_module(points)
        n_rows, n_columns = points.shape
        self.points = points
        self.fine = ProductBound(points, 2, np.float32)  # scores whole rows
        self.axes = _main_axes(self.fine.centred(points[:: max(1, n_rows // 1000)]))
        if self.axes is None:
            return
        shadows = xp.empty((n_rows, N_AXES), np.float32)
        for block in row_blocks(n_rows, 4 * n_columns, xp, MIB // 2):
            shadows[block] = self.fine.centred(points[block]) @ self.axes

        tree = KDTree(shadows[:, :N_SORTING_AXES], p=2, leaf_size=GROUP_SIZE)
        self.rows = tree.rows.reshape(2**tree.depth, -1)  # (groups, members); −1 is an empty place
        self.smallest_group = int((self.rows >= 0).sum(axis=1).min())
        self.coarse = ProductBound(shadows[tree.rows], 2, np.float32)  # scores shadows

    def queries_per_block(self, k: int) -> int:
        """Many, since each block fetches nearly every group once."""
        return rows_per_block(16 * self.points.shape[1], self.xp, 48 * MIB)

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array] | None:
        """None if the shadows rule out too few rows to be of use."""
        if self.axes is None or 2 * k > self.smallest_group:
            return None
        centred = self.fine.centred(queries)
        shadows = centred @ self.axes
        lowest = self._lowest_coarse_scores(shadows)  # (groups, queries)

        # Step 1.
        guesses = self._guess(shadows, lowest, 2 * k)  # shadows mislead, so take some spares
        finalists = Finalists(self.points, queries, guesses, k, p=2)

        # Step 2.
        reach = self._shadow_radius(centred, finalists.radius)
        group, query = true_cells(lowest < self.coarse.limit(shadows, reach))
        if len(group) > MOST_VISITS * lowest.size + len(lowest):
            return None
        found = self._visit(group, query, finalists)
        if found is None:
            return None
        row, query = found
        is_new = (row >= 0) & (guesses.take(query, axis=0) != row[:, None]).all(axis=1)
        return finalists.against(row[is_new], query[is_new])

    def _lowest_coarse_scores(self, shadows: Array) -> Array:
        """The best score among each group's shadows, for each query."""
        n_groups, size = self.rows.shape
        factors = self.coarse.factors(shadows).T
        lowest = self.xp.empty((n_groups, len(shadows)), np.float32)
        for block in row_blocks(n_groups, 4 * size * len(shadows), self.xp):
            scores = self.coarse.table[block.start * size : block.stop * size] @ factors
            lowest[block] = scores.reshape(-1, size, len(shadows)).min(axis=1)
        return lowest

    def _guess(self, shadows: Array, lowest: Array, count: int) -> Array:
        """Step 1: the rows with the nearest shadows in each query's most promising groups."""
        xp = self.xp
        groups = places_of_smallest(lowest.T, N_GUESSED_GROUPS)  # (queries, N_GUESSED_GROUPS)
        order = xp.argsort(groups.ravel())
        tables = self.coarse.table.reshape(*self.rows.shape, -1)
        factors = self.coarse.factors(shadows)
        scores = self._scores(
            lambda i: tables[i], factors, groups.take(order), order // N_GUESSED_GROUPS
        )
        scores = scores.take(xp.argsort(order), axis=0).reshape(*groups.shape, -1)
        xp.copyto(scores, xp.inf, where=(self.rows < 0).take(groups, axis=0))
        member, group = best_members(scores, groups, count)
        return self.rows[group, member]

    def _shadow_radius(self, centred: Array, radius: Array) -> Array:
        """How far off the shadow of a row within `radius` can be, once rounding has moved both.

        Each coordinate of a shadow is a dot product, so the reasoning of ProductBound.limit holds.
        """
        radius = radius * self.fine.scale
        size = 2 * self.xp.linalg.norm(centred, axis=1) + radius + 1 / FAR
        n_roundings = (centred.shape[1] + 16) * math.sqrt(N_AXES)
        return radius + n_roundings * float(np.finfo(np.float32).eps) * size

    def _visit(
        self, group: Array, query: Array, finalists: Finalists
    ) -> tuple[Array, Array] | None:
        """Step 2: each (row, query) of these visits whose fine score is below the limit."""
        queries = finalists.queries
        factors, limit = self.fine.factors(queries), self.fine.limit(queries, finalists.radius)
        rows, askers = [], []
        for block in row_blocks(len(group), 4 * self.rows.shape[1], self.xp, 8 * MIB):
            scores = self._scores(self._fine_table, factors, group[block], query[block])
            visit, member = true_cells(scores < limit.take(query[block])[:, None])
            rows.append(self.rows[group[block].take(visit), member])
            askers.append(query[block].take(visit))
            if is_too_long(sum(map(len, rows)), finalists, self.fine):
                return None
        return self.xp.concatenate(rows), self.xp.concatenate(askers)

    def _fine_table(self, group: int) -> Array:
        return self.fine.with_norms(self.rows[group])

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
    """Orthonormal axes, (columns, N_AXES), that hold most of the rows' spread, if there are any.

    Power iteration, started from some of the rows, comes close enough to the principal axes.
    """
    xp = array_module(sample)
    sample = sample - xp.median(sample[::32], axis=0)
    sample /= xp.linalg.norm(sample, axis=1, keepdims=True) + 1 / FAR  # so that no wild row decides
    axes = sample[:: len(sample) // N_AXES][:N_AXES].T
    for _ in range(2):
        axes, _ = xp.linalg.qr(sample.T @ (sample @ axes))
    share = xp.square(sample @ axes).sum() / len(sample)
    return axes if share > LEAST_SPREAD else None
