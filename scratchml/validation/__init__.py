"""Checks at the edge. Whatever passes them is a clean array, so the solvers check nothing.

arrays.py, rows.py          tables of numbers, and their rows
labels.py, categories.py    classes and categories, as the codes 0, 1, 2, ...
parameters.py               what each option may be
magnitude.py, memory.py     numbers too large to square, and work too large to hold
"""

from scratchml.validation.arrays import (
    as_features,
    as_numbers,
    as_sample_weight,
    as_targets,
    check_same_rows,
    column_names,
)
from scratchml.validation.labels import as_labels, encode_labels, weight_of_classes
from scratchml.validation.magnitude import check_magnitude, column_label
from scratchml.validation.memory import require_memory
from scratchml.validation.parameters import check_random_state

__all__ = [
    "as_features",
    "as_labels",
    "as_numbers",
    "as_sample_weight",
    "as_targets",
    "check_magnitude",
    "check_random_state",
    "check_same_rows",
    "column_label",
    "column_names",
    "encode_labels",
    "require_memory",
    "weight_of_classes",
]
