"""Matrix products. For Y = A·B with incoming gradient G:  ∂A = G·Bᵀ  and  ∂B = Aᵀ·G."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from scratchml.autograd import recycling
from scratchml.autograd.aliasing import row_major
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import record
from scratchml.autograd.operands import array_of, check_broadcast, matching
from scratchml.backend import Array, array_module

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = ["bmm", "dot", "matmul", "mm", "mv"]


@operation
def matmul(a: Tensor, b: Tensor) -> Tensor:
    A, B = matching("A matrix product", a, b)
    if not A.ndim or not B.ndim or A.shape[-1] != B.shape[-min(B.ndim, 2)]:
        raise RuntimeError(
            f"The shapes {A.shape} and {B.shape} cannot be multiplied: the columns of the first "
            "must be as many as the rows of the second. Is a transpose missing?"
        )
    check_broadcast(A.shape[:-2], B.shape[:-2])

    # For the rules, a vector counts as one row on the left and as one column on the right.
    left, right = A[None] if A.ndim == 1 else A, B[:, None] if B.ndim == 1 else B

    def as_matrix(grad: Array) -> Array:
        grad = grad[..., None] if B.ndim == 1 else grad
        return grad[..., None, :] if A.ndim == 1 else grad

    def by_right(grad: Array) -> Array:
        grad_b = product(left.swapaxes(-1, -2), as_matrix(grad))
        return grad_b[..., 0] if B.ndim == 1 else grad_b

    return record(
        f"MatMul.{A.ndim}x{B.ndim}",
        row_major(product(A, B)),
        (a, lambda grad: product(as_matrix(grad), right.swapaxes(-1, -2)), b),
        (b, by_right, a),
    )


@operation
def dot(a: Tensor, b: Tensor) -> Tensor:
    return _product_of((1, 1), "dot", a, b)


@operation
def mv(a: Tensor, b: Tensor) -> Tensor:
    return _product_of((2, 1), "mv", a, b)


@operation
def mm(a: Tensor, b: Tensor) -> Tensor:
    return _product_of((2, 2), "mm", a, b)


@operation
def bmm(a: Tensor, b: Tensor) -> Tensor:
    return _product_of((3, 3), "bmm", a, b)


def product(A: Array, B: Array) -> Array:
    """A @ B."""
    xp = array_module(A)
    if A.ndim != 2 or B.ndim != 2 or A.dtype != B.dtype:
        return A @ B
    Y = recycling.empty((len(A), B.shape[1]), A)
    if len(B) == 1 and xp is np:  # a column times a row, where `matmul` is six times slower
        return np.einsum("ik,kj->ij", A, B, out=Y)
    return xp.matmul(A, B, out=Y)


def _product_of(ndims: tuple[int, int], name: str, a: Tensor, b: Tensor) -> Tensor:
    given = array_of(a).ndim, array_of(b).ndim
    if given != ndims:
        raise RuntimeError(f"{name} needs tensors of {ndims} dimensions, not {given}. Use matmul.")
    return matmul(a, b)
