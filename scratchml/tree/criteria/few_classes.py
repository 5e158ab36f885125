"""Gini for a few classes and no weights, with one running count per class.

Gini is the variance of the one-hot labels, so the formula of regression.py applies. Cutting a node
of n rows after the first k gains

    gain(k) = Σ_c D_c² / (n² · k · (n − k)),    D_c = n · (class c on the left) − k · (class c)

where D_c is n times the surplus of class c on the left: a whole number, and so exact. The cost is
O(n) per class and feature. For two classes that is far less than many_classes.py needs, which
catches up at about six.
"""

from functools import reduce

import numpy as np

from scratchml.backend import Array
from scratchml.tree.criteria.base import GainFunction
from scratchml.tree.criteria.classification import ClassCriterion

FEW_CLASSES = 5


class FewClasses(ClassCriterion):
    least_unit = 1e-12  # nothing cancels here, so even one odd row in a million is cut out exactly

    def gain_function(self) -> GainFunction:
        level, xp = self.level, self.level.xp
        n, k = level.node_weight[level.node], level.rows_on_left()
        factor = 1 / (n * n * k * xp.maximum(n - k, 1) * self.unit[level.node])

        counts = self.counts[1:]  # (classes − 1, nodes): the surpluses add up to 0, which gives D₀
        earlier = counts.cumsum(axis=1) - counts  # a running count passes the earlier nodes too
        expected = n * earlier.take(level.node, axis=1) + k * counts.take(level.node, axis=1)

        def surplus(labels: Array, label: int) -> Array:
            result = (labels == label).cumsum(axis=1, dtype=np.int32).astype(float)
            result *= n
            result -= expected[label - 1]
            return result

        def gains(labels: Array) -> Array:
            surpluses = [surplus(labels, label) for label in range(1, self.n_classes)]
            squares = xp.square(reduce(xp.add, surpluses))
            for each in surpluses:
                squares += xp.square(each, out=each)
            squares *= factor
            return squares

        return gains
