"""The stand-in's array. It wraps a NumPy array without being one, so that nothing leaks."""

import operator
import random
from types import SimpleNamespace

import numpy as np

from . import _allowed, _counts
from ._counts import Trap

HOST_OPERAND = "Unsupported type {}: a host array or list cannot meet a device array."
scheduler = random.Random(0)  # decides which thread of a scatter-add comes first


class ndarray:
    __slots__ = ("__weakref__", "_values")
    __array_ufunc__ = None  # np.exp(x) raises. Real CuPy would hide the stray `np.`
    __hash__ = None

    def __init__(self, values):
        self._values = values

    def __array_function__(self, function, *_):
        raise TypeError(f"Stray np.{function.__name__} on a device array: use xp.")

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed. Use .get().")

    def __reduce_ex__(self, protocol):
        raise Trap("A pickled device array cannot be loaded without a GPU.")

    def __copy__(self):
        return self.copy()

    def __deepcopy__(self, memo):
        return self.copy()

    shape = property(lambda self: self._values.shape)
    ndim = property(lambda self: self._values.ndim)
    size = property(lambda self: self._values.size)
    dtype = property(lambda self: self._values.dtype)
    itemsize = property(lambda self: self._values.itemsize)
    nbytes = property(lambda self: self._values.nbytes)
    strides = property(lambda self: self._values.strides)
    T = property(lambda self: ndarray(self._values.T))
    data = property(lambda self: SimpleNamespace(ptr=self._values.ctypes.data))

    @property
    def flags(self):
        flags = self._values.flags
        return SimpleNamespace(c_contiguous=flags.c_contiguous, f_contiguous=flags.f_contiguous)

    def get(self):
        _counts.download(self.nbytes)
        return self._values.copy()

    def item(self):
        return self.get().item()

    def tolist(self):
        return self.get().tolist()

    def __bool__(self):
        return bool(self.get())

    def __int__(self):
        return int(self.get())

    def __float__(self):
        return float(self.get())

    def __repr__(self):
        return repr(self.get())

    def __format__(self, spec):
        return format(self.get(), spec)

    def __len__(self):
        return len(self._values)

    def __iter__(self):
        return (self[i] for i in range(len(self)))

    def __getitem__(self, key):
        key, has_arrays = host_key(key)
        if not has_arrays:
            return ndarray(self._values[key])
        _counts.launch()
        return wrap(in_range(operator.getitem, self._values, key))

    def __setitem__(self, key, value):
        key, has_arrays = host_key(key)
        value = operand(value)
        _counts.launch()
        check_no_race(self._values if has_arrays else self._values[key], value, has_arrays)
        if not has_arrays:
            self._values[key] = value
            return
        value = np.array(value).astype(self.dtype)
        in_range(operator.setitem, self._values, key, value)
        check_written(self._values[key], value)


class FusedScalar(float):
    """Inside a real fused function a number is a symbol, which may only meet an array."""

    def __bool__(self, *_):
        raise TypeError("A fused function cannot branch on its arguments.")

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __bool__

    def __add__(self, other=None):
        if isinstance(other, ndarray):
            return NotImplemented
        raise Trap("In a fused function CuPy does arithmetic between numbers in float16.")

    __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = __add__
    __truediv__ = __rtruediv__ = __pow__ = __rpow__ = __add__


def host_key(key):
    """An index for the wrapped array, and whether it gathers. `a[3]` stays a 0-d view."""
    parts, has_arrays = [], False
    for part in key if isinstance(key, tuple) else (key,):
        if isinstance(part, slice):
            bounds = part.start, part.stop, part.step
            part = slice(*(int(b) if isinstance(b, ndarray) else b for b in bounds))
        elif isinstance(part, ndarray | np.ndarray | list):
            if not isinstance(part, ndarray):
                _counts.upload(np.asarray(part).nbytes)
            part, has_arrays = np.asarray(unwrap(part)), True
            _counts.sync(int(part.dtype == bool))
        parts.append(part)
    if not any(part is Ellipsis for part in parts):
        parts.append(Ellipsis)
    return tuple(parts), has_arrays


def in_range(function, *args, **kwargs):
    try:
        return function(*args, **kwargs)
    except IndexError as error:
        if "out of bounds for axis" in str(error) and not isinstance(
            error, np.exceptions.AxisError
        ):
            raise Trap(f"CuPy wraps an index array around: {error}") from None
        raise


def check_written(found, written):
    if not ((found == written) | (written != written)).all():
        raise Trap("Repeated indexes were given different values: on a GPU any of them may win.")


def check_no_race(target, source, scatters):
    """NumPy buffers an assignment that overlaps itself. CuPy's scatter and plain copy do not."""
    if not (isinstance(source, np.ndarray) and np.may_share_memory(target, source)):
        return
    is_plain_copy = target.flags.c_contiguous and target.strides == source.strides
    if scatters or (is_plain_copy and target.ctypes.data != source.ctypes.data):
        raise Trap("An assignment reads memory that it writes: copy the right-hand side first.")


