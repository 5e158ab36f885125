"""Picking elements, and putting them back.

Picking copies some elements, so its gradient is zero everywhere but at those; an element that was
picked twice gets both gradients. Putting cuts off the old values, and they get no gradient.
"""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml import autograd
from scratchml.autograd.aliasing import scatter_add
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import record, wrap
from scratchml.autograd.operands import array_of, axis_of, on_one_device
from scratchml.autograd.ops.shapes import record_view
from scratchml.backend import Array, array_module, move, on_gpu

if TYPE_CHECKING:
    from scratchml.autograd import Tensor


def getitem(x: Tensor, key: Any) -> Tensor:
    if type(key) is int and x._base is None and x._node is None and not x._requires_grad:
        # A row of plain data has nothing to record, and a Dataset asks for thousands of them.
        row = object.__new__(autograd.Tensor)
        row.array, row._version, row._base = x.array[key, ...], x._version, x
        return row

    slices, picks = split_key(x.array, key)
    view = sliced(x, slices)
    if picks is None:
        return view
    X = view.array

    def rule(grad: Array) -> Array:
        return scatter_add(X.shape, flat_positions(X)[picks], grad)

    return record("Index", X[picks], (view, rule))


def sliced(x: Tensor, slices: tuple) -> Tensor:
    xp, shape = array_module(x.array), x.array.shape

    def rule(grad: Array) -> Array:
        share = xp.zeros(shape, dtype=grad.dtype)
        share[slices] = grad
        return share

    steps = [part for part in slices if part is not ... and part != slice(None)] or [slice(None)]
    name = "Unsqueeze" if steps[-1] is None else "Select" if type(steps[-1]) is int else "Slice"
    return record_view(name, x, x.array[slices], rule)


@operation
def gather(x: Tensor, dim: int, index: Tensor) -> Tensor:
    """For dim=1: result[i, j] = x[i, index[i, j]]."""
    X = array_of(x)
    positions, shape = _positions_along(X, dim, index), X.shape
    return record(
        "Gather", X.ravel()[positions], (x, lambda grad: scatter_add(shape, positions, grad))
    )


@operation
def scatter(x: Tensor, dim: int, index: Tensor, src: Any = None, *, value: Any = None) -> Tensor:
    """For dim=1: a copy of x with result[i, index[i, j]] = src[i, j]."""
    positions = _positions_along(array_of(x), dim, index)
    if not isinstance(src, autograd.Tensor):
        src = x.new_tensor(value if src is None else src)
    elif src.ndim != index.ndim or any(map(operator.lt, src.shape, index.shape)):
        raise RuntimeError(f"src, of shape {src.shape}, must cover the index, {index.shape}.")
    else:
        src = src[tuple(map(slice, index.shape))]
    return overwritten("Scatter", x, positions, src)


@operation
def nonzero(x: Tensor, *, as_tuple: bool = False) -> Any:
    xp = array_module(array_of(x))
    indexes = xp.nonzero(x.array)
    return tuple(map(wrap, indexes)) if as_tuple else wrap(xp.stack(indexes, axis=1))


def overwritten(name: str, x: Tensor, positions: Array, source: Tensor) -> Tensor:
    """A copy of `x` with `source` at flat `positions`. Of repeated writes, the last wins."""
    X, S = on_one_device(x.array, source.array)
    xp, shape = array_module(X), X.shape
    turn = flat_positions(positions)
    last_turn = xp.full(X.size, -1, dtype=xp.int64)
    xp.maximum.at(last_turn, positions.ravel(), turn.ravel())
    is_kept = (last_turn < 0).reshape(shape)

    Y = X.copy(order="C")
    values = xp.broadcast_to(S, positions.shape).ravel()
    Y.ravel()[positions] = values[last_turn[positions]]
    return record(
        name,
        Y,
        (x, lambda grad: xp.where(is_kept, grad, 0)),
        (source, lambda grad: xp.where(last_turn[positions] == turn, grad.ravel()[positions], 0)),
    )


def flat_positions(X: Array) -> Array:
    return array_module(X).arange(X.size).reshape(X.shape)


def split_key(X: Array, key: Any) -> tuple[tuple, tuple | None]:
    """x[key] as two steps, x[slices][picks]: first a view, then (if there are any) index arrays."""
    parts = [_index(part) for part in (key if isinstance(key, tuple) else (key,))]
    if not any(hasattr(part, "ndim") for part in parts):
        return (*parts, *([] if ... in parts else [...])), None  # the ... keeps x[0] a view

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
    if index.dtype == np.uint8 and isinstance(part, autograd.Tensor):  # torch's old form of mask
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
    return array_module(X).take_along_axis(flat_positions(X)[region], picks, axis=axis)
