"""The classes and functions that a file may name. Loading builds nothing else.

They are the public estimators, splitters and score functions, and a few parts that estimators hold.
A released name is part of the file format: code may move, but a name may never be dropped.
"""

import importlib
import inspect
from functools import cache
from typing import Any

FAMILIES = """preprocessing linear_model neighbors tree svm pipeline model_selection metrics
    decomposition ensemble cluster mixture manifold kernel_approximation naive_bayes
    discriminant_analysis dummy multiclass compose impute feature_selection neural_network
    metrics.pairwise"""
PARTS = {
    "Kernel": "numerics.kernels",
    "Moments": "numerics.moments",
    "Scorer": "metrics.scorers",
    "Tree": "tree.structure",
    "make_column_selector": "compose",
}


def look_up(name: str) -> Any:
    found = _find(name)
    if found is None:
        raise ValueError(f"This file holds a {name!r}, which is unknown here. Upgrade scratchml.")
    return found


def name_of(class_or_function: Any) -> str | None:
    """Its name in a file. A user's class of the same name, or a subclass, has none."""
    if not str(getattr(class_or_function, "__module__", "")).startswith("scratchml."):
        return None
    name = getattr(class_or_function, "__name__", "")
    return name if _find(name) is class_or_function else None


def _find(name: str) -> Any:
    if name in PARTS:
        return getattr(importlib.import_module(f"scratchml.{PARTS[name]}"), name)
    families = map(_offered, FAMILIES.split())  # each is imported only when the search gets to it
    return next((offered[name] for offered in families if name in offered), None)


@cache
def _offered(family: str) -> dict[str, Any]:
    """The estimators, splitters and score functions among a family's public names."""
    module = importlib.import_module(f"scratchml.{family}")
    public = {name: getattr(module, name) for name in module.__all__}
    return {name: value for name, value in public.items() if _may_be_named(value, family)}


def _may_be_named(value: Any, family: str) -> bool:
    if inspect.isclass(value):
        return hasattr(value, "get_params") or hasattr(value, "split")
    return inspect.isfunction(value) and family.startswith(("metrics", "feature_selection"))
