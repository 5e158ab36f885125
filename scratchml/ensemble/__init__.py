"""Ensembles: many models that are better together than any one of them.

The algorithms:

    bagging.py      resample, fit, average. A random forest also draws the features of each split
    adaboost.py     fit the next model to the rows that the last one got wrong
    boosting.py     fit the next tree to the gradient of one of the losses.py
    histogram.py    the same on binned features, with Newton's method choosing the splits
    voting.py       different models pool their answers
    stacking.py     a final model learns to combine them

The estimators of the first four are in estimators/. Every tree is grown by tree/cart.py, or for
large work by tree/fast/ and fast/.
"""

from scratchml.ensemble.estimators.adaboost import AdaBoostClassifier, AdaBoostRegressor
from scratchml.ensemble.estimators.bagging import BaggingClassifier, BaggingRegressor
from scratchml.ensemble.estimators.forests import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from scratchml.ensemble.estimators.gradient import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
)
from scratchml.ensemble.estimators.histogram import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from scratchml.ensemble.stacking import StackingClassifier, StackingRegressor
from scratchml.ensemble.voting import VotingClassifier, VotingRegressor
from scratchml.manual import public_names

__all__ = [
    "AdaBoostClassifier",
    "AdaBoostRegressor",
    "BaggingClassifier",
    "BaggingRegressor",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "HistGradientBoostingClassifier",
    "HistGradientBoostingRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "StackingClassifier",
    "StackingRegressor",
    "VotingClassifier",
    "VotingRegressor",
]
__dir__ = public_names(globals())
