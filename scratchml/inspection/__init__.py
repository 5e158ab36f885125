"""Finding out what a fitted model relies on."""

import importlib
from typing import Any

from scratchml.inspection.permutation import permutation_importance
from scratchml.manual import public_names

__all__ = ["permutation_importance"]
__dir__ = public_names(globals(), "DecisionBoundaryDisplay")


def __getattr__(name: str) -> Any:
    if name == "DecisionBoundaryDisplay":  # it belongs to `plot`, which is loaded only when needed
        return importlib.import_module("scratchml.plot.boundary_display").DecisionBoundaryDisplay
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
