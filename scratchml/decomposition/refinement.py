"""Correcting some of the principal axes by going back to the rows.

The eigenvalues of AᵀA all carry an error of about ε times the largest, which swamps a thin
direction. But the thin directions as a group are found well, so we measure them again.

Suppose the columns of V are nearly the eigenvectors of AᵀA, with eigenvalues λ. Then M = VᵀAᵀAV is
nearly diagonal, and what lies off its diagonal is the error. For a group of k axes we can measure
their columns of M afresh, in float64, with two thin products. Axis j is then mended by

    vⱼ ← vⱼ + Σᵢ tiltᵢⱼ · vᵢ          tiltᵢⱼ = Mᵢⱼ / (Mⱼⱼ − λᵢ)          i outside the group

which leaves an error of about tilt²: seven right digits become fourteen. Within the group, the
eigenvectors of its own k × k block do the rest. Time O(n·d·k), where AᵀA itself costs O(n·d²).
"""

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.least_squares.rounding import THIN
from scratchml.preprocessing.base import float_type


def refine_thin_axes(
    X: Array, mean: Array, gram: Array, squares: np.ndarray, directions: Array, count: int
) -> None:
    """Make the first `count` axes reliable, in place. Each pass reaches 1/THIN times further."""
    xp, dtype = array_module(X), float_type(X)
    varying = int(xp.count_nonzero(gram.diagonal()))  # each constant column adds an exact zero
    reliable = count_reliable(squares, directions, gram, dtype)
    if reliable < count and dtype is np.float32:
        mean[:] = X.mean(axis=0, dtype=np.float64)  # its errors would pass for a thin direction

    passes = 0
    while reliable < min(count, varying):
        refine_axes(X, mean, squares, directions, slice(reliable, None))
        passes, reached = passes + 1, THIN * squares[reliable]
        reliable += int(np.count_nonzero(squares[reliable:] >= reached))
        if (reached < _rounding(gram, directions, dtype)[reliable:varying]).all():
            break
    if passes > 1:  # each leaves the axes out of square by tilt², and later ones tilt more
        directions[:] = xp.linalg.qr(directions)[0]
    squares[varying:] = 0
    squares[squares < _rounding(gram, directions, dtype)] = 0


def refine_axes(
    X: Array, mean: Array, squares: np.ndarray, directions: Array, group: slice
) -> bool:
    """Mend the `group` of `directions` and their `squares` in place, and say if that worked.

    It does not where an axis inside the group all but ties with one outside.
    """
    xp = array_module(X)
    own = directions[:, group].copy()
    M = directions.T @ _gram_times(X, mean, own, spread=float(squares[group][-1] / len(X)) ** 0.5)
    gaps = M[group].diagonal() - move(squares, xp)[:, None]  # (d, k)
    small = abs(M) < 1e-4 * abs(gaps)
    tilt = M / xp.where(small, gaps, xp.inf)
    tilt[group], small[group] = 0, True

    squares[group], turn = falling_eigenpairs(M[group] + M.T @ tilt)
    mended = (own + directions @ tilt) @ turn
    directions -= own @ tilt.T  # the others tilt back, and so all stay perpendicular
    directions[:, group] = mended
    return bool(small.all())


def count_reliable(squares: np.ndarray, directions: Array, gram: Array, dtype: type) -> int:
    """How many of the leading eigenvalues stand well clear of their rounding errors."""
    sure = squares >= THIN * squares[0]
    if dtype is np.float32:  # the products had 7 digits, of which columns that cancel lose some
        sure &= squares >= 1e-2 * _column_squares(gram, directions)
    return len(sure) if sure.all() else int(sure.argmin())


def falling_eigenpairs(gram: Array) -> tuple[np.ndarray, Array]:
    """The eigenvalues, on the host and largest first, and the eigenvectors as columns."""
    values, vectors = array_module(gram).linalg.eigh(gram)
    return np.maximum(to_host(values)[::-1], 0), vectors[:, ::-1].copy()


def _rounding(gram: Array, directions: Array, dtype: type) -> np.ndarray:
    """What is left along each direction, at most, if its columns cancel exactly."""
    return (1e-18 if dtype is np.float32 else 1e-28) * _column_squares(gram, directions)


def _column_squares(gram: Array, directions: Array) -> np.ndarray:
    """The sum of squares that each direction would have if its columns did not cancel."""
    return to_host(gram.diagonal() @ directions**2)


def _gram_times(X: Array, mean: Array, V: Array, spread: float) -> Array:
    """AᵀAV for A = X − mean, without forming AᵀA."""
    xp = array_module(X)
    # A mean that is modest beside the spread is cheaper to take off the thin products than off X.
    is_near = bool(abs(mean).max() < 1e4 * spread)
    rest = mean if is_near else xp.zeros_like(mean)
    axes, offsets = V.T.copy(), (rest @ V)[:, None]  # (k, d), (k, 1)
    product, sums = xp.zeros(axes.shape), xp.zeros(len(axes))
    # The second product finds the block still in the cache.
    for rows in row_blocks(len(X), 8 * len(mean), xp, cpu_bytes=4 * max(MIB, V.nbytes)):
        block = X[rows].astype(np.float64, copy=False) if is_near else X[rows] - mean
        coordinates = axes @ block.T - offsets  # (k, rows)
        product += coordinates @ block
        sums += coordinates.sum(axis=1)
    return (product - xp.outer(sums, rest)).T
