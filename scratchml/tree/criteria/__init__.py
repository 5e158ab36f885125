"""Measures of impurity, and the gain of every cut under each.

base.py             what the search asks of a criterion
regression.py       variance; start here
classification.py   gini and entropy, whose gains come from one of:
    many_classes.py     the general method
    few_classes.py      a faster one for gini without weights
    weighted_gini.py    a more precise one for gini with weights
running_sums.py     the exact sums that they are built on
"""

from functools import partial

from scratchml.backend import Array
from scratchml.tree.criteria.base import MakeCriterion
from scratchml.tree.criteria.classification import ENTROPY, GINI
from scratchml.tree.criteria.few_classes import FEW_CLASSES, FewClasses
from scratchml.tree.criteria.many_classes import ManyClasses
from scratchml.tree.criteria.weighted_gini import weighted_gini


def class_criterion(name: str, codes: Array, n_classes: int, weighted: bool) -> MakeCriterion:
    """The method that suits these classes."""
    if name != "gini":
        return partial(ManyClasses, ENTROPY, codes, n_classes)
    if weighted:
        return partial(weighted_gini, codes, n_classes)
    return partial(FewClasses if n_classes <= FEW_CLASSES else ManyClasses, GINI, codes, n_classes)
