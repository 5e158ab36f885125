"""Merging repeated rows. A table of a few whole-number columns may be mostly repeats.

All the rows that have the same features and the same class become one, with their total weight.
"""

import math
from typing import Any

import numpy as np

from scratchml.backend import Array, move, to_host


def distinct_rows(table: Array, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """One row of each kind and the kind of each row, or None if too few rows repeat."""
    if counts.max() > len(table) / 2 or math.prod(counts.tolist()) >= 2**62:
        return None
    place_values = np.cumprod([1, *counts[:-1]], dtype=np.int64)  # a row's ranks are its digits
    _, first, kind = np.unique(
        to_host(table) @ place_values, return_index=True, return_inverse=True
    )
    return (first, kind) if len(first) <= len(table) / 2 else None


def merged(distinct: Any, y: Array, w: Array, n_classes: int, xp: Any) -> list[Array]:
    """The rows that stand for all, their classes, their weights, and how many each stands for."""
    first, kind = distinct
    w = np.ones(len(y)) if w is None else to_host(w)
    cell = kind * n_classes + to_host(y)
    weights, copies = np.bincount(cell, w), np.bincount(cell, w > 0)
    (kept,) = copies.nonzero()
    parts = first[kept // n_classes], kept % n_classes, weights[kept], copies[kept].astype(np.intp)
    return [move(part, xp) for part in parts]
