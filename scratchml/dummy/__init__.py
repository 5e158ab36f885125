"""Baselines that ignore X. A model has learnt something only if it does better than these."""

from scratchml.dummy.baselines import DummyClassifier, DummyRegressor

__all__ = ["DummyClassifier", "DummyRegressor"]
