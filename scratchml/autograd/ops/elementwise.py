"""Functions of one tensor, element by element. Each rule is: incoming gradient × derivative."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from scratchml.autograd.calling import operation
from scratchml.autograd.engine import RESULT, is_recorded, record
from scratchml.autograd.operands import array_of, floats_of
from scratchml.autograd.ops.arithmetic import pow, where
from scratchml.autograd.recycling import empty, out_like
from scratchml.backend import Array, array_module
from scratchml.numerics import activations

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = [
    "abs", "acos", "acosh", "arccos", "arcsin", "arctan", "asin", "asinh", "atan", "atanh", "ceil",
    "clamp", "clip", "cos", "cosh", "exp", "expm1", "floor", "log", "log10", "log1p", "log2", "neg",
    "negative", "reciprocal", "relu", "round", "rsqrt", "sigmoid", "sign", "sin", "sinh", "sqrt",
    "square", "tan", "tanh", "trunc",
]  # fmt: skip


@operation
def neg(x: Tensor) -> Tensor:
    if array_of(x).dtype.kind == "b":
        raise RuntimeError("Cannot negate a boolean tensor. Use ~ to invert it.")
    return record("Neg", -x.array, (x, lambda grad: -grad), reusable=True)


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
    Y = X.clip(0, math.inf if X.dtype.kind == "f" else None, out=out_like(X))
    # The rule keeps only Y > 0, which is a quarter of the size of Y.
    is_positive = array_module(Y).greater(Y, 0, out=out_like(Y, bool)) if is_recorded(x) else None
    return record("Relu", Y, (x, lambda grad: gated(grad, is_positive), RESULT))


@operation
def clamp(x: Tensor, min: Any = None, max: Any = None) -> Tensor:
    if min is None and max is None:
        raise RuntimeError("clamp needs min, max or both.")
    if min is not None:
        x = where(x < min, min, x)
    if max is not None:
        x = where(x > max, max, x)
    if x._node is not None:
        x._node.label = "Clamp"
    return x


@operation
def reciprocal(x: Tensor) -> Tensor:
    Y = 1 / floats_of(x)
    return record("Reciprocal", Y, (x, lambda grad: -grad * Y * Y, RESULT))


@operation
def rsqrt(x: Tensor) -> Tensor:
    X = floats_of(x)
    Y = 1 / array_module(X).sqrt(X)
    return record("Rsqrt", Y, (x, lambda grad: grad * -0.5 * Y * Y * Y, RESULT))


@operation
def expm1(x: Tensor) -> Tensor:
    return _smooth("Expm1", x, "expm1", lambda xp, X: xp.exp(X))


@operation
def log1p(x: Tensor) -> Tensor:
    return _smooth("Log1p", x, "log1p", lambda xp, X: 1 / (1 + X))


@operation
def log2(x: Tensor) -> Tensor:
    return _smooth("Log2", x, "log2", lambda xp, X: 1 / (X * math.log(2)))


@operation
def log10(x: Tensor) -> Tensor:
    return _smooth("Log10", x, "log10", lambda xp, X: 1 / (X * math.log(10)))


@operation
def tan(x: Tensor) -> Tensor:
    return _smooth("Tan", x, "tan", lambda xp, X: 1 / xp.cos(X) ** 2)


@operation
def asin(x: Tensor) -> Tensor:
    return _smooth("Asin", x, "arcsin", lambda xp, X: 1 / xp.sqrt(1 - X * X))


@operation
def acos(x: Tensor) -> Tensor:
    return _smooth("Acos", x, "arccos", lambda xp, X: -1 / xp.sqrt(1 - X * X))


@operation
def atan(x: Tensor) -> Tensor:
    return _smooth("Atan", x, "arctan", lambda xp, X: 1 / (1 + X * X))


@operation
def sinh(x: Tensor) -> Tensor:
    return _smooth("Sinh", x, "sinh", lambda xp, X: xp.cosh(X))


@operation
def cosh(x: Tensor) -> Tensor:
    return _smooth("Cosh", x, "cosh", lambda xp, X: xp.sinh(X))


@operation
def asinh(x: Tensor) -> Tensor:
    return _smooth("Asinh", x, "arcsinh", lambda xp, X: 1 / xp.sqrt(X * X + 1))


@operation
def acosh(x: Tensor) -> Tensor:
    return _smooth("Acosh", x, "arccosh", lambda xp, X: 1 / xp.sqrt(X * X - 1))


@operation
def atanh(x: Tensor) -> Tensor:
    return _smooth("Atanh", x, "arctanh", lambda xp, X: 1 / (1 - X * X))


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


@operation
def trunc(x: Tensor) -> Tensor:
    return _steps("Trunc", x, array_module(array_of(x)).trunc)


arcsin, arccos, arctan, clip, negative = asin, acos, atan, clamp, neg


def gated(grad: Array, is_open: Array) -> Array:
    """`grad` where the gate is open, and exactly 0 elsewhere.

    Multiplying the bits, as integers, by 0 or 1 is many times faster than `where`. Multiplying the
    floats would not do, since it turns a blocked infinity into NaN.
    """
    bits = grad.view(f"i{grad.itemsize}")
    out = out_like(bits) if bits.shape == is_open.shape else empty(is_open.shape, bits)
    return array_module(grad).multiply(bits, is_open, out=out).view(grad.dtype)


def _smooth(name: str, x: Tensor, function: str, derivative: Callable[..., Array]) -> Tensor:
    """NumPy's `function`, with its `derivative`."""
    X = floats_of(x)
    xp = array_module(X)
    return record(name, getattr(xp, function)(X), (x, lambda grad: grad * derivative(xp, X), x))


def _steps(name: str, x: Tensor, function: Any) -> Tensor:
    """A staircase: flat almost everywhere, so its gradient is zero."""
    X = array_of(x)
    Y = function(X).astype(X.dtype, copy=False)
    return record(name, Y, (x, array_module(X).zeros_like))
