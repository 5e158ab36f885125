"""Layers and losses. Start with `module.py` and `linear.py`."""

from scratchml.nn import functional, init, utils
from scratchml.nn.activations import (
    ELU,
    SELU,
    Flatten,
    Identity,
    LeakyReLU,
    LogSoftmax,
    ReLU,
    Sigmoid,
    SiLU,
    Softmax,
    Softplus,
    Tanh,
)
from scratchml.nn.containers import ModuleDict, ModuleList, Sequential
from scratchml.nn.convolution import Conv2d
from scratchml.nn.cross_entropy import CrossEntropyLoss, NLLLoss
from scratchml.nn.dropout import Dropout, Dropout2d
from scratchml.nn.gelu import GELU
from scratchml.nn.linear import Linear
from scratchml.nn.losses import BCELoss, BCEWithLogitsLoss, L1Loss, MSELoss, SmoothL1Loss
from scratchml.nn.module import Module
from scratchml.nn.normalization import BatchNorm1d, BatchNorm2d
from scratchml.nn.parameter import Parameter
from scratchml.nn.pooling import AvgPool2d, MaxPool2d
