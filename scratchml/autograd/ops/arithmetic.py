"""Operations on two operands, element by element.

Lower case is a tensor and upper case its array. A rule may ignore broadcasting: the engine sums a
gradient back to its input's shape.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml.autograd.calling import operation
from scratchml.autograd.dtypes import OF_PYTHON, result_type
from scratchml.autograd.engine import RESULT, record, wrap
from scratchml.autograd.operands import array_of, check_broadcast, on_one_device, promoted
from scratchml.backend import Array, array_module

if TYPE_CHECKING:
    from scratchml.autograd import Tensor


@operation
def add(a: Any, b: Any, *, alpha: float = 1) -> Tensor:
    b = b if alpha == 1 else b * alpha
    A, B = promoted(a, b)
    return record("Add", A + B, (a, lambda grad: grad), (b, lambda grad: grad))


@operation
def sub(a: Any, b: Any, *, alpha: float = 1) -> Tensor:
    b = b if alpha == 1 else b * alpha
    A, B = promoted(a, b)
    if getattr(A, "dtype", None) == np.bool_:
        raise RuntimeError("Cannot subtract boolean tensors. Use ^ or ~, or .float() them first.")
    name = "RsubBackward1" if type(A) in OF_PYTHON else "Sub"
    return record(name, A - B, (a, lambda grad: grad), (b, lambda grad: -grad))


@operation
def mul(a: Any, b: Any) -> Tensor:
    A, B = promoted(a, b)
    return record("Mul", A * B, (a, lambda grad: grad * B, b), (b, lambda grad: grad * A, a))


@operation
def div(a: Any, b: Any) -> Tensor:
    A, B = promoted(a, b, floating=True)
    return record(
        "Mul" if type(A) in OF_PYTHON else "Div",  # torch computes 2 / x as 2 · (1 / x)
        A / B,
        (a, lambda grad: grad / B, b),
        (b, lambda grad: -grad * (A / B / B), a, b),
    )


@operation
def pow(a: Any, exponent: Any) -> Tensor:
    A, B = promoted(a, exponent)
    if type(B) is int and B < 0 and A.dtype.kind != "f":
        raise RuntimeError("An integer tensor has no negative powers. Call .float() first.")
    Y = A**B
    xp = array_module(Y)

    def by_base(grad: Array) -> Array:  # B · A^(B − 1), and 0 for A⁰ even at A = 0
        return grad * (B * A ** (B - 1 + (B == 0)))

    def by_exponent(grad: Array) -> Array:  # A^B · log A, and 0 where 0^B is flat
        return grad * xp.where((A == 0) & (B >= 0), 0, Y * xp.log(A))

    variant = 0 if type(B) in OF_PYTHON else 2 if type(A) in OF_PYTHON else 1
    return record(
        f"PowBackward{variant}",
        Y,
        (a, by_base, a, exponent),
        (exponent, by_exponent, a, exponent, RESULT),
    )


@operation
def floor_divide(a: Any, b: Any) -> Tensor:
    A, B = promoted(a, b)
    _refuse_integer_division_by_zero(A, B)
    return wrap(A // B)


@operation
def remainder(a: Any, b: Any) -> Tensor:
    A, B = promoted(a, b)
    _refuse_integer_division_by_zero(A, B)
    return record(
        "Remainder", A % B, (a, lambda grad: grad), (b, lambda grad: -grad * (A // B), a, b)
    )


@operation
def maximum(a: Tensor, b: Tensor) -> Tensor:
    A, B = promoted(a, b)
    return record(
        "Maximum",
        array_module(a.array).maximum(A, B),
        (a, lambda grad: _share_of_winner(grad, A, B), a, b),
        (b, lambda grad: _share_of_winner(grad, B, A), a, b),
    )


@operation
def minimum(a: Tensor, b: Tensor) -> Tensor:
    A, B = promoted(a, b)
    return record(
        "Minimum",
        array_module(a.array).minimum(A, B),
        (a, lambda grad: _share_of_winner(grad, B, A), a, b),
        (b, lambda grad: _share_of_winner(grad, A, B), a, b),
    )


@operation
def where(condition: Tensor, a: Any = None, b: Any = None) -> Any:
    """`a` where the condition holds and `b` elsewhere. Alone, the indexes where it holds."""
    C = array_of(condition)
    xp = array_module(C)
    if a is None:
        return tuple(map(wrap, xp.nonzero(C)))
    if C.dtype != np.bool_:
        raise RuntimeError(f"where needs a boolean condition, not {C.dtype}. Use .bool().")
    A, B = (a, b) if type(a) in OF_PYTHON and type(b) in OF_PYTHON else promoted(a, b)
    for X in (A, B):
        if type(X) not in OF_PYTHON:
            C, _ = on_one_device(C, X)
            check_broadcast(C.shape, X.shape)
    return record(
        "Where",
        xp.where(C, A, B).astype(result_type((A, B)), copy=False),
        (a, lambda grad: xp.where(C, grad, 0), condition),
        (b, lambda grad: xp.where(C, 0, grad), condition),
    )


def _share_of_winner(grad: Array, ours: Array, theirs: Array) -> Array:
    """All of the gradient where `ours` is larger, and half of it in a tie."""
    xp = array_module(grad)
    return xp.where(ours < theirs, 0, xp.where(ours == theirs, grad / 2, grad))


def _refuse_integer_division_by_zero(A: Array, B: Array) -> None:
    if result_type((A, B)).kind != "f" and not (B if type(B) in OF_PYTHON else B.all()):
        raise RuntimeError("ZeroDivisionError: an integer tensor was divided by zero.")
