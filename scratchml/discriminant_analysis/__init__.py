"""Discriminant analysis: one Gaussian for each class, and Bayes' rule to choose among them.

discriminants.py   the algorithm: linear boundaries from a shared covariance, and Fisher's axes
estimators.py      `fit` and `predict`. The Gaussian itself is in numerics/gaussians.py
"""

from scratchml.discriminant_analysis.estimators import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from scratchml.manual import public_names

__all__ = ["LinearDiscriminantAnalysis", "QuadraticDiscriminantAnalysis"]
__dir__ = public_names(globals())
