"""The reverse of `encoding.py`."""

from typing import Any

import numpy as np

from scratchml.autograd.creation import leaf
from scratchml.nn import Parameter
from scratchml.serialization.encoding import COLLECTIONS, MAPPINGS
from scratchml.serialization.migrations import migrate
from scratchml.serialization.names import look_up
from scratchml.serialization.recipes import RECIPES
from scratchml.validation import require_memory


class Decoder:
    def __init__(self, arrays: dict[str, np.ndarray], place: Any, version: int) -> None:
        self.arrays, self.place, self.version = arrays, place, version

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
            cls, state = look_up(node["class"]), dict(items)
            instance = _instance(cls, migrate(cls, state) if self.version == 1 else state)
            if hasattr(cls, "_check_structure"):
                cls._check_structure(instance)
            return instance
        return RECIPES[kind].put_together(self.decode(node["value"]))


def _listed_array(node: dict[str, Any], items: list[Any]) -> np.ndarray:
    dtype = np.dtype(node["dtype"])
    require_memory(len(items) * dtype.itemsize, "An array of text", "The file may be corrupt.")
    # `np.array` would take an object that is a list for another dimension.
    flat = np.fromiter(items, dtype, len(items)) if dtype.kind == "O" else np.array(items, dtype)
    return flat.reshape(node["shape"])


def _instance(cls: Any, state: dict[str, Any]) -> Any:
    if issubclass(cls, tuple):
        return cls(**state)
    instance = object.__new__(cls)
    vars(instance).update(state)
    return instance
