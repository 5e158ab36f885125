"""New tensors. They are made on the active back end, unless `device` says otherwise."""

from __future__ import annotations

import math
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml import autograd
from scratchml.autograd import dtypes
from scratchml.autograd.aliasing import Version
from scratchml.autograd.calling import operation
from scratchml.autograd.devices import module_for
from scratchml.autograd.dtypes import default_float, to_numpy_dtype
from scratchml.autograd.engine import wrap
from scratchml.autograd.grad_mode import no_grad
from scratchml.autograd.operands import array_of, shape_of
from scratchml.backend import Array, move, on_gpu
from scratchml.validation.parameters import is_whole

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = [
    "BoolTensor", "ByteTensor", "DoubleTensor", "FloatTensor", "IntTensor", "LongTensor", "arange",
    "as_tensor", "empty", "empty_like", "eye", "from_numpy", "full", "full_like", "linspace",
    "ones", "ones_like", "tensor", "zeros", "zeros_like",
]  # fmt: skip


def leaf(values: Array, device: Any = None, requires_grad: bool = False) -> Tensor:
    """The last step of every function here: move the values to their device, and wrap them."""
    dtypes.from_numpy_dtype(values.dtype)
    result = wrap(move(values, module_for(device)))
    return result.requires_grad_() if requires_grad else result


@operation
def tensor(data: Any, dtype: Any = None, device: Any = None, requires_grad: bool = False) -> Tensor:
    """A copy of `data`. Python floats become float32, and arrays keep their dtype.

    >>> tensor([[1, 2], [3, 4.5]])
    tensor([[1.0000, 2.0000],
            [3.0000, 4.5000]])
    """
    if isinstance(data, autograd.Tensor):
        data, device = data.array, device or data.device
    values, inferred = (data, data.dtype) if on_gpu(data) else _read(data)
    return leaf(values.astype(to_numpy_dtype(dtype, inferred), order="C"), device, requires_grad)


@operation
def as_tensor(data: Any, dtype: Any = None, device: Any = None) -> Tensor:
    """Like `tensor`, but without a copy where none is needed."""
    if type(data) is np.ndarray:
        data = from_numpy(data)
    if isinstance(data, autograd.Tensor):
        return data.to(dtype=dtype, device=device)
    return tensor(data, dtype, device)


def from_numpy(array: np.ndarray) -> Tensor:
    """A tensor that shares the array's memory (on the CPU; for a GPU it is uploaded).

    A tensor can always be edited, so a read-only array, such as pandas hands out, is copied.
    """
    if not isinstance(array, np.ndarray):
        raise TypeError(
            f"from_numpy needs a NumPy array, not {type(array).__name__}. Use torch.tensor(...)."
        )
    result = leaf(array.view(np.ndarray) if array.flags.writeable else np.array(array))
    result._version.layout_is_fixed = True
    return result


def Variable(data: Tensor, requires_grad: bool = False, volatile: bool = False) -> Tensor:
    """How old lessons marked a tensor for autograd. It is a new leaf on the same memory."""
    array_of(data)
    if volatile:
        warnings.warn("volatile has no effect. Use `with torch.no_grad():`.", stacklevel=2)
    return data.detach().requires_grad_() if requires_grad else data.detach()


