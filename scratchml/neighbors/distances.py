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

NARROW = 7  # up to this many columns, NumPy adds them up in order, whatever the memory layout
LARGEST = sys.float_info.max  # a distance beyond float64 is reported as this, never as infinity
MARGIN = 1 + 1e-9  # a search radius is widened by this, so that rounding loses no row on its edge


def distances(a: Array, b: Array, p: float) -> Array:
    """The distances between `a` and `b`, which broadcast to (columns, ...). `b` is float64."""
    lengths = _norm(a - b, p)

    # A gap of 10²⁰⁰ or 10⁻²⁰⁰ is a float64, but its square is not. Measure such pairs again.
    smallest_safe = 1e-290 ** (1 / p) if 1 < p < math.inf else 0.0
    unsafe = array_module(a).flatnonzero((lengths < smallest_safe) | (lengths > LARGEST))
    if len(unsafe):
        gaps = (a - b).reshape(len(a), -1).take(unsafe, axis=1)
        lengths.ravel()[unsafe] = _rescaled_norm(gaps, p)
    return lengths


def _norm(gaps: Array, p: float) -> Array:
    """The formula as it stands, with the result in C order."""
    total = array_module(gaps).ascontiguousarray(_sum_of_powers(gaps, p))
    if p not in (1, math.inf):
        total **= 1 / p
    return total


def _sum_of_powers(gaps: Array, p: float) -> Array:
    """Σⱼ |gapⱼ|ᵖ along the first axis, or the largest gap if p = ∞. It overwrites `gaps`."""
    xp = array_module(gaps)
    is_wide = len(gaps) > NARROW  # then `einsum` adds up a row's columns faster than `sum` does
    if p == 2 and is_wide:
        return xp.einsum("j...,j...->...", gaps, gaps)
    if p == 2:
        return xp.square(gaps, out=gaps).sum(axis=0)
    xp.abs(gaps, out=gaps)
    if p == math.inf:
        return gaps.max(axis=0)
    powers = gaps if p == 1 else xp.power(gaps, p, out=gaps)
    return xp.einsum("j...->...", powers) if is_wide else powers.sum(axis=0)


def _rescaled_norm(gaps: Array, p: float) -> Array:
    """The same in units of each pair's largest gap, where no power leaves float64's range."""
    xp = array_module(gaps)
    unit = xp.abs(gaps).max(axis=0).clip(math.ulp(0.0), LARGEST)
    if p == 2:  # dividing by a power of two is exact, so equal distances stay equal
        unit = xp.ldexp(0.5, xp.frexp(unit)[1])
    return xp.minimum(unit * _norm(gaps / unit, p), LARGEST)


# ---- For the shortcuts


def distances_to_rows(points: Array, rows: Array, queries: Array, query: Array, p: float) -> Array:
    """The distance from queries[query[i]] to points[rows[i, j]], in the shape of `rows`."""
    xp = array_module(points)
    result = xp.empty(rows.shape)
    for block in row_blocks(len(rows), 8 * rows.shape[1] * points.shape[1], xp, MIB // 2):
        a = points.take(rows[block], axis=0)  # (i, j, columns)
        b = queries.take(query[block], axis=0)[:, None]  # (i, 1, columns)
        result[block] = distances(a.transpose(2, 0, 1), b.transpose(2, 0, 1), p)
    return result


def is_within(gaps: Array, radius: Array, p: float) -> Array:
    """Whether gaps (columns, ...) are no longer than `radius`. It overwrites them.

    In units of the radius, a power that overflows or underflows still lands on the right side of 1.
    """
    gaps *= 1 / radius.clip(sys.float_info.min, None)
    return ~(_sum_of_powers(gaps, p) > 1)  # ∞/∞ is NaN, and counts as within
