"""Drawing a table of many features as a map in two dimensions.

tsne.py         the algorithm: neighbour probabilities, their divergence, and gradient descent
estimators.py   its options, and `fit`
fast/           the same gradient, with no n × n table
"""

from scratchml.manifold.estimators import TSNE
from scratchml.manual import public_names

__all__ = ["TSNE"]
__dir__ = public_names(globals())
