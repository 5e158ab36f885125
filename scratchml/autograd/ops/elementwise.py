"""Functions of one tensor, element by element. Each rule is: incoming gradient × derivative."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from scratchml.autograd.calling import operation
from scratchml.autograd.engine import RESULT, record
from scratchml.autograd.operands import array_of, floats_of
from scratchml.autograd.ops.arithmetic import pow, where
from scratchml.backend import Array, array_module
from scratchml.numerics import activations

if TYPE_CHECKING:
    from scratchml.autograd import Tensor


@operation
def neg(x: Tensor) -> Tensor:
    if array_of(x).dtype.kind == "b":
        raise RuntimeError("Cannot negate a boolean tensor. Use ~ to invert it.")
    return record("Neg", -x.array, (x, lambda grad: -grad))


@operation
def abs(x: Tensor) -> Tensor:
    X = array_of(x)
    xp = array_module(X)
    return record("Abs", xp.abs(X), (x, lambda grad: grad * xp.sign(X), x))


@operation
def square(x: Tensor) -> Tensor:
    return pow(x, 2)


@operation
def sqrt(x: Tensor) -> Tensor:
    X = floats_of(x)
    Y = array_module(X).sqrt(X)
    return record("Sqrt", Y, (x, lambda grad: grad / (2 * Y), RESULT))


@operation
def exp(x: Tensor) -> Tensor:
    X = floats_of(x)
    Y = array_module(X).exp(X)
    return record("Exp", Y, (x, lambda grad: grad * Y, RESULT))


@operation
def log(x: Tensor) -> Tensor:
    X = floats_of(x)
    return record("Log", array_module(X).log(X), (x, lambda grad: grad / X, x))


@operation
def sin(x: Tensor) -> Tensor:
    X = floats_of(x)
    xp = array_module(X)
    return record("Sin", xp.sin(X), (x, lambda grad: grad * xp.cos(X), x))


@operation
def cos(x: Tensor) -> Tensor:
    X = floats_of(x)
    xp = array_module(X)
    return record("Cos", xp.cos(X), (x, lambda grad: grad * -xp.sin(X), x))


@operation
def tanh(x: Tensor) -> Tensor:
    X = floats_of(x)
    Y = array_module(X).tanh(X)
    return record("Tanh", Y, (x, lambda grad: grad * (1 - Y * Y), RESULT))


@operation
def sigmoid(x: Tensor) -> Tensor:
    Y = activations.sigmoid(floats_of(x))
    return record("Sigmoid", Y, (x, lambda grad: (1 - Y) * Y * grad, RESULT))


@operation
def relu(x: Tensor) -> Tensor:
    X = array_of(x)
    # With both bounds given, NumPy's `clip` is vectorised. `maximum(X, 0)` takes four times longer.
    Y = X.clip(0, math.inf if X.dtype.kind == "f" else None)
    return record("Relu", Y, (x, lambda grad: gated(grad, Y > 0), RESULT))


@operation
def clamp(x: Tensor, min: Any = None, max: Any = None) -> Tensor:
    if min is None and max is None:
        raise RuntimeError("clamp needs min, max or both.")
    if min is not None:
        x = where(x < min, min, x)
    if max is not None:
        x = where(x > max, max, x)
    if x._node is not None:
        x._node.name = "ClampBackward1"
    return x


@operation
def sign(x: Tensor) -> Tensor:
    return _steps("Sign", x, array_module(array_of(x)).sign)


@operation
def floor(x: Tensor) -> Tensor:
    return _steps("Floor", x, array_module(array_of(x)).floor)


@operation
def ceil(x: Tensor) -> Tensor:
    return _steps("Ceil", x, array_module(array_of(x)).ceil)


@operation
def round(x: Tensor, *, decimals: int = 0) -> Tensor:
    return _steps("Round", x, lambda X: X.round(decimals))


def gated(grad: Array, is_open: Array) -> Array:
    """`grad` where the gate is open, and exactly 0 elsewhere.

    Multiplying the bits, as integers, by 0 or 1 is many times faster than `where`. Multiplying the
    floats would not do, since it turns a blocked infinity into NaN.
    """
    return (grad.view(f"i{grad.itemsize}") * is_open).view(grad.dtype)


def _steps(name: str, x: Tensor, function: Any) -> Tensor:
    """A staircase: flat almost everywhere, so its gradient is zero."""
    X = array_of(x)
    Y = function(X).astype(X.dtype, copy=False)
    return record(name, Y, (x, array_module(X).zeros_like))
