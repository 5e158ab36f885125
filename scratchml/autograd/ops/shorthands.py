"""Operations that are a line or two of other operations, and so need no gradient rule."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml.autograd.calling import operation
from scratchml.autograd.operands import array_of, axes_of, axis_of, indexes, shape_of
from scratchml.autograd.ops.shapes import cat
from scratchml.backend import array_module

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = [
    "addcdiv", "addcmul", "addmm", "chunk", "diag", "flip", "hstack", "index_add", "index_select",
    "lerp", "masked_fill", "masked_select", "meshgrid", "repeat_interleave", "roll", "split",
    "tril", "triu", "unbind", "vstack",
]  # fmt: skip


def view_as(x: Tensor, other: Tensor) -> Tensor:
    return x.view(other.shape)


def reshape_as(x: Tensor, other: Tensor) -> Tensor:
    return x.reshape(other.shape)


def expand_as(x: Tensor, other: Tensor) -> Tensor:
    return x.expand(other.shape)


@operation
def repeat(x: Tensor, *counts: Any) -> Tensor:
    """Whole copies of `x`, side by side: `counts[d]` of them along dimension d."""
    counts = shape_of(counts)
    if len(counts) < x.ndim:
        raise RuntimeError(f"repeat needs a count for each of the {x.ndim} dimensions: {counts}.")
    x = x[(None,) * (len(counts) - x.ndim)].clone().contiguous()
    for dim, count in enumerate(counts):
        shape = x.shape
        copies = x.unsqueeze(dim).expand(*shape[:dim], count, *shape[dim:])
        x = copies.contiguous().flatten(dim, dim + 1)
    return x


@operation
def flip(x: Tensor, *dims: Any) -> Tensor:
    axes = axes_of(shape_of(dims), x.ndim)
    return x[tuple(slice(None, None, -1 if d in axes else 1) for d in range(x.ndim))].clone()


@operation
def split(x: Tensor, split_size_or_sections: Any, dim: int = 0) -> tuple[Tensor, ...]:
    """Views of consecutive parts: of one size (the last may be short), or of the listed sizes."""
    axis, sizes = axis_of(dim, array_of(x).ndim), split_size_or_sections
    n = x.shape[axis]
    if not isinstance(sizes, Sequence):
        sizes = [min(sizes, n - start) for start in range(0, max(n, 1), sizes)]
    if sum(sizes) != n:
        raise RuntimeError(f"The sizes {list(sizes)} must add up to the dimension's length, {n}.")
    spans = itertools.pairwise(itertools.accumulate(sizes, initial=0))
    return tuple(x[(slice(None),) * axis + (slice(*span),)] for span in spans)


@operation
def chunk(x: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    return split(x, -(-x.size(dim) // chunks), dim)


@operation
def hstack(tensors: Sequence[Tensor]) -> Tensor:
    return cat([x if x.ndim else x[None] for x in tensors], dim=int(tensors[0].ndim > 1))


@operation
def vstack(tensors: Sequence[Tensor]) -> Tensor:
    return cat([x if x.ndim > 1 else x.reshape(1, -1) for x in tensors])


@operation
def masked_fill(x: Tensor, mask: Tensor, value: Any) -> Tensor:
    return x.new_tensor(value).where(mask, x).contiguous()


@operation
def tril(x: Tensor, diagonal: int = 0) -> Tensor:
    """The lower triangle: zero wherever column − row > `diagonal`."""
    return masked_fill(x, _column_minus_row(x) > diagonal, 0)


@operation
def triu(x: Tensor, diagonal: int = 0) -> Tensor:
    """The upper triangle: zero wherever column − row < `diagonal`."""
    return masked_fill(x, _column_minus_row(x) < diagonal, 0)


@operation
def unbind(x: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """A view of each slice along `dim`: the reverse of `stack`."""
    axis = axis_of(dim, array_of(x).ndim)
    return tuple(x[(slice(None),) * axis + (i,)] for i in range(x.shape[axis]))


@operation
def diag(x: Tensor, diagonal: int = 0) -> Tensor:
    """From a vector, the matrix that has it on a diagonal. From a matrix, that diagonal."""
    if array_of(x).ndim not in (1, 2):
        raise RuntimeError(f"diag needs a vector or a matrix, not the shape {x.array.shape}.")
    if x.ndim == 2:
        return x.diagonal(diagonal).clone()
    matrix = x.new_zeros([len(x) + abs(diagonal)] * 2)
    matrix.diagonal(diagonal).copy_(x)
    return matrix


def trace(x: Tensor) -> Tensor:
    """The sum of a matrix's diagonal. It is only a method: `scratchml.trace` shows what ran."""
    return x.diagonal().sum()


