"""Read what `torch.save` wrote, without torch.

The file is a zip archive. data.pkl describes the object, and data/0, data/1, ... hold the tensors'
bytes. We know a few of the functions that the pickle names, and do their work ourselves. Any other
name is refused.
"""

import io
import math
import re
import zipfile
from collections import OrderedDict
from typing import Any

import numpy as np

from scratchml import nn
from scratchml.autograd import Size, Tensor
from scratchml.autograd.creation import leaf
from scratchml.autograd.dtypes import BY_NUMPY
from scratchml.serialization import modules
from scratchml.serialization.limits import Allowance, corrupt, expect
from scratchml.serialization.recipes import PYTHON_TYPES, RECIPES
from scratchml.serialization.unpickling import Node, parse

_SEQUENCES = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_STORAGES = {f"torch.{dtype.legacy_name}Storage": dtype.numpy for dtype in BY_NUMPY.values()}

# The names that may stand for themselves, and not only be called.
_VALUES = {
    **{repr(dtype): dtype for dtype in BY_NUMPY.values()},
    **{f"builtins.{name}": kind for name, kind in PYTHON_TYPES.items()},
    **_STORAGES,
    "numpy.ndarray": None,
    "torch._C._VariableFunctionsClass": None,
}
_SPELLINGS = {  # older ones, and those of other systems
    "__builtin__.long": "builtins.int",
    "__builtin__.xrange": "builtins.range",
    "__builtin__": "builtins",
    "numpy.core": "numpy._core",
    "pathlib._local": "pathlib",
    "WindowsPath": "PosixPath",
}

# The attributes in which torch's Module keeps its parts and its hooks.
_BOOKKEEPING = re.compile(r"_parameters|_buffers|_modules|_non_persistent.*|_\w+_hooks?(_\w+)?")

# Options of torch's layers that one of ours may not have, with their defaults.
_RARE_OPTIONS = {
    **dict.fromkeys(["max_norm", "divisor_override", "bias_k", "recompute_scale_factor"]),
    **dict.fromkeys(["ceil_mode", "return_indices", "add_zero_attn", "scale_grad_by_freq"], False),
    "groups": 1,
    "padding_mode": "zeros",
    "count_include_pad": True,
    "proj_size": 0,
}


def read(data: bytes, device: Any) -> Any:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            reader = Reader(archive, device, Allowance(len(data), growth=100))
            pickle = reader.entry("data.pkl")
            try:
                tree = parse(pickle)
            except ValueError as error:
                raise corrupt(error) from None
            return reader.build(tree)
    except (zipfile.BadZipFile, EOFError, NotImplementedError, UnicodeError) as error:
        raise corrupt(error) from None


