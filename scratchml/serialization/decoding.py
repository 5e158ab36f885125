"""The reverse of `encoding.py`. It does not trust the file: see `limits.py`."""

import re
from typing import Any

import numpy as np

from scratchml.autograd.creation import leaf
from scratchml.nn import Parameter
from scratchml.serialization import modules
from scratchml.serialization.encoding import COLLECTIONS, MAPPINGS
from scratchml.serialization.limits import Allowance, expect, looped_bytes
from scratchml.serialization.migrations import migrate
from scratchml.serialization.names import look_up
from scratchml.serialization.recipes import RECIPES

_LISTED_DTYPE = re.compile(r"T|\|O|[<>|][US][1-9]\d*|[<>][Mm]8(\[\w+\])?")


class Decoder:
    def __init__(
        self, arrays: dict[str, np.ndarray], device: Any, version: int, allowance: Allowance
    ) -> None:
        self.arrays, self.device, self.version, self.allowance = arrays, device, version, allowance
        self.parts: dict[int, tuple[Any, int]] = {}  # of networks, with the bytes that each took

    def decode(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.decode(item) for item in node]
        if not isinstance(node, dict):
            return node
        kind = node["type"]
        if kind in MAPPINGS:
            return MAPPINGS[kind](self._pairs(node))
        if kind in COLLECTIONS:
            return COLLECTIONS[kind](self._items(node))
        if kind in ("Tensor", "Parameter", "module"):
            before = self.allowance.left
            part = self._module(node) if kind == "module" else self._tensor(node)
            if "id" in node:
                self.parts[node["id"]] = part, before - self.allowance.left
            return part
        if kind == "same":  # paid for again, since a walk through the network will visit it again
            part, n_bytes = self.parts[node["as"]]
            self.allowance.spend(n_bytes, "This network")
            return part
        if kind in ("array", "scalar"):
            array = self._listed_array(node) if "items" in node else self._stored_array(node)
            return array[()] if kind == "scalar" else np.asarray(array, order=node.get("order"))
        if kind == "masked array":
            data, mask = self._items(node)
            expect(data, np.ndarray)
            expect(mask, np.ndarray)
            return np.ma.MaskedArray(data, mask)
        if kind == "object":
            return self._object(look_up(node["class"]), dict(self._pairs(node)))
        value = self.decode(node["value"])
        expect(value, RECIPES[kind].stored_as)
        return RECIPES[kind].put_together(value)

    def _items(self, node: dict[str, Any]) -> list[Any]:
        expect(node["items"], list)
        return self.decode(node["items"])

    def _pairs(self, node: dict[str, Any]) -> list[Any]:
        pairs = self._items(node)
        if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
            raise TypeError("keys and values do not come in pairs")
        return pairs

    def _tensor(self, node: dict[str, Any]) -> Any:
        tensor = leaf(self._stored_array(node), self.device, node["requires_grad"])
        return Parameter(tensor, tensor.requires_grad) if node["type"] == "Parameter" else tensor

    def _module(self, node: dict[str, Any]) -> Any:
        home, _, name = node["class"].partition(":")
        if (cls := modules.find_class(home, name)) is None:
            raise modules.unknown_class(home, name)
        self.allowance.spend(1000, "This network")
        return modules.put_together(cls, dict(self._pairs(node)), node["buffers"])

    def _stored_array(self, node: dict[str, Any]) -> np.ndarray:
        return self.arrays.pop(node["name"])  # each is used once, so none can be multiplied

    def _listed_array(self, node: dict[str, Any]) -> np.ndarray:
        """An array of text, times or objects, whose entries are in the JSON."""
        if not _LISTED_DTYPE.fullmatch(node["dtype"]):
            raise TypeError("an array has an unknown dtype")
        dtype, items = np.dtype(node["dtype"]), self._items(node)
        self.allowance.spend(len(items) * dtype.itemsize, "An array of text")
        if dtype.kind == "O":  # `np.array` would take an object that is a list for a dimension
            return np.fromiter(items, dtype, len(items)).reshape(node["shape"])
        for item in items:
            expect(item, (str, bytes, int))
        return np.array(items, dtype).reshape(node["shape"])

    def _object(self, cls: Any, state: dict[str, Any]) -> Any:
        for name, value in state.items():
            expect(name, str)
            self.allowance.spend(looped_bytes(value), f"The {name} of a {cls.__name__}")
        state = migrate(cls, state) if self.version == 1 else state
        if issubclass(cls, tuple):
            instance = cls(**state)
        else:
            instance = object.__new__(cls)
            vars(instance).update(state)
        if hasattr(cls, "_check_structure"):
            cls._check_structure(instance)
        return instance
