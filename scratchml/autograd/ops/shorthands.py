"""Operations that are a line or two of other operations, and so need no gradient rule."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from scratchml.autograd.calling import operation
from scratchml.autograd.engine import wrap
from scratchml.autograd.operands import array_of, axes_of, axis_of, indexes, shape_of
from scratchml.autograd.ops.shapes import cat
from scratchml.backend import array_module

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = [
    "chunk", "flip", "hstack", "masked_fill", "split", "tril", "triu", "unbind", "unique", "vstack",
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
def unique(x: Tensor, *, return_inverse: bool = False, return_counts: bool = False) -> Any:
    """The distinct values, in rising order."""
    X = array_of(x)
    found = array_module(X).unique(X, return_inverse=return_inverse, return_counts=return_counts)
    return (wrap(found[0]), *map(indexes, found[1:])) if isinstance(found, tuple) else wrap(found)


def _column_minus_row(x: Tensor) -> Tensor:
    X = array_of(x)
    if X.ndim < 2:
        raise RuntimeError(f"A triangle needs a matrix, but the shape is {X.shape}.")
    xp = array_module(X)
    return indexes(xp.arange(X.shape[-1]) - xp.arange(X.shape[-2])[:, None])
