"""Naive Bayes: Bayes' rule, with the features taken to be independent within each class.

likelihoods.py   the algorithm: p(x | class) for measurements, for counts, and for yes or no
base.py          from prior × likelihood to a prediction
estimators.py    `fit` and `partial_fit`
"""

from scratchml.manual import public_names
from scratchml.naive_bayes.estimators import BernoulliNB, GaussianNB, MultinomialNB

__all__ = ["BernoulliNB", "GaussianNB", "MultinomialNB"]
__dir__ = public_names(globals())
