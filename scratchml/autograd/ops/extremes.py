"""The largest and the smallest. The gradient goes to the elements that were chosen."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from scratchml import autograd
from scratchml.autograd.aliasing import row_major
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import RESULT, record
from scratchml.autograd.operands import array_of, axes_of, axis_of, indexes
from scratchml.autograd.ops.arithmetic import maximum, minimum
from scratchml.backend import Array, array_module
from scratchml.numerics.sums import spread

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = ["amax", "amin", "argmax", "argmin", "argsort", "max", "median", "min", "sort", "topk"]

_EMPTY = "An empty tensor has no largest or smallest element."


class _Pair(NamedTuple):
    values: Tensor
    indices: Tensor


class Chosen(_Pair):
    """What `max`, `min`, `median`, `topk` and `sort` return."""

    name = ""

    def __repr__(self) -> str:
        return f"torch.return_types.{self.name}(\nvalues={self[0]!r},\nindices={self[1]!r})"


@operation
def argmax(x: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    return indexes(array_of(x).argmax(axis=_axis(x, dim), keepdims=keepdim))


@operation
def argmin(x: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    return indexes(array_of(x).argmin(axis=_axis(x, dim), keepdims=keepdim))


@operation
def max(x: Tensor, dim: Any = None, keepdim: bool = False) -> Any:
    """The largest element; along `dim`, values and indices; with a tensor, the larger of each."""
    if dim is None:
        return amax(x)
    if isinstance(dim, autograd.Tensor):
        return maximum(x, dim)
    return _chosen("Max", x, argmax(x, dim, True).array, dim, keepdim)


@operation
def min(x: Tensor, dim: Any = None, keepdim: bool = False) -> Any:
    if dim is None:
        return amin(x)
    if isinstance(dim, autograd.Tensor):
        return minimum(x, dim)
    return _chosen("Min", x, argmin(x, dim, True).array, dim, keepdim)


@operation
def amax(x: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    return _shared_among_ties("Max.all", array_of(x).max, x, dim, keepdim)


@operation
def amin(x: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    return _shared_among_ties("Min.all", array_of(x).min, x, dim, keepdim)


@operation
def argsort(x: Tensor, dim: int = -1, descending: bool = False, stable: bool = True) -> Tensor:
    """Equal values keep their order, and NaN counts as the largest."""
    X = array_of(x)
    if not X.ndim:
        return argsort(x[None], dim).squeeze(0)
    xp, axis = array_module(X), axis_of(dim, X.ndim)
    if not descending:
        return indexes(xp.argsort(X, axis=axis, kind="stable"))
    backwards = xp.argsort(xp.flip(X, axis=axis), axis=axis, kind="stable")
    return indexes(X.shape[axis] - 1 - xp.flip(backwards, axis=axis))


@operation
def sort(x: Tensor, dim: int = -1, descending: bool = False, stable: bool = True) -> Chosen:
    return _chosen("Sort", x, argsort(x, dim, descending).array, dim, keepdim=True)


@operation
def topk(x: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Chosen:
    axis = axis_of(dim, array_of(x).ndim)
    if not 0 <= k <= x.shape[axis]:
        raise RuntimeError(f"k = {k} is out of range: dimension {dim} has {x.shape[axis]} values.")
    if k == 1 and largest:
        index = argmax(x, axis, True).array
    else:
        index = argsort(x, axis, largest).array[(slice(None),) * axis + (slice(k),)].copy()
    return _chosen("Topk", x, index, axis, keepdim=True)


@operation
def median(x: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """The middle value, or the lower of the middle two. Along `dim`, values and indices."""
    if dim is None:
        flat = x.reshape(-1)
        middle = median(flat, 0).values.array
        return _shared_among_ties("Median", lambda **_: middle, flat, None, False)
    axis = _axis(x, dim)
    if axis is None:
        return _chosen("Median.dim", x, argmax(x).array, dim, keepdim)
    xp, order = array_module(x.array), argsort(x, axis).array
    index = order[(slice(None),) * axis + ((x.shape[axis] - 1) // 2, None)]
    is_nan = xp.isnan(x.array)  # one NaN makes the median NaN
    index = xp.where(is_nan.any(axis, keepdims=True), is_nan.argmax(axis, keepdims=True), index)
    return _chosen("Median.dim", x, index, axis, keepdim)


def _chosen(name: str, x: Tensor, index: Array, dim: int, keepdim: bool) -> Chosen:
    X = x.array
    if not X.ndim:  # the one element is its own maximum
        return _chosen(name, x[None], index.reshape(1), 0, keepdim=False)
    xp, axis, shape = array_module(X), axis_of(dim, X.ndim), X.shape

    def rule(grad: Array) -> Array:
        grad_x = xp.zeros(shape, dtype=grad.dtype)
        xp.put_along_axis(grad_x, index, grad.reshape(index.shape), axis=axis)
        return grad_x

    Y = row_major(xp.take_along_axis(X, index, axis=axis))
    indices = indexes(index if keepdim else index.squeeze(axis))
    result = Chosen(record(name, Y if keepdim else Y.squeeze(axis), (x, rule, indices)), indices)
    result.name = name.partition(".")[0].lower()
    return result


def _shared_among_ties(name: str, reduce: Any, x: Tensor, dim: Any, keepdim: bool) -> Tensor:
    X = x.array
    axes = axes_of(dim, X.ndim)
    if not all(X.shape[axis] for axis in axes):
        raise RuntimeError(_EMPTY)
    Y = row_major(reduce(axis=axes, keepdims=keepdim))

    def rule(grad: Array) -> Array:
        is_best = spread(Y, axes, X.shape) == X
        return spread(grad, axes, X.shape) * is_best / is_best.sum(axis=axes, keepdims=True)

    return record(name, Y, (x, rule, x, RESULT))


def _axis(x: Tensor, dim: int | None) -> int | None:
    axis = None if dim is None else axis_of(dim, x.ndim)
    if not (x.numel() if axis is None or not x.ndim else x.shape[axis]):
        raise IndexError(_EMPTY)
    return axis if x.ndim else None
