"""The gain of every cut, at a cost that does not depend on the number of classes.

On each side of a cut, w · impurity = a − b · Φ, where Φ = Σ_c φ(w_c) (see classification.py).
Moving the cut past one row changes one term of Φ, that of the row's own class:

    classes in the feature's order      A  B  A  A  B
    count of that class so far, j       1  1  2  3  2
    step of gini's Φ, j² − (j − 1)²     1  1  3  5  3
    Φ on the left                       1  2  5 10 13      13 = 3² + 2²

So Φ is a running sum of steps: O(n) per feature. Counting every class for each cut in turn
(tests/reference/tree.py) costs O(n²).
"""

from collections.abc import Callable

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.tree.criteria.base import GainFunction
from scratchml.tree.criteria.classification import ClassCriterion
from scratchml.tree.criteria.running_sums import (
    ONE,
    fixed_point,
    fixed_shares,
    function_of_sides,
    left_and_right,
)
from scratchml.tree.level import flat_index


class ManyClasses(ClassCriterion):
    def gain_function(self) -> GainFunction:
        shares = fixed_shares(self.level)
        class_shares = self.sum_by_group(shares, np.int64)  # (classes, nodes)
        steps = self._step_function(shares, class_shares.ravel())
        restart = self._restart(class_shares)
        offset_and_slopes = function_of_sides(self.level, self._offset_and_slopes)

        def gains(tags: Array) -> Array:
            phi = steps(tags).cumsum(axis=2)  # (2, features, rows): Φ on the left and the right
            phi += restart
            offset, slopes = offset_and_slopes(tags)
            terms = phi * slopes
            return terms[0] + terms[1] + offset

        return gains

    def _offset_and_slopes(self, sides: Array) -> tuple[Array, Array]:
        """The gain is linear in each side's Φ: impurity − Σ (a − b · Φ), in the node's unit."""
        a, b = self.formula.coefficients(sides)
        impurity, unit = self.impurity[self.level.node], self.unit[self.level.node]
        return (impurity - (a[0] + a[1])) / unit, b / (ONE * unit)

    def _restart(self, class_shares: Array) -> Array:
        """What to add to the running sums, so that each node starts with all its Φ on the right."""
        whole = self._fixed_phi(class_shares).sum(axis=0)  # (nodes,)
        reached = whole.cumsum()
        per_node = self.level.xp.concatenate([whole - reached, reached]).reshape(2, 1, -1)
        return per_node.take(self.level.node, axis=2)

    def _step_function(self, shares: Array, class_shares: Array) -> Callable[[Array], Array]:
        """A function from the sorted tags to the change in each side's Φ as the cut passes a row.

        That depends on how much of the row's class has gone before it. So gather each class,
        keeping its order, take running sums there, and put the results back.
        """
        by_class = self._by_class(self.labels[None])[0]
        group = self.groups()[by_class]

        def steps(gathered_shares: Array) -> Array:
            after = left_and_right(gathered_shares, class_shares, group)
            before = after.copy()
            before[0] -= gathered_shares
            before[1] += gathered_shares
            return (self._fixed_phi(after) - self._fixed_phi(before)).reshape(2, -1)

        def weighted_steps(tags: Array) -> Array:
            order = self._by_class(self.labels.take(tags))
            back = _inverse(order, self.level.xp.arange(order.size).reshape(order.shape))
            return steps(shares.take(tags.take(order))).take(back, axis=1)

        if self.level.weighted:
            return weighted_steps
        # Without weights, the j-th row of a class makes the same step whatever the feature.
        same_steps = steps(shares[by_class])
        positions = self.level.positions
        return lambda tags: same_steps.take(_inverse(self._by_class(tags), positions), axis=1)

    def _by_class(self, labels: Array) -> Array:
        small = labels.astype(np.min_scalar_type(self.n_classes))  # NumPy sorts these in O(n)
        return flat_index(self.level.xp.argsort(small, axis=1, kind="stable"))

    def _fixed_phi(self, shares: Array) -> Array:
        return fixed_point(self.formula.phi(shares / ONE))


def _inverse(order: Array, places: Array) -> Array:
    """Where each entry went, if a flat `order` moved the entries to `places`."""
    back = array_module(order).empty(order.size, dtype=np.intp)
    back[order] = places
    return back.reshape(order.shape)
