"""What the search for splits needs from a measure of impurity.

The gain of a cut is the impurity that it removes from its node:

    gain = impurity(node) − l · impurity(left) − r · impurity(right)

where l and r are the shares of the node's weight that go left and right. A criterion is built
afresh for each level. It describes the nodes, and gives the gain of every cut at once.
"""

from functools import cached_property

from scratchml.backend import Array, array_module
from scratchml.tree.level import ONE, Level, fixed_point

NO_CUT = -1e30  # the gain of a cut that may not be made


class Criterion:
    level: Level
    value: Array  # (nodes, outputs, classes): what each node predicts
    impurity: Array  # (nodes,)
    mixed: Array  # (nodes,): whether its targets differ at all
    scale: Array | float = 1.0  # gains come in units of scale²
    tags: Array  # (rows,): what must be known about a row once it has been sorted
    n_tags: int

    def gains(self, tags: Array, sides: Array) -> Array:
        """The gain of each cut, from the tags in the order of each feature: (features, rows)."""
        raise NotImplementedError

    def sides(self, tags: Array) -> Array:
        """The shares l and r of each cut: (2, features, rows), or (2, 1, rows) without weights.

        With weights, a row's tag must be its position.
        """
        return self._sides(self.units.take(tags)) if self.level.weighted else self._even_sides

    @cached_property
    def units(self) -> Array:
        """Each row's share of its node in fixed point, where none may round to nothing."""
        return self.level.xp.maximum(fixed_point(self.level.shares), 1)

    @cached_property
    def _even_sides(self) -> Array:
        return self._sides(self.units[None])

    def _sides(self, units: Array) -> Array:
        level = self.level
        sides = left_and_right(units, level.sum(self.units), level.node)
        return level.xp.maximum(sides, 1) / ONE  # a node's last cut has nothing on its right


def left_and_right(values: Array, totals: Array, group: Array) -> Array:
    """The sum of the values up to each position in its group, and of those after it: (2, ...).

    Groups are contiguous, and add up to `totals`. The running sum passes through all of them and
    may overflow on the way, but the difference of two wrapped integers is still exact.
    """
    xp = array_module(values)
    sums = xp.empty((2, *values.shape), dtype=values.dtype)
    xp.subtract(totals.cumsum()[group], values.cumsum(axis=-1), out=sums[1])
    xp.subtract(totals[group], sums[1], out=sums[0])
    return sums
