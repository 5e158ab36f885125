"""Sums and what is built on them. A sum's gradient is copied to every element that went into it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml.autograd.aliasing import row_major
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import RESULT, record
from scratchml.autograd.operands import array_of, axes_of, axis_of
from scratchml.autograd.ops import extremes
from scratchml.backend import Array, array_module
from scratchml.numerics import activations
from scratchml.numerics.sums import spread, total

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = [
    "cumsum", "log_softmax", "logsumexp", "mean", "norm", "prod", "softmax", "std", "std_mean",
    "sum", "var",
]  # fmt: skip


@operation
def sum(x: Tensor, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    x = x if dtype is None else x.to(dtype)
    X = array_of(x)
    axes, shape = axes_of(dim, X.ndim), X.shape
    if X.dtype.kind == "f":
        Y = total(X, axes, keepdim)
    else:
        Y = X.sum(axis=axes, dtype=np.int64 if dtype is None else X.dtype, keepdims=keepdim)
    name = "Sum" if dim is None else "Sum.dim"
    return record(name, row_major(Y), (x, lambda grad: spread(grad, axes, shape)), reusable=True)


@operation
def mean(x: Tensor, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    x = x if dtype is None else x.to(dtype)
    X = _floats(x, "mean")
    axes, shape = axes_of(dim, X.ndim), X.shape
    n = math.prod(shape[axis] for axis in axes)
    name = "Mean" if dim is None else "Mean.dim"
    Y, weight = row_major(total(X, axes, keepdim, divisor=n)), 1 / max(n, 1)
    return record(name, Y, (x, lambda grad: spread(grad * weight, axes, shape)), reusable=True)


@operation
def prod(x: Tensor, dim: int | None = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    """The derivative by one factor is the product of the others."""
    x = x if dtype is None else x.to(dtype)
    X = array_of(x)
    xp, axes = array_module(X), axes_of(dim, X.ndim)
    wide = np.int64 if X.dtype.kind != "f" and dtype is None else X.dtype

    def rule(grad: Array) -> Array:  # dividing by the factor would fail at zero
        is_zero = X == 0
        nonzero = xp.where(is_zero, 1, X)
        others = nonzero.prod(axis=axes, keepdims=True) / nonzero
        has_other_zero = is_zero.sum(axis=axes, keepdims=True) > is_zero
        return spread(grad, axes, X.shape) * xp.where(has_other_zero, 0, others)

    Y = row_major(X.prod(axis=axes, dtype=wide, keepdims=keepdim))
    return record("Prod" if dim is None else "Prod.dim", Y, (x, rule, x))


@operation
def cumsum(x: Tensor, dim: int) -> Tensor:
    """Running totals. An element is in every total from its own onward."""
    X = array_of(x)
    if not X.ndim:
        return cumsum(x[None], dim).squeeze(0)
    xp, axis = array_module(X), axis_of(dim, X.ndim)

    def totals(A: Array) -> Array:
        if A.dtype.kind != "f":
            return row_major(A.cumsum(axis=axis, dtype=np.int64))
        return A.cumsum(axis=axis, dtype=np.float64).astype(A.dtype, order="C")

    return record("Cumsum", totals(X), (x, lambda grad: xp.flip(totals(xp.flip(grad, axis)), axis)))


@operation
def var(
    x: Tensor,
    dim: Any = None,
    unbiased: bool = True,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """Σ (x − x̄)² / (n − 1)"""
    centred, axes, freedom = _deviations(x, dim, unbiased, correction)
    Y = (centred * centred).sum(axis=axes, keepdims=keepdim) / freedom
    return record(
        "Var",
        Y.astype(x.array.dtype, order="C"),
        (x, lambda grad: spread(grad, axes, centred.shape) * centred * 2 / freedom),
    )


@operation
def std(
    x: Tensor,
    dim: Any = None,
    unbiased: bool = True,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    centred, axes, freedom = _deviations(x, dim, unbiased, correction)
    xp = array_module(centred)
    Y = xp.sqrt((centred * centred).sum(axis=axes, keepdims=keepdim) / freedom)

    def rule(grad: Array) -> Array:  # at zero spread the derivative is taken to be zero
        return spread(xp.where(Y == 0, 0, grad / (Y * freedom)), axes, centred.shape) * centred

    return record("Std", Y.astype(x.array.dtype, order="C"), (x, rule))


@operation
def std_mean(
    x: Tensor, dim: Any = None, unbiased: bool = True, keepdim: bool = False
) -> tuple[Tensor, Tensor]:
    return std(x, dim, unbiased, keepdim), mean(x, dim, keepdim)


@operation
def norm(x: Tensor, p: float | str = 2, dim: Any = None, keepdim: bool = False) -> Tensor:
    """(Σ |x|ᵖ)^(1/p), summed in float64 so that large float32 values do not overflow."""
    X = _floats(x, "norm")
    xp, axes, power = array_module(X), axes_of(dim, X.ndim), 2.0 if p == "fro" else float(p)
    if power == math.inf:
        return extremes.amax(x.abs(), dim, keepdim)
    if power <= 0:
        raise RuntimeError(f"norm needs p > 0, 'fro' or inf, not {p!r}.")
    Y = (xp.abs(X.astype(np.float64)) ** power).sum(axis=axes, keepdims=keepdim) ** (1 / power)

    def rule(grad: Array) -> Array:  # at zero the derivative is taken to be zero
        derivative = xp.sign(X) * (xp.abs(X) / spread(Y, axes, X.shape)) ** (power - 1)
        return spread(grad, axes, X.shape) * xp.where(X == 0, 0, derivative)

    return record("Norm", Y.astype(X.dtype, order="C"), (x, rule, x))


@operation
def softmax(x: Tensor, dim: int) -> Tensor:
    """∂yᵢ/∂xⱼ = yᵢ·(δᵢⱼ − yⱼ), so ∂x = y·(grad − Σ grad·y)."""
    X = _floats(x, "softmax")
    if not X.ndim:
        return softmax(x[None], dim).squeeze(0)
    axis = axis_of(dim, X.ndim)
    Y = row_major(activations.softmax(X, axis))
    return record("Softmax", Y, (x, lambda grad: (grad - _along(grad * Y, axis)) * Y, RESULT))


@operation
def log_softmax(x: Tensor, dim: int) -> Tensor:
    """y = x − log Σ eˣ, so ∂x = grad − softmax(x)·Σ grad."""
    X = _floats(x, "log_softmax")
    if not X.ndim:
        return log_softmax(x[None], dim).squeeze(0)
    xp, axis = array_module(X), axis_of(dim, X.ndim)
    Y = row_major(activations.log_softmax(X, axis))
    return record("LogSoftmax", Y, (x, lambda grad: grad - xp.exp(Y) * _along(grad, axis), RESULT))


@operation
def logsumexp(x: Tensor, dim: Any, keepdim: bool = False) -> Tensor:
    """log Σ eˣ = m + log Σ eˣ⁻ᵐ, which cannot overflow when m is the largest x."""
    m = extremes.amax(x.detach(), dim, True)
    m = m.masked_fill(m.isinf(), 0)
    y = sum((x - m).exp(), dim, True).log() + m
    return y if keepdim else y.squeeze(dim)


def _along(array: Array, axis: int) -> Array:
    return total(array, axes_of(axis, array.ndim), keepdims=True)


def _deviations(
    x: Tensor, dim: Any, unbiased: bool, correction: float | None
) -> tuple[Array, tuple[int, ...], float]:
    """x − x̄ in float64, the axes, and the degrees of freedom."""
    if isinstance(dim, bool):  # torch also reads var(False) as var(unbiased=False)
        dim, unbiased = None, dim
    X = _floats(x, "var or std").astype(np.float64)
    axes = axes_of(dim, X.ndim)
    n = math.prod(X.shape[axis] for axis in axes)
    X -= X.sum(axis=axes, keepdims=True) / n
    return X, axes, max(0, n - (unbiased if correction is None else correction))


def _floats(x: Tensor, name: str) -> Array:
    X = array_of(x)
    if X.dtype.kind != "f":
        raise RuntimeError(f"{name} needs a floating point tensor, not {X.dtype}. Call .float().")
    return X