@operation
def full(
    size: Any,
    fill_value: Any,
    *,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    value = fill_value.item() if hasattr(fill_value, "item") else fill_value
    numpy_dtype = to_numpy_dtype(dtype, dtypes.OF_PYTHON[type(value)].numpy)
    values = module_for(device).full(checked_shape((size,)), value, dtype=numpy_dtype)
    return leaf(values, device, requires_grad)


@operation
def zeros(*sizes: Any, **options: Any) -> Tensor:
    return full(shape_of(sizes), 0.0, **options)


@operation
def ones(*sizes: Any, **options: Any) -> Tensor:
    return full(shape_of(sizes), 1.0, **options)


empty = zeros  # any values will do, and zeros cannot surprise anyone


@operation
def full_like(input: Tensor, fill_value: Any, **options: Any) -> Tensor:
    return full(array_of(input).shape, fill_value, **like(input, options))


@operation
def zeros_like(input: Tensor, **options: Any) -> Tensor:
    return full_like(input, 0, **options)


@operation
def ones_like(input: Tensor, **options: Any) -> Tensor:
    return full_like(input, 1, **options)


empty_like = zeros_like


@operation
def eye(n: int, m: int | None = None, *, dtype: Any = None, **options: Any) -> Tensor:
    return leaf(np.eye(n, m, dtype=to_numpy_dtype(dtype, default_float())), **options)


@operation
def arange(
    start: Any = 0, end: Any = None, step: Any = 1, *, dtype: Any = None, **options: Any
) -> Tensor:
    start, end = (0, start) if end is None else (start, end)
    start, end, step = (x.item() if hasattr(x, "item") else x for x in (start, end, step))
    if step == 0 or (end - start) * step < 0:
        raise RuntimeError(f"arange cannot get from {start} to {end} in steps of {step}.")
    are_whole = all(map(is_whole, (start, end, step)))
    dtype = to_numpy_dtype(dtype, np.int64 if are_whole else default_float())
    xp = module_for(options.get("device"))
    i = xp.arange(math.ceil((end - start) / step), dtype=np.int64)
    values = (start + step * i).astype(dtype)
    if dtype == np.float32 and len(i) >= 16:
        # torch rounds the first of each 8, and counts on from that.
        runs = values[: len(i) // 16 * 16].reshape(-1, 8)
        runs[...] = runs[:, :1].astype(np.float64) + step * i[:8]
    return leaf(values, **options)


@operation
def inclusive_range(start: Any, end: Any, step: Any = 1, **options: Any) -> Tensor:
    """`torch.range`, an old form of `arange` that includes `end` and always gives floats."""
    warnings.warn("range is deprecated. Use arange, which leaves out the end.", stacklevel=4)
    n = math.floor((end - start) / step) + 1
    return arange(float(start), start + (n - 0.5) * step, step, **options)


@operation
def linspace(start: Any, end: Any, steps: int, *, dtype: Any = None, **options: Any) -> Tensor:
    """As in torch, the first half counts up from `start` and the second half down from `end`."""
    dtype = np.dtype(to_numpy_dtype(dtype, default_float()))
    number = np.float32 if dtype == np.float32 else np.float64
    a, b, i = number(float(start)), number(float(end)), np.arange(*checked_shape((steps,)))
    step = np.float64((b - a) / number(max(steps - 1, 1)))
    values = np.where(i < max(steps // 2, 1), a + step * i, b - step * (steps - 1 - i))
    return leaf(values.astype(dtype), **options)


class TensorType:
    """`FloatTensor` and its kin: given data, a tensor of that dtype; given sizes, an empty one."""

    def __init__(self, dtype: dtypes.dtype) -> None:
        self.dtype = dtype

    def __call__(self, *arguments: Any, device: Any = None) -> Tensor:
        if len(arguments) == 1 and isinstance(arguments[0], autograd.Size):
            arguments = arguments[0]
        if all(map(is_whole, arguments)):
            return zeros(arguments or (0,), dtype=self.dtype, device=device)
        if len(arguments) > 1:
            raise TypeError("Pass the values as one list, as in FloatTensor([1.0, 2.0]).")
        return tensor(arguments[0], self.dtype, device)

    def __instancecheck__(self, x: Any) -> bool:
        return isinstance(x, autograd.Tensor) and x.dtype is self.dtype


FloatTensor = TensorType(dtypes.float32)
DoubleTensor = TensorType(dtypes.float64)
IntTensor = TensorType(dtypes.int32)
LongTensor = TensorType(dtypes.int64)
ByteTensor = TensorType(dtypes.uint8)
BoolTensor = TensorType(dtypes.bool_)


def rebuild(cls: Any, values: Array, requires_grad: bool, device: Any = None) -> Any:
    """A Tensor or a Parameter from its parts, for copying and unpickling."""
    result = object.__new__(cls)
    result.array, result._version = move(values, module_for(device)), Version()
    return result.requires_grad_(requires_grad)


def like(x: Tensor, options: dict[str, Any]) -> dict[str, Any]:
    """`options`, with the dtype and device of `x` where they give none."""
    given = {name: value for name, value in options.items() if value is not None}
    return {"dtype": x.dtype, "device": x.device} | given


def checked_shape(sizes: tuple[Any, ...]) -> tuple[int, ...]:
    shape = shape_of(sizes)
    if any(n < 0 for n in shape):
        raise RuntimeError(f"A tensor cannot have a negative dimension: {list(shape)}.")
    return shape


@no_grad()  # lets NumPy read a list of tensors that require grad
def _read(data: Any) -> tuple[np.ndarray, np.dtype]:
    """The numbers in `data`, and the dtype that torch would choose for them."""
    values = np.asarray(data)
    if values.dtype.kind not in "biuf":
        dtypes.from_numpy_dtype(values.dtype)
    if isinstance(data, list | tuple) and data and isinstance(data[0], autograd.Tensor):
        values = values.ravel() if values.size == len(data) else values  # each is one number
    if values.dtype.kind in "if" and not _holds(data, values.dtype):
        return values, default_float() if values.dtype.kind == "f" else np.dtype(np.int64)
    return values, values.dtype.newbyteorder("=")


def _holds(data: Any, dtype: np.dtype) -> bool:
    """Whether `dtype` comes from some array in `data`, and is not NumPy's choice for Python's."""
    if not isinstance(data, list | tuple):
        is_python = type(data) in dtypes.OF_PYTHON or type(data) is range
        return not is_python and np.asarray(data).dtype == dtype
    kinds = set(map(type, data))
    return not kinds <= dtypes.OF_PYTHON.keys() and any(_holds(item, dtype) for item in data)
