"""The gain of every cut, for a classification tree.

Let w₁, w₂, ... be the weights of the classes on one side of a cut, and w their sum. Both measures
of impurity depend on the classes only through a sum Φ = Σₖ φ(wₖ):

    gini       φ(w) = w²          w · impurity = w − Φ / w
    entropy    φ(w) = w log₂ w    w · impurity = φ(w) − Φ

Moving the cut past one row changes one term of Φ, that of the row's own class. So Φ is a running
sum of such steps, and the cost is O(n) per feature however many classes there are. Counting every
class for each cut in turn (tests/reference/tree.py) costs O(n²).
"""

from functools import cached_property

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.tree.criterion import Criterion, left_and_right
from scratchml.tree.level import ONE, Level, fixed_point
from scratchml.tree.ranks import flat_index


class ClassCriterion(Criterion):
    """For class `codes` of shape (all rows,). A subclass gives the two formulas."""

    def __init__(self, codes: Array, n_classes: int, level: Level) -> None:
        self.level, self.n_classes = level, n_classes
        self.labels = codes[level.rows]
        if level.weighted:
            self.tags, self.n_tags = level.positions, len(level.rows)
        else:
            self.tags, self.n_tags = self.labels, n_classes

        self._group = self.labels * len(level.sizes) + level.node  # one per class and node
        self.counts = self._sum_by_group(level.weights)  # (classes, nodes)
        shares = self.counts / level.node_weight
        self.value = shares.T[:, None, :]
        self.impurity = self.weighted_impurity(self.term(shares).sum(axis=0), level.xp.ones(1))
        self.mixed = self.counts.astype(bool).sum(axis=0) > 1

    @staticmethod
    def term(weight: Array) -> Array:
        """φ(w)"""
        raise NotImplementedError

    @staticmethod
    def weighted_impurity(terms: Array, weight: Array) -> Array:
        """w · impurity, from Φ and w."""
        raise NotImplementedError

    def gains(self, tags: Array, sides: Array) -> Array:
        terms = self._steps(tags).cumsum(axis=-1)  # (2, features, rows): Φ on the left and right
        terms += self._restarts
        left, right = self.weighted_impurity(terms / ONE, sides)
        return self.impurity[self.level.node] - left - right

    def _steps(self, tags: Array) -> Array:
        """How much Φ changes on each side, as the cut passes each row.

        That depends on how much of the row's class has gone before it. So gather each class,
        keeping its order, take running sums there, and put the results back.
        """
        xp, weighted = self.level.xp, self.level.weighted
        labels = self.labels.take(tags) if weighted else tags
        labels = labels.astype(np.min_scalar_type(self.n_classes))  # NumPy sorts these in O(n)
        by_class = flat_index(xp.argsort(labels, axis=1, kind="stable"))
        back = xp.empty(tags.size, dtype=np.intp)
        if weighted:
            back[by_class.ravel()] = xp.arange(tags.size)
            steps = self._steps_by_class(self.units.take(tags.take(by_class))).reshape(2, -1)
        else:
            back[by_class] = self.level.positions
            steps = self._even_steps
        return steps.take(back.reshape(tags.shape), axis=1)

    @cached_property
    def _even_steps(self) -> Array:
        """Without weights, the j-th row of a class makes the same step whatever the feature."""
        return self._steps_by_class(self.units[self._by_group])

    def _steps_by_class(self, units: Array) -> Array:
        after = left_and_right(units, self._group_units.ravel(), self._group[self._by_group])
        before = after.copy()
        before[0] -= units
        before[1] += units
        return self._fixed_term(after) - self._fixed_term(before)

    @cached_property
    def _restarts(self) -> Array:
        """What to add to the running sums, so that each node starts with Φ all on the right."""
        whole = self._fixed_term(self._group_units).sum(axis=0)  # (nodes,)
        passed = whole.cumsum()
        return self.level.xp.stack([whole - passed, passed]).take(self.level.node, axis=1)[:, None]

    @cached_property
    def _by_group(self) -> Array:
        labels = self.labels.astype(np.min_scalar_type(self.n_classes))
        return self.level.xp.argsort(labels, kind="stable")

    @cached_property
    def _group_units(self) -> Array:
        return self._sum_by_group(self.units)

    def _fixed_term(self, units: Array) -> Array:
        return fixed_point(self.term(units / ONE))

    def _sum_by_group(self, values: Array) -> Array:
        xp = self.level.xp
        sums = xp.zeros(self.n_classes * len(self.level.sizes), dtype=values.dtype)
        xp.add.at(sums, self._group, values)
        return sums.reshape(self.n_classes, -1)


class Entropy(ClassCriterion):
    @staticmethod
    def term(weight: Array) -> Array:
        return weight * array_module(weight).log2(weight + np.finfo(float).tiny)  # 0 log 0 = 0

    @staticmethod
    def weighted_impurity(terms: Array, weight: Array) -> Array:
        return Entropy.term(weight) - terms


class Gini(ClassCriterion):
    @staticmethod
    def term(weight: Array) -> Array:
        return weight * weight

    @staticmethod
    def weighted_impurity(terms: Array, weight: Array) -> Array:
        return weight - terms / weight


class TwoClassGini(Gini):
    """For two classes and no weights. Gini is then twice the variance of the 0/1 label.

    So the formula of regression.py applies, and one running count of the ones does all the work.
    """

    def gains(self, tags: Array, sides: Array) -> Array:
        size, expected = self._expected
        surplus = tags.cumsum(axis=1, dtype=np.int64) * size  # n² · S, an exact whole number
        surplus -= expected
        surplus *= surplus
        surplus *= 2 / (sides[0] * sides[1] * (size * size) ** 2)
        return surplus

    @cached_property
    def _expected(self) -> tuple[Array, Array]:
        """The node's size n, and n times the running count if the ones were spread evenly."""
        level, ones = self.level, self.counts[1]
        at_zero = (ones.cumsum() - ones) * level.sizes - (level.starts - 1) * ones
        size = level.node_weight[level.node]
        return size, at_zero[level.node] + level.positions * ones[level.node]
