"""Picking elements, and putting them back.

Picking copies some elements, so its gradient is zero everywhere but at those; an element that was
picked twice gets both gradients. Putting cuts off the old values, and they get no gradient.
"""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml import autograd
from scratchml.autograd.accumulation import AllBut, Part
from scratchml.autograd.aliasing import row_major, shareable
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import record
from scratchml.autograd.layout import flat_positions
from scratchml.autograd.operands import array_of, axes_of, axis_of, indexes, matching, on_one_device
from scratchml.autograd.ops.shapes import record_view
from scratchml.backend import Array, array_module, move, on_gpu

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = ["diagonal", "gather", "nonzero", "scatter", "scatter_add"]

_ONLY_INTS = frozenset([int]).issuperset


def getitem(x: Tensor, key: Any) -> Tensor:
    """x[key]: a view if the key has only integers and slices, and a copy if it has arrays."""
    slices, picks = split_key(x.array, key)
    if picks is not None:
        X = x.array
        Y = row_major(X[slices][picks])
        return record("Index", Y, (x, lambda grad: Part(flat_positions(X, slices, picks), grad)))

    Y = shareable(x)[slices]
    if x._base is None and x._node is None and not x._requires_grad:
        # Plain data has nothing to record, and a Dataset asks for thousands of rows.
        view = object.__new__(autograd.Tensor)
        view.array, view._version, view._base = Y, x._version, x
        return view
    last = next((p for p in reversed(slices) if p is not ... and p != slice(None)), slice(None))
    return record_view(f"Slice.{type(last).__name__}", x, Y, lambda grad: Part(slices, grad))


