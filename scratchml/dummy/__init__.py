"""Baselines that ignore X. A model has learnt something only if it does better than these."""

from scratchml.dummy.baselines import DummyClassifier, DummyRegressor
from scratchml.manual import public_names

__all__ = ["DummyClassifier", "DummyRegressor"]
__dir__ = public_names(globals())
