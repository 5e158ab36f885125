"""The directions in which a cloud of points spreads most.

For the centred table A, the sum of squares along a unit vector v is vᵀ(AᵀA)v. So the principal axes
are the eigenvectors of the Gram matrix AᵀA, and its eigenvalues are the sums of squares. A wide
table is turned on its side first: if u is an eigenvector of the smaller AAᵀ, then Aᵀu is an axis.

The eigenvalues all carry an error of about ε times the largest, which swamps a thin direction. But
the thin directions as a group are found well, so we measure them again (second_look.py).

Time O(n·d·m + m³) for m = min(n, d). Memory O(m²), and a copy of the table if it is wide.
The plain version is `axes_by_power_method` in tests/reference/principal_axes.py.
"""

from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.numerics.gram import centred_copy, centred_gram
from scratchml.numerics.lanczos import top_eigenpairs, worth_iterating
from scratchml.numerics.second_look import falling_eigenpairs, look_again

THIN = 1e-7  # an eigenvalue below this share of the largest has lost 7 of its 16 digits


class Axes(NamedTuple):
    mean: Array  # (d,)
    directions: Array  # (d, k), orthonormal columns
    squares: np.ndarray  # (k,), falling: the sum of squares along each direction, in unit²
    total: float  # the same along all directions, kept or not
    unit: float = 1.0  # other than 1 only if the squares would overflow or vanish


def principal_axes(X: Array, wanted: int | float) -> Axes:
    """The first `wanted` axes or, for a float, enough of them to exceed that share of the total."""
    xp = array_module(X)
    if len(X) >= X.shape[1]:
        axes = _axes_of_tall(X, wanted, centre=True)
    else:
        mean, A = centred_copy(X)
        axes = _axes_of_tall(A.T, wanted, centre=False)
        # QR scales each Aᵀu to length 1, and finds a perpendicular direction where Aᵀu is zero.
        axes = axes._replace(mean=mean, directions=xp.linalg.qr(A.T @ axes.directions)[0])
    axes.squares[len(X) - 1 :] = 0  # n points span at most n − 1 directions
    return axes


def _axes_of_tall(X: Array, wanted: int | float, centre: bool) -> Axes:
    """Try a shortcut if only a few axes are wanted. Each returns None unless it is sure."""
    n, d = X.shape
    axes = None
    if isinstance(wanted, int):
        if d > 2000 and worth_iterating(d, wanted):
            axes = _without_gram(X, wanted, centre)
        elif X.dtype != np.float32 and n >= 10 * d and 0 < wanted <= (d - 200) // 10:
            axes = _from_float32_sketch(X, wanted, centre)
    return axes or _from_gram(X, wanted, centre)


def _from_gram(X: Array, wanted: int | float, centre: bool) -> Axes:
    xp = array_module(X)
    d = X.shape[1]
    dtype = np.float32 if X.dtype == np.float32 else np.float64
    mean, gram, total = _gram(X, centre, dtype)
    if not _in_range(total, dtype) and (unit := _size_of(X)) != 1:
        axes = _from_gram(X.astype(xp.float64) / unit, wanted, centre)
        return axes._replace(mean=axes.mean * unit, unit=unit)

    if isinstance(wanted, int) and d <= 2000 and worth_iterating(d, wanted):
        top = top_eigenpairs(gram.dot, d, wanted, xp)
        if top and _count_sure(*top, gram, dtype) == wanted:
            return Axes(mean, top[1], top[0], total)

    squares, directions = falling_eigenpairs(gram)
    count = wanted if isinstance(wanted, int) else _count_for_share(squares, wanted)
    varying = int(xp.count_nonzero(gram.diagonal()))  # each constant column adds an exact zero
    sure = _count_sure(squares, directions, gram, dtype)
    while sure < min(count, varying):
        look_again(X, mean, squares, directions, slice(sure, d))
        sure += int(np.count_nonzero(squares[sure:] >= THIN * squares[sure]))
    squares[varying:] = 0
    # Where columns cancel exactly, what is left is their rounding error and not a direction.
    squares[squares < 1e-28 * _column_squares(gram, directions)] = 0
    return Axes(mean, directions[:, :count], squares[:count], total)


def _from_float32_sketch(X: Array, count: int, centre: bool) -> Axes | None:
    """Form AᵀA in float32, which is twice as fast, and win the digits back for a few axes."""
    mean, gram, total = _gram(X, centre, np.float32)
    if not _in_range(total, np.float32):
        return None
    squares, directions = falling_eigenpairs(gram)
    if _count_sure(squares, directions, gram, np.float32) < count:
        return None
    if not look_again(X, mean, squares, directions, slice(count)):
        return None
    return Axes(mean, directions[:, :count], squares[:count], total)


def _without_gram(X: Array, count: int, centre: bool) -> Axes | None:
    """With thousands of columns, ten products with A cost less than forming AᵀA."""
    xp = array_module(X)
    mean, A = centred_copy(X) if centre else (xp.zeros(X.shape[1]), X)
    with np.errstate(over="ignore"):
        total = float(xp.einsum("ij,ij->", A, A))
    if not _in_range(total, np.float64):
        return None
    top = top_eigenpairs(lambda V: ((V.T @ A.T) @ A).T, X.shape[1], count, xp)
    return None if top is None else Axes(mean, top[1], top[0], total)


def _gram(X: Array, centre: bool, dtype: type) -> tuple[Array, Array, float]:
    with np.errstate(over="ignore", invalid="ignore"):  # the caller checks the range of the total
        mean, gram, _, total = centred_gram(X, centre=centre, dtype=dtype)
    return mean, gram, float(total)


def _count_sure(squares: np.ndarray, directions: Array, gram: Array, dtype: type) -> int:
    """How many of the leading eigenvalues stand well clear of their rounding errors."""
    sure = squares >= THIN * squares[0]
    if dtype is np.float32:  # the products had 7 digits, of which columns that cancel lose some
        sure &= squares >= 1e-2 * _column_squares(gram, directions)
    return len(sure) if sure.all() else int(sure.argmin())


def _column_squares(gram: Array, directions: Array) -> np.ndarray:
    """The sum of squares that each direction would have if its columns did not cancel."""
    return to_host(gram.diagonal() @ directions**2)


def _count_for_share(squares: np.ndarray, share: float) -> int:
    running = np.cumsum(squares)
    return min(len(squares), 1 + int(np.searchsorted(running, share * running[-1], side="right")))


def _in_range(total: float, dtype: type) -> bool:
    """Whether a sum of squares is far from both overflow and underflow."""
    limit = 1e20 if dtype is np.float32 else 1e100
    return 1 / limit < total < limit


def _size_of(X: Array) -> float:
    """A power of two near the largest entry. Dividing by it is exact."""
    largest = max(float(X.max()), -float(X.min()))
    return float(np.ldexp(0.5, np.frexp(largest)[1])) if largest else 1.0
