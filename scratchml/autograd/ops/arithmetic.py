"""Operations on two operands, element by element.

Lower case is a tensor and upper case its array. A rule may ignore broadcasting: the engine sums a
gradient back to its input's shape.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml.autograd import recycling
from scratchml.autograd.calling import operation
from scratchml.autograd.dtypes import OF_PYTHON, result_type
from scratchml.autograd.engine import RESULT, record, wrap
from scratchml.autograd.operands import array_of, check_broadcast, indexes, on_one_device, promoted
from scratchml.backend import Array, array_module

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = [
    "add", "atan2", "div", "divide", "floor_divide", "fmod", "maximum", "minimum", "mul",
    "multiply", "pow", "remainder", "sub", "subtract", "true_divide", "where",
]  # fmt: skip


@operation
def add(a: Any, b: Any, *, alpha: float = 1) -> Tensor:
    b = b if alpha == 1 else b * alpha
    A, B = promoted(a, b)
    Y = recycling.add(A, B)  # A + B
    return record("Add", Y, (a, lambda grad: grad), (b, lambda grad: grad), reusable=True)


@operation
def sub(a: Any, b: Any, *, alpha: float = 1) -> Tensor:
    b = b if alpha == 1 else b * alpha
    A, B = promoted(a, b)
    if getattr(A, "dtype", None) == np.bool_:
        raise RuntimeError("Cannot subtract boolean tensors. Use ^ or ~, or .float() them first.")
    name = "Sub.of_number" if type(A) in OF_PYTHON else "Sub"
    return record(name, A - B, (a, lambda grad: grad), (b, lambda grad: -grad), reusable=True)


@operation
def mul(a: Any, b: Any) -> Tensor:
    A, B = promoted(a, b)
    Y = recycling.multiply(A, B)  # A * B
    return record("Mul", Y, (a, lambda grad: grad * B, b), (b, lambda grad: grad * A, a))


@operation
def div(a: Any, b: Any, *, rounding_mode: str | None = None) -> Tensor:
    if rounding_mode == "floor":
        return floor_divide(a, b)
    if rounding_mode == "trunc":
        return floor_divide(sub(a, fmod(a, b)), b) if _are_integers(a, b) else div(a, b).trunc()
    if rounding_mode is not None:
        raise RuntimeError(f"rounding_mode is None, 'trunc' or 'floor', not {rounding_mode!r}.")
    A, B = promoted(a, b, floating=True)
    return record(
        "Div.of_number" if type(A) in OF_PYTHON else "Div",
        A / B,
        (a, lambda grad: grad / B, b),
        (b, lambda grad: -grad * (A / B / B), a, b),
    )


@operation
def pow(a: Any, exponent: Any) -> Tensor:
    A, B = promoted(a, exponent)
    if type(B) is int and B < 0 and A.dtype.kind != "f":
        raise RuntimeError("An integer tensor has no negative powers. Call .float() first.")
    Y = _power(A, B)
    xp = array_module(Y)

    def by_base(grad: Array) -> Array:  # B · A^(B − 1), and 0 for A⁰ even at A = 0
        return grad * (B * _power(A, B - 1 + (B == 0)))

    def by_exponent(grad: Array) -> Array:  # A^B · log A, and 0 where 0^B is flat
        return grad * xp.where((A == 0) & (B >= 0), 0, Y * xp.log(A))

    name = "Pow.of_number" if type(A) in OF_PYTHON else "Pow.tensors"
    return record(
        "Pow" if type(B) in OF_PYTHON else name,
        Y,
        (a, by_base, a, exponent),
        (exponent, by_exponent, a, exponent, RESULT),
    )


@operation
def floor_divide(a: Any, b: Any) -> Tensor:
    return wrap(_divmod(*promoted(a, b))[0])


@operation
def remainder(a: Any, b: Any) -> Tensor:
    """a − b·⌊a / b⌋, which has the sign of b."""
    quotient, rest = _divmod(*promoted(a, b))
    return record("Remainder", rest, (a, lambda grad: grad), (b, lambda grad: -grad * quotient))


@operation
def fmod(a: Any, b: Any) -> Tensor:
    """The remainder that has the sign of a."""
    A, B = promoted(a, b)
    _refuse_integer_division_by_zero(A, B)
    xp = array_module(B if type(A) in OF_PYTHON else A)
    return record(
        "Fmod", xp.fmod(A, B), (a, lambda grad: grad), (b, lambda g: -g * xp.trunc(A / B), a, b)
    )


@operation
def atan2(a: Tensor, b: Tensor) -> Tensor:
    """The angle of the point (b, a)."""
    A, B = promoted(a, b, floating=True)
    return record(
        "Atan2",
        array_module(A).arctan2(A, B),
        (a, lambda grad: grad * B / (A * A + B * B), a, b),
        (b, lambda grad: grad * -A / (A * A + B * B), a, b),
    )


@operation
def maximum(a: Tensor, b: Tensor) -> Tensor:
    A, B = promoted(a, b)
    return record(
        "Maximum",
        array_module(a.array).maximum(A, B),
        (a, lambda grad: _to_the_larger(grad, A, B), a, b),
        (b, lambda grad: _to_the_larger(grad, B, A), a, b),
    )


@operation
def minimum(a: Tensor, b: Tensor) -> Tensor:
    A, B = promoted(a, b)
    return record(
        "Minimum",
        array_module(a.array).minimum(A, B),
        (a, lambda grad: _to_the_larger(grad, B, A), a, b),
        (b, lambda grad: _to_the_larger(grad, A, B), a, b),
    )


@operation
def where(condition: Tensor, a: Any = None, b: Any = None) -> Any:
    """`a` where the condition holds and `b` elsewhere. Alone, the indexes where it holds."""
    C = array_of(condition)
    xp = array_module(C)
    if a is None:
        return tuple(map(indexes, xp.nonzero(C)))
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


subtract, multiply, divide, true_divide = sub, mul, div, div


def _power(A: Array, B: Array) -> Array:
    """NumPy's `pow` is a hundred times slower than multiplying, where the base is negative."""
    if type(B) not in OF_PYTHON or A.dtype.kind != "f" or B % 1 or -1 <= B <= 2:
        return A**B
    if 3 <= B <= 8 and A.itemsize > 2:
        Y = A * A
        for _ in range(int(B) - 2):
            Y *= A
        return Y
    xp = array_module(A)
    return xp.copysign(xp.abs(A) ** B, A) if B % 2 else xp.abs(A) ** B


