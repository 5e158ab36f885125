"""Sums that keep their digits.

NumPy adds neighbouring numbers in pairs, which is accurate, but down any other axis it adds one row
at a time: after a million float32 rows the total has lost three of its seven digits.
"""

import math

import numpy as np

from scratchml.backend import Array, array_module

_SHORT = 512  # this many float32 additions in a row lose about one digit
_LARGE = 8192  # below this many numbers, the count of calls is the cost


def total(array: Array, axes: tuple[int, ...], keepdims: bool = False, divisor: int = 1) -> Array:
    """The sum of floats over `axes` ÷ `divisor`, accumulated in float64 where that is needed."""
    if array.size > _LARGE and array.ndim - 1 in axes:
        array = _summed_in_runs(array)
    if array.itemsize == 2 or (array.size > _SHORT and _longest_chain(array, axes) > _SHORT):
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
    reduced = reduced.reshape(kept)
    return reduced if reduced.shape == shape else array_module(reduced).broadcast_to(reduced, shape)


def _summed_in_runs(array: Array) -> Array:
    """The last axis, partly summed by a product with ones: four times faster than `sum`."""
    length = array.shape[-1]
    run = length if length <= 2 * _SHORT else math.gcd(length, _SHORT)
    is_worth_it = run >= 32 or run == length > 1
    if not is_worth_it or array.itemsize == 2 or not array.flags.c_contiguous:
        return array
    ones = array_module(array).ones(run, dtype=array.dtype)
    return (array.reshape(-1, run) @ ones).reshape(*array.shape[:-1], -1)


def _longest_chain(array: Array, axes: tuple[int, ...]) -> int:
    """How many numbers NumPy would add one after another, and not in pairs."""
    if len(axes) == array.ndim and array.flags.c_contiguous:
        return 1
    return math.prod(array.shape[axis] for axis in axes if array.strides[axis] > array.itemsize)
