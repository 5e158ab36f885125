"""Scores that compare predictions with the truth."""

from scratchml.metrics.classification import accuracy_score
from scratchml.metrics.regression import r2_score

__all__ = ["accuracy_score", "r2_score"]
