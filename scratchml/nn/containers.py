"""Modules that hold other modules, in order or by name."""

import itertools
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from scratchml.nn.module import Module, printed


class _ModuleSequence(Module):
    """The children are attributes named "0", "1", ..., so `Module` finds them like any other."""

    def append(self, module: Module) -> Self:
        name = next(str(i) for i in itertools.count(len(self)) if str(i) not in vars(self))
        self.add_module(name, module)
        return self

    def extend(self, modules: Iterable[Module]) -> Self:
        for module in list(modules):
            self.append(module)
        return self

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[Module]:
        return iter([value for value in vars(self).values() if isinstance(value, Module)])

    def __setitem__(self, index: int, module: Module) -> None:
        self.add_module(list(self._modules)[index], module)


class Sequential(_ModuleSequence):
    """Layers applied one after another.

    >>> from scratchml import nn
    >>> Sequential(nn.Linear(4, 2), nn.ReLU())
    Sequential(
      (0): Linear(in_features=4, out_features=2, bias=True)
      (1): ReLU()
    )
    """

    def __init__(self, *layers: Any) -> None:
        if len(layers) == 1 and isinstance(layers[0], OrderedDict):
            for name, layer in layers[0].items():
                self.add_module(name, layer)
        else:
            self.extend(layers)

    def forward(self, x: Any) -> Any:
        for layer in self:
            x = layer(x)
        return x

    def __getitem__(self, index: Any) -> Any:
        chosen = list(self._modules.items())[index]
        return Sequential(OrderedDict(chosen)) if isinstance(index, slice) else chosen[1]


class ModuleList(_ModuleSequence):
    """A list of layers. Those in a plain Python list would be missed by `parameters()`.

    Options:
        modules: The layers to start with.
    """

    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        self.extend(modules or ())

    def __iadd__(self, modules: Iterable[Module]) -> Self:
        return self.extend(modules)

    def __getitem__(self, index: Any) -> Any:
        chosen = list(self)[index]
        return ModuleList(chosen) if isinstance(index, slice) else chosen

    def __repr__(self) -> str:
        lines, first = [], 0
        for text, run in itertools.groupby(map(repr, self)):
            n = len(list(run))
            lines.append(
                f"({first}-{first + n - 1}): {n} x {text}" if n > 1 else f"({first}): {text}"
            )
            first += n
        return printed(self, lines)


class ModuleDict(Module):
    """A dict of layers. Those in a plain Python dict would be missed by `parameters()`.

    Options:
        modules: The layers to start with, by name.
    """

    def __init__(self, modules: Any = None) -> None:
        self.update(modules or {})

    def update(self, modules: Any) -> None:
        pairs = modules.items() if isinstance(modules, Mapping | ModuleDict) else modules
        for name, module in pairs:
            self[name] = module

    def __setitem__(self, name: str, module: Module) -> None:
        self.add_module(name, module)

    def __getitem__(self, name: str) -> Any:
        return self._modules[name]

    def __delitem__(self, name: str) -> None:
        self.pop(name)

    def pop(self, name: str) -> Module:
        module = self[name]
        delattr(self, name)
        return module

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules)

    def keys(self) -> Iterable[str]:
        return self._modules.keys()

    def values(self) -> Iterable[Module]:
        return self._modules.values()

    def items(self) -> Iterable[tuple[str, Module]]:
        return self._modules.items()
