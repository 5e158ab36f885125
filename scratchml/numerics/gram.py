"""The Gram matrix AᵀA of a tall centred table A, in one pass and with no copy of the table.

With row weights sᵢ, their total S and the mean m, and for any origin o,

    Σᵢ sᵢ (xᵢ − m)(xᵢ − m)ᵀ  =  Σᵢ sᵢ (xᵢ − o)(xᵢ − o)ᵀ − S (m − o)(m − o)ᵀ

As in moments.py, the origin must lie among the data. The mean of a few rows will do.
"""

from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.moments import centred


class Gram(NamedTuple):
    mean: Array  # (d,)
    matrix: Array  # AᵀA
    cross: Array  # AᵀY


@np.errstate(all="ignore")  # the caller looks for overflow
def gram_by_blocks(
    X: Array,
    Y: Array | None = None,
    weights: Array | None = None,
    centre: bool = True,
    axes: Array | None = None,
    dtype: type = np.float64,
) -> Gram:
    """The sums above, with products taken in `dtype`. With `axes`, they are those of A·axes.

    >>> gram_by_blocks(1e12 + np.array([[1.0], [2.0], [3.0]])).matrix
    array([[2.]])
    """
    xp, (n, d) = array_module(X), X.shape
    # Along some axis the rows may not vary at all, and then no origin but the data's is near.
    origin = _origin(X, weights, dtype, may_be_zero=axes is None) if centre else None
    roots = xp.ones(n) if weights is None else xp.sqrt(weights)
    # With a row of ones above Yᵀ, the same product gives Σ sᵢ (xᵢ − o) as well.
    factors = roots[None] if Y is None else xp.concatenate([roots[None], Y.T * roots])

    k = d if axes is None else axes.shape[1]
    matrix, cross = xp.zeros((k, k)), xp.zeros((k, len(factors)))
    # Each block ends in d × d work, which only a block much taller than d repays. One that is not
    # copied takes no memory, and can be taller still.
    is_copied = X.dtype != dtype or any(part is not None for part in (origin, weights, axes))
    block_bytes = (4 if is_copied else 32) * d * (8 * d)
    for rows in row_blocks(n, 8 * d, xp, cpu_bytes=min(max(2 * MIB, block_bytes), 256 * MIB)):
        block = X[rows].astype(dtype, copy=False) if origin is None else X[rows] - origin
        block = block if weights is None else block * roots[rows, None]
        block = block if axes is None else block @ axes
        matrix += block.T @ block
        cross += (factors[:, rows].astype(dtype, copy=False) @ block).T

    totals = factors @ roots
    shift = cross[:, 0] / totals[0] if centre else xp.zeros(k)  # m − o
    matrix -= totals[0] * xp.outer(shift, shift)
    cross -= xp.outer(shift, totals)
    mean = shift if origin is None or axes is not None else origin + shift
    return Gram(mean, matrix, cross[:, 1:])


def _origin(X: Array, weights: Array | None, dtype: type, may_be_zero: bool) -> Array | None:
    """A point near the mean of the rows, or None if zero is near enough to cost under 2 digits."""
    xp = array_module(X)
    if weights is None:
        sample = X[:: max(1, len(X) // 128)]
    else:  # evenly spaced in weight, so that a row which counts for nothing is never picked
        running = xp.cumsum(weights)
        sample = X[xp.searchsorted(running, xp.linspace(0.01, 0.99, 128) * running[-1])]
    mean, gaps = centred(sample)
    is_zero = may_be_zero and (abs(mean) <= 8 * abs(gaps).mean(axis=0)).all()
    return None if is_zero else mean.astype(dtype)
