"""Matrix products. For Y = A·B with incoming gradient G:  ∂A = G·Bᵀ  and  ∂B = Aᵀ·G."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from scratchml.autograd import recycling
from scratchml.autograd.aliasing import row_major
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import record
from scratchml.autograd.operands import array_of, axis_of, check_broadcast, matching
from scratchml.backend import Array, array_module
from scratchml.numerics.sums import total

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = ["bmm", "cross", "dot", "matmul", "mm", "mv", "outer"]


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
        if A.ndim > 2 and B.ndim == 2:  # Σᵢ Aᵢᵀ·Gᵢ, without a gradient for each matrix of A
            return product(_stacked(A).T, _stacked(grad))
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


@operation
def outer(a: Tensor, b: Tensor) -> Tensor:
    """The matrix of all products aᵢ·bⱼ."""
    if array_of(a).ndim != 1 or array_of(b).ndim != 1:
        raise RuntimeError(f"outer needs two vectors, not {a.array.shape} and {b.array.shape}.")
    return a[:, None] * b


@operation
def cross(a: Tensor, b: Tensor, dim: int | None = None) -> Tensor:
    """The cross product of vectors of length 3: (a × b)ᵢ = aᵢ₊₁·bᵢ₊₂ − aᵢ₊₂·bᵢ₊₁."""
    if dim is None:  # the first axis that fits
        dim = a.shape.index(3) if 3 in array_of(a).shape else -1
    axis = axis_of(dim, array_of(a).ndim)
    if array_of(b).ndim != a.ndim or a.shape[axis] != 3 or b.shape[axis] != 3:
        raise RuntimeError(f"cross needs a length of 3 along dim={dim}: {a.shape}, {b.shape}.")
    return a.roll(-1, axis) * b.roll(-2, axis) - a.roll(-2, axis) * b.roll(-1, axis)


def product(A: Array, B: Array) -> Array:
    """A @ B, in memory from the pool."""
    if min(A.ndim, B.ndim) < 2:
        return A @ B
    if A.ndim > 2 and B.ndim == 2:  # one tall product is faster than many small ones
        return product(_stacked(A), B).reshape(*A.shape[:-1], B.shape[1])
    if A.shape[-1] == 1:  # a column times a row has nothing to add up, and `matmul` is slow at it
        return recycling.multiply(A, B)
    is_small = A.nbytes * B.shape[-1] < recycling.SMALLEST * A.shape[-1]
    if is_small or A.shape[:-2] != B.shape[:-2] or A.dtype != B.dtype:
        return A @ B
    return array_module(A).matmul(A, B, out=recycling.empty((*A.shape[:-1], B.shape[-1]), A))


def _stacked(A: Array) -> Array:
    """A batch of matrices as one tall matrix."""
    return recycling.reshaped(A, (math.prod(A.shape[:-1]), A.shape[-1]))


def column_sums(G: Array) -> Array:
    """The sum of the rows of G, which is the gradient of a bias. As a product it is faster."""
    if type(G) is np.ndarray and 32 <= len(G) <= 4096 and G.itemsize > 2:  # more would lose digits
        return np.ones(len(G), dtype=G.dtype) @ G
    return total(G, (0,))


def _product_of(ndims: tuple[int, int], name: str, a: Tensor, b: Tensor) -> Tensor:
    given = array_of(a).ndim, array_of(b).ndim
    if given != ndims:
        raise RuntimeError(f"{name} needs tensors of {ndims} dimensions, not {given}. Use matmul.")
    return matmul(a, b)
