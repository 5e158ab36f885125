"""The gain of every cut, for a regression tree.

A node predicts the mean ȳ of its targets, and its impurity is their variance. With pᵢ the share of
the node's weight that row i has, cutting after the first k rows lowers the variance by

    gain(k) = Sₖ² / (l · r),    Sₖ = Σ_{i≤k} pᵢ · (yᵢ − ȳ)

so one running sum scores every threshold at once: O(n) per feature, where trying each cut in turn
(tests/reference/tree.py) costs O(n²). Each node centres and scales its own targets first, so a
step of 1 in targets near 10¹⁰ is found as surely as any other.
"""

from functools import cached_property

import numpy as np

from scratchml.backend import Array
from scratchml.tree.criterion import Criterion
from scratchml.tree.level import ONE, Level, fixed_point


class SquaredError(Criterion):
    """For `targets` of shape (outputs, all rows). Several outputs average their gains."""

    def __init__(self, targets: Array, level: Level) -> None:
        self.level, self.tags, self.n_tags = level, level.positions, len(level.rows)
        y = targets.take(level.rows, axis=1)  # (outputs, rows)
        self.mixed = (level.max(y) > -level.max(-y)).any(axis=0)

        mean = level.sum(level.shares * y)
        errors = y - mean.take(level.node, axis=1)
        rounding = level.sum(level.shares * errors)  # what the first pass got wrong
        errors -= rounding.take(level.node, axis=1)
        self.value = (mean + rounding).T[:, :, None]

        self._pulls = level.shares * errors  # pᵢ · (yᵢ − ȳ)
        self.scale = level.sum(abs(self._pulls).max(axis=0)) + np.finfo(float).tiny
        with np.errstate(over="ignore"):  # a variance above 10³⁰⁸ is only reported, never used
            self.impurity = level.sum(self._pulls * errors).sum(axis=0) / len(y)

    @cached_property
    def _scaled_pulls(self) -> Array:
        level = self.level
        pulls = fixed_point(self._pulls / self.scale[level.node])
        pulls[:, level.starts] -= level.sum(pulls)  # so S is exactly 0 when a new node starts
        return pulls

    def gains(self, tags: Array, sides: Array) -> Array:
        first, *others = (pulls.take(tags).cumsum(axis=1) for pulls in self._scaled_pulls)
        squares = self.level.xp.square(first, dtype=float)
        for sums in others:
            squares += self.level.xp.square(sums, dtype=float)
        squares /= sides[0] * sides[1] * (len(self._pulls) * ONE**2)
        return squares
