"""NumPy's functions, with CuPy's refusals, waits and traps put in front of them."""

import numpy as np

from . import _allowed, _counts
from ._array import (
    FusedScalar,
    call,
    check_keywords,
    check_written,
    in_range,
    ndarray,
    unwrap,
    wrap,
)
from ._counts import Trap

TAKES_A_SEQUENCE = {"concatenate", "stack", "hstack"}
TAKES_NO_ARRAY_FIRST = {"einsum", *_allowed.CREATORS}
TAKES_A_SIZE = {"reshape", "split", "broadcast_to", *_allowed.CREATORS}
COLUMN_MAJOR = {"eigh", "svd", "qr", "solve"}  # as cuSOLVER leaves them
linalg_errors = ["ignore"]  # the stack that cupyx.errstate pushes to


def lift(name, host, keywords, view=False):
    """The device version of the NumPy function or method `host`."""

    def function(*args, **kwargs):
        check_keywords(name, kwargs, keywords)
        refuse(name, args, kwargs)
        refuse_numbers(name, args, kwargs)
        if host is np.ndarray.sort and not args[0].flags.c_contiguous:
            raise NotImplementedError("CuPy sorts in place in C order only.")
        _counts.sync(waits(name, args, kwargs))
        _counts.launch(0 if view or name.startswith("empty") else 1)
        if name in ("sort", "argsort"):
            kwargs["kind"] = "stable"
        if name in ("take", "take_along_axis", "put_along_axis"):
            result = in_range(call, host, args, kwargs)
        else:
            result = call(host, args, kwargs, view or name.endswith("_like"))
        return afterwards(name, result, args, kwargs)

    function.__name__ = name
    return function


def refuse(name, args, kwargs):
    if name not in TAKES_NO_ARRAY_FIRST:
        arrays = args[0] if name in TAKES_A_SEQUENCE else args[:1]
        if not all(isinstance(array, ndarray) for array in arrays):
            raise TypeError(f"Unsupported type: {name}() needs device arrays.")
    if name in ("where", "searchsorted", "isin", "matmul", "dot") and list in map(type, args):
        raise TypeError(f"Unsupported type: {name}() takes no lists.")
    if kwargs.get("kind") not in (None, "stable"):
        raise ValueError("CuPy sorts with kind=None or 'stable' only.")
    if name in ("argmax", "argmin") and len(args) > 2:
        raise Trap("The third argument of CuPy's argmax is not NumPy's: use keywords.")
    if name == "argpartition" and not isinstance(args[1], int):
        raise TypeError("kth must be a Python int.")
    if name == "take_along_axis" and len(args) + len(kwargs) < 3:
        raise TypeError("CuPy's take_along_axis needs an axis.")
    if name == "take" and "out" in kwargs and kwargs["out"].dtype != args[0].dtype:
        raise TypeError("The output of take must have the input's dtype.")


def refuse_numbers(name, args, kwargs):
    """Sizes, axes and plain numbers that NumPy takes and CuPy does not."""
    if name in TAKES_A_SIZE:
        sizes = args[:1] if name in _allowed.CREATORS else args[1:]
        sizes = [n for size in sizes for n in (size if type(size) in (tuple, list) else [size])]
        if any(isinstance(n, ndarray) for n in sizes):
            raise TypeError("A device array cannot be a size: call int() on it.")
    if getattr(args[0], "ndim", None) == 0 and type(kwargs.get("axis")) is int:
        raise np.exceptions.AxisError(kwargs["axis"], 0)
    if name == "searchsorted" and isinstance(args[1], np.integer):
        raise NotImplementedError("searchsorted takes a device array or a Python number.")
    if name == "arange" and len(args) == 3 and "dtype" in kwargs:
        np.array(args[2], kwargs["dtype"])  # the step must fit the dtype too
    if name in ("clip", "where"):
        values = [unwrap(value) for value in args[name == "where" :] if value is not None]
        if values and (dtype := np.result_type(*values)).kind in "iu":
            np.array([value for value in values if type(value) is int], dtype)  # each must fit


def waits(name, args, kwargs):
    if name == "where":
        return int(len(args) == 1)
    if name == "repeat":
        return 2 * isinstance(args[1], ndarray)
    if name == "unique":
        return 1 + kwargs.get("return_counts", False)
    return _allowed.SYNCS.get(name, 0)


def afterwards(name, result, args, kwargs):
    if name.startswith("empty"):  # never zeros by luck
        kind = result.dtype.kind
        result._values[...] = np.nan if kind == "f" else kind == "b" or np.iinfo(result.dtype).max
    if name == "argsort" and (axis := kwargs.get("axis")) is not None:  # it ends up innermost
        result = ndarray(np.moveaxis(np.moveaxis(result._values, axis, -1).copy(), -1, axis))
    if name in COLUMN_MAJOR:
        for part in result if isinstance(result, tuple) else [result]:
            part._values = np.asfortranarray(part._values) if part.ndim == 2 else part._values
    if name == "put_along_axis":
        array, index, values = map(unwrap, args[:3])
        found = np.take_along_axis(array, index, *args[3:], **kwargs)
        check_written(found, np.asarray(values).astype(array.dtype))
    if name == "count_nonzero" and not isinstance(result, ndarray):
        return wrap(np.asarray(result))
    return result


def lift_linalg(name, keywords):
    checked = lift(name, getattr(np.linalg, name), keywords)

    def function(matrix, *args, **kwargs):
        raises = linalg_errors[-1] == "raise"
        _counts.sync(int(raises))
        try:
            return checked(matrix, *args, **kwargs)
        except np.linalg.LinAlgError:
            if raises:
                raise
            # CuPy ignores the solver's status, and hands back something finite and wrong.
            identity = np.eye(*matrix.shape[-2:], dtype=matrix.dtype)
            return checked(wrap(np.broadcast_to(identity, matrix.shape)), *args, **kwargs)

    return function


def asarray(data, dtype=None, order=None):
    if isinstance(data, ndarray):
        values = np.asarray(data._values, dtype, order)
        return data if values is data._values else ndarray(values)
    values = np.array(data, dtype, order=order or "K")
    _counts.upload(values.nbytes)
    return wrap(values, view=True)


def array(data, dtype=None, order=None):
    result = asarray(data, dtype, order)
    return result.copy(order=order or "K") if result is data else result


def as_strided(x, shape, strides):
    view = np.lib.stride_tricks.as_strided(x._values, shape, strides)
    owner = x._values
    while isinstance(getattr(owner, "base", None), np.ndarray):
        owner = owner.base
    low, high = np.lib.array_utils.byte_bounds(view)
    first, last = np.lib.array_utils.byte_bounds(owner)
    if view.size and (low < first or high > last):
        raise Trap("as_strided reaches outside the buffer.")
    return ndarray(view)


def fuse(function):
    def kernel(*args):
        _counts.launch()
        _counts.fusing.append(function)
        try:
            return function(*(FusedScalar(a) if type(a) is float else a for a in args))
        finally:
            _counts.fusing.pop()

    return kernel


class Generator:
    """Its stream differs from NumPy's for the same seed, as CuPy's does."""

    def __init__(self, bit_generator):
        self._host = np.random.Generator(bit_generator)

    def random(self, size=None, dtype=np.float64):
        _counts.launch()
        return wrap(np.asarray(self._host.random(size, dtype)))
