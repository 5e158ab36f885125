"""The directions in which a cloud of points spreads most.

For the centred table A, the sum of squares along a unit vector v is vᵀ(AᵀA)v. So the principal axes
are the eigenvectors of the Gram matrix AᵀA, which is n − 1 times the covariance matrix, and its
eigenvalues are the sums of squares along them.

Time O(n·d² + d³), memory O(d²).
The plain version is `axes_by_power_method` in tests/reference/principal_axes.py.
"""

from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.decomposition.lanczos import top_eigenpairs, worth_iterating
from scratchml.decomposition.refinement import count_reliable, falling_eigenpairs, refine_thin_axes
from scratchml.numerics.gram import centred_gram
from scratchml.preprocessing.base import float_type

MAX_LANCZOS_GRAM = 2000  # columns; with more, Lanczos runs on A itself (principal_axes.py)


class Axes(NamedTuple):
    mean: Array  # (d,)
    directions: Array  # (d, k), orthonormal columns
    squares: np.ndarray  # (k,): the eigenvalues, or sums of squares, falling and in unit²
    total: float  # their sum over all directions, kept or not
    unit: float = 1.0  # other than 1 only if the squares would overflow or vanish


def axes_from_gram(X: Array, wanted: int | float, centre: bool) -> Axes:
    """The first `wanted` axes or, for a float, enough of them to exceed that share of the total."""
    dtype = float_type(X)
    mean, gram, total = gram_matrix(X, centre, dtype)
    if not in_range(total, dtype) and (unit := _size_of(X)) != 1:
        axes = axes_from_gram(X.astype(np.float64) / unit, wanted, centre)
        return axes._replace(mean=axes.mean * unit, unit=unit)

    squares, directions = _enough_eigenpairs(gram, wanted, dtype)
    count = wanted if isinstance(wanted, int) else _count_for_share(squares, wanted)
    refine_thin_axes(X, mean, gram, squares, directions, count)
    return Axes(mean, directions[:, :count], squares[:count], total)


def _enough_eigenpairs(gram: Array, wanted: int | float, dtype: type) -> tuple[np.ndarray, Array]:
    """Just those wanted, if they are few and will need no refining. Otherwise all of them."""
    d = len(gram)
    if isinstance(wanted, int) and d <= MAX_LANCZOS_GRAM and worth_iterating(d, wanted):
        top = top_eigenpairs(gram.dot, d, wanted, array_module(gram))
        if top and count_reliable(*top, gram, dtype) == wanted:
            return top
    return falling_eigenpairs(gram)


def _count_for_share(squares: np.ndarray, share: float) -> int:
    running = np.cumsum(squares)
    return min(len(squares), 1 + int(np.searchsorted(running, share * running[-1], side="right")))


# ---- Squares that overflow or vanish


def gram_matrix(X: Array, centre: bool, dtype: type) -> tuple[Array, Array, float]:
    """The mean, AᵀA with its products taken in `dtype`, and its exact trace."""
    with np.errstate(over="ignore", invalid="ignore"):  # the caller checks the range of the total
        mean, gram, _, total = centred_gram(X, centre=centre, dtype=dtype)
    return mean, gram, float(total)


def in_range(total: float, dtype: type) -> bool:
    """Whether a sum of squares is far from both overflow and underflow."""
    limit = 1e20 if dtype is np.float32 else 1e100
    return 1 / limit < total < limit


def _size_of(X: Array) -> float:
    """A power of two near the largest entry. Dividing by it is exact."""
    largest = max(float(X.max()), -float(X.min()))
    return float(np.ldexp(0.5, np.frexp(largest)[1])) if largest else 1.0
