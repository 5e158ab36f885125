"""How far apart two rows are."""

import math

import numpy as np

from scratchml.backend import Array, array_module


def minkowski(a: Array, b: Array, p: float = 2) -> Array:
    """The distance (Σⱼ |aⱼ − bⱼ|ᵖ)^(1/p), with the features j on the last axis.

    p = 1 is the Manhattan distance, p = 2 the Euclidean, and p = ∞ the Chebyshev. The other axes
    broadcast, so `minkowski(A[:, None], B)` is a table of all pairs.

    >>> minkowski(np.array([[0, 0], [3, 0]]), np.array([3, 4]))
    array([5., 4.])
    """
    xp = array_module(a)
    gaps = xp.subtract(a, b, dtype=np.float64)  # in float64, where uint8 pixels cannot wrap around
    if p == 2:
        return xp.sqrt(xp.square(gaps, out=gaps).sum(axis=-1))
    gaps = xp.abs(gaps, out=gaps)
    if p == 1:
        return gaps.sum(axis=-1)
    largest = gaps.max(axis=-1)
    if p == math.inf:
        return largest
    unit = xp.where(largest > 0, largest, 1)[..., None]  # so that a high power cannot overflow
    return largest * ((gaps / unit) ** p).sum(axis=-1) ** (1 / p)


def unit_rows(X: Array) -> Array:
    """Each row divided by its length. A row of zeros has no direction, and stays as it is."""
    xp = array_module(X)
    largest = xp.abs(X, dtype=np.float64).max(axis=1, keepdims=True)
    X = X / xp.where(largest > 0, largest, 1)  # so that the squares of a tiny row do not vanish
    return X / xp.where(largest > 0, xp.linalg.norm(X, axis=1, keepdims=True), 1)
