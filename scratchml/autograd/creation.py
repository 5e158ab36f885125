"""New tensors. They are made on the active back end, unless `device` says otherwise."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml import autograd
from scratchml.autograd import dtypes
from scratchml.autograd.aliasing import Version
from scratchml.autograd.devices import module_for
from scratchml.autograd.dtypes import to_numpy_dtype
from scratchml.autograd.engine import quiet, wrap
from scratchml.autograd.grad_mode import no_grad
from scratchml.autograd.operands import array_of, shape_of
from scratchml.backend import Array, move, on_gpu
from scratchml.validation.parameters import is_whole

if TYPE_CHECKING:
    from scratchml.autograd import Tensor


def leaf(values: Array, device: Any = None, requires_grad: bool = False) -> Tensor:
    """The last step of every function here: move the values to their device, and wrap them."""
    dtypes.from_numpy_dtype(values.dtype)
    result = wrap(move(values, module_for(device)))
    return result.requires_grad_() if requires_grad else result


@quiet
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


def as_tensor(data: Any, dtype: Any = None, device: Any = None) -> Tensor:
    """Like `tensor`, but without a copy where none is needed."""
    if type(data) is np.ndarray:
        data = from_numpy(data)
    if isinstance(data, autograd.Tensor):
        return data.to(dtype=dtype, device=device)
    return tensor(data, dtype, device)


def from_numpy(array: np.ndarray) -> Tensor:
    """A tensor that shares the array's memory (on the CPU; for a GPU it is uploaded)."""
    if not isinstance(array, np.ndarray):
        raise TypeError(
            f"from_numpy needs a NumPy array, not {type(array).__name__}. Use torch.tensor(...)."
        )
    return leaf(array.view(np.ndarray))


def Variable(data: Tensor, requires_grad: bool = False) -> Tensor:
    """How old lessons marked a tensor for autograd. It is a new leaf on the same memory."""
    array_of(data)
    return data.detach().requires_grad_() if requires_grad else data.detach()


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


def zeros(*sizes: Any, size: Any = None, **options: Any) -> Tensor:
    return full(shape_of(sizes) if size is None else size, 0.0, **options)


def ones(*sizes: Any, size: Any = None, **options: Any) -> Tensor:
    return full(shape_of(sizes) if size is None else size, 1.0, **options)


empty = zeros  # any values will do, and zeros cannot surprise anyone


def full_like(input: Tensor, fill_value: Any, **options: Any) -> Tensor:
    return full(array_of(input).shape, fill_value, **like(input, options))


def zeros_like(input: Tensor, **options: Any) -> Tensor:
    return full_like(input, 0, **options)


def ones_like(input: Tensor, **options: Any) -> Tensor:
    return full_like(input, 1, **options)


empty_like = zeros_like


def eye(n: int, m: int | None = None, *, dtype: Any = None, **options: Any) -> Tensor:
    return leaf(np.eye(n, m, dtype=to_numpy_dtype(dtype, np.float32)), **options)


def arange(
    start: Any = 0, end: Any = None, step: Any = 1, *, dtype: Any = None, **options: Any
) -> Tensor:
    start, end = (0, start) if end is None else (start, end)
    start, end, step = (x.item() if hasattr(x, "item") else x for x in (start, end, step))
    if step == 0 or (end - start) * step < 0:
        raise RuntimeError(f"arange cannot get from {start} to {end} in steps of {step}.")
    default = np.int64 if all(map(is_whole, (start, end, step))) else np.float32
    counter = module_for(options.get("device")).arange(math.ceil((end - start) / step))
    return leaf((start + step * counter).astype(to_numpy_dtype(dtype, default)), **options)


def linspace(start: Any, end: Any, steps: int, *, dtype: Any = None, **options: Any) -> Tensor:
    values = np.linspace(float(start), float(end), steps)
    return leaf(values.astype(to_numpy_dtype(dtype, np.float32)), **options)


class TensorType:
    """`FloatTensor` and its kin: given data, a tensor of that dtype; given sizes, an empty one."""

    def __init__(self, dtype: dtypes.dtype) -> None:
        self.dtype = dtype

    def __call__(self, *arguments: Any) -> Tensor:
        if len(arguments) == 1 and isinstance(arguments[0], autograd.Size):
            arguments = arguments[0]
        if all(map(is_whole, arguments)):
            return zeros(arguments or (0,), dtype=self.dtype)
        if len(arguments) > 1:
            raise TypeError("Pass the values as one list, as in FloatTensor([1.0, 2.0]).")
        return tensor(arguments[0], self.dtype)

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
    if values.dtype == np.float64 and not _holds_float64(data):
        return values, np.dtype(np.float32)
    return values, values.dtype.newbyteorder("=")


def _holds_float64(data: Any) -> bool:
    """Whether some number in `data` is float64 by choice, and not just a Python float."""
    if not isinstance(data, list | tuple):
        return type(data) not in dtypes.OF_PYTHON and np.asarray(data).dtype == np.float64
    return not set(map(type, data)) <= dtypes.OF_PYTHON.keys() and any(map(_holds_float64, data))
