"""Comparisons and logic. Their results are booleans, which have no gradient."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from scratchml.autograd.calling import operation
from scratchml.autograd.engine import wrap
from scratchml.autograd.operands import array_of, axes_of, matching, promoted
from scratchml.backend import array_module

if TYPE_CHECKING:
    from scratchml.autograd import Tensor


@operation
def eq(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.eq, a, b)


@operation
def ne(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.ne, a, b)


@operation
def lt(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.lt, a, b)


@operation
def le(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.le, a, b)


@operation
def gt(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.gt, a, b)


@operation
def ge(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.ge, a, b)


def bitwise_and(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.and_, a, b)


def bitwise_or(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.or_, a, b)


def bitwise_xor(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.xor, a, b)


def bitwise_not(x: Tensor) -> Tensor:
    return wrap(~array_of(x))


@operation
def isnan(x: Tensor) -> Tensor:
    return wrap(array_module(array_of(x)).isnan(x.array))


@operation
def isinf(x: Tensor) -> Tensor:
    return wrap(array_module(array_of(x)).isinf(x.array))


@operation
def isfinite(x: Tensor) -> Tensor:
    return wrap(array_module(array_of(x)).isfinite(x.array))


@operation
def all(x: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    return wrap(array_of(x).all(axis=axes_of(dim, x.ndim), keepdims=keepdim))


@operation
def any(x: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    return wrap(array_of(x).any(axis=axes_of(dim, x.ndim), keepdims=keepdim))


@operation
def equal(a: Tensor, b: Tensor) -> bool:
    """Whether two tensors have the same shape and the same values."""
    return array_of(a).shape == array_of(b).shape and bool(all(eq(a, b)))


@operation
def isclose(
    a: Tensor, b: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    matching("isclose", a, b)
    A, B = promoted(a, b)
    return wrap(array_module(A).isclose(A, B, rtol=rtol, atol=atol, equal_nan=equal_nan))


@operation
def allclose(
    a: Tensor, b: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    return bool(all(isclose(a, b, rtol, atol, equal_nan)))


def _apply(function: Callable[[Any, Any], Any], a: Tensor, b: Any) -> Tensor:
    return wrap(function(*promoted(a, b)))
