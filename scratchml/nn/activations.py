"""Layers with no parameters. Without an activation between them, linear layers add up to one."""

import warnings
from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import record
from scratchml.autograd.operands import array_of
from scratchml.autograd.ops import elementwise, in_place, reductions
from scratchml.nn.module import Module


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    return in_place.relu_(input) if inplace else elementwise.relu(input)


@operation
def leaky_relu(x: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    if inplace:
        return in_place.edit(x, leaky_relu, negative_slope)
    X = array_of(x)
    is_positive = X > 0
    slope = is_positive + ~is_positive * X.dtype.type(negative_slope)
    return record("LeakyRelu", X * slope, (x, lambda grad: grad * slope))


def softmax(input: Tensor, dim: int | None = None) -> Tensor:
    return reductions.softmax(input, _class_dim(input, dim))


def log_softmax(input: Tensor, dim: int | None = None) -> Tensor:
    return reductions.log_softmax(input, _class_dim(input, dim))


def _class_dim(x: Tensor, dim: int | None) -> int:
    if dim is None:
        dim = 0 if x.ndim in (0, 1, 3) else 1
        warnings.warn(f"softmax was given no dim, and uses dim={dim}. Pass it.", stacklevel=3)
    return dim


class ReLU(Module):
    """
    >>> ReLU()(Tensor([-1, 2]))
    tensor([0., 2.])
    """

    def __init__(self, inplace: bool = False) -> None:
        if isinstance(inplace, Tensor):
            raise TypeError("nn.ReLU(x) builds a layer. To apply one, write F.relu(x).")
        self.inplace = inplace

    def forward(self, x: Tensor) -> Tensor:
        return relu(x, self.inplace)

    def extra_repr(self) -> str:
        return "inplace=True" * self.inplace


class LeakyReLU(Module):
    """A ReLU with a small slope below zero, so that a unit that is off can still learn."""

    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        self.negative_slope, self.inplace = negative_slope, inplace

    def forward(self, x: Tensor) -> Tensor:
        return leaky_relu(x, self.negative_slope, self.inplace)

    def extra_repr(self) -> str:
        return f"negative_slope={self.negative_slope}" + ", inplace=True" * self.inplace


class Sigmoid(Module):
    def forward(self, x: Tensor) -> Tensor:
        return elementwise.sigmoid(x)


class Tanh(Module):
    def forward(self, x: Tensor) -> Tensor:
        return elementwise.tanh(x)


class _AlongDim(Module):
    def __init__(self, dim: int | None = None) -> None:
        self.dim = dim

    def extra_repr(self) -> str:
        return f"dim={self.dim}"


class Softmax(_AlongDim):
    """Scores to probabilities. Leave it out before `CrossEntropyLoss`, which has its own."""

    def forward(self, x: Tensor) -> Tensor:
        return softmax(x, self.dim)


class LogSoftmax(_AlongDim):
    def forward(self, x: Tensor) -> Tensor:
        return log_softmax(x, self.dim)


class Flatten(Module):
    """One row for each item of the batch."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        self.start_dim, self.end_dim = start_dim, end_dim

    def forward(self, x: Tensor) -> Tensor:
        return x.flatten(self.start_dim, self.end_dim)

    def extra_repr(self) -> str:
        return f"start_dim={self.start_dim}, end_dim={self.end_dim}"


class Identity(Module):
    def __init__(self, *ignored: Any, **also_ignored: Any) -> None:
        pass

    def forward(self, x: Tensor) -> Tensor:
        return x
