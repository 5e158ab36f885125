"""Correcting some of the principal axes by going back to the rows.

Suppose the columns of V are nearly the eigenvectors of AᵀA, with eigenvalues λ. Then M = VᵀAᵀAV is
nearly diagonal, and what lies off its diagonal is the error. For a group of k axes we can measure
their columns of M afresh, in float64, with two thin products. Axis j is then mended by

    vⱼ ← vⱼ + Σᵢ tiltᵢⱼ · vᵢ          tiltᵢⱼ = Mᵢⱼ / (Mⱼⱼ − λᵢ)          i outside the group

which leaves an error of about tilt²: seven right digits become fourteen. Within the group, the
eigenvectors of its own k × k block do the rest. Time O(n·d·k), where AᵀA itself costs O(n·d²).
"""

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.numerics.gram import shifted_blocks


def look_again(X: Array, mean: Array, squares: np.ndarray, directions: Array, group: slice) -> bool:
    """Mend the `group` of `directions` and their `squares` in place, and say if that worked fully.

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


def falling_eigenpairs(gram: Array) -> tuple[np.ndarray, Array]:
    """The eigenvalues, on the host and largest first, and the eigenvectors as columns."""
    values, vectors = array_module(gram).linalg.eigh(gram)
    return np.maximum(to_host(values)[::-1], 0), vectors[:, ::-1].copy()


def _gram_times(X: Array, mean: Array, V: Array, spread: float) -> Array:
    """AᵀAV for A = X − mean, without forming AᵀA."""
    xp = array_module(X)
    # A mean that is modest beside the spread is cheaper to take off the thin products than off X.
    origin, rest = (None, mean) if abs(mean).max() < 1e4 * spread else (mean, xp.zeros_like(mean))
    product = xp.zeros(V.shape[::-1])  # (k, d)
    for _, block in shifted_blocks(X, origin, None):
        coordinates = V.T @ block.T  # (k, rows)
        coordinates -= (rest @ V)[:, None]
        product += coordinates @ block - xp.outer(coordinates.sum(axis=1), rest)
    return product.T
