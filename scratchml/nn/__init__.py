"""Layers and losses. Start with `module.py` and `linear.py`."""

from scratchml.nn import functional, init, utils
from scratchml.nn.activations import (
    Flatten,
    Identity,
    LeakyReLU,
    LogSoftmax,
    ReLU,
    Sigmoid,
    Softmax,
    Tanh,
)
from scratchml.nn.containers import ModuleList, Sequential
from scratchml.nn.convolution import Conv2d
from scratchml.nn.cross_entropy import CrossEntropyLoss, NLLLoss
from scratchml.nn.dropout import Dropout
from scratchml.nn.linear import Linear
from scratchml.nn.losses import BCELoss, BCEWithLogitsLoss, L1Loss, MSELoss
from scratchml.nn.module import Module
from scratchml.nn.normalization import BatchNorm1d, BatchNorm2d
from scratchml.nn.parameter import Parameter
from scratchml.nn.pooling import AvgPool2d, MaxPool2d
