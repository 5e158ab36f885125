"""Comparisons and logic. Their results are booleans, which have no gradient."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from scratchml.autograd.aliasing import row_major
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import wrap
from scratchml.autograd.operands import array_of, axes_of, matching, promoted
from scratchml.backend import array_module

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = [
    "all", "allclose", "any", "bitwise_and", "bitwise_left_shift", "bitwise_not", "bitwise_or",
    "bitwise_right_shift", "bitwise_xor", "eq", "equal", "ge", "gt", "isclose", "isfinite", "isinf",
    "isnan", "le", "logical_and", "logical_not", "logical_or", "logical_xor", "lt", "ne",
]  # fmt: skip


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


@operation
def bitwise_and(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.and_, a, b)


@operation
def bitwise_or(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.or_, a, b)


@operation
def bitwise_xor(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.xor, a, b)


@operation
def bitwise_not(x: Tensor) -> Tensor:
    return wrap(~array_of(x))


@operation
def bitwise_left_shift(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.lshift, a, b)


@operation
def bitwise_right_shift(a: Tensor, b: Any) -> Tensor:
    return _apply(operator.rshift, a, b)


@operation
def logical_and(a: Tensor, b: Tensor) -> Tensor:
    return bitwise_and(ne(a, 0), ne(b, 0))


@operation
def logical_or(a: Tensor, b: Tensor) -> Tensor:
    return bitwise_or(ne(a, 0), ne(b, 0))


@operation
def logical_xor(a: Tensor, b: Tensor) -> Tensor:
    return bitwise_xor(ne(a, 0), ne(b, 0))


@operation
def logical_not(x: Tensor) -> Tensor:
    return eq(x, 0)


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
    return wrap(row_major(array_of(x).all(axis=axes_of(dim, x.ndim), keepdims=keepdim)))


@operation
def any(x: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    return wrap(row_major(array_of(x).any(axis=axes_of(dim, x.ndim), keepdims=keepdim)))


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
