"""Changing a tensor's dtype or device, and getting its values out."""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml import autograd
from scratchml.autograd import devices, dtypes
from scratchml.autograd.aliasing import shareable
from scratchml.autograd.engine import quiet, record, wrap
from scratchml.autograd.layout import is_expanded
from scratchml.backend import array_module, move, to_host
from scratchml.keywords import checks_keywords

if TYPE_CHECKING:
    from scratchml.autograd import Tensor


@checks_keywords
@quiet
def to(
    x: Tensor,
    *targets: Any,
    device: Any = None,
    dtype: Any = None,
    non_blocking: bool = False,
    copy: bool = False,
) -> Tensor:
    """`x` with another dtype, on another device, or like another tensor. Unchanged, it is `x`."""
    X = x.array
    dtype, xp = _destination(targets, device, dtype)
    home, order = array_module(X), "C" if is_expanded(X) else "K"
    dtype = X.dtype if dtype is None else dtype
    Y = move(X.astype(dtype, order=order) if copy or dtype != X.dtype else X, xp or home)
    if Y is X:
        return x
    if Y.dtype.kind != "f":
        return wrap(Y)
    return record("Convert", Y, (x, lambda grad: move(grad, home)), reusable=True)


def _destination(targets: tuple, device: Any, dtype: Any) -> tuple[Any, ModuleType | None]:
    """The NumPy dtype and the array module that the arguments of `to` ask for, if they do."""
    for target in targets:
        if isinstance(target, autograd.Tensor):
            return target.array.dtype, array_module(target.array)
        if isinstance(target, dtypes.dtype) or target in (bool, int, float):
            dtype = target
        else:
            device = target
    return dtypes.to_numpy_dtype(dtype), None if device is None else devices.module_for(device)


def type_(x: Tensor, dtype: Any = None, non_blocking: bool = False) -> Any:
    """Convert to a dtype, or to that of a class such as FloatTensor. Alone, name that class."""
    if dtype is None:
        return f"torch.{x.dtype.legacy_name}Tensor"
    by_name = {f"torch.{d.legacy_name}Tensor": d for d in dtypes.BY_NUMPY.values()}
    return to(x, dtype=by_name.get(dtype) or getattr(dtype, "dtype", dtype))


def shorthand(name: str, target: Any) -> Callable[..., Tensor]:
    """The method `x.name()`, which is `x.to(target)`."""

    def method(x: Tensor) -> Tensor:
        return to(x, target)

    method.__name__ = method.__qualname__ = name
    method.__doc__ = f"The same as to({target!r})."
    return checks_keywords(method)


def detach(x: Tensor) -> Tensor:
    """The same memory, with no history."""
    result = wrap(shareable(x))
    result._version = x._version
    return result


def numpy(x: Tensor, *, force: bool = False) -> np.ndarray:
    """The values as a NumPy array: the same memory on the CPU, and a copy from a GPU."""
    if x.requires_grad and not force and autograd.is_grad_enabled():
        raise RuntimeError(
            "Can't call numpy() on a tensor that requires grad, since NumPy would not record what "
            "is done with it. Use tensor.detach().numpy()."
        )
    return to_host(shareable(x))[...]


def item(x: Tensor) -> Any:
    return _only_element(x, RuntimeError)


def tolist(x: Tensor) -> Any:
    return x.array.tolist()


# ---- What Python and NumPy call


def to_bool(x: Tensor) -> bool:
    return bool(item(x))


def to_int(x: Tensor) -> int:
    return int(_only_element(x, ValueError))


def to_float(x: Tensor) -> float:
    return float(_only_element(x, ValueError))


def to_index(x: Tensor) -> int:
    if x.is_floating_point() or x.numel() != 1:
        raise TypeError("Only an integer tensor with one element can be used as an index.")
    return int(item(x))


def to_array(x: Tensor, dtype: Any = None, copy: Any = None) -> np.ndarray:
    return np.array(numpy(x), dtype, copy=copy)


def from_numpy_result(x: Tensor, result: np.ndarray, *context: Any) -> Tensor:
    """What np.sin(x) returns: a tensor again, as in torch."""
    return wrap(move(result, array_module(x.array)))


def _only_element(x: Tensor, error: type[Exception]) -> Any:
    if x.array.size != 1:
        raise error(
            f"A tensor with {x.array.size} elements cannot be converted to one number. "
            "Use tolist(), or reduce it first with sum(), mean(), any() or all()."
        )
    return x.array.item()
