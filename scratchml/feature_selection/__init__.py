"""Keeping only the columns that help. Select inside a pipeline, or the test rows leak in.

f_tests.py     how much one column says about y: the F statistic, and its p-value
selectors.py   keeping the best columns, by such a score or by a model's weights
"""

from scratchml.feature_selection.f_tests import f_classif, f_regression
from scratchml.feature_selection.selectors import (
    RFE,
    SelectFromModel,
    SelectKBest,
    SelectPercentile,
)
from scratchml.manual import public_names

__all__ = [
    "RFE",
    "SelectFromModel",
    "SelectKBest",
    "SelectPercentile",
    "f_classif",
    "f_regression",
]
__dir__ = public_names(globals())
