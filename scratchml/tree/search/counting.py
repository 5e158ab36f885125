"""The best score of each feature in each node, by counting instead of sorting.

A pixel has only 256 values, so a node of 10,000 images has at most 255 cuts on it. One pass over
the rows fills a table of how many of each class have each value, and running sums along that table
give the class counts on both sides of every cut. Nothing is binned: the gains are those that
sorting finds. The cost per feature is O(rows + nodes · classes · values), which beats sorting in a
large node and loses in a small one.
"""

import numpy as np

from scratchml.backend import Array
from scratchml.tree.criteria.base import Criterion
from scratchml.tree.criteria.classification import ClassCriterion
from scratchml.tree.limits import Limits

CELLS_PER_ROW = 4  # about this many cells of the table cost as much as sorting one row


def rows_worth_counting(criterion: Criterion, n_ranks: int) -> float:
    """The size from which a node is counted faster than it is sorted."""
    if isinstance(criterion, ClassCriterion) and not criterion.level.weighted:
        return (criterion.n_classes + 3) * n_ranks / CELLS_PER_ROW  # totals cost three classes
    return np.inf


class CountedCuts:
    def __init__(self, criterion: ClassCriterion, n_ranks: int, limits: Limits) -> None:
        self.criterion, self.n_ranks, self.limits = criterion, n_ranks, limits
        self.xp = criterion.level.xp
        self.first_cell = criterion.groups() * n_ranks  # (rows,)
        self.phi_of = criterion.formula.phi(self.xp.arange(len(self.first_cell) + 1, dtype=float))

    def best_scores(self, ranks: Array) -> Array:
        """As in sorting.py: (features, rows) → (features, nodes)."""
        xp, criterion = self.xp, self.criterion
        left = self._count(ranks).cumsum(axis=-1)  # (features, classes, nodes, values)
        right = left[..., -1:] - left
        n_left = left.sum(axis=1)  # (features, nodes, values)
        n_right = n_left[..., -1:] - n_left

        remaining = self._weighted_impurity(left, n_left) + self._weighted_impurity(right, n_right)
        gains = criterion.impurity[:, None] - remaining / criterion.level.node_weight[:, None]
        gains /= criterion.unit[:, None]
        allowed = xp.minimum(n_left, n_right) >= self.limits.min_leaf_rows
        return xp.where(allowed, 1 + gains, 0).max(axis=-1)

    def _count(self, ranks: Array) -> Array:
        xp = self.xp
        counts = xp.zeros((len(ranks), *self.criterion.counts.shape, self.n_ranks), dtype=np.intp)
        cells = self.first_cell + ranks
        cells += xp.arange(0, counts.size, counts[0].size)[:, None]
        xp.add.at(counts.ravel(), cells.ravel(), 1)
        return counts

    def _weighted_impurity(self, counts: Array, total: Array) -> Array:
        """w · impurity = a − b · Φ (see criteria/classification.py), with φ read from a table."""
        a, b = self.criterion.formula.coefficients(self.xp.maximum(total, 1.0))
        return a - b * self.phi_of.take(counts).sum(axis=1)
