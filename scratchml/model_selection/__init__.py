"""Judging a model on rows that it has not seen, and choosing its options by that judgement.

    holdout.py            train_test_split, and random splits
    folds.py              k folds, plain, stratified and repeated
    groups.py             splits for rows that come in groups, or in the order of time
    cross_validation.py   a score, or a prediction, from each fold
    learning_curves.py    the scores as the rows grow, or as one option changes
    search.py             the scores of many options; candidates.py lists them

The last three all run trials.py: fit a copy on some rows, score it on others. The remaining files
are plumbing.
"""

import importlib
from typing import Any

from scratchml.manual import public_names
from scratchml.model_selection.candidates import ParameterGrid, ParameterSampler
from scratchml.model_selection.cross_validation import (
    cross_val_predict,
    cross_val_score,
    cross_validate,
)
from scratchml.model_selection.folds import (
    KFold,
    LeaveOneOut,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    StratifiedKFold,
)
from scratchml.model_selection.groups import GroupKFold, LeaveOneGroupOut, TimeSeriesSplit
from scratchml.model_selection.holdout import ShuffleSplit, StratifiedShuffleSplit, train_test_split
from scratchml.model_selection.learning_curves import learning_curve, validation_curve
from scratchml.model_selection.search import GridSearchCV, RandomizedSearchCV

__all__ = [
    "GridSearchCV",
    "GroupKFold",
    "KFold",
    "LeaveOneGroupOut",
    "LeaveOneOut",
    "ParameterGrid",
    "ParameterSampler",
    "RandomizedSearchCV",
    "RepeatedKFold",
    "RepeatedStratifiedKFold",
    "ShuffleSplit",
    "StratifiedKFold",
    "StratifiedShuffleSplit",
    "TimeSeriesSplit",
    "cross_val_predict",
    "cross_val_score",
    "cross_validate",
    "learning_curve",
    "train_test_split",
    "validation_curve",
]
_DISPLAYS = ["LearningCurveDisplay", "ValidationCurveDisplay"]
__dir__ = public_names(globals(), *_DISPLAYS)


def __getattr__(name: str) -> Any:
    """The pictures are drawn by scratchml.plot, which loads on first use."""
    if name in _DISPLAYS:
        return getattr(importlib.import_module("scratchml.plot.displays"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
