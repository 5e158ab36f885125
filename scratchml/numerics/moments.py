"""The mean and variance of each column, right to the last digits.

    mean = Σ wᵢ·xᵢ / Σ wᵢ        variance = Σ wᵢ·(xᵢ − mean)² / Σ wᵢ

The shortcut mean(x²) − mean(x)² subtracts two nearly equal numbers when a column lies far from
zero, and what is left is noise. So we pass over the rows twice. The first pass gives a rough mean.
The second works on the small gaps d = x − rough, and its mean(d) is the first pass's error:

    mean = rough + mean(d)       variance = mean(d²) − mean(d)²

Sums are taken in float64 whatever the table's dtype, a block of rows at a time, so the cost is
O(rows · columns) in time and one block in memory.
"""

from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import MIB, row_blocks


class Moments(NamedTuple):
    mean: Array
    variance: Array
    std: Array  # right even where its square, the variance, is beyond the range of float64


def column_means(X: Array, weights: Array | None = None) -> Array:
    """The float64 mean of each column. That of a constant column is exactly its value."""
    return column_moments(X, weights).mean


def column_moments(X: Array, weights: Array | None = None) -> Moments:
    """The float64 moments of each column of X. A constant column has a variance of exactly 0.

    >>> column_moments(np.array([[1e9 + 1, 0.7], [1e9 + 5, 0.7]])).variance
    array([4., 0.])
    """
    xp = array_module(X)
    with np.errstate(all="ignore"):
        mean, variance = _two_passes(X, weights)
        std = xp.sqrt(variance)

        # Squares overflow above 1e154 and vanish below 1e-162. Such columns are measured again
        # in a unit of their own size: a power of two, so that dividing by it is exact.
        extreme = xp.flatnonzero(~xp.isfinite(std) | (xp.abs(mean) + std < 1e-130))
        if len(extreme) and X.dtype == np.float64:
            columns = X.take(extreme, axis=1)
            if weights is not None:
                columns *= (weights > 0)[:, None]
            unit = xp.ldexp(0.5, xp.frexp(xp.abs(columns).max(axis=0))[1])
            columns /= unit
            mean_in_units, variance_in_units = _two_passes(columns, weights)
            mean[extreme] = mean_in_units * unit
            variance[extreme] = variance_in_units * unit * unit
            std[extreme] = xp.sqrt(variance_in_units) * unit
    return Moments(mean, variance, std)


def pooled_moments(a: Moments, weight_a: float, b: Moments, weight_b: float) -> Moments:
    """The moments of two tables taken together, from those of each and their total weights.

    The variance of the whole is the variance within the parts plus the variance between them.
    """
    xp = array_module(a.mean)
    share_a, share_b = weight_a / (weight_a + weight_b), weight_b / (weight_a + weight_b)
    half_gap = b.mean / 2 - a.mean / 2  # the whole gap could overflow
    within = xp.hypot(a.std * share_a**0.5, b.std * share_b**0.5)  # hypot never forms a square
    std = xp.hypot(within, half_gap * (2 * (share_a * share_b) ** 0.5))
    mean = a.mean + half_gap * (2 * share_b) if share_b < 0.5 else b.mean - half_gap * (2 * share_a)
    with np.errstate(over="ignore"):
        return Moments(mean, std * std, std)


def _two_passes(X: Array, weights: Array | None) -> tuple[Array, Array]:
    xp = array_module(X)
    row_bytes = 8 * X.shape[1]
    blocks = row_blocks(len(X), row_bytes, xp, cpu_bytes=max(MIB // 2, 16 * row_bytes))
    # A product with the weights adds up the rows, and does it faster than `sum(axis=0)`.
    weights = xp.ones(len(X)) if weights is None else weights.astype(np.float64, copy=False)
    total = weights.sum()
    rough = sum(weights[rows] @ X[rows].astype(np.float64, copy=False) for rows in blocks) / total

    sums, sums_of_squares = xp.zeros(X.shape[1]), xp.zeros(X.shape[1])
    for rows in blocks:
        gaps = X[rows] - rough
        sums += weights[rows] @ gaps
        gaps *= gaps
        sums_of_squares += weights[rows] @ gaps
    error, mean_square = sums / total, sums_of_squares / total
    variance = mean_square - error * error
    # In a constant column every gap is that error, and all that is left of them is rounding.
    return rough + error, xp.where(variance < 1e-12 * mean_square, 0, variance)
