"""Editing a tensor where it lies.

With no gradient involved, an edit is a write and a tick of the version counter. Otherwise the new
value is computed as usual and the tensor takes over its history: `h += x` acts as `h = h + x`. If
the tensor is a view, its base takes over "the old base, with these elements replaced", and every
view of that base catches up when it is next used (`engine.source_of`).
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from scratchml import autograd
from scratchml.autograd.aliasing import positions_in
from scratchml.autograd.dtypes import KIND_RANK
from scratchml.autograd.engine import quiet, record, source_of
from scratchml.autograd.grad_mode import recording
from scratchml.autograd.operands import on_one_device, promoted
from scratchml.autograd.ops import arithmetic, comparisons, elementwise, indexing, shapes
from scratchml.backend import array_module, move

if TYPE_CHECKING:
    from scratchml.autograd import Tensor


@quiet
def edit(x: Tensor, operation: Callable[..., Tensor], *others: Any) -> Tensor:
    """Make `x` equal to `operation(x, *others)`, in place."""
    if not _is_tracked(x, *others):
        return _write(x, operation(x, *others))

    base = x if x._base is None else x._base
    if base._node is None and base._requires_grad:
        raise RuntimeError(
            "A leaf tensor that requires grad (or a view of one) cannot be used in an in-place "
            "operation. To update a parameter, do it inside `with torch.no_grad():`."
        )
    # The rules will need the old values, which are about to be overwritten.
    old = [t.clone() if getattr(t, "_version", None) is x._version else t for t in (x, *others)]
    new = operation(*old)
    _write(x, new)
    new = new.to(x.dtype)
    if x is not base:
        new = indexing.overwritten("CopySlices", base, positions_in(base.array, x.array), new)
    if new._node is not None and base._node is not None:
        new._node.keeper, base._node.keeper = base._node.keeper, None
    base._node = new._node
    return x


def add_(x: Tensor, other: Any, *, alpha: float = 1) -> Tensor:
    return _update(x, arithmetic.add, "add", other if alpha == 1 else other * alpha)


def sub_(x: Tensor, other: Any, *, alpha: float = 1) -> Tensor:
    return _update(x, arithmetic.sub, "subtract", other if alpha == 1 else other * alpha)


def mul_(x: Tensor, other: Any) -> Tensor:
    return _update(x, arithmetic.mul, "multiply", other)


def div_(x: Tensor, other: Any) -> Tensor:
    return _update(x, arithmetic.div, "divide", other)


def pow_(x: Tensor, exponent: Any) -> Tensor:
    return edit(x, arithmetic.pow, exponent)


def floor_divide_(x: Tensor, other: Any) -> Tensor:
    return edit(x, arithmetic.floor_divide, other)


def remainder_(x: Tensor, other: Any) -> Tensor:
    return edit(x, arithmetic.remainder, other)


def bitwise_and_(x: Tensor, other: Any) -> Tensor:
    return edit(x, comparisons.bitwise_and, other)


def bitwise_or_(x: Tensor, other: Any) -> Tensor:
    return edit(x, comparisons.bitwise_or, other)


def relu_(x: Tensor) -> Tensor:
    return edit(x, elementwise.relu)


def clamp_(x: Tensor, min: Any = None, max: Any = None) -> Tensor:
    return edit(x, elementwise.clamp, min, max)


def scatter_(x: Tensor, dim: int, index: Tensor, src: Any = None, *, value: Any = None) -> Tensor:
    return edit(x, indexing.scatter, dim, index, value if src is None else src)


def copy_(x: Tensor, src: Any, non_blocking: bool = False) -> Tensor:
    return edit(x, _replaced, _as_tensor(src, x))


def fill_(x: Tensor, value: Any) -> Tensor:
    return copy_(x, value)


def zero_(x: Tensor) -> Tensor:
    return fill_(x, 0)


def unsqueeze_(x: Tensor, dim: int) -> Tensor:
    return _rearrange(x, shapes.unsqueeze, dim)


def squeeze_(x: Tensor, dim: Any = None) -> Tensor:
    return _rearrange(x, shapes.squeeze, dim)


def t_(x: Tensor) -> Tensor:
    return _rearrange(x, shapes.t)


def resize_(x: Tensor, *shape: Any) -> Tensor:
    """Unlike torch's, this cannot add elements or drop them."""
    return _rearrange(x, shapes.reshape, *shape)