def _divmod(A: Array, B: Array) -> tuple[Array, Array]:
    """A // B and A % B. For floats CuPy rounds A / B first, so that its 1 // 0.1 is 10, not 9."""
    _refuse_integer_division_by_zero(A, B)
    if result_type((A, B)).kind != "f":
        return A // B, A % B
    xp = array_module(B if type(A) in OF_PYTHON else A)
    B = xp.full((), B, dtype=A.dtype) if type(B) in OF_PYTHON else B
    rest = xp.fmod(A, B)  # exact, with the sign of A
    has_wrong_sign = (rest != 0) & ((rest < 0) != (B < 0))
    quotient = ((A - rest) / B).round() - has_wrong_sign
    return xp.where(B == 0, A / B, quotient), xp.where(has_wrong_sign, rest + B, rest)


def _are_integers(a: Any, b: Any) -> bool:
    return result_type(promoted(a, b)).kind != "f"


def _to_the_larger(grad: Array, ours: Array, theirs: Array) -> Array:
    """All of the gradient where `ours` is larger, and half of it in a tie."""
    xp = array_module(grad)
    return xp.where(ours < theirs, 0, xp.where(ours == theirs, grad / 2, grad))


def _refuse_integer_division_by_zero(A: Array, B: Array) -> None:
    if result_type((A, B)).kind != "f" and not (B if type(B) in OF_PYTHON else B.all()):
        raise RuntimeError("ZeroDivisionError: an integer tensor was divided by zero.")
