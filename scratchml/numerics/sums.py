"""Sums that keep their digits.

NumPy adds neighbouring numbers in pairs, which is accurate, but down any other axis it adds one row
at a time: after a million float32 rows the total has lost three of its seven digits.
"""

import math

import numpy as np

from scratchml.backend import Array, array_module

_SHORT = 512  # this many float32 additions in a row lose about one digit


def total(array: Array, axes: tuple[int, ...], keepdims: bool = False, divisor: int = 1) -> Array:
    """The sum of floats over `axes` ÷ `divisor`, accumulated in float64 where that is needed."""
    in_a_row = math.prod(array.shape[axis] for axis in axes if array.strides[axis] > array.itemsize)
    in_pairs = len(axes) == array.ndim and array.flags.c_contiguous
    if array.itemsize == 2 or (in_a_row > _SHORT and not in_pairs):
        wide = array.sum(axis=axes, dtype=np.float64, keepdims=keepdims)
        return (wide / divisor).astype(array.dtype)
    result = array.sum(axis=axes, keepdims=keepdims)
    return result if divisor == 1 else result / divisor


def sum_to_shape(array: Array, shape: tuple[int, ...]) -> Array:
    """Undo broadcasting: add up along every axis that `shape` lacks or has as 1."""
    added = array.ndim - len(shape)
    stretched = [added + axis for axis, length in enumerate(shape) if length == 1]
    return total(array, (*range(added), *stretched), keepdims=True).reshape(shape)


def spread(reduced: Array, axes: tuple[int, ...], shape: tuple[int, ...]) -> Array:
    """The reverse of a sum: a view of `reduced`, repeated along `axes` to fill `shape`."""
    kept = [1 if axis in axes else length for axis, length in enumerate(shape)]
    return array_module(reduced).broadcast_to(reduced.reshape(kept), shape)
