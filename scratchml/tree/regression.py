"""The gain of every cut, for a regression tree.

A node predicts the mean ȳ of its targets, and its impurity is their variance. With pᵢ the share of
the node's weight that row i has, cutting after the first k rows lowers the variance by

    gain(k) = Sₖ² / (l · r),    Sₖ = Σ_{i≤k} pᵢ · (yᵢ − ȳ)

so one running sum scores every threshold at once: O(n) per feature, where trying each cut in turn
(tests/reference/tree.py) costs O(n²). Each node centres and scales its own targets first, so a
step of 1 in targets near 10¹⁰ is found as surely as any other.
"""

import numpy as np

from scratchml.backend import Array
from scratchml.tree.criterion import Criterion, Scorer, fixed_shares, from_sides
from scratchml.tree.level import ONE, TINY, Level, fixed_point


class SquaredError(Criterion):
    """For `targets` of shape (outputs, all rows). Several outputs average their gains."""

    def __init__(self, targets: Array, level: Level) -> None:
        super().__init__(level)
        y = targets.take(level.rows, axis=1)  # (outputs, rows)

        changes = (y != y.take(level.starts[level.node], axis=1)).sum(axis=0)
        self.mixed = level.sum(changes) > 0

        mean = level.sum(level.shares * y)
        errors = y - mean.take(level.node, axis=1)
        rounding = level.sum(level.shares * errors)  # what the first mean was out by
        errors -= rounding.take(level.node, axis=1)
        self.value = (mean + rounding).T[:, :, None]

        self.pulls = level.shares * errors  # pᵢ · (yᵢ − ȳ)
        self.scale = level.sum(abs(self.pulls)).max(axis=0) + TINY
        with np.errstate(over="ignore"):  # a variance above 10³⁰⁸ is reported, but never used
            self.impurity = level.sum(self.pulls * errors).sum(axis=0) / len(y)

    def scorer(self) -> Scorer:
        level = self.level
        pulls = fixed_point(self.pulls / self.scale[level.node])
        pulls[:, level.starts] -= level.sum(pulls)  # so S is exactly 0 again when a node ends
        unit = 1 / (len(pulls) * ONE**2)
        factor = from_sides(level, fixed_shares(level), lambda sides: unit / (sides[0] * sides[1]))

        def squared_sums(output: int, tags: Array) -> Array:
            sums = pulls[output].take(tags).cumsum(axis=1).astype(float)
            sums *= sums
            return sums

        def gains(tags: Array) -> Array:
            squares = squared_sums(0, tags)
            for output in range(1, len(pulls)):
                squares += squared_sums(output, tags)
            squares *= factor(tags)
            return squares

        return gains
