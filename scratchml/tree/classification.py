"""The gain of every cut, for a classification tree.

Let w₁, w₂, ... be the weights of the classes on one side of a cut, and w their sum. Both measures
of impurity depend on the classes only through one sum, Φ = Σₖ φ(wₖ):

    w · impurity = a − b · Φ        gini:       φ(w) = w²          a = w       b = 1/w
                                    entropy:    φ(w) = w log₂ w    a = φ(w)    b = 1

Moving the cut past one row changes one term of Φ, that of the row's own class. So Φ is a running
sum of such steps, and the cost is O(n) per feature however many classes there are. Counting every
class for each cut in turn (tests/reference/tree.py) costs O(n²).
"""

from collections.abc import Callable

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.tree.criterion import Criterion, Scorer, fixed_shares, from_sides
from scratchml.tree.level import ONE, TINY, Level, fixed_point, left_and_right
from scratchml.tree.ranks import flat_index


class ClassCriterion(Criterion):
    """For class `codes` of shape (all rows,). A subclass gives φ, a and b."""

    least_unit = 0.02  # gains are shares of the impurity, or of this: rounding must stay below TIE

    def __init__(self, codes: Array, n_classes: int, level: Level) -> None:
        super().__init__(level)
        self.labels, self.n_classes = codes[level.rows], n_classes
        if not level.weighted:  # the class is all there is to know, and makes for shorter keys
            self.tags, self.n_tags = self.labels, n_classes

        self.group = self.labels * len(level.sizes) + level.node  # one per class in each node
        self.counts = self._sum_by_group(level.weights, float)  # (classes, nodes)
        shares = self.counts / self.counts.sum(axis=0)
        a, b = self.coefficients(1.0)
        self.value = shares.T[:, None, :]
        self.impurity = a - b * self.phi(shares).sum(axis=0)
        self.unit = level.xp.maximum(self.impurity, self.least_unit)
        self.scale = level.xp.sqrt(self.unit)
        self.mixed = (self.counts > 0).sum(axis=0) > 1

    @staticmethod
    def phi(weight: Array) -> Array:
        raise NotImplementedError

    @staticmethod
    def coefficients(weight: Array) -> tuple[Array, Array]:
        raise NotImplementedError

    def scorer(self) -> Scorer:
        level, xp = self.level, self.level.xp
        shares = fixed_shares(level)
        class_shares = self._sum_by_group(shares, np.int64)
        steps = self._stepper(shares, class_shares.ravel())
        impurity, unit = self.impurity[level.node], self.unit[level.node]

        # Each node starts with all of its Φ on the right, whatever the sums have reached by then.
        whole = self._fixed_phi(class_shares).sum(axis=0)
        reached = whole.cumsum()
        restart = xp.concatenate([whole - reached, reached]).reshape(2, 1, -1)
        restart = restart.take(level.node, axis=2)

        def line(sides: Array) -> tuple[Array, Array]:
            a, b = self.coefficients(sides)
            return (impurity - (a[0] + a[1])) / unit, b / (ONE * unit)

        line_of = from_sides(level, shares, line)

        def gains(tags: Array) -> Array:
            sums = steps(tags).cumsum(axis=2)  # (2, features, rows): Φ on the left and the right
            sums += restart
            offset, slope = line_of(tags)
            terms = sums * slope
            return terms[0] + terms[1] + offset

        return gains

    def _stepper(self, shares: Array, class_shares: Array) -> Callable[[Array], Array]:
        """A function from the sorted tags to the change in each side's Φ as the cut passes a row.

        That depends on how much of the row's class has gone before it. So gather each class,
        keeping its order, take running sums there, and put the results back.
        """
        by_class = self._by_class(self.labels[None])[0]
        group = self.group[by_class]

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
        even = steps(shares[by_class])
        return lambda tags: even.take(_inverse(self._by_class(tags), self.level.positions), axis=1)

    def _by_class(self, labels: Array) -> Array:
        small = labels.astype(np.min_scalar_type(self.n_classes))  # NumPy sorts these in O(n)
        return flat_index(self.level.xp.argsort(small, axis=1, kind="stable"))

    def _fixed_phi(self, shares: Array) -> Array:
        return fixed_point(self.phi(shares / ONE))

    def _sum_by_group(self, values: Array, dtype: type) -> Array:
        xp = self.level.xp
        sums = xp.zeros(self.n_classes * len(self.level.sizes), dtype=dtype)
        xp.add.at(sums, self.group, values)
        return sums.reshape(self.n_classes, -1)


def _inverse(order: Array, places: Array) -> Array:
    """Where each entry went, if a flat `order` moved the entries to `places`."""
    back = array_module(order).empty(order.size, dtype=np.intp)
    back[order] = places
    return back.reshape(order.shape)


class Entropy(ClassCriterion):
    @staticmethod
    def phi(weight: Array) -> Array:
        return weight * array_module(weight).log2(weight + TINY)  # so that 0 log 0 = 0

    @staticmethod
    def coefficients(weight: Array) -> tuple[Array, Array]:
        return Entropy.phi(weight), 1.0


class Gini(ClassCriterion):
    @staticmethod
    def phi(weight: Array) -> Array:
        return weight * weight

    @staticmethod
    def coefficients(weight: Array) -> tuple[Array, Array]:
        return weight, 1 / weight
