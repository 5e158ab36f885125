"""torch's names for where a tensor lives: "cpu" is NumPy and "cuda" is CuPy."""

from types import ModuleType
from typing import Any

import numpy as np

from scratchml.backend import active_module, array_module, module_named, set_backend


class device:
    """
    >>> device("cuda:0")
    device(type='cuda', index=0)
    """

    type: str
    index: int | None

    def __init__(self, type: "str | int | device", index: int | None = None) -> None:
        name = f"cuda:{type}" if isinstance(type, int) else str(type)
        self.type, _, number = name.partition(":")
        self.index = int(number) if number.isdigit() else index
        if self.type not in ("cpu", "cuda"):
            raise RuntimeError(f"Unknown device {name!r}. Choose 'cpu' or 'cuda'.")

    def __str__(self) -> str:
        return self.type if self.index is None else f"{self.type}:{self.index}"

    def __repr__(self) -> str:
        index = "" if self.index is None else f", index={self.index}"
        return f"device(type={self.type!r}{index})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, device) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


def device_of(array: Any) -> device:
    return device("cpu" if array_module(array) is np else "cuda:0")


def get_default_device() -> device:
    return device("cpu" if active_module() is np else "cuda:0")


def set_default_device(device: Any) -> None:
    """torch's name for `set_backend`."""
    set_backend("numpy" if module_for(device or "cpu") is np else "cupy")


def module_for(place: Any) -> ModuleType:
    """The array module for a user's `device=` argument. None means the active back end."""
    if place is None:
        return active_module()
    place = device(place)
    if place.type == "cuda" and place.index:
        raise RuntimeError(
            f"Cannot use {place}: scratchml runs on one GPU, 'cuda'. Choose the card with the "
            "environment variable CUDA_VISIBLE_DEVICES."
        )
    return module_named("numpy" if place.type == "cpu" else "cupy")
