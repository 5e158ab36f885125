"""Optimisers: given each parameter's gradient, how far to move it.

sgd.py            gradient descent, and momentum
adaptive.py       a step size for every weight: Adagrad, RMSprop, Adadelta
adam.py           both ideas together
lr_scheduler.py   changing the learning rate during training
optimizer.py      what they share
"""

from scratchml.manual import public_names
from scratchml.optim import lr_scheduler
from scratchml.optim.adam import Adam, AdamW
from scratchml.optim.adaptive import Adadelta, Adagrad, RMSprop
from scratchml.optim.optimizer import Optimizer
from scratchml.optim.sgd import SGD

__all__ = ["SGD", "Adadelta", "Adagrad", "Adam", "AdamW", "Optimizer", "RMSprop", "lr_scheduler"]
__dir__ = public_names(globals())
