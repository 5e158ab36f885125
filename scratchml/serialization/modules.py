"""Whole networks: a module is stored as the name of its class, and its attributes.

The class must be one of our layers, or one that the loading program has defined already. A file
cannot make anything be imported, and no constructor is called.
"""

import inspect
import sys
from typing import Any

from scratchml import nn

LAYERS = "scratchml.nn"
_BOOKKEEPING = "_Module__"  # `Module` rebuilds these as the attributes are set


def find_class(home: str, name: str) -> type[nn.Module] | None:
    """The subclass of Module that has this name in a Python module that is already loaded."""
    found: Any = sys.modules.get(home)
    for part in name.split("."):
        found = getattr(found, "__dict__", {}).get(part)  # `getattr` could trigger a lazy import
    return found if isinstance(found, type) and issubclass(found, nn.Module) else None


def unknown_class(home: str, name: str) -> ValueError:
    if home == LAYERS:
        return ValueError(f"This file holds a layer that scratchml does not have: nn.{name}.")
    return ValueError(
        f"This file names {home}.{name}, which is refused: no code in a file is run. If it is your "
        "own nn.Module, define or import it before `load`. If not, save only a state_dict()."
    )


def take_apart(module: nn.Module) -> tuple[str, dict[str, Any], dict[str, bool]]:
    """The class as "home:name", the attributes, and for each buffer whether it is persistent."""
    cls, state = type(module), vars(module)
    home = LAYERS if find_class(LAYERS, cls.__qualname__) is cls else cls.__module__
    if find_class(home, cls.__qualname__) is not cls:
        raise TypeError(
            f"Cannot save a {cls.__name__}, since `load` could not find its class: it was defined "
            "inside a function, or has been defined again since. Save its state_dict() instead."
        )
    if state.get(f"{_BOOKKEEPING}hooks"):
        raise TypeError(f"Cannot save a {cls.__name__} that has hooks. Remove them first.")
    attributes = {name: value for name, value in state.items() if not name.startswith(_BOOKKEEPING)}
    return f"{home}:{cls.__qualname__}", attributes, state.get(f"{_BOOKKEEPING}buffers", {})


def put_together(cls: Any, attributes: dict[str, Any], buffers: dict[str, bool]) -> nn.Module:
    module = object.__new__(cls)
    for name, value in attributes.items():
        if name.startswith(("__", _BOOKKEEPING)):
            raise TypeError(f"a module cannot have the attribute {name}")
        if not inspect.isdatadescriptor(getattr(cls, name, None)):  # a property computes its value
            nn.Module.__setattr__(module, name, value)
    for name, is_persistent in buffers.items():
        nn.Module.register_buffer(module, name, attributes[name], bool(is_persistent))
    return module


def functions() -> dict[str, Any]:
    """What a module may hold as its activation. Loading calls none of them."""
    names = vars(nn.functional).items()
    return {name: value for name, value in names if inspect.isfunction(value) and name[0] != "_"}
