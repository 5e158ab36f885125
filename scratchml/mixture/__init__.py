"""Gaussian mixtures: clusters with soft edges, which are also a density that can be sampled.

em.py           the algorithm: expectation-maximization
estimators.py   the start, the stop, and what a fitted mixture can say
fast/           the same rounds, for many rows
"""

from scratchml.manual import public_names
from scratchml.mixture.estimators import GaussianMixture

__all__ = ["GaussianMixture"]
__dir__ = public_names(globals())
