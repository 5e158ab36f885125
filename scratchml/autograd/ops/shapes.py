"""Operations that rearrange elements. The gradient is rearranged back."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from scratchml.autograd import recycling
from scratchml.autograd.aliasing import row_major, shareable
from scratchml.autograd.calling import operation
from scratchml.autograd.dtypes import result_type
from scratchml.autograd.engine import record
from scratchml.autograd.grad_mode import recording
from scratchml.autograd.layout import is_expanded
from scratchml.autograd.operands import array_of, axes_of, axis_of, on_one_device, shape_of
from scratchml.backend import Array, array_module

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = [
    "cat", "clone", "concat", "concatenate", "flatten", "permute", "reshape", "squeeze", "stack",
    "swapaxes", "t", "transpose", "unsqueeze",
]  # fmt: skip


def record_view(name: str, x: Tensor, Y: Array, rule: Callable[[Array], Any]) -> Tensor:
    """Like `record`, for a result that is a view of `shareable(x)`."""
    view = record(name, Y, (x, rule), reusable=True)
    view._version = x._version
    if recording.get():
        view._base = x if x._base is None else x._base
        view._base_node = view._base._node
    return view


@operation
def reshape(x: Tensor, *shape: Any) -> Tensor:
    """The same elements in a new shape: a view if their layout allows it, or else a copy."""
    shape = shape_of(shape)
    if min(shape, default=0) < -1:
        raise RuntimeError(f"shape {list(shape)} is invalid: the only negative size is -1.")
    return _reshaped("Reshape", x, shape)


@operation
def view(x: Tensor, *shape: Any) -> Tensor:
    """Like `reshape`, but an edit of the result is sure to reach `x`."""
    result = reshape(x, *shape)
    if result._version is not x._version:
        raise RuntimeError(
            "view is not compatible with this tensor's size and stride: after a transpose or "
            "a slice its elements are out of order. Use reshape, or contiguous() first."
        )
    return result


@operation
def flatten(x: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    shape = array_of(x).shape
    start, stop = axis_of(start_dim, len(shape)), axis_of(end_dim, len(shape)) + 1
    if start >= stop:
        raise RuntimeError(f"flatten needs start_dim ≤ end_dim, not {start_dim} and {end_dim}.")
    if len(shape) and stop - start == 1:
        return x
    return _reshaped("Reshape", x, (*shape[:start], math.prod(shape[start:stop]), *shape[stop:]))


@operation
def squeeze(x: Tensor, dim: Any = None) -> Tensor:
    axes = axes_of(dim, array_of(x).ndim)
    shape = tuple(n for axis, n in enumerate(x.array.shape) if n != 1 or axis not in axes)
    return _reshaped("Reshape.squeeze" if dim is None else "Reshape.squeeze_dim", x, shape)


@operation
def unsqueeze(x: Tensor, dim: int) -> Tensor:
    shape = array_of(x).shape
    axis = axis_of(dim, len(shape) + 1)
    return _reshaped("Reshape.unsqueeze", x, (*shape[:axis], 1, *shape[axis:]))


@operation
def permute(x: Tensor, *dims: Any) -> Tensor:
    axes = axes_of(shape_of(dims), array_of(x).ndim)
    if sorted(axes) != list(range(x.ndim)):
        raise RuntimeError(f"permute needs each of the {x.ndim} dimensions once, not {dims}.")
    back = [axes.index(axis) for axis in range(x.ndim)]
    Y = shareable(x).transpose(axes)
    return record_view("Transpose.permute", x, Y, lambda grad: grad.transpose(back))


@operation
def transpose(x: Tensor, dim0: int, dim1: int) -> Tensor:
    i, j = axis_of(dim0, array_of(x).ndim), axis_of(dim1, x.ndim)
    Y = shareable(x).swapaxes(i, j)
    return record_view("Transpose", x, Y, lambda grad: grad.swapaxes(i, j))


@operation
def t(x: Tensor) -> Tensor:
    if array_of(x).ndim > 2:
        raise RuntimeError(f"t() needs at most 2 dimensions, not {x.ndim}. Use transpose(i, j).")
    return record_view("Transpose.t", x, shareable(x).T, lambda grad: grad.T)


@operation
def expand(x: Tensor, *sizes: Any) -> Tensor:
    """Repeat axes of length 1 without copying. A size of −1 keeps an axis as it is."""
    X, wanted = shareable(x), shape_of(sizes)
    padded = (1,) * (len(wanted) - X.ndim) + X.shape
    shape = tuple(old if new == -1 else new for old, new in zip(padded, wanted))
    if len(shape) < X.ndim or any(old not in (1, new) for old, new in zip(padded, shape)):
        raise RuntimeError(f"Cannot expand {X.shape} to {wanted}: only a size of 1 can grow.")
    xp = array_module(X)
    Y = xp.lib.stride_tricks.as_strided(X, shape, xp.broadcast_to(X, shape).strides)  # writable
    return record_view("Expand", x, Y, lambda grad: grad)


@operation
def clone(x: Tensor) -> Tensor:
    X = array_of(x)
    Y = X.copy(order="C" if is_expanded(X) else "K")  # a transpose stays one, as in torch
    return record("Clone", Y, (x, lambda grad: grad), reusable=True)


@operation
def contiguous(x: Tensor) -> Tensor:
    """`x` in row-major order: itself if it already is, or else a copy."""
    if shareable(x).flags.c_contiguous:
        return x
    return record("Clone", recycling.copied(x.array), (x, lambda grad: grad), reusable=True)


@operation
def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    # An empty tensor([]) is a common starting point for a loop that appends, and joins anything.
    return _joined("Cat", [x for x in tensors if array_of(x).shape != (0,)] or tensors, dim)


@operation
def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    return _joined("Stack", [unsqueeze(x, dim) for x in tensors], dim)


concat = concatenate = cat
swapaxes = transpose


def _joined(name: str, tensors: Sequence[Tensor], dim: int) -> Tensor:
    arrays = on_one_device(*(x.array for x in tensors))
    if not arrays:
        kind = ValueError if name == "Cat" else RuntimeError
        raise kind(f"{name.lower()} needs at least one tensor, but the list is empty.")
    axis = axis_of(dim, arrays[0].ndim)
    rest = {(X.ndim, X.shape[:axis], X.shape[axis + 1 :]) for X in arrays}
    if len(rest) != 1 or not arrays[0].ndim:
        raise RuntimeError(
            f"{name.lower()} needs tensors whose sizes match outside dimension {dim}, but got "
            f"{sorted({X.shape for X in arrays})}. For 0-d tensors, use stack."
        )
    dtype = result_type(arrays)
    Y = array_module(arrays[0]).concatenate([X.astype(dtype, copy=False) for X in arrays], axis)
    ends = itertools.accumulate((X.shape[axis] for X in arrays), initial=0)
    parts = [(slice(None),) * axis + (slice(*span),) for span in itertools.pairwise(ends)]
    rules = [(x, lambda grad, part=part: grad[part]) for x, part in zip(tensors, parts)]
    return record(name, row_major(Y), *rules, reusable=True)


def _reshaped(name: str, x: Tensor, shape: tuple[int, ...]) -> Tensor:
    array_of(x)
    X = shareable(x)
    try:
        Y, old_shape = recycling.reshaped(X, shape), X.shape
    except ValueError:
        raise RuntimeError(
            f"shape {list(shape)} is invalid for input of size {X.size} (shape {list(X.shape)}). "
            "The sizes must multiply to the same total, and one of them may be -1."
        ) from None

    def rule(grad: Array) -> Array:
        return recycling.reshaped(grad, old_shape)

    if X.flags.c_contiguous or array_module(X).may_share_memory(X, Y):
        return record_view(name, x, Y, rule)
    return record("Reshape.copy", Y, (x, rule), reusable=True)
