"""Operations that are a line or two of other operations, and so need no gradient rule."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from scratchml.autograd.calling import operation
from scratchml.autograd.engine import wrap
from scratchml.autograd.operands import array_of, axes_of, axis_of, shape_of
from scratchml.autograd.ops.shapes import cat
from scratchml.backend import array_module

if TYPE_CHECKING:
    from scratchml.autograd import Tensor


def view_as(x: Tensor, other: Tensor) -> Tensor:
    return x.view(other.shape)


def reshape_as(x: Tensor, other: Tensor) -> Tensor:
    return x.reshape(other.shape)


def expand_as(x: Tensor, other: Tensor) -> Tensor:
    return x.expand(other.shape)


def repeat(x: Tensor, *counts: Any) -> Tensor:
    """Whole copies of `x`, side by side: `counts[d]` of them along dimension d."""
    counts = shape_of(counts)
    if len(counts) < x.ndim:
        raise RuntimeError(f"repeat needs a count for each of the {x.ndim} dimensions: {counts}.")
    x = x[(None,) * (len(counts) - x.ndim)]
    for dim, count in enumerate(counts):
        shape = x.shape
        copies = x.unsqueeze(dim).expand(*shape[:dim], count, *shape[dim:])
        x = copies.clone().flatten(dim, dim + 1)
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


def hstack(tensors: Sequence[Tensor]) -> Tensor:
    return cat([x if x.ndim else x[None] for x in tensors], dim=int(tensors[0].ndim > 1))


def vstack(tensors: Sequence[Tensor]) -> Tensor:
    return cat([x if x.ndim > 1 else x.reshape(1, -1) for x in tensors])


def masked_fill(x: Tensor, mask: Tensor, value: Any) -> Tensor:
    return x.new_tensor(value).where(mask, x)


@operation
def unique(x: Tensor, *, return_inverse: bool = False, return_counts: bool = False) -> Any:
    """The distinct values, in rising order."""
    X = array_of(x)
    found = array_module(X).unique(X, return_inverse=return_inverse, return_counts=return_counts)
    return tuple(map(wrap, found)) if isinstance(found, tuple) else wrap(found)
