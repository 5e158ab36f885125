"""Tensors that share memory: noticing an edit, and finding a view's elements in its base."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from scratchml.backend import Array, address_of, array_module

if TYPE_CHECKING:
    from scratchml.autograd import Tensor


class Version:
    """Counts the in-place edits of one block of memory. A tensor and its views share one."""

    count = 0
    layout_is_fixed = False  # true once a user could tell how the elements are ordered in it


def shareable(x: Tensor) -> Array:
    """The array of `x`, for a caller that is about to share its memory.

    Images pass from layer to layer with the batch axis innermost (nn/windows.py). Nobody can tell
    until the memory is shared, so that is when they are put in row-major order, as torch has them.
    """
    if is_secretly_reordered(x):
        x.array = x.array.copy(order="C")
    x._version.layout_is_fixed = True
    return x.array


def is_secretly_reordered(x: Tensor) -> bool:
    X = x.array
    return X.ndim >= 4 and not x._version.layout_is_fixed and not X.flags.c_contiguous


def keep_layout(result: Tensor, inputs: list[Any]) -> None:
    """A result that is laid out like the user's own transpose stays so, as it does in torch."""
    shown = [x.array for x in inputs if hasattr(x, "array") and x._version.layout_is_fixed]
    if shown and is_secretly_reordered(result):
        result._version.layout_is_fixed = memory_order(result.array) in map(memory_order, shown)


def row_major(X: Array) -> Array:
    """NumPy lays a result out like its input. torch does so only for elementwise operations."""
    return X if X.flags.c_contiguous else X.copy(order="C")


def is_expanded(X: Array) -> bool:
    """Whether several elements share one place in memory, as after `expand`."""
    return 0 in X.strides and any(n > 1 and not step for n, step in zip(X.shape, X.strides))


def memory_order(X: Array) -> list[int]:
    """The axes, from the outermost in memory to the innermost."""
    if X.flags.c_contiguous or is_expanded(X):
        return list(range(X.ndim))
    return sorted(range(X.ndim), key=lambda axis: -abs(X.strides[axis]))


def flat_positions(X: Array, slices: Any = ..., picks: Any = ...) -> Array:
    """For each element of X[slices][picks], its index in X.ravel()."""
    return _offsets(X, _row_major_steps(X.shape), slices, picks)


def positions_in(base: Array, view: Array, picks: Any = ...) -> Array:
    """For each element of view[picks], its index in base.ravel().

    Two elements are the same when their addresses are, whichever slices, transposes and reshapes
    led from one array to the other.
    """
    offsets = _offsets(view, view.strides, ..., picks) + (address_of(view) - address_of(base))
    if base.flags.c_contiguous:
        return offsets // base.itemsize

    # offset = Σ index·stride, so dividing by each stride, the largest first, recovers the indexes.
    offsets = offsets - sum(min(0, (n - 1) * s) for n, s in zip(base.shape, base.strides))
    positions, steps = offsets * 0, _row_major_steps(base.shape)
    for axis in memory_order(base):
        n, stride = base.shape[axis], base.strides[axis]
        if n > 1:
            index, offsets = offsets // abs(stride), offsets % abs(stride)
            positions = positions + (index if stride > 0 else n - 1 - index) * steps[axis]
    return positions


def _offsets(X: Array, steps: Sequence[int], slices: Any, picks: Any) -> Array:
    """Σ index·step over the axes, for the chosen elements only: the rest of X costs nothing."""
    xp = array_module(X)
    offsets = 0 if X.ndim else xp.zeros((), dtype=xp.int64)[slices][picks]
    for axis, (n, step) in enumerate(zip(X.shape, steps)):
        along = (xp.arange(n, dtype=xp.int64) * step).reshape(n, *[1] * (X.ndim - axis - 1))
        offsets = offsets + xp.broadcast_to(along, X.shape)[slices][picks]
    return xp.asarray(offsets)


def _row_major_steps(shape: tuple[int, ...]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