class Reader:
    def __init__(self, archive: zipfile.ZipFile, device: Any, allowance: Allowance) -> None:
        self.archive, self.device, self.allowance = archive, device, allowance
        self.entries = {each.filename.partition("/")[2]: each for each in archive.infolist()}
        self.built: dict[Node, tuple[Any, int]] = {}  # with the bytes that each took
        self.storages: dict[str, bytes] = {}
        if "data.pkl" not in self.entries or "constants.pkl" in self.entries:
            raise ValueError(
                "This zip file was not written by torch.save. Unzip it, or open it with the "
                "program that wrote it, such as numpy.load or torch.jit.load."
            )
        is_big = "byteorder" in self.entries and self.entry("byteorder") == b"big"
        self.byte_order: Any = ">" if is_big else "<"

    def entry(self, name: str) -> bytes:
        entry = self.entries[name]
        is_compressed, is_encrypted = entry.compress_type != zipfile.ZIP_STORED, entry.flag_bits & 1
        if is_compressed or is_encrypted or entry.header_offset < 0:
            raise corrupt("torch.save neither compresses nor encrypts")
        content = self.archive.read(entry)
        self.allowance.spend(len(content), "Its data")  # entries could overlap
        return content

    def build(self, node: Any) -> Any:
        """What a node stands for. One that is used twice is built once, but paid for twice."""
        n_bytes = 10 + (len(node) if isinstance(node, str | bytes) else 0)
        self.allowance.spend(n_bytes, "This object")
        if not isinstance(node, Node):
            return node
        if node in self.built:
            self.allowance.spend(self.built[node][1], "This object")
        else:
            before = self.allowance.left
            value = self._build_new(node)
            self.built[node] = value, before - self.allowance.left
        return self.built[node][0]

    def _build_new(self, node: Node) -> Any:
        if node.kind in _SEQUENCES:
            return _SEQUENCES[node.kind](map(self.build, node.items))
        if node.kind == "dict":
            return dict(self._pairs(node))
        if node.kind == "storage":
            _, dtype, key, *_ = self._tuple(node.parts[0])
            expect(dtype, np.dtype)
            if key not in self.storages:
                self.storages[key] = self.entry(f"data/{key}")
            return np.frombuffer(self.storages[key], dtype.newbyteorder(self.byte_order))
        return _value(node) if node.kind == "name" else self._call(node)

    def _pairs(self, node: Node) -> list[tuple[Any, Any]]:
        items = [self.build(item) for item in node.items]
        return list(zip(items[::2], items[1::2]))

    def _tuple(self, node: Any) -> tuple[Any, ...]:
        value = self.build(node)
        expect(value, tuple)
        return value

    def _call(self, node: Node) -> Any:
        function, arguments = node.parts
        name = _full_name(function)
        if name not in _CALLS:
            return self._module(_class(*function.parts), self.build(node.state))
        return _CALLS[name](self, node, *self._tuple(arguments))

    def _tensor(
        self, _: Node, storage: Any, offset: int, shape: Any, strides: Any, *rest: Any
    ) -> Tensor:
        """A tensor is a window on a storage: its element i is at offset + Σₖ iₖ·stridesₖ."""
        requires_grad, _hooks, *flags = rest
        expect(storage, np.ndarray)
        expect(shape, tuple)
        expect(strides, tuple)
        if storage.ndim != 1 or storage.dtype.kind not in "biuf":
            raise TypeError("a tensor's storage")
        numbers = (offset, *shape, *strides)
        is_sound = all(type(n) is int and 0 <= n < 2**63 for n in numbers)
        if any(flags) or not is_sound or not len(shape) == len(strides) <= 64:
            raise TypeError("a tensor's layout")
        size = math.prod(shape)
        if size and offset + sum((n - 1) * step for n, step in zip(shape, strides)) >= len(storage):
            raise IndexError("a tensor reaches beyond its data")
        self.allowance.spend(storage.itemsize * (size or max(shape)), "A tensor")
        steps = [step * storage.itemsize for step in strides]
        window = np.lib.stride_tricks.as_strided(storage[offset:], shape, steps)
        values = window.astype(storage.dtype.newbyteorder("="), order="C")
        return leaf(values, self.device, bool(requires_grad))

    def _array(self, node: Node, *_: Any) -> np.ndarray:
        _version, shape, dtype, is_fortran, data = self._tuple(node.state)
        expect(shape, tuple)
        return _numbers(dtype, data).reshape(shape, order="F" if is_fortran else "C").copy("K")

    def _dtype(self, node: Node, code: str, *_: Any) -> np.dtype:
        if not re.fullmatch(r"[biufUS][1-9]\d*", code):
            raise ValueError(
                f"This file holds a NumPy array of {code!r}. Save it as numbers or text."
            )
        return np.dtype(code).newbyteorder(self._tuple(node.state)[1])

    def _module(self, cls: Any, state: dict[str, Any]) -> nn.Module:
        """torch keeps parameters, buffers and layers in three dicts, and we as attributes."""
        expect(state, dict)
        self.allowance.spend(100, "This network")
        attributes = {
            name: value for name, value in state.items() if not _BOOKKEEPING.fullmatch(name)
        }
        if any(state.get(f"_{when}_hooks") for when in ("forward", "forward_pre", "backward")):
            raise ValueError(f"This file's {cls.__name__} has hooks. Save it without them.")
        for registry in ("_parameters", "_buffers", "_modules"):
            expect(state[registry], dict)
            attributes |= state[registry]
        not_persistent = state.get("_non_persistent_buffers_set", set())
        expect(not_persistent, set)
        _check_options(cls, attributes)
        buffers = {name: name not in not_persistent for name in state["_buffers"]}
        return modules.put_together(cls, attributes, buffers)


def _full_name(node: Node) -> str:
    if node.kind != "name":
        raise TypeError("what is called has no name")
    name = ".".join(node.parts)
    if len(name) > 300:
        raise TypeError("a name is too long")
    for old, new in _SPELLINGS.items():
        name = name.replace(old, new)
    return name


