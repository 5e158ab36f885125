"""Judging a model on rows that it has not seen, and choosing its options by that judgement.

    holdout.py            train_test_split, and random splits
    folds.py              k folds, plain, stratified and repeated
    groups.py             splits for rows that come in groups, or in the order of time
    cross_validation.py   a score, or a prediction, from each fold
    learning_curves.py    the scores as the rows grow, or as one option changes
    search.py             the scores of many options; candidates.py lists them

The last three all run trials.py: fit a copy on some rows, score it on others. splitter.py holds
what the splitters share, and results.py lays out a search's table.
"""

from scratchml.manual import loaded_on_first_use, public_names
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
__getattr__ = loaded_on_first_use(__name__, "scratchml.plot.displays", _DISPLAYS)
