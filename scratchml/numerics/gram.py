"""The Gram matrix of a tall table: all that least squares and PCA need to know about it.

With row weights sᵢ, their total S and the weighted mean m,

    G = Σᵢ sᵢ (xᵢ − m)(xᵢ − m)ᵀ  =  Σᵢ sᵢ (xᵢ − o)(xᵢ − o)ᵀ − S (m − o)(m − o)ᵀ

for any origin o. The second form needs one pass and no centred copy of the table. Taking o = 0 is
the classic mistake: for timestamps both terms are huge, and their difference is rounding noise.
But any o within a few standard deviations of m is safe, and a small sample of rows finds one.

Time O(n·d²), in matrix products. Memory O(d²), and one block of rows.
The loop version is `gram_by_rows` in tests/reference/least_squares.py.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import MIB, row_blocks

SAMPLE_ROWS = 128


class Gram(NamedTuple):
    mean: Array  # (d,)
    matrix: Array  # (d, d): Σ sᵢ (xᵢ − m)(xᵢ − m)ᵀ
    cross: Array  # (d, outputs): Σ sᵢ (xᵢ − m) yᵢᵀ
    total: Array  # the trace of `matrix`, summed apart so that `dtype` does not round it


def centred_gram(
    X: Array,
    weights: Array | None = None,
    Y: Array | None = None,
    centre: bool = True,
    dtype: Any = "float64",
) -> Gram:
    """The sums above, in float64. Each block's product with itself is taken in `dtype`.

    Without `centre`, m is zero. `Y`, of shape (n, outputs), is optional.

    >>> import numpy as np
    >>> centred_gram(1e12 + np.array([[1.0], [2.0], [3.0]])).matrix
    array([[2.]])
    """
    xp = array_module(X)
    n, d = X.shape
    origin = nearby_origin(X, weights) if centre else None
    # A row of ones above Yᵀ makes the same product give Σ sᵢ (xᵢ − o) as well.
    factors = xp.ones((1, n)) if Y is None else xp.concatenate([xp.ones((1, n)), Y.T])
    totals = factors.sum(axis=1) if weights is None else factors @ weights
    weigh_rows(factors.T, weights)

    matrix, cross, total = xp.zeros((d, d)), xp.zeros((d, len(factors))), xp.zeros(())
    for rows, block in shifted_blocks(X, origin, weights, dtype if X.dtype == dtype else "float64"):
        cross += (factors[:, rows].astype(block.dtype, copy=False) @ block).T
        narrow = block.astype(dtype, copy=False)
        product = narrow.T @ narrow
        matrix += product
        total += product.trace() if narrow is block else block.ravel() @ block.ravel()
    if not centre:
        return Gram(xp.zeros(d), matrix, cross[:, 1:], total)

    shift = cross[:, 0] / totals[0]  # m − o
    matrix -= totals[0] * xp.outer(shift, shift)
    cross -= xp.outer(shift, totals)
    total -= totals[0] * (shift @ shift)
    return Gram(shift if origin is None else origin + shift, matrix, cross[:, 1:], total)


def nearby_origin(X: Array, weights: Array | None) -> Array | None:
    """A point close to the mean of the rows, or None if zero is close enough."""
    xp = array_module(X)
    if weights is None:
        sample = X[:: max(1, len(X) // SAMPLE_ROWS)]
    else:  # evenly spaced in weight, so that a row which counts for nothing is never picked
        running = xp.cumsum(weights)
        sample = X[xp.searchsorted(running, xp.linspace(0.01, 0.99, SAMPLE_ROWS) * running[-1])]
    first = sample[0].astype(xp.float64)
    gaps = sample - first  # exactly zero in a constant column
    middle = first + gaps.mean(axis=0)
    if (xp.abs(middle) <= 4 * xp.abs(gaps).mean(axis=0)).all():
        return None
    return middle.astype(X.dtype) if X.dtype.kind == "f" else middle


def shifted_blocks(
    X: Array, origin: Array | None, weights: Array | None, dtype: Any = "float64"
) -> Iterator[tuple[slice, Array]]:
    """The rows √sᵢ (xᵢ − o), a block at a time. A block may be a view of X: do not edit it."""
    xp = array_module(X)
    n, d = X.shape
    row_bytes = d * xp.dtype(dtype).itemsize
    # Each block ends in d × d work, which only a block much taller than d repays.
    block_bytes = min(max(2 * MIB, 4 * d * row_bytes), 256 * MIB)
    for rows in row_blocks(n, row_bytes, xp, cpu_bytes=block_bytes):
        block = X[rows]
        if origin is not None:
            block = xp.subtract(block, origin, dtype=dtype)
        if weights is not None:
            block = xp.multiply(block, xp.sqrt(weights[rows])[:, None], dtype=dtype)
        yield rows, block.astype(dtype, copy=False)


def centred_copy(
    X: Array, weights: Array | None = None, centre: bool = True
) -> tuple[Array, Array]:
    """The mean m and a new float64 table X − m, for work that cannot go block by block."""
    xp = array_module(X)
    if not centre:
        return xp.zeros(X.shape[1]), X.astype(xp.float64)
    # Taking away a row first removes any large offset, and makes a constant column exactly zero.
    origin = X[0 if weights is None else weights.argmax()]
    gaps = xp.subtract(X, origin, dtype=xp.float64)
    share = xp.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
    shift = share @ gaps
    gaps -= shift
    return origin + shift, gaps


def weigh_rows(table: Array, weights: Array | None) -> Array:
    """Multiply row i by √sᵢ in place, which turns weighted sums of squares into plain ones."""
    if weights is not None:
        table *= array_module(table).sqrt(weights)[:, None]
    return table
