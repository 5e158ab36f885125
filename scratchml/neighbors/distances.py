"""How far apart two rows are. Every distance that a search reports is measured here.

    distance(a, b) = (Σⱼ |aⱼ − bⱼ|ᵖ)^(1/p)

p = 2 is the Euclidean distance, p = 1 the Manhattan, and p = ∞ the Chebyshev: the largest gap.

The gaps aⱼ − bⱼ are taken first, in float64. An offset that two rows share therefore cancels
exactly, uint8 pixels cannot wrap around, and a row is at distance 0 from itself. It costs O(d) per
pair of rows with d columns. The loop version is in tests/reference/neighbors.py.

Arrays here have the columns on their *first* axis: NumPy adds three long arrays far faster than
it adds up a million short rows.
"""

import math
import sys

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import MIB, row_blocks

LARGEST = sys.float_info.max  # a distance beyond float64 is reported as this, never as infinity
MARGIN = 1 + 1e-9  # a search radius is widened by this, so that rounding loses no row on its edge


def distances(a: Array, b: Array, p: float) -> Array:
    """The distances between `a` and `b`, which broadcast to (columns, ...). `b` is float64."""
    xp = array_module(a)
    lengths = _norm(a - b, p)

    # A gap of 10²⁰⁰ or 10⁻²⁰⁰ is a float64, but its square is not. Measure such pairs again, in
    # units of their largest gap.
    smallest_safe = 1e-290 ** (1 / p) if 1 < p < math.inf else 0.0
    unsafe = xp.flatnonzero((lengths < smallest_safe) | (lengths > LARGEST))
    if len(unsafe):
        gaps = (a - b).reshape(len(a), -1).take(unsafe, axis=1)
        unit = xp.abs(gaps).max(axis=0).clip(sys.float_info.min, LARGEST)
        lengths.ravel()[unsafe] = xp.minimum(unit * _norm(gaps / unit, p), LARGEST)
    return lengths


def _norm(gaps: Array, p: float) -> Array:
    """(Σⱼ |gapⱼ|ᵖ)^(1/p) along the first axis, in C order. It overwrites `gaps`."""
    xp = array_module(gaps)
    if p == 2:
        lengths = xp.sqrt(xp.square(gaps, out=gaps).sum(axis=0))
    elif p == 1:
        lengths = xp.abs(gaps, out=gaps).sum(axis=0)
    elif p == math.inf:
        lengths = xp.abs(gaps, out=gaps).max(axis=0)
    else:
        lengths = xp.power(xp.abs(gaps, out=gaps), p, out=gaps).sum(axis=0) ** (1 / p)
    return xp.ascontiguousarray(lengths)


def pair_distances(points: Array, queries: Array, row: Array, query: Array, p: float) -> Array:
    """The distance between points[row[i]] and queries[query[i]], for each i."""
    xp = array_module(points)
    result = xp.empty(len(row))
    for pairs in row_blocks(len(row), 8 * points.shape[1], xp, MIB // 4):
        a, b = points.take(row[pairs], axis=0), queries.take(query[pairs], axis=0)
        result[pairs] = distances(a.T, b.T, p)
    return result


def directions(table: Array, zero_axis: int) -> Array:
    """Rows scaled to length 1, which turns the cosine distance into a Euclidean one:

        1 − cos(a, b) = ‖a/‖a‖ − b/‖b‖‖² / 2

    A row of zeros has no direction, and counts as perpendicular to everything. So there are two
    more columns, and it points along the one that `zero_axis` (0 or 1) names.
    """
    xp = array_module(table)
    n_rows, n_columns = table.shape
    result = xp.zeros((n_rows, n_columns + 2))
    for block in row_blocks(n_rows, 8 * n_columns, xp, MIB // 4):
        rows = table[block].astype(xp.float64)
        largest = xp.abs(rows).max(axis=1, keepdims=True)
        is_zero = largest == 0
        rows /= largest + is_zero  # so that the squares cannot overflow
        lengths = xp.sqrt(xp.einsum("ij,ij->i", rows, rows))[:, None]
        result[block, :n_columns] = rows / (lengths + is_zero)
        result[block, n_columns + zero_axis] = is_zero[:, 0]
    return result
