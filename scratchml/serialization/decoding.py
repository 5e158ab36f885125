"""The reverse of `encoding.py`."""

from typing import Any

import numpy as np

from scratchml.autograd.creation import leaf
from scratchml.autograd.devices import device
from scratchml.autograd.dtypes import from_numpy_dtype
from scratchml.nn import Parameter
from scratchml.serialization.encoding import COLLECTIONS, MAPPINGS, PYTHON_TYPES
from scratchml.serialization.names import look_up
from scratchml.validation import require_memory


class Decoder:
    def __init__(self, arrays: dict[str, np.ndarray], place: Any) -> None:
        self.arrays, self.place = arrays, place

    def decode(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.decode(item) for item in node]
        if not isinstance(node, dict):
            return node
        kind, items = node["type"], self.decode(node.get("items"))
        if kind in MAPPINGS:
            return MAPPINGS[kind](items)
        if kind in COLLECTIONS:
            return COLLECTIONS[kind](items)
        if kind in ("Tensor", "Parameter"):
            tensor = leaf(self.arrays[node["name"]], self.place, node["requires_grad"])
            return Parameter(tensor, tensor.requires_grad) if kind == "Parameter" else tensor
        if kind in ("array", "scalar"):
            array = self.arrays[node["name"]] if items is None else _listed_array(node, items)
            return array[()] if kind == "scalar" else np.asarray(array, order=node.get("order"))
        if kind == "masked array":
            return np.ma.MaskedArray(*items)
        if kind == "object":
            return _instance(look_up(node["class"]), dict(items))
        return _OPTIONS[kind](self.decode(node["value"]))


def _listed_array(node: dict[str, Any], items: list[Any]) -> np.ndarray:
    dtype = np.dtype(node["dtype"])
    require_memory(len(items) * dtype.itemsize, "An array of text", "The file may be corrupt.")
    return np.fromiter(items, dtype, len(items)).reshape(node["shape"])


def _instance(cls: Any, state: dict[str, Any]) -> Any:
    if issubclass(cls, tuple):
        return cls(**state)
    instance = object.__new__(cls)
    vars(instance).update(state)
    return instance


def _random_state(state: Any) -> "np.random.RandomState":
    if not 0 <= state[2] <= 624:  # NumPy would read outside the generator's words
        raise IndexError("a random generator's position")
    generator = np.random.RandomState()
    generator.set_state(state)
    return generator


_OPTIONS: dict[str, Any] = {
    "range": lambda bounds: range(*bounds),
    "RandomState": _random_state,
    "dtype": lambda name: from_numpy_dtype(np.dtype(name)),
    "device": device,
    "numpy dtype": np.dtype,
    "numpy type": lambda name: np.dtype(name).type,
    "python type": PYTHON_TYPES.__getitem__,
    "function": look_up,
}