@operation
def roll(x: Tensor, shifts: Any, dims: Any = None) -> Tensor:
    """Move the elements along. Those that fall off the end come back at the start."""
    if dims is None:
        return roll(x.reshape(-1), shifts, 0).reshape(x.shape)
    shifts, dims = shape_of((shifts,)), shape_of((dims,))
    if len(shifts) != len(dims):
        raise RuntimeError(f"roll needs one shift for each dimension, not {shifts} for {dims}.")
    for shift, dim in zip(shifts, dims):
        n = x.size(dim)
        cut = -shift % max(n, 1)
        x = cat(split(x, [cut, n - cut], dim)[::-1], dim)
    return x


@operation
def index_select(x: Tensor, dim: int, index: Tensor) -> Tensor:
    return x[(slice(None),) * axis_of(dim, array_of(x).ndim) + (index.reshape(-1),)]


@operation
def index_add(x: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: float = 1) -> Tensor:
    """For dim=0: a copy of x with result[index[i]] += alpha·source[i]."""
    axis = axis_of(dim, array_of(x).ndim)
    shape = (*x.shape[:axis], index.numel(), *x.shape[axis + 1 :])
    if array_of(source).shape != shape:
        raise RuntimeError(f"source must have the shape {shape}, not {source.array.shape}.")
    index = index.reshape(-1, *[1] * (x.ndim - axis - 1)).expand(shape)
    return x.scatter_add(axis, index, source * alpha)


@operation
def masked_select(x: Tensor, mask: Tensor) -> Tensor:
    return x[mask.expand_as(x)]


@operation
def repeat_interleave(x: Tensor, repeats: Any, dim: int | None = None) -> Tensor:
    """Each element, several times in a row: `repeats` is one count, or one for each."""
    x, dim = (x.reshape(-1), 0) if dim is None else (x, dim)
    counts = repeats.tolist() if hasattr(repeats, "tolist") else repeats
    return index_select(x, dim, indexes(np.arange(x.size(dim)).repeat(counts)))


@operation
def meshgrid(*vectors: Any, indexing: str = "ij") -> tuple[Tensor, ...]:
    """The coordinates of every point of a grid. "xy" swaps the first two axes, as plots want."""
    vectors = tuple(vectors[0]) if isinstance(vectors[0], list | tuple) else vectors
    if indexing not in ("ij", "xy"):
        raise RuntimeError(f"indexing must be 'ij' or 'xy', not {indexing!r}.")
    shape = [v.numel() for v in vectors]
    lines = [v.reshape(-1, *[1] * (len(shape) - i - 1)) for i, v in enumerate(vectors)]
    swap = int(indexing == "xy" and len(shape) > 1)
    return tuple(line.expand(shape).transpose(0, swap) for line in lines)


@operation
def addmm(x: Tensor, mat1: Tensor, mat2: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    return beta * x + alpha * mat1.mm(mat2)


@operation
def addcmul(x: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: float = 1) -> Tensor:
    return x + value * tensor1 * tensor2


@operation
def addcdiv(x: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: float = 1) -> Tensor:
    return x + value * tensor1 / tensor2


@operation
def lerp(x: Tensor, end: Tensor, weight: Any) -> Tensor:
    """The point that lies `weight` of the way from `x` to `end`."""
    return x + weight * (end - x)


def _column_minus_row(x: Tensor) -> Tensor:
    X = array_of(x)
    if X.ndim < 2:
        raise RuntimeError(f"A triangle needs a matrix, but the shape is {X.shape}.")
    xp = array_module(X)
    return indexes(xp.arange(X.shape[-1]) - xp.arange(X.shape[-2])[:, None])
