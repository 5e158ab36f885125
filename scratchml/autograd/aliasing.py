"""Tensors that share memory: noticing an edit, and showing the layout that torch would."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scratchml.autograd.layout import memory_order
from scratchml.autograd.recycling import copied
from scratchml.backend import Array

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
        x.array = copied(x.array)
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
    return X if X.flags.c_contiguous else copied(X)
