"""Optimisers: given each parameter's gradient, how far to move it."""

from scratchml.optim import lr_scheduler
from scratchml.optim.adam import Adam, AdamW
from scratchml.optim.optimizer import Optimizer
from scratchml.optim.rmsprop import RMSprop
from scratchml.optim.sgd import SGD

__all__ = ["SGD", "Adam", "AdamW", "Optimizer", "RMSprop", "lr_scheduler"]