@quiet
def setitem(x: Tensor, key: Any, value: Any) -> None:
    slices, picks = indexing.split_key(x.array, key)
    view, source = indexing.sliced(x, slices), _as_tensor(value, x)
    if picks is None:
        copy_(view, source)
    elif _is_tracked(x, source) or (x.is_cuda and source.ndim):  # a GPU writes in no fixed order
        positions = indexing.flat_positions(view.array)[picks]
        _check_fits(source.array.shape, positions.shape)
        edit(view, lambda old, new: indexing.overwritten("IndexPut", old, positions, new), source)
    else:
        _check_writable(view)
        try:
            view.array[picks] = on_one_device(view.array, source.array)[1]
        except ValueError as error:
            raise RuntimeError(f"The value does not fit the indexed elements: {error}") from None
        x._version.count += 1


@quiet
def _update(x: Tensor, operation: Callable[..., Tensor], ufunc: str, other: Any) -> Tensor:
    """`edit`, without the temporary array in the usual case: a parameter update."""
    X = x.array
    A, B = promoted(x, other)
    if A is not X or X.dtype.kind != "f" or _is_tracked(x, other):
        return edit(x, operation, other)
    _check_fits(getattr(B, "shape", ()), X.shape)
    _check_writable(x)
    getattr(array_module(X), ufunc)(X, B, out=X)
    x._version.count += 1
    return x


def _rearrange(x: Tensor, operation: Callable[..., Tensor], *arguments: Any) -> Tensor:
    """Give `x` the shape of `operation(x)`. No value changes."""
    if source_of(x) is not None:
        name = operation.__name__
        raise RuntimeError(f"A tensor that requires grad keeps its shape. Write x = x.{name}(...).")
    x.array = operation(x, *arguments).array
    return x


def _replaced(old: Tensor, source: Tensor) -> Tensor:
    """`source` with the shape, dtype and device of `old`, which gets a gradient of zero."""
    X = old.array
    xp, source = array_module(X), source.to(old.device)
    S = source.array
    _check_fits(S.shape, X.shape)
    Y = xp.broadcast_to(S.reshape(S.shape[max(S.ndim - X.ndim, 0) :]), X.shape)
    rules = (old, xp.zeros_like), (source, lambda grad: grad[(None,) * max(S.ndim - X.ndim, 0)])
    return record("CopyBackwards", Y.astype(X.dtype), *(rules if X.dtype.kind == "f" else ()))


def _write(x: Tensor, new: Tensor) -> Tensor:
    X, Y = x.array, new.array
    _check_fits(Y.shape, X.shape)
    _check_writable(x)
    if KIND_RANK[Y.dtype.kind] > KIND_RANK[X.dtype.kind]:
        raise RuntimeError(
            f"The result type {Y.dtype} can't be cast to the tensor's {X.dtype} in place. "
            "Convert the tensor with .float() first, or write x = x + y."
        )
    X[...] = move(Y, array_module(X))
    x._version.count += 1
    return x


def _is_tracked(*operands: Any) -> bool:
    return recording.get() and any(source_of(operand) is not None for operand in operands)


def _as_tensor(value: Any, like: Tensor) -> Tensor:
    return value if isinstance(value, autograd.Tensor) else like.new_tensor(value)


def _check_fits(source: tuple[int, ...], target: tuple[int, ...]) -> None:
    padded = (1,) * (len(source) - len(target)) + target
    if source != target and any(m not in (1, n) for m, n in zip(source[::-1], padded[::-1])):
        raise RuntimeError(f"A value of shape {source} cannot be written into a shape of {target}.")


def _check_writable(x: Tensor) -> None:
    X = x.array
    is_expanded = X.size and any(n > 1 and not step for n, step in zip(X.shape, X.strides))
    if x._version.locked or is_expanded:
        raise RuntimeError(
            "This tensor cannot be edited in place: it comes from expand(), or is a view() of a "
            "result that is not contiguous. Call contiguous() before view(), or edit a clone()."
        )
