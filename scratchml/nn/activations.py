"""Layers with no parameters. Without an activation between them, linear layers add up to one."""

import warnings
from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import record
from scratchml.autograd.operands import array_of, floats_of
from scratchml.autograd.ops import elementwise, in_place, reductions
from scratchml.backend import array_module
from scratchml.keywords import checks_keywords
from scratchml.nn.module import Module
from scratchml.numerics import activations


@checks_keywords
def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """max(x, 0)"""
    return in_place.relu_(input) if inplace else elementwise.relu(input)


@operation
def leaky_relu(x: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """x above zero, and negative_slope·x below it."""
    if inplace:
        return in_place.edit(x, leaky_relu, negative_slope)
    X = array_of(x)
    is_positive = X > 0
    slope = is_positive + ~is_positive * X.dtype.type(negative_slope)  # 1, or negative_slope
    return record("LeakyRelu", X * slope, (x, lambda grad: grad * slope))


@operation
def elu(x: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """x above zero, and α·(eˣ − 1) below it (Clevert et al., 2016)."""
    return in_place.edit(x, elu, alpha) if inplace else _scaled_elu(x, float(alpha), 1)


@operation
def selu(x: Tensor, inplace: bool = False) -> Tensor:
    """The ELU whose α and scale keep mean 0 and variance 1 (Klambauer et al., 2017)."""
    alpha, scale = 1.6732632423543772, 1.0507009873554805
    return in_place.edit(x, selu) if inplace else _scaled_elu(x, alpha, scale)


def _scaled_elu(x: Tensor, alpha: float, scale: float) -> Tensor:
    X = floats_of(x)
    xp, is_positive = array_module(X), X > 0
    Y = scale * xp.where(is_positive, X, alpha * xp.expm1(X))
    derivative = scale * xp.where(is_positive, 1, alpha * xp.exp(X))
    return record("Elu", Y, (x, lambda grad: grad * derivative))


@operation
def silu(x: Tensor, inplace: bool = False) -> Tensor:
    """x·σ(x), also called swish."""
    if inplace:
        return in_place.edit(x, silu)
    X = floats_of(x)
    s = activations.sigmoid(X)
    Y = X * s
    derivative = s + Y * (1 - s)
    return record("Silu", Y, (x, lambda grad: grad * derivative))


@operation
def softplus(x: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """log(1 + exp(β·x)) / β, whose derivative is σ(β·x). Beyond `threshold` it is x."""
    X = floats_of(x)
    xp, Z = array_module(X), float(beta) * X
    Y = xp.where(threshold < Z, X, activations.softplus(Z) / float(beta))
    derivative = xp.where(threshold < Z, 1, activations.sigmoid(Z))
    return record("Softplus", Y, (x, lambda grad: grad * derivative))


@operation
def softmax(x: Tensor, dim: int | None = None, dtype: Any = None) -> Tensor:
    """exp(xᵢ) / Σⱼ exp(xⱼ) along `dim`."""
    return reductions.softmax(x if dtype is None else x.to(dtype), _class_dim(x, dim))


@operation
def log_softmax(x: Tensor, dim: int | None = None, dtype: Any = None) -> Tensor:
    """xᵢ − log Σⱼ exp(xⱼ) along `dim`."""
    return reductions.log_softmax(x if dtype is None else x.to(dtype), _class_dim(x, dim))


def _class_dim(x: Tensor, dim: int | None) -> int:
    if dim is None:
        dim = 0 if x.ndim in (0, 1, 3) else 1
        warnings.warn(f"softmax was given no dim, and uses dim={dim}. Pass it.", stacklevel=5)
    return dim


class _InPlace(Module):
    """An activation that can write its result over its input.

    Options:
        inplace: Whether to overwrite the input. It saves nothing here.
    """

    def __init__(self, inplace: bool = False) -> None:
        if isinstance(inplace, Tensor):
            name = type(self).__name__
            raise TypeError(
                f"nn.{name}(x) builds a layer. To apply one, write F.{name.lower()}(x)."
            )
        self.inplace = inplace

    def extra_repr(self) -> str:
        return "inplace=True" * self.inplace


class ReLU(_InPlace):
    """The rectified linear unit, max(x, 0): the usual activation.

    >>> ReLU()(Tensor([-1, 2]))
    tensor([0., 2.])
    """

    def forward(self, x: Tensor) -> Tensor:
        return relu(x, self.inplace)


class LeakyReLU(_InPlace):
    """A ReLU with a small slope below zero, so that a unit that is off can still learn.

    Options:
        negative_slope: The slope below zero. Raise it if units die.
    """

    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        self.negative_slope, self.inplace = negative_slope, inplace

    def forward(self, x: Tensor) -> Tensor:
        return leaky_relu(x, self.negative_slope, self.inplace)

    def extra_repr(self) -> str:
        return f"negative_slope={self.negative_slope}" + ", inplace=True" * self.inplace


class ELU(_InPlace):
    """The exponential linear unit: a ReLU that levels off smoothly below zero.

    Options:
        alpha: How far below zero it levels off.
    """

    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        self.alpha, self.inplace = alpha, inplace

    def forward(self, x: Tensor) -> Tensor:
        return elu(x, self.alpha, self.inplace)

    def extra_repr(self) -> str:
        return f"alpha={self.alpha}" + ", inplace=True" * self.inplace


class SELU(_InPlace):
    """An ELU that is scaled to keep each layer's outputs at mean 0 and variance 1."""

    def forward(self, x: Tensor) -> Tensor:
        return selu(x, self.inplace)


class SiLU(_InPlace):
    """x * sigmoid(x), a smooth ReLU."""

    def forward(self, x: Tensor) -> Tensor:
        return silu(x, self.inplace)


class Softplus(Module):
    """A smooth ReLU that is always above zero. Use it for an output that must be positive.

    Options:
        beta: Raise it for a sharper bend, closer to a ReLU.
        threshold: Where beta * x is above this, the output is x itself.
    """

    def __init__(self, beta: float = 1.0, threshold: float = 20.0) -> None:
        self.beta, self.threshold = beta, threshold

    def forward(self, x: Tensor) -> Tensor:
        return softplus(x, self.beta, self.threshold)

    def extra_repr(self) -> str:
        return f"beta={self.beta}, threshold={self.threshold}"


class Sigmoid(Module):
    """1 / (1 + exp(-x)): from a score to a probability."""

    def forward(self, x: Tensor) -> Tensor:
        return elementwise.sigmoid(x)


class Tanh(Module):
    """The hyperbolic tangent: a sigmoid that runs from -1 to 1."""

    def forward(self, x: Tensor) -> Tensor:
        return elementwise.tanh(x)


class _AlongDim(Module):
    """A layer that works along one dimension.

    Options:
        dim: The dimension that holds the classes: 1 for (rows, classes), or -1 for the last.
    """

    def __init__(self, dim: int | None = None) -> None:
        self.dim = dim

    def extra_repr(self) -> str:
        return f"dim={self.dim}"


class Softmax(_AlongDim):
    """Scores to probabilities. Leave it out before `CrossEntropyLoss`, which has its own."""

    def forward(self, x: Tensor) -> Tensor:
        return softmax(x, self.dim)


class LogSoftmax(_AlongDim):
    """Scores to log-probabilities, for `NLLLoss`."""

    def forward(self, x: Tensor) -> Tensor:
        return log_softmax(x, self.dim)


class Flatten(Module):
    """One row for each item of the batch.

    Options:
        start_dim, end_dim: The first and the last of the dimensions that become one.
    """

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        self.start_dim, self.end_dim = start_dim, end_dim

    def forward(self, x: Tensor) -> Tensor:
        return x.flatten(self.start_dim, self.end_dim)

    def extra_repr(self) -> str:
        return f"start_dim={self.start_dim}, end_dim={self.end_dim}"


class Identity(Module):
    """Returns its input. Put it in the place of a layer to switch that layer off."""

    def __init__(self, *ignored: Any, **also_ignored: Any) -> None:
        pass

    def forward(self, x: Tensor) -> Tensor:
        return x
