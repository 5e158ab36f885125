"""How far apart two rows are."""

import math

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import row_blocks
from scratchml.numerics.fast.products import Products
from scratchml.paths import is_large

# The Minkowski power p that each name stands for. The cosine distance has none.
METRICS = {
    **dict.fromkeys(["euclidean", "l2"], 2),
    **dict.fromkeys(["manhattan", "l1", "cityblock"], 1),
    "chebyshev": math.inf,
    "cosine": None,
}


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


def squared_distances(A: Array, B: Array) -> Array:
    """‖a − b‖² for each row a of A and each row b of B: (len(A), len(B))."""
    xp = array_module(A)
    if is_large(len(A) * len(B) * (B.shape[1] + 10), threshold=1.5e7):
        return Products(B).squared_distances(A)
    D = xp.empty((len(A), len(B)))
    for block in row_blocks(len(A), 8 * B.size, xp):  # to bound the memory in use
        D[block] = (xp.subtract(A[block, None], B, dtype=np.float64) ** 2).sum(axis=2)
    return D


def pairwise(A: Array, B: Array, metric: str = "euclidean") -> Array:
    """The distance from each row of A to each row of B, by one of `METRICS`: (len(A), len(B))."""
    xp, p = array_module(A), METRICS[metric]
    if p is None:  # 1 − cos(a, b)
        return (1 - unit_rows(A) @ unit_rows(B).T).clip(0, 2)
    if p == 2:
        D = squared_distances(A, B)
        return xp.sqrt(D, out=D)
    D = xp.empty((len(A), len(B)))
    for block in row_blocks(len(A), 8 * B.size, xp):
        D[block] = minkowski(A[block, None], B, p)
    return D


def unit_rows(X: Array) -> Array:
    """Each row divided by its length. A row of zeros has no direction, and stays as it is."""
    xp = array_module(X)
    largest = xp.abs(X, dtype=np.float64).max(axis=1, keepdims=True)
    X = X / xp.where(largest > 0, largest, 1)  # so that the squares of a tiny row do not vanish
    return X / xp.where(largest > 0, xp.linalg.norm(X, axis=1, keepdims=True), 1)
