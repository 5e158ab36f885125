"""torch's dtypes, and its rule for the dtype of a result.

NumPy makes float64 of float32 + int64. torch keeps to the kind (bool < integer < float) and lets
sizes matter only within a kind, so a network stays in float32 unless it is asked to leave it.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np


class dtype:
    """The type of a tensor's elements."""

    def __init__(self, name: str, legacy_name: str) -> None:
        self.numpy = np.dtype(name)
        self.legacy_name = legacy_name  # the "Float" of FloatTensor
        self.is_floating_point = self.numpy.kind == "f"
        self.itemsize = self.numpy.itemsize

    def __repr__(self) -> str:
        return f"torch.{self.numpy.name}"

    def __reduce__(self) -> tuple:
        return from_numpy_dtype, (self.numpy,)  # copies are the same object, so == keeps working


bool_ = dtype("bool", "Bool")
uint8 = dtype("uint8", "Byte")
int8 = dtype("int8", "Char")
int16 = dtype("int16", "Short")
int32 = dtype("int32", "Int")
int64 = dtype("int64", "Long")
float16 = dtype("float16", "Half")
float32 = dtype("float32", "Float")
float64 = dtype("float64", "Double")

BY_NUMPY = {
    d.numpy: d for d in (bool_, uint8, int8, int16, int32, int64, float16, float32, float64)
}
OF_PYTHON = {bool: bool_, int: int64, float: float32}
KIND_RANK = {"b": 0, "u": 1, "i": 1, "f": 2}


def get_default_dtype() -> dtype:
    return OF_PYTHON[float]


def set_default_dtype(d: dtype) -> None:
    """Choose the dtype that Python's floats and new layers get. It is float32 at first."""
    if not (isinstance(d, dtype) and d.is_floating_point):
        raise TypeError(f"The default dtype must be a float, such as torch.float64, not {d!r}.")
    OF_PYTHON[float] = d


def default_float() -> np.dtype:
    return OF_PYTHON[float].numpy


def from_numpy_dtype(numpy_dtype: np.dtype) -> dtype:
    if numpy_dtype not in BY_NUMPY:
        raise TypeError(
            f"A tensor cannot hold values of dtype {numpy_dtype}. Convert them first, for example "
            "with .astype('float32'); encode text as numbers."
        )
    return BY_NUMPY[numpy_dtype]


def to_numpy_dtype(given: Any, default: Any = None) -> Any:
    """The NumPy dtype for a user's `dtype=` argument, or `default` if that is None."""
    if given is None:
        return default
    if isinstance(given, dtype):
        return given.numpy
    if given in (bool, int, float):
        return np.dtype(np.int64 if given is int else given)
    raise TypeError(f"dtype must be a tensor dtype such as torch.float32, not {given!r}.")


def result_type(operands: Iterable[Any]) -> np.dtype:
    """The dtype in which arrays and Python numbers meet.

    The highest kind wins. Within that kind, arrays outrank 0-d arrays, which outrank numbers.
    """
    ranked = []
    for operand in operands:
        if type(operand) in OF_PYTHON:
            numpy_dtype, standing = OF_PYTHON[type(operand)].numpy, 0
        else:
            numpy_dtype, standing = operand.dtype, 2 if operand.ndim else 1
        ranked.append(((KIND_RANK[numpy_dtype.kind], standing), numpy_dtype))
    top = max(rank for rank, _ in ranked)
    return np.result_type(*(numpy_dtype for rank, numpy_dtype in ranked if rank == top))
