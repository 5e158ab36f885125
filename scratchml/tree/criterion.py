"""What the search for splits needs from a measure of impurity.

The gain of a cut is the impurity that it removes from its node:

    gain = impurity(node) − l · impurity(left) − r · impurity(right)

where l and r are the shares of the node's weight that go left and right. A criterion is built
afresh for each level. It describes the nodes, and gives the gain of every cut at once.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from scratchml.backend import Array, array_module
from scratchml.tree.level import ONE, Level, fixed_point, left_and_right

NO_CUT = -1.0  # the gain of a cut that may not be made
TIE = 1e-13  # gains are of order 1, so a difference below this is rounding

Scorer: TypeAlias = Callable[[Array], Array]  # sorted tags → gains
Measure: TypeAlias = Callable[[Level], "Criterion"]


class Criterion:
    level: Level
    value: Array  # (nodes, outputs, classes): what each node predicts
    impurity: Array  # (nodes,)
    mixed: Array  # (nodes,): whether its targets differ at all
    scale: Array  # (nodes,): gains come in units of scale², which makes them of order 1
    tags: Array  # (rows,): all that must be known of a row after sorting; by default its position
    n_tags: int

    def __init__(self, level: Level) -> None:
        self.level, self.tags, self.n_tags = level, level.positions, len(level.rows)

    def scorer(self) -> Scorer:
        """A function from the sorted tags to the gain of each cut, both (features, rows).

        Whatever is the same for all features is worked out here, once.
        """
        raise NotImplementedError


def is_cut(gain: Array) -> Array:
    return gain > NO_CUT / 2


def first_best(gains: Array) -> tuple[Array, Array]:
    """The first feature to tie with the best, and its gain: (features, nodes) → (nodes,)."""
    feature = (gains >= gains.max(axis=0) - TIE).argmax(axis=0)
    return feature, gains[feature, array_module(gains).arange(len(feature))]


def fixed_shares(level: Level) -> Array:
    """Each row's share of its node in fixed point, where none may round to nothing."""
    return level.xp.maximum(fixed_point(level.shares), 1)


def from_sides(level: Level, shares: Array, formula: Callable[[Array], Any]) -> Callable[..., Any]:
    """A function from the sorted tags to `formula((l, r))` at each cut, given `fixed_shares`.

    With weights, a row's tag must be its position. Without, l and r do not depend on the feature.
    """
    totals = level.sum(shares)

    def evaluate(sorted_shares: Array) -> Any:
        sides = left_and_right(sorted_shares, totals, level.node)  # (2, features, rows)
        return formula(level.xp.maximum(sides, 1) / ONE)  # a node's last cut would have r = 0

    if level.weighted:
        return lambda tags: evaluate(shares.take(tags))
    same_in_any_order = evaluate(shares[None])
    return lambda tags: same_in_any_order
