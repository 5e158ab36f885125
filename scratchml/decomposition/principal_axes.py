"""Choosing how to find the principal axes, by the table's shape. All routes give the same answer.

A wide table is turned on its side: if u is an eigenvector of the smaller AAᵀ, then Aᵀu is an axis.
So time is O(n·d·m + m³) for m = min(n, d), and memory O(m²) plus a copy of the table if it is wide.
"""

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.decomposition.eigenvectors import (
    MAX_LANCZOS_GRAM,
    Axes,
    axes_from_gram,
    gram_matrix,
    in_range,
)
from scratchml.decomposition.lanczos import top_eigenpairs, worth_iterating
from scratchml.decomposition.refinement import count_reliable, falling_eigenpairs, refine_axes
from scratchml.numerics.gram import centred_copy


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
        # The sketch saves half of n·d², and refining its axes costs 4·n·d each.
        sketch_pays = n >= 10 * d and 0 < wanted <= (d - 200) // 10
        if d > MAX_LANCZOS_GRAM and worth_iterating(d, wanted):
            axes = _without_gram(X, wanted, centre)
        elif X.dtype != np.float32 and sketch_pays:
            axes = _from_float32_sketch(X, wanted, centre)
    return axes or axes_from_gram(X, wanted, centre)


def _from_float32_sketch(X: Array, count: int, centre: bool) -> Axes | None:
    """Form AᵀA in float32, which is twice as fast, and win the digits back for a few axes."""
    mean, gram, total = gram_matrix(X, centre, np.float32)
    if not in_range(total, np.float32):
        return None
    squares, directions = falling_eigenpairs(gram)
    if count_reliable(squares, directions, gram, np.float32) < count:
        return None
    if not refine_axes(X, mean, squares, directions, slice(count)):
        return None
    return Axes(mean, directions[:, :count], squares[:count], total)


def _without_gram(X: Array, count: int, centre: bool) -> Axes | None:
    """With thousands of columns, ten products with A cost less than forming AᵀA."""
    xp = array_module(X)
    mean, A = centred_copy(X) if centre else (xp.zeros(X.shape[1]), X)
    with np.errstate(over="ignore"):
        total = float(xp.einsum("ij,ij->", A, A))
    if not in_range(total, np.float64):
        return None
    top = top_eigenpairs(lambda V: ((V.T @ A.T) @ A).T, X.shape[1], count, xp)
    return None if top is None else Axes(mean, top[1], top[0], total)
