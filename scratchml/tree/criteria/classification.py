"""How mixed the classes are in each node of a classification tree.

With p_c the share of class c, gini = 1 − Σ_c p_c² and entropy = −Σ_c p_c log₂ p_c. Now let w_c be
the weight of class c on one side of a cut, and w = Σ_c w_c. Both measures depend on the classes
only through one sum, Φ = Σ_c φ(w_c):

    w · impurity = a − b · Φ        gini:       φ(w) = w²          a = w       b = 1/w
                                    entropy:    φ(w) = w log₂ w    a = φ(w)    b = 1

many_classes.py turns this into the gain of every cut. The loop version is in
tests/reference/tree.py.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.tree.criteria.base import Criterion
from scratchml.tree.criteria.running_sums import TINY
from scratchml.tree.level import Level


class Formula(NamedTuple):
    phi: Callable[[Array], Array]  # w → φ(w)
    coefficients: Callable[[Array], tuple[Array, Array]]  # w → (a, b)


def _w_log_w(w: Array) -> Array:
    return w * array_module(w).log2(w + TINY)  # so that 0 log 0 = 0


GINI = Formula(phi=lambda w: w * w, coefficients=lambda w: (w, 1 / w))
ENTROPY = Formula(phi=_w_log_w, coefficients=lambda w: (_w_log_w(w), 1.0))


class ClassCriterion(Criterion):
    """For class `codes` of shape (all rows,)."""

    # A gain is measured as a share of its node's impurity. In an almost pure node that would blow
    # rounding errors up until they decided ties, so the unit is never smaller than this.
    least_unit = 0.02

    def __init__(self, formula: Formula, codes: Array, n_classes: int, level: Level) -> None:
        super().__init__(level)
        self.formula, self.labels, self.n_classes = formula, codes[level.rows], n_classes
        if not level.weighted:  # the class is all there is to know, and makes for shorter keys
            self.tags, self.n_tags = self.labels, n_classes

        self.counts = self.sum_by_group(level.weights, float)
        shares = self.counts / self.counts.sum(axis=0)
        self.value = shares.T[:, None, :]
        self.is_mixed = (self.counts > 0).sum(axis=0) > 1

        a, b = formula.coefficients(1.0)
        self.impurity = a - b * formula.phi(shares).sum(axis=0)
        self.unit = level.xp.maximum(self.impurity, self.least_unit)
        self.scale = level.xp.sqrt(self.unit)

    def groups(self) -> Array:
        """Each row's group. There is one for each class in each node."""
        return self.labels.astype(np.intp) * len(self.level.sizes) + self.level.node

    def sum_by_group(self, values: Array, dtype: type) -> Array:
        """(rows,) → (classes, nodes)"""
        xp = self.level.xp
        sums = xp.zeros(self.n_classes * len(self.level.sizes), dtype=dtype)
        xp.add.at(sums, self.groups(), values)
        return sums.reshape(self.n_classes, -1)
