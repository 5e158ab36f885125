"""An object as JSON, with its arrays set aside by name.

None, booleans, numbers, text and lists are themselves. Everything else is {"type": ..., ...}.
"""

from collections import OrderedDict
from typing import Any

import numpy as np

from scratchml.autograd import Size, Tensor
from scratchml.backend import on_gpu, to_host
from scratchml.nn import Module, Parameter
from scratchml.nn.linear import UninitializedParameter
from scratchml.serialization import modules
from scratchml.serialization.limits import looped_bytes
from scratchml.serialization.names import name_of
from scratchml.serialization.recipes import RECIPES

MAPPINGS = {"dict": dict, "OrderedDict": OrderedDict}
COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset, "Size": Size}


class Encoder:
    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self.unfolded_bytes = 0  # what `load` will count against the file's size
        self.depth = 0  # how many modules we are inside
        self.numbers: dict[int, int] = {}  # for each part of a network, by its `id`

    def encode_all(self, value: Any) -> Any:
        try:
            return self.encode(value, "")
        except RecursionError:
            raise ValueError(
                "Cannot save an object that contains itself, or is nested this deeply. Flatten it."
            ) from None

    def encode(self, value: Any, path: str) -> Any:
        """`path` names arrays, so that those of a state dict get the names that PyTorch expects."""
        kind = type(value)
        if value is None or kind in (bool, int, float, str):
            return value
        if kind is list:
            return self._items(value, path)
        if kind in COLLECTIONS.values():
            return {"type": kind.__name__, "items": self._items(value, path)}
        if kind in MAPPINGS.values():
            return {"type": kind.__name__, "items": self._pairs(value, path)}
        if kind in (Tensor, Parameter) or isinstance(value, Module):
            return self._part(value, path)
        if isinstance(value, np.ndarray | np.generic) or on_gpu(value):
            return self._array(value, path)
        if name_of(kind):
            state = value._asdict() if hasattr(value, "_asdict") else value.__getstate__() or {}
            self.unfolded_bytes += sum(map(looped_bytes, state.values()))
            return {"type": "object", "class": name_of(kind), "items": self._pairs(state, path)}
        for name, recipe in RECIPES.items():
            if recipe.suits(value):
                return {"type": name, "value": self.encode(recipe.take_apart(value), path)}
        raise _refusal(value, path)

    def _part(self, value: Any, path: str) -> dict[str, Any]:
        """A tensor or a module. Inside networks, a part that is used twice stays one part."""
        if id(value) in self.numbers and self.depth:
            return {"type": "same", "as": self.numbers[id(value)]}
        node: dict[str, Any]
        if isinstance(value, Module):
            cls, attributes, buffers = modules.take_apart(value)
            self.depth += 1
            node = {"type": "module", "class": cls, "buffers": buffers}
            node["items"] = self._pairs(attributes, path)
            self.depth -= 1
        else:
            name = self._set_aside(value.array, path)
            node = {
                "type": type(value).__name__,
                "name": name,
                "requires_grad": value.requires_grad,
            }
        if self.depth:
            node["id"] = self.numbers[id(value)] = len(self.numbers)
        return node

    def _array(self, value: Any, path: str) -> dict[str, Any]:
        if np.ma.isMaskedArray(value):
            parts = [value.data, np.ma.getmaskarray(value)]
            return {"type": "masked array", "items": self._items(parts, path)}
        array, kind = to_host(value), "scalar" if isinstance(value, np.generic) else "array"
        if array.dtype.kind in "biuf" and array.itemsize <= 8:
            order = "F" if np.isfortran(array) else "C"  # the layout decides a product's last bit
            return {"type": kind, "name": self._set_aside(array, path), "order": order}
        if array.dtype.kind not in "OUSTMm":  # objects, three kinds of text, and two of time
            raise TypeError(f"Cannot save an array of {array.dtype}{_at(path)}. Use astype(float).")
        plain = array.astype(np.int64) if array.dtype.kind in "Mm" else array
        dtype = "T" if array.dtype.kind == "T" else array.dtype.str
        self.unfolded_bytes += array.nbytes
        items = self._items(plain.ravel().tolist(), path)
        return {"type": kind, "dtype": dtype, "shape": array.shape, "items": items}

    def _set_aside(self, array: Any, path: str) -> str:
        name = path.encode(errors="replace").decode() or "value"
        if name in self.arrays or name == "__metadata__":
            return self._set_aside(array, f"{name}#{len(self.arrays)}")
        host = to_host(array)
        self.arrays[name] = host.astype(host.dtype.newbyteorder("<"), order="C", copy=False)
        return name

    def _items(self, items: Any, path: str) -> list[Any]:
        return [self.encode(item, _join(path, i)) for i, item in enumerate(items)]

    def _pairs(self, mapping: dict[Any, Any], path: str) -> list[Any]:
        return [
            [self.encode(key, _join(path, "key")), self.encode(value, _join(path, key))]
            for key, value in mapping.items()
        ]


def _join(path: str, key: Any) -> str:
    return f"{path}.{key}" if path else str(key)


def _at(path: str) -> str:
    return f" (at {path!r})" if path else ""


def _refusal(value: Any, path: str) -> TypeError:
    if isinstance(value, UninitializedParameter):
        remedy = "A lazy layer has no weights yet. Pass one batch through the network first."
    elif hasattr(value, "state_dict"):
        remedy = "Save its state_dict() instead, and load that into an object built by your code."
    elif hasattr(value, "_asdict"):
        remedy = "A file holds no classes, so save its _asdict() instead."
    elif hasattr(value, "to_numpy"):
        remedy = "Save its to_numpy() or to_dict() instead."
    else:
        remedy = (
            "A file holds no code, so it can store only tensors, arrays, numbers, text, lists, "
            "tuples, sets, dicts, modules and our own estimators. Convert it, or leave it out."
        )
    return TypeError(f"Cannot save a {type(value).__name__}{_at(path)}. {remedy}")
