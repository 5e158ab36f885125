"""The mean and variance of each column, and the table with its means taken off.

    mean = Σ wᵢ·xᵢ / Σ wᵢ        variance = Σ wᵢ·(xᵢ − mean)² / Σ wᵢ

Sums lose digits when a column lies far from zero, as timestamps do. So we first subtract an origin
that lies among the data, and work on the small gaps d = x − origin (the corrected two-pass
algorithm: Chan, Golub and LeVeque, 1983):

    mean = origin + mean(d)      variance = mean(d²) − mean(d)²

Sums are taken in float64, whatever the table's dtype.
"""

from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import MIB, row_blocks


class Moments(NamedTuple):
    mean: Array
    variance: Array
    std: Array  # right even where its square, the variance, is beyond the range of float64


def centred(X: Array, weights: Array | None = None) -> tuple[Array, Array]:
    """The mean of each column, and a new float64 table X − mean.

    >>> centred(np.array([[1e9 + 1, 0.7], [1e9 + 5, 0.7]]))[1]
    array([[-2.,  0.],
           [ 2.,  0.]])
    """
    xp = array_module(X)
    weights = xp.ones(len(X)) if weights is None else weights
    origin = X[weights.argmax()]  # a row, so that a constant column becomes exactly zero
    gaps = xp.subtract(X, origin, dtype=xp.float64)
    shift = weights @ gaps / weights.sum()
    gaps -= shift
    return origin + shift, gaps


def typical_row(X: Array) -> Array:
    """An origin amid the data: the medians of a few rows. One outlier would drag a mean away."""
    sample = array_module(X).sort(X[:: 1 + len(X) // 32], axis=0)
    return sample[len(sample) // 2]


def column_moments(X: Array, weights: Array | None = None, ignore_nan: bool = False) -> Moments:
    """The moments of each column, without a copy of X. A constant column's variance is exactly 0.

    With `ignore_nan`, missing values are left out, and only a column with no others gets NaN.

    >>> column_moments(np.array([[1, 0.7], [np.nan, 0.7], [5, 0.7]]), ignore_nan=True).variance
    array([4., 0.])
    """
    xp = array_module(X)
    weights = xp.ones(len(X)) if weights is None else weights.astype(np.float64, copy=False)
    with np.errstate(all="ignore"):
        mean, variance = _two_passes(X, weights)
        std = xp.sqrt(variance)

        # A column with missing values, or whose squares overflow or vanish, is measured again.
        again = ~xp.isfinite(std) | (xp.abs(mean) + std < 1e-130)
        for j in xp.flatnonzero(again & X.any(axis=0)).tolist() if again.any() else []:
            x = X[:, j].astype(np.float64)
            w = weights * ~xp.isnan(x) if ignore_nan else weights  # a missing value has no weight
            x = xp.where(w > 0, x, 0)
            unit = xp.ldexp(0.5, xp.frexp(xp.abs(x).max())[1])  # a power of 2 divides exactly
            m, v = _two_passes(x[:, None] / unit, w)
            mean[j], variance[j], std[j] = m[0] * unit, v[0] * unit * unit, xp.sqrt(v[0]) * unit
    return Moments(mean, variance, std)


def column_counts(X: Array, weights: Array | None = None) -> Array:
    """How many values in each column are not NaN, or their total weight."""
    xp = array_module(X)
    counts = xp.zeros(X.shape[1], np.int64 if weights is None else np.float64)
    for rows in row_blocks(len(X), 8 * X.shape[1], xp):
        present = ~xp.isnan(X[rows])
        counts += present.sum(axis=0) if weights is None else weights[rows] @ present
    return counts


def pooled_moments(a: Moments, count_a: Any, b: Moments, count_b: Any) -> Moments:
    """The moments of two tables taken together. Each count is a number, or one per column.

    The variance of the whole is the variance within the parts plus the variance between them.
    """
    xp = array_module(a.mean)
    count_a, count_b = xp.asarray(count_a), xp.asarray(count_b)
    with np.errstate(all="ignore"):
        share_a, share_b = count_a / (count_a + count_b), count_b / (count_a + count_b)
        half_gap = b.mean / 2 - a.mean / 2  # the whole gap could overflow
        within = xp.hypot(a.std * share_a**0.5, b.std * share_b**0.5)  # hypot forms no square
        std = xp.hypot(within, half_gap * (2 * (share_a * share_b) ** 0.5))
        from_a, from_b = a.mean + half_gap * (2 * share_b), b.mean - half_gap * (2 * share_a)
        pooled = xp.where(share_b < 0.5, from_a, from_b), std * std, std
    # A column with no values in one table has the moments of the other.
    parts = zip(a, b, pooled)
    return Moments(*(xp.where(count_b == 0, x, xp.where(count_a == 0, y, z)) for x, y, z in parts))


def _two_passes(X: Array, weights: Array) -> tuple[Array, Array]:
    xp = array_module(X)
    row_bytes = 8 * X.shape[1]
    blocks = row_blocks(len(X), row_bytes, xp, cpu_bytes=max(MIB // 2, 16 * row_bytes))
    # A product with the weights adds up the rows, and does it faster than `sum(axis=0)`.
    total = weights.sum()
    origin = sum(weights[rows] @ X[rows].astype(np.float64, copy=False) for rows in blocks) / total

    sums, sums_of_squares = xp.zeros(X.shape[1]), xp.zeros(X.shape[1])
    for rows in blocks:
        gaps = X[rows] - origin
        sums += weights[rows] @ gaps
        gaps *= gaps
        sums_of_squares += weights[rows] @ gaps
    shift, mean_square = sums / total, sums_of_squares / total
    variance = mean_square - shift * shift
    # In a constant column every gap equals that shift, and all that is left of them is rounding.
    return origin + shift, xp.where(variance < 1e-12 * mean_square, 0, variance)
