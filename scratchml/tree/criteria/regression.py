"""The gain of every cut, for a regression tree.

A node predicts the mean ȳ of its targets, and its impurity is their variance. With pᵢ the share of
the node's weight that row i has, cutting after the first k rows lowers the variance by

    gain(k) = Sₖ² / (l · r),    Sₖ = Σ_{i≤k} pᵢ · (yᵢ − ȳ),    l = Σ_{i≤k} pᵢ,    r = 1 − l

because the two sides' means lie Sₖ / l and −Sₖ / r from ȳ, and the variance of those means is what
the cut removes. So one running sum scores every threshold at once: O(n) per feature, where trying
each cut in turn (tests/reference/tree.py) costs O(n²). Each node centres and scales its own targets
first, so a step of 1 in targets near 10¹⁰ is found as surely as any other.
"""

import numpy as np

from scratchml.backend import Array
from scratchml.tree.criteria.base import Criterion, GainFunction
from scratchml.tree.criteria.running_sums import ONE, TINY, fixed_point, function_of_sides
from scratchml.tree.level import Level


class SquaredError(Criterion):
    """For `targets` of shape (outputs, all rows). Several outputs average their gains."""

    def __init__(self, targets: Array, level: Level) -> None:
        super().__init__(level)
        y = targets.take(level.rows, axis=1)  # (outputs, rows)

        differs_from_first = (y != y.take(level.starts[level.node], axis=1)).sum(axis=0)
        self.is_mixed = level.sum(differs_from_first) > 0

        mean = level.sum(level.shares * y)
        errors = y - mean.take(level.node, axis=1)
        rounding = level.sum(level.shares * errors)  # what the first mean was out by
        errors -= rounding.take(level.node, axis=1)
        self.value = (mean + rounding).T[:, :, None]

        self.terms = level.shares * errors  # pᵢ · (yᵢ − ȳ)
        self.scale = level.sum(abs(self.terms)).max(axis=0) + TINY
        with np.errstate(over="ignore"):  # a variance above 10³⁰⁸ is reported, but never used
            self.impurity = level.sum(self.terms * errors).sum(axis=0) / len(y)

    def gain_function(self) -> GainFunction:
        level = self.level
        terms = fixed_point(self.terms / self.scale[level.node])
        terms[:, level.starts] -= level.sum(terms)  # so S is exactly 0 again when a node ends
        unit = 1 / (len(terms) * ONE**2)  # averages the outputs, and undoes the fixed point
        over_l_r = function_of_sides(level, lambda sides: unit / (sides[0] * sides[1]))

        def s_squared(output: int, tags: Array) -> Array:
            s = terms[output].take(tags).cumsum(axis=1).astype(float)
            s *= s
            return s

        def gains(tags: Array) -> Array:
            result = s_squared(0, tags)
            for output in range(1, len(terms)):
                result += s_squared(output, tags)
            result *= over_l_r(tags)
            return result

        return gains
