"""Where the elements of an array lie in memory. It is all read from the array's strides."""

import math
from collections.abc import Sequence
from typing import Any

from scratchml.backend import Array, address_of, array_module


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
