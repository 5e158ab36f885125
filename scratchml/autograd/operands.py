"""The edge of every operation: from tensors and numbers to arrays that can meet, or an error."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml import autograd
from scratchml.autograd.aliasing import row_major
from scratchml.autograd.dtypes import OF_PYTHON, default_float, result_type
from scratchml.autograd.engine import wrap
from scratchml.backend import Array, array_module, move, on_gpu

if TYPE_CHECKING:
    from scratchml.autograd import Tensor


def array_of(x: Tensor) -> Array:
    if not isinstance(x, autograd.Tensor):
        raise TypeError(
            f"Expected a Tensor, but got {type(x).__name__}. Convert it with torch.tensor(...)."
        )
    return x.array


def floats_of(x: Tensor) -> Array:
    """The array of `x`, in float32 if it holds integers."""
    X = array_of(x)
    return X if X.dtype.kind == "f" else X.astype(default_float())


def indexes(found: Array) -> Tensor:
    """Indexes or counts as an int64 tensor. In a browser NumPy's own have only 32 bits."""
    return wrap(row_major(found).astype(np.int64, copy=False))


def promoted(a: Any, b: Any, floating: bool = False) -> tuple[Array, Array]:
    """Two operands in one dtype, on one device, with shapes that broadcast.

    Python numbers stay unwrapped, since NumPy lets those take on the other operand's dtype.
    """
    A, B = _operand(a, b), _operand(b, a)
    if type(B) in OF_PYTHON:
        if type(A) in OF_PYTHON:
            raise TypeError("Expected a Tensor, but got two numbers. Use torch.tensor(number).")
        if A.dtype.kind == "f" or (A.dtype.kind == "i" and type(B) is int and not floating):
            return A, B
    elif type(A) not in OF_PYTHON:
        if type(A) is not type(B):
            A, B = on_one_device(A, B)
        if A.shape != B.shape:
            check_broadcast(A.shape, B.shape)
        if A.dtype == B.dtype and (A.dtype.kind == "f" or not floating):
            return A, B
    dtype = result_type((A, B))
    if floating and dtype.kind != "f":
        dtype = default_float()
    A, B = (X if type(X) in OF_PYTHON else X.astype(dtype, copy=False) for X in (A, B))
    return A, B


def matching(what: str, *tensors: Tensor | None) -> list[Array]:
    """The arrays of tensors that must already agree in device and dtype, as a layer's must."""
    first = array_of(tensors[0])  # type: ignore[arg-type]
    arrays = [first]
    for tensor in tensors[1:]:
        array = None if tensor is None else array_of(tensor)
        if array is not None and type(array) is not type(first):
            raise mixed_devices()
        if array is not None and array.dtype != first.dtype:
            raise RuntimeError(
                f"{what} needs tensors of the same dtype, but got {first.dtype} and {array.dtype}. "
                "Convert the data with .float() (NumPy's default is float64, torch's float32)."
            )
        arrays.append(array)
    return arrays


def on_one_device(*arrays: Array) -> list[Array]:
    """As in torch, a 0-d tensor on the CPU may meet tensors on the GPU. No other may."""
    modules = [array_module(array) for array in arrays if on_gpu(array)]
    if modules and any(array.ndim and not on_gpu(array) for array in arrays):
        raise mixed_devices()
    return [move(array, modules[0]) if modules else array for array in arrays]


def mixed_devices() -> RuntimeError:
    return RuntimeError(
        "Expected all tensors on the same device, but some are on cuda and some on cpu. Move the "
        "model and the data to one device with .to(device), .cuda() or .cpu()."
    )


def check_broadcast(first: tuple[int, ...], second: tuple[int, ...]) -> None:
    for m, n in zip(reversed(first), reversed(second)):
        if m != n and m != 1 and n != 1:
            raise RuntimeError(
                f"The shapes {first} and {second} do not broadcast: counted from the right, sizes "
                f"must match or be 1, and {m} meets {n}. Use unsqueeze or view to line them up."
            )


def axis_of(dim: Any, ndim: int) -> int:
    """`dim` counted from zero. A 0-d tensor accepts 0 and −1, as if it had one element."""
    dim, ndim = operator.index(dim), max(ndim, 1)
    if not -ndim <= dim < ndim:
        raise IndexError(f"Dimension out of range: {dim} is not between {-ndim} and {ndim - 1}.")
    return dim % ndim


def axes_of(dim: Any, ndim: int) -> tuple[int, ...]:
    """The axes that one `dim`, several, or None (all) name."""
    dims = dim if isinstance(dim, tuple | list) else [dim]
    if dim is None or not dims:
        return tuple(range(ndim))
    axes = tuple(axis_of(d, ndim) for d in dims)
    if len(set(axes)) < len(axes):
        raise RuntimeError(f"{dim} names a dimension twice. List each one once.")
    return axes if ndim else ()


def shape_of(sizes: tuple[Any, ...]) -> tuple[int, ...]:
    """One shape from either `f(2, 3)` or `f((2, 3))`."""
    if len(sizes) == 1 and isinstance(sizes[0], tuple | list):
        sizes = tuple(sizes[0])
    return tuple(map(operator.index, sizes))


def _operand(x: Any, other: Any) -> Any:
    if isinstance(x, autograd.Tensor):
        return x.array
    if type(x) in OF_PYTHON:
        return x
    if isinstance(x, np.number | np.bool_):
        return x.item()
    if isinstance(x, np.ndarray):
        return move(x.copy(), array_module(array_of(other)))
    return array_of(x)
