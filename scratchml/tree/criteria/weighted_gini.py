"""Gini for rows with weights, which may differ in size by many powers of ten.

The label "is of class c" has variance p_c · (1 − p_c), and these add up to 1 − Σ_c p_c². So gini is
the summed variance of the one-hot labels, and regression.py can score the cuts, at a cost of O(n)
per class and feature.

many_classes.py costs O(n) for all classes together, but it sums squared shares in fixed point, and
the square of a share below 10⁻⁹ rounds to nothing. That matters only in a node whose whole impurity
is about as small, such as one with a single very heavy row.
"""

import math

from scratchml.backend import Array
from scratchml.tree.criteria.base import Criterion, GainFunction
from scratchml.tree.criteria.classification import GINI, ClassCriterion
from scratchml.tree.criteria.few_classes import FEW_CLASSES
from scratchml.tree.criteria.many_classes import ManyClasses
from scratchml.tree.criteria.regression import SquaredError
from scratchml.tree.level import Level


def weighted_gini(codes: Array, n_classes: int, level: Level) -> Criterion:
    """The one-hot method where it is the faster of the two, or the other would be too coarse."""
    if n_classes > FEW_CLASSES:
        general = ManyClasses(GINI, codes, n_classes, level)
        if not (general.is_mixed & (general.impurity < 1e-6)).any():
            return general
    return OneHotGini(codes, n_classes, level)


class OneHotGini(ClassCriterion):
    def __init__(self, codes: Array, n_classes: int, level: Level) -> None:
        super().__init__(GINI, codes, n_classes, level)
        classes = level.xp.arange(1 if n_classes == 2 else n_classes)  # two mirror each other
        self.variance = SquaredError(codes == classes[:, None], level)
        self.scale = self.variance.scale * math.sqrt(n_classes)  # from a mean of gains to their sum

    def gain_function(self) -> GainFunction:
        return self.variance.gain_function()