def unwrap(value):
    if isinstance(value, ndarray):
        return value._values
    return float(value) if isinstance(value, FusedScalar) else value


def operand(value):
    if isinstance(value, np.ndarray | list | tuple | range):
        raise TypeError(HOST_OPERAND.format(type(value)))
    return unwrap(value)


def argument(value):
    """Like `operand`, but a sequence may hold device arrays, or describe a shape."""
    if isinstance(value, list | tuple):
        return type(value)(argument(item) for item in value)
    return operand(value)


def wrap(result, view=False):
    if isinstance(result, list):
        return [wrap(item, view) for item in result]
    if isinstance(result, tuple):
        return tuple(wrap(item, view) for item in result)  # plain: no named fields
    if not isinstance(result, np.ndarray | np.generic):
        return result
    if result.dtype.kind not in "biufc" or result.dtype.char in "gG":
        raise TypeError(f"Unsupported dtype {result.dtype}")
    return ndarray(np.asarray(result, order=None if view else "C"))


def check_keywords(name, given, allowed):
    for keyword in given.keys() - allowed:
        raise TypeError(f"{name}() got a keyword that CuPy lacks, or is not listed: {keyword!r}")


def call(function, args, kwargs, view=False):
    """Run a NumPy function on the wrapped arrays, as quietly as a GPU would."""
    host_args = [argument(value) for value in args]
    host_kwargs = {key: argument(value) for key, value in kwargs.items()}
    with np.errstate(all="ignore"):
        result = function(*host_args, **host_kwargs)
    for given in (*args, kwargs.get("out")):
        if isinstance(given, ndarray) and result is given._values:
            return given
    return wrap(result, view or "order" in kwargs)


def _operator(function, reflected=False):
    def method(self, *other):
        if other and not isinstance(
            other[0], ndarray | np.ndarray | np.generic | list | int | float
        ):
            return NotImplemented
        operands = [self, *other]
        for value in other:
            operand(value)
        _counts.launch()
        return call(function, operands[::-1] if reflected else operands, {})

    return method


for _name in "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split():  # noqa: SIM905
    setattr(ndarray, f"__{_name}__", _operator(getattr(operator, f"__{_name}__")))
    setattr(ndarray, f"__r{_name}__", _operator(getattr(operator, f"__{_name}__"), reflected=True))
    setattr(ndarray, f"__i{_name}__", _operator(getattr(operator, f"__i{_name}__")))
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "abs", "invert"):
    setattr(ndarray, f"__{_name}__", _operator(getattr(operator, f"__{_name}__")))


def in_another_order(index, values):
    """A GPU's threads add in any order, so the last bits of a sum change from call to call."""
    if index.ndim != 1 or index.dtype == bool or values.shape[:1] != index.shape:
        return None
    cut = scheduler.randint(0, len(index))
    return [(index[cut:], values[cut:]), (index[:cut], values[:cut])]


class ufunc:
    def __init__(self, name):
        self.name, self.host = name, getattr(np, name)

    def __call__(self, *args, **kwargs):
        check_keywords(self.name, kwargs, _allowed.UFUNCS[self.name])
        for value in args:
            operand(value)
        _counts.launch()
        return call(self.host, args, kwargs)

    def at(self, array, key, values):
        if array.dtype.char not in _allowed.SCATTER_DTYPES.get(self.name, ""):
            raise TypeError(f"CuPy has no {self.name}.at for {array.dtype}")
        if self.name != "add" and array.dtype == np.float64:
            raise Trap(f"CuPy's {self.name}.at rounds float64 to float32.")
        _counts.launch()
        turns = [(host_key(key)[0], operand(values))]
        is_aligned = isinstance(values, ndarray) and values.ndim == array.ndim
        if array.dtype.kind == "f" and isinstance(key, ndarray) and is_aligned:
            turns = in_another_order(key._values, values._values) or turns
        with np.errstate(all="ignore"):
            for index, part in turns:
                in_range(self.host.at, array._values, index, part)

    def reduceat(self, array, indices, axis=0):
        if self.name != "add":
            raise NotImplementedError(f"CuPy has no {self.name}.reduceat")
        if array.dtype.kind == "f" and array.itemsize < 8:
            raise Trap("CuPy's add.reduceat subtracts running sums, which ruins float32.")
        _counts.launch(6)
        # As CuPy does it: each segment is the difference of two running sums.
        values, starts = np.moveaxis(array._values, axis, 0), operand(indices)
        stops = np.maximum(np.append(starts[1:], len(values)), starts + 1)
        running = np.insert(values.cumsum(axis=0), 0, 0, axis=0)
        return wrap(np.moveaxis(running[stops] - running[starts], 0, axis))
