"""Multi-layer perceptrons with scikit-learn's interface. The optimisers are those of `optim`.

network.py      the forward pass, the loss and backpropagation
epochs.py       one pass over the rows, in mini-batches
training.py     when to stop, and what to keep
lbfgs.py        the solver for small tables
estimators.py   the options, `fit` and `predict`
threads.py      one thread for small products
"""

from scratchml.manual import public_names
from scratchml.neural_network.estimators import MLPClassifier, MLPRegressor

__all__ = ["MLPClassifier", "MLPRegressor"]
__dir__ = public_names(globals())