@operation
def diagonal(x: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """A view of the elements x[i, i + offset], as the last axis."""
    axes = axes_of((dim1, dim2), array_of(x).ndim)
    x = x.permute(*(axis for axis in range(x.ndim) if axis not in axes), *axes)
    x = x[..., max(-offset, 0) :, max(offset, 0) :]
    X = x.array
    xp, (*outer, down, across), n = array_module(X), X.strides, min(X.shape[-2:])
    Y = xp.lib.stride_tricks.as_strided(X, (*X.shape[:-2], n), (*outer, down + across))
    picks = (..., xp.arange(n), xp.arange(n))
    return record_view("Diagonal", x, Y, lambda grad: Part(flat_positions(X, ..., picks), grad))


@operation
def gather(x: Tensor, dim: int, index: Tensor) -> Tensor:
    """For dim=1: result[i, j] = x[i, index[i, j]]."""
    X = array_of(x)
    positions = _positions_along(X, dim, index)
    return record("Gather", X.ravel()[positions], (x, lambda grad: Part(positions, grad)))


@operation
def scatter(x: Tensor, dim: int, index: Tensor, src: Any = None, *, value: Any = None) -> Tensor:
    """For dim=1: a copy of x with result[i, index[i, j]] = src[i, j]."""
    positions = _positions_along(array_of(x), dim, index)
    if isinstance(src, autograd.Tensor):
        src = _under(index, src)
    else:
        src = x.new_tensor(value if src is None else src)
    X, S = on_one_device(x.array, src.array)
    Y, winners = X.copy(order="C"), last_writes(positions)
    Y.ravel()[positions] = array_module(X).broadcast_to(S, positions.shape).ravel()[winners]
    return record_overwrite("Scatter", Y, x, positions, src, winners)


@operation
def scatter_add(x: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """For dim=1: a copy of x with result[i, index[i, j]] += src[i, j]."""
    positions, src = _positions_along(array_of(x), dim, index), _under(index, src)
    X, S = matching("scatter_add", x, src)
    Y = X.copy(order="C")
    array_module(X).add.at(Y.ravel(), positions.ravel(), S.ravel())
    return record("ScatterAdd", Y, (x, lambda g: g), (src, lambda g: g.ravel()[positions]))


@operation
def nonzero(x: Tensor, *, as_tuple: bool = False) -> Any:
    xp = array_module(array_of(x))
    found = xp.nonzero(x.array)
    return tuple(map(indexes, found)) if as_tuple else indexes(xp.stack(found, axis=1))


def record_overwrite(
    name: str, Y: Array, old: Tensor, positions: Array, new: Any, winners: Array = None
) -> Tensor:
    """Record that Y is `old` with `new` at flat `positions`. If those repeat, give `winners`."""

    def by_new(grad: Array) -> Array:
        G = grad.ravel()[positions]
        if winners is not None:
            G = array_module(G).where(winners == flat_positions(winners), G, 0)
        return G[(None,) * spare_axes] if spare_axes > 0 else G

    spare_axes = getattr(new, "ndim", 0) - positions.ndim
    return record(name, Y, (new, by_new), (old, lambda grad: AllBut(positions, grad)))


def last_writes(positions: Array) -> Array:
    """For each write, the number of the last write to the same position, which is the one to stay.

    >>> last_writes(np.array([7, 3, 7]))
    array([2, 1, 2])
    """
    flat = positions.ravel()
    order = array_module(flat).argsort(flat, kind="stable")
    return order[flat[order].searchsorted(flat, side="right") - 1].reshape(positions.shape)


def split_key(X: Array, key: Any) -> tuple[tuple, tuple | None]:
    """x[key] as two steps, x[slices][picks]: first a view, then (if there are any) index arrays."""
    key = key if isinstance(key, tuple) else (key,)
    if _ONLY_INTS(map(type, key)):
        return (*key, ...), None  # the ... keeps x[0] a view
    parts = [_index(part) for part in key]
    if not any(hasattr(part, "ndim") for part in parts):
        return (*parts, *([] if ... in parts else [...])), None

    slices: list[Any] = []
    picks: list[Any] = []
    for part in parts:
        if part is ...:
            rest = [slice(None)] * (X.ndim - sum(map(_axes_used, parts)))
            slices, picks = slices + rest, picks + rest
        elif hasattr(part, "ndim"):
            slices += [slice(None)] * _axes_used(part)
            picks.append(part)
        else:
            slices.append(part)
            picks += [] if type(part) is int else [slice(None)]
    return (*slices, ...), _checked_picks(X[(*slices, ...)], picks)


def check_range(index: Array, low: int, length: int, error: type = IndexError) -> None:
    """CuPy would wrap a stray index around, so look first."""
    stray = (index < low) | (index >= length)
    if stray.any():
        raise error(f"index {int(index[stray][0])} is out of bounds for a size of {length}.")


def _index(part: Any) -> Any:
    """One part of a key as an int, a slice, None, ... or an array of its own."""
    if type(part) is int or part is None or part is ...:
        return part
    if isinstance(part, slice):
        bounds = part.start, part.stop, part.step
        return slice(*(None if bound is None else operator.index(bound) for bound in bounds))
    index = part.array.copy() if isinstance(part, autograd.Tensor) else np.array(part)
    if index.dtype.kind not in "biu" and index.size:
        raise IndexError(
            f"An index must hold integers or booleans, not {index.dtype}. Use .long()."
        )
    if index.dtype == np.uint8 and not isinstance(part, np.generic):  # torch's old form of mask
        index = index != 0
    if index.dtype.kind == "b":
        return index
    return index.astype(np.int64, copy=False) if index.ndim else int(index)


def _axes_used(part: Any) -> int:
    if hasattr(part, "ndim") and part.dtype.kind == "b":
        return part.ndim
    return 0 if part is None or part is ... else 1


def _checked_picks(X: Array, picks: list[Any]) -> tuple:
    xp, axis = array_module(X), 0
    for part in picks:
        if isinstance(part, slice):
            pass
        elif part.dtype.kind == "b" and part.shape != X.shape[axis : axis + part.ndim]:
            raise IndexError(f"A mask of shape {part.shape} does not fit a tensor of {X.shape}.")
        elif part.dtype.kind != "b" and on_gpu(X):
            check_range(part, -X.shape[axis], X.shape[axis])
        axis += _axes_used(part)
    return tuple(part if isinstance(part, slice) else move(part, xp) for part in picks)


def _under(index: Tensor, src: Tensor) -> Tensor:
    """The corner of `src` that has the shape of `index`."""
    if array_of(src).ndim != index.ndim or any(map(operator.lt, src.shape, index.shape)):
        raise RuntimeError(f"src, of shape {src.shape}, must cover the index, {index.shape}.")
    return src[tuple(map(slice, index.shape))]


def _positions_along(X: Array, dim: int, index: Tensor) -> Array:
    """The flat positions in X that `gather` reads and `scatter` writes."""
    _, picks = on_one_device(X, array_of(index))
    if not picks.ndim and X.ndim == 1:  # one label, on its way to a one-hot vector
        return _positions_along(X, dim, index[None]).reshape(())
    axis = axis_of(dim, X.ndim)
    fits = all(m <= n for d, (m, n) in enumerate(zip(picks.shape, X.shape)) if d != axis)
    if picks.dtype.kind != "i" or picks.ndim != X.ndim or not fits:
        raise RuntimeError(
            f"The index must hold integers, have {X.ndim} dimensions, and fit inside {X.shape} "
            f"apart from dimension {dim}. It is {picks.dtype} with shape {picks.shape}."
        )
    check_range(picks, 0, X.shape[axis], RuntimeError)
    region = tuple(slice(None if d == axis else n) for d, n in enumerate(picks.shape))
    xp = array_module(X)
    everything = xp.arange(X.size).reshape(X.shape)
    return row_major(xp.take_along_axis(everything[region], picks, axis=axis))
