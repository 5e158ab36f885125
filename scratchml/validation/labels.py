"""Class labels. Users name classes as they like; solvers see the codes 0, 1, ..., k − 1.

Labels may be text, which a GPU cannot hold, so everything here is on the host.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from scratchml.backend import to_host
from scratchml.validation.arrays import as_array, check_same_rows, flattened, require_targets


def as_labels(y: Any, name: str = "y", warn: bool = True) -> np.ndarray:
    """A flat array of labels: text, booleans, integers or whole floats, with none missing."""
    require_targets(y)
    labels = flattened(to_host(as_array(y, name)), name, warn)
    if labels.dtype.kind == "U" and isinstance(y, list | tuple):
        _is_text(np.array(y, dtype=object).ravel(), name)  # NumPy turns [1, "a"] into text
    if labels.dtype.kind == "O" and not _is_text(labels, name):
        labels = np.array(labels.tolist())
    if labels.dtype.kind == "f":
        if not np.isfinite(labels).all():
            raise ValueError(f"{name} contains NaN or infinity. Drop the rows that have no label.")
        fractions = labels[labels != np.floor(labels)]
        if fractions.size:
            raise ValueError(
                f"{name} holds continuous values such as {fractions[0]}, not class labels. "
                "To predict a quantity, use a regressor and a regression metric."
            )
    if labels.dtype.kind in "cV":
        raise ValueError(f"{name} has dtype {labels.dtype}. Use text or integers as labels.")
    return labels


def encode_labels(y: Any, n_rows: int, min_classes: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and for each row the position of its label among them.

    >>> encode_labels(["oak", "elm", "oak"], n_rows=3)
    (array(['elm', 'oak'], dtype='<U3'), array([1, 0, 1]))
    """
    labels = as_labels(y)
    check_same_rows(n_rows, labels, "y")
    classes = distinct(labels)
    if len(classes) < min_classes:
        raise ValueError(
            f"y has only one class, {classes.tolist()[0]!r}, and this model needs at least two. "
            "If the rows are sorted by class, shuffle them before splitting."
        )
    return classes, classes.searchsorted(labels)


def distinct(labels: np.ndarray) -> np.ndarray:
    """The distinct labels, sorted."""
    if labels.dtype.kind == "O":  # a set spares sorting every row by Python comparisons
        return np.array(sorted(set(labels)), dtype=object)
    ordered = np.sort(labels)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def weight_of_classes(
    class_weight: Mapping[Any, float] | str | None,
    classes: np.ndarray,
    codes: np.ndarray,
    sample_weight: Any = None,
) -> np.ndarray:
    """One weight per class. "balanced" gives every class the same total weight."""
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, str):
        row_weights = None if sample_weight is None else to_host(sample_weight)
        totals = np.bincount(codes, row_weights, minlength=len(classes))
        return totals.sum() / (len(classes) * np.where(totals > 0, totals, np.inf))

    known = classes.tolist()
    unknown = [label for label in class_weight if label not in known]
    if unknown and any(label not in class_weight for label in known):
        raise ValueError(f"class_weight names {unknown}, but the classes in y are {known}.")
    weights = np.array([class_weight.get(label, 1.0) for label in known], dtype=np.float64)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.max() > 0):
        raise ValueError(
            f"class_weight needs finite weights of 0 or more, not all zero, but is {class_weight}."
        )
    return weights


def _is_text(labels: np.ndarray, name: str) -> bool:
    """Whether Python objects are all text. The only other choice is all numbers."""
    types = set(map(type, labels))
    if types == {bytes} or all(issubclass(kind, str) for kind in types):
        return True
    if all(issubclass(kind, int | float | np.number | np.bool_) for kind in types):
        return False
    raise ValueError(
        f"The labels in {name} must be all text or all numbers, but their types are "
        f"{sorted(kind.__name__ for kind in types)}. Drop rows whose label is missing (None or "
        "NaN), and convert the rest to one type, such as str."
    )
