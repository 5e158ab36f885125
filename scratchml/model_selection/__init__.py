"""Judging a model on rows that it has not seen, and choosing its options by that judgement."""

from scratchml.model_selection.folds import KFold, StratifiedKFold
from scratchml.model_selection.holdout import ShuffleSplit, StratifiedShuffleSplit, train_test_split

__all__ = ["KFold", "ShuffleSplit", "StratifiedKFold", "StratifiedShuffleSplit", "train_test_split"]
