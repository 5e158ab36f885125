"""A memory pool for the large arrays of a training step.

Every step makes the same arrays and then frees them. The C library hands large freed blocks back to
the operating system, so the next step pays a page fault for every 4 KiB: a quarter of a CNN's time.
We keep the blocks of our own arrays for the next step, up to a limit. CuPy has a pool of its own.
"""

import math
import weakref
from typing import Any

import numpy as np

from scratchml.autograd.layout import memory_order
from scratchml.backend import Array, array_module, on_gpu
from scratchml.numerics.blocks import MIB

SMALLEST = MIB // 8  # smaller blocks are reused well without us
_MOST_IDLE = 128 * MIB
_idle: dict[int, list[np.ndarray]] = {}  # by their size in bytes
_idle_bytes = 0


def empty(shape: tuple[int, ...], like: Array, dtype: Any = None) -> Array:
    """An array to be filled in, on the device of `like`, and with its dtype unless one is given."""
    global _idle_bytes
    dtype = like.dtype if dtype is None else np.dtype(dtype)
    size = math.prod(shape) * dtype.itemsize
    if not SMALLEST <= size <= _MOST_IDLE // 2 or on_gpu(like):
        return array_module(like).empty(shape, dtype=dtype)
    try:
        block = _idle[size].pop()
        _idle_bytes -= size
    except (KeyError, IndexError):
        block = np.empty(size, dtype=np.uint8)
    array = np.frombuffer(block.data, dtype=dtype)  # every view of it keeps it alive
    weakref.finalize(array, _keep, block)
    return array.reshape(shape)


def out_like(X: Array, dtype: Any = None) -> Array | None:
    """The `out=` of an elementwise function of X: laid out as X is, or None if X is small."""
    if X.nbytes < SMALLEST or type(X) is not np.ndarray:
        return None
    axes = memory_order(X)
    back = [axes.index(axis) for axis in range(X.ndim)]
    return empty(tuple(X.shape[axis] for axis in axes), X, dtype).transpose(back)


def expect_small_arrays(n_bytes: int) -> None:
    """Call this before making many small arrays that add up to `n_bytes`, and are freed together.

    glibc keeps as much free memory as twice the largest block that it has seen freed, up to 64 MiB.
    So we make one such block and drop it. It is never written to, and costs no page faults.
    """
    np.empty(min(n_bytes, 30 * MIB), dtype=np.uint8)


def add(A: Array, B: Array) -> Array:
    """A + B"""
    return _into_pool(np.add, A, B) if _is_large(A, B) else A + B


def multiply(A: Array, B: Array) -> Array:
    """A * B"""
    return _into_pool(np.multiply, A, B) if _is_large(A, B) else A * B


def copied(X: Array) -> Array:
    """A copy in row-major order."""
    copy = empty(X.shape, X)
    copy[...] = X
    return copy


def reshaped(X: Array, shape: tuple[int, ...]) -> Array:
    """X.reshape(shape)"""
    if X.nbytes >= SMALLEST and type(X) is np.ndarray:
        try:
            return X.reshape(shape, copy=False)
        except ValueError:  # no view has this shape
            X = copied(X)
        except TypeError:  # NumPy 2.0 has no copy=
            pass
    return X.reshape(shape)


def _is_large(A: Array, B: Array) -> bool:
    if type(A) is not np.ndarray or type(B) is not np.ndarray or A.nbytes * B.size < SMALLEST:
        return False
    return A.dtype == B.dtype and np.broadcast(A, B).size * A.itemsize >= SMALLEST


@np.errstate()  # which undoes `setbufsize` afterwards
def _into_pool(ufunc: np.ufunc, A: Array, B: Array) -> Array:
    shape = np.broadcast(A, B).shape
    out = out_like(A) if A.shape == shape else out_like(B) if B.shape == shape else empty(shape, A)
    np.setbufsize(512)  # to fill its usual, larger buffer NumPy would copy each broadcast row
    return ufunc(A, B, out=out)


def _keep(block: np.ndarray) -> None:
    global _idle_bytes
    if _idle_bytes + block.size > _MOST_IDLE:
        _idle.clear()
        _idle_bytes = 0
    _idle.setdefault(block.size, []).append(block)
    _idle_bytes += block.size
