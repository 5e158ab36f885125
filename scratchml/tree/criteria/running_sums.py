"""Running sums through all the nodes of a level, without rounding.

What lies to the left of each cut is a running sum. Here these are always sums of integers, with
the fraction p stored in fixed point as p · 2⁵⁸, for three reasons: a large node leaves no rounding
error behind for the small node after it, two features that make the same cut get exactly the same
gain, and NumPy's `cumsum` is ten times as fast on integers as on floats.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.tree.level import Level

ONE = 2.0**58
TINY = float(np.finfo(np.float64).tiny)


def fixed_point(fractions: Array) -> Array:
    return (fractions * ONE).astype(np.int64)


def fixed_shares(level: Level) -> Array:
    """Each row's share of its node in fixed point, where none may round to nothing."""
    return level.xp.maximum(fixed_point(level.shares), 1)


def left_and_right(values: Array, totals: Array, group: Array) -> Array:
    """The sum of a group's values up to each position, and after it: (..., n) → (2, ..., n).

    Groups are contiguous, and add up to `totals`. The running sum passes through all of them and
    may overflow on the way, but the difference of two wrapped integers is still exact.
    """
    xp = array_module(values)
    sums = xp.empty((2, *values.shape), dtype=values.dtype)
    xp.subtract(totals.cumsum()[group], values.cumsum(axis=-1), out=sums[1])
    xp.subtract(totals[group], sums[1], out=sums[0])
    return sums


def function_of_sides(level: Level, formula: Callable[[Array], Any]) -> Callable[[Array], Any]:
    """A function from the sorted tags to `formula((l, r))` at each cut.

    l and r are the shares of the node's weight on the two sides. Without weights they do not depend
    on the feature, and are worked out once. With weights, a row's tag must be its position.
    """
    shares = fixed_shares(level)
    totals = level.sum(shares)

    def evaluate(sorted_shares: Array) -> Any:
        sides = left_and_right(sorted_shares, totals, level.node)  # (2, features, rows)
        return formula(level.xp.maximum(sides, 1) / ONE)  # a node's last cut would have r = 0

    if level.weighted:
        return lambda tags: evaluate(shares.take(tags))
    same_in_any_order = evaluate(shares[None])
    return lambda tags: same_in_any_order
