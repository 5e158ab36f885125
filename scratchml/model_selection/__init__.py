"""Judging a model on rows that it has not seen, and choosing its options by that judgement."""

from scratchml.model_selection.candidates import ParameterGrid, ParameterSampler
from scratchml.model_selection.cross_validation import cross_val_score, cross_validate
from scratchml.model_selection.folds import KFold, StratifiedKFold
from scratchml.model_selection.holdout import ShuffleSplit, StratifiedShuffleSplit, train_test_split
from scratchml.model_selection.learning_curves import learning_curve
from scratchml.model_selection.search import GridSearchCV, RandomizedSearchCV

__all__ = [
    "GridSearchCV",
    "KFold",
    "ParameterGrid",
    "ParameterSampler",
    "RandomizedSearchCV",
    "ShuffleSplit",
    "StratifiedKFold",
    "StratifiedShuffleSplit",
    "cross_val_score",
    "cross_validate",
    "learning_curve",
    "train_test_split",
]
