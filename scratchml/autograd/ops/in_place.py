"""Editing a tensor where it lies.

With no gradient involved, an edit is a write and a tick of the version counter. Otherwise the new
value is computed as usual and the tensor takes over its history: `h += x` acts as `h = h + x`. If
only some elements change, the history becomes "the old base, with these elements replaced", and
every view of that base catches up when it is next used (`engine.source_of`).
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from scratchml import autograd
from scratchml.autograd.calling import operation
from scratchml.autograd.dtypes import KIND_RANK, OF_PYTHON
from scratchml.autograd.engine import is_recorded, quiet
from scratchml.autograd.grad_mode import set_grad_enabled
from scratchml.autograd.layout import is_expanded, positions_in
from scratchml.autograd.operands import promoted
from scratchml.autograd.ops import arithmetic, elementwise, indexing
from scratchml.backend import Array, array_module, move, on_gpu

if TYPE_CHECKING:
    from scratchml.autograd import Tensor


@quiet
def edit(x: Tensor, function: Callable[..., Tensor], /, *others: Any, **options: Any) -> Tensor:
    """Make `x` equal to `function(x, *others)`, in place."""
    if not is_recorded(x, *others, *options.values()):
        return _write(x, function(x, *others, **options))

    def saved(t: Any) -> Any:  # the rules will need the old values, which are about to be lost
        return t.clone() if getattr(t, "_version", None) is x._version else t

    base = _editable_base(x)
    new = function(saved(x), *map(saved, others), **{k: saved(t) for k, t in options.items()})
    _write(x, new)
    if x is not base:
        positions = positions_in(base.array, x.array)
        new = indexing.record_overwrite("Assign", base.array, base, positions, new)
    _take_over(base, new.to(x.dtype))
    return x


def setitem(x: Tensor, key: Any, value: Any) -> None:
    """x[key] = value"""
    slices, picks = indexing.split_key(x.array, key)
    X = x.array[slices]
    is_own = getattr(value, "_version", None) is x._version
    if is_own and picks is None and X.ndim == value.array.ndim == 0 and not is_recorded(x, value):
        X[...] = value.array  # the last step of `counts[i, j] += 1`, which loops do very often
        x._version.count += 1
    else:
        _assign("Assign.picks" if picks else "Assign", x, X, picks, value)


@quiet
def _assign(name: str, x: Tensor, X: Array, picks: tuple | None, value: Any) -> None:
    """Write `value` into X[picks], where X is a view of the array of `x`."""
    _check_writable(X)
    if not isinstance(value, autograd.Tensor):
        value = value if type(value) in OF_PYTHON and X.dtype.kind == "f" else x.new_tensor(value)
    is_tracked = X.dtype.kind == "f" and is_recorded(x, value)
    base, winners = _editable_base(x) if is_tracked else x, None

    V = value if type(value) in OF_PYTHON else move(value.array, array_module(X))
    if on_gpu(X) and getattr(value, "_version", None) is x._version:
        V = V.copy()  # a GPU would read and write at once
    if picks is None:
        X[...] = _fitted(V, X.shape)
    else:
        if is_tracked or (on_gpu(V) and V.ndim):  # a GPU writes in no fixed order
            positions = positions_in(base.array, X, picks)
            winners = indexing.last_writes(positions)
            if getattr(V, "ndim", 0):
                V = array_module(X).broadcast_to(_fitted(V, positions.shape), positions.shape)
                V = V.ravel()[winners]
        try:
            X[picks] = V
        except ValueError as error:
            raise RuntimeError(f"The value does not fit the indexed elements: {error}") from None
    x._version.count += 1

    if is_tracked:
        if picks is None:
            positions = positions_in(base.array, X)
        source = value.to(x.device) if isinstance(value, autograd.Tensor) else value
        new = indexing.record_overwrite(name, base.array, base, positions, source, winners)
        _take_over(base, new)


@operation
def copy_(x: Tensor, src: Any, non_blocking: bool = False) -> Tensor:
    _assign("Assign.whole", x, x.array, None, src)
    return x


@operation
def fill_(x: Tensor, value: Any) -> Tensor:
    return copy_(x, value)


def zero_(x: Tensor) -> Tensor:
    return copy_(x, 0)


def in_place_form(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """`exp_` from `exp`, and so on."""

    @functools.wraps(function)
    def method(x: Tensor, *others: Any, **options: Any) -> Tensor:
        return edit(x, function, *others, **options)

    @functools.wraps(function)
    @quiet
    def shortcut(x: Tensor, other: Any, **options: Any) -> Tensor:
        """The usual case, a parameter update or a count, needs no temporary array."""
        X = x.array
        A, B = promoted(x, other, floating=function is arithmetic.div)
        if options or A is not X or X.dtype.kind == "b" or is_recorded(x, other):
            return edit(x, function, other, **options)
        _check_writable(X)
        getattr(array_module(X), _UFUNCS[function])(X, _fitted(B, X.shape), out=X)
        x._version.count += 1
        return x

    return shortcut if function in _UFUNCS else method


def rearranging_form(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """`squeeze_` from `squeeze`, and so on. The tensor takes the new shape; no value changes."""

    @functools.wraps(function)
    def method(x: Tensor, *arguments: Any, **options: Any) -> Tensor:
        if is_recorded(x):
            _editable_base(x)
        with set_grad_enabled(x.grad_fn is not None):
            new = function(x, *arguments, **options)
        if new._version is not x._version:
            x._version, x._base = new._version, None
        x.array, x._node = new.array, new._node
        return x

    return method


_UFUNCS: dict[Any, str] = {
    arithmetic.add: "add",
    arithmetic.sub: "subtract",
    arithmetic.mul: "multiply",
    arithmetic.div: "divide",
}
relu_ = in_place_form(elementwise.relu)


def _write(x: Tensor, new: Tensor) -> Tensor:
    X, Y = x.array, new.array
    _check_writable(X)
    if KIND_RANK[Y.dtype.kind] > KIND_RANK[X.dtype.kind]:
        raise RuntimeError(
            f"The result type {Y.dtype} can't be cast to the tensor's {X.dtype} in place. "
            "Convert the tensor with .float() first, or write x = x + y."
        )
    if Y.shape != X.shape:
        raise _does_not_fit(Y.shape, X.shape)
    X[...] = move(Y, array_module(X))
    x._version.count += 1
    return x


def _take_over(base: Tensor, new: Tensor) -> None:
    if new._node is not None and base._node is not None:
        new._node.keeper, base._node.keeper = base._node.keeper, None
    base._node = new._node


def _editable_base(x: Tensor) -> Tensor:
    base = x if x._base is None else x._base
    if base._node is None and base._requires_grad:
        raise RuntimeError(
            "A leaf tensor that requires grad (or a view of one) cannot be used in an in-place "
            "operation. To update a parameter, do it inside `with torch.no_grad():`."
        )
    return base


def _fitted(V: Array, target: tuple[int, ...]) -> Array:
    """V, sure to broadcast to the shape `target`. It may have spare axes of length 1 in front."""
    shape = getattr(V, "shape", ())
    if not shape or shape == target:
        return V
    spare = max(len(shape) - len(target), 0)
    if any(m not in (1, n) for m, n in zip(shape[::-1], ((1,) * spare + target)[::-1])):
        raise _does_not_fit(shape, target)
    return V.reshape(shape[spare:])


def _does_not_fit(shape: tuple[int, ...], target: tuple[int, ...]) -> RuntimeError:
    return RuntimeError(f"A value of shape {shape} cannot be written into a shape of {target}.")


def _check_writable(X: Array) -> None:
    if X.size and is_expanded(X):
        raise RuntimeError(
            "This tensor cannot be edited in place: it comes from expand(), so several of its "
            "elements share one place in memory. Edit a clone()."
        )