def _value(node: Node) -> Any:
    home, _, last = (name := _full_name(node)).rpartition(".")
    if name in _VALUES:
        return _VALUES[name]
    if home in ("torch.nn.functional", "torch._C._nn"):
        return _function(last)
    if home == "torch" and re.search("Storage|float|complex", last):
        raise ValueError(
            f"This file holds a dtype that we lack ({name}). Save it again as float32."
        )
    raise modules.unknown_class(home, last)


def _function(name: str) -> Any:
    expect(name, str)
    if name not in modules.functions():
        raise ValueError(
            f"This file names the function {name!r}, which nn.functional does not have."
        )
    return modules.functions()[name]


def _class(home: str, name: str) -> type[nn.Module]:
    if home.startswith("torch.nn.modules."):
        home, name = modules.LAYERS, name.removeprefix("NonDynamicallyQuantizable")
    if (cls := modules.find_class(home, name)) is None:
        raise modules.unknown_class(home, name)
    return cls


def _check_options(cls: type, attributes: dict[str, Any]) -> None:
    """No constructor is called, so an option that our layer never reads would be lost silently."""
    layer = next(base for base in cls.__mro__ if base.__module__.startswith("scratchml."))
    if layer.__module__ in (nn.Module.__module__, nn.Sequential.__module__):
        return
    read: set[str] = set()  # the attributes that its methods mention, except to store or print them
    for base in layer.__mro__:
        for name, method in vars(base).items():
            if hasattr(method, "__code__") and name not in ("__init__", "extra_repr"):
                read.update(method.__code__.co_names)
    for name, default in _RARE_OPTIONS.items():
        value = attributes.get(name, default)
        if name not in read and (isinstance(value, Tensor) or (value or None) != (default or None)):
            raise ValueError(f"This file's {layer.__name__} sets {name}, which ours does not have.")


def _numbers(dtype: np.dtype, data: bytes) -> np.ndarray:
    expect(dtype, np.dtype)
    expect(data, bytes)
    return np.frombuffer(data, dtype)


def _recipe(name: str, value: Any) -> Any:
    expect(value, RECIPES[name].stored_as)
    return RECIPES[name].put_together(value)


def _of_sequence(kind: Any) -> Any:
    def call(reader: Reader, node: Node, items: Any = ()) -> Any:
        expect(items, (list, tuple))
        return kind(items)

    return call


def _parameter(reader: Reader, node: Node, data: Tensor, requires_grad: bool, _: Any) -> Tensor:
    expect(data, Tensor)
    return nn.Parameter(data, bool(requires_grad))


# What a pickle may call. Each gets the reader, the call's node, and the call's arguments.
_CALLS: dict[str, Any] = {
    "torch._utils._rebuild_tensor_v2": Reader._tensor,
    "torch._utils._rebuild_parameter": _parameter,
    "torch.Size": _of_sequence(Size),
    "torch.device": lambda _, __, *parts: _recipe("device", ":".join(map(str, parts))),
    "builtins.getattr": lambda _, __, of_torch, name: _function(name),  # how torch.relu is pickled
    "builtins.set": _of_sequence(set),
    "builtins.frozenset": _of_sequence(frozenset),
    "builtins.range": lambda _, __, *bounds: range(*bounds),
    "builtins.bytes": lambda _, __: b"",
    "_codecs.encode": lambda _, __, text, codec: str.encode(text, "latin1"),  # pickled bytes
    "collections.OrderedDict": lambda reader, node: OrderedDict(reader._pairs(node)),
    "collections.Counter": lambda _, __, counts: _recipe("Counter", counts),
    "collections.defaultdict": lambda reader, node, factory=None: _recipe(
        "defaultdict", [factory, dict(reader._pairs(node))]
    ),
    "argparse.Namespace": lambda reader, node: _recipe("Namespace", reader.build(node.state) or {}),
    "pathlib.PosixPath": lambda _, __, *parts: _recipe("Path", "/".join(parts).replace("//", "/")),
    "numpy.dtype": Reader._dtype,
    "numpy._core.multiarray._reconstruct": Reader._array,
    "numpy._core.multiarray.scalar": lambda _, __, dtype, data: _numbers(dtype, data)[0],
}
