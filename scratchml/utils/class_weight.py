"""Weights that make rare classes count for more."""

from typing import Any

import numpy as np

from scratchml.manual import public_names
from scratchml.validation import as_labels, encode_labels, weight_of_classes
from scratchml.validation.parameters import CLASS_WEIGHT

__all__ = ["compute_class_weight", "compute_sample_weight"]
__dir__ = public_names(globals())


def compute_class_weight(
    class_weight: Any, *, classes: Any, y: Any, sample_weight: Any = None
) -> np.ndarray:
    """One weight for each of `classes`. "balanced" gives every class the same total weight."""
    CLASS_WEIGHT.check("class_weight", class_weight)
    found, codes = encode_labels(y, len(as_labels(y)))
    if set(found.tolist()) != set(as_labels(classes).tolist()):
        raise ValueError(f"classes must be the labels in y, {found.tolist()}. Pass np.unique(y).")
    return weight_of_classes(class_weight, found, codes, sample_weight)[found.searchsorted(classes)]


def compute_sample_weight(class_weight: Any, y: Any) -> np.ndarray:
    """The weight of each row's class."""
    classes, codes = encode_labels(y, len(as_labels(y)))
    return compute_class_weight(class_weight, classes=classes, y=y)[codes]
