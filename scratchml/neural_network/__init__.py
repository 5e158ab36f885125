"""Multi-layer perceptrons with scikit-learn's interface, built from `nn` and `optim`.

network.py      the layers and the loss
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
