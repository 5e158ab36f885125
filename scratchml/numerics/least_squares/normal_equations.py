"""Least squares and ridge regression by the normal equations, whenever those are safe.

Let A hold the centred rows, each multiplied by the root of its weight. The gradient of
‖Aw − y‖² + α‖w‖² is zero where

    (AᵀA + αI) w = Aᵀy               d equations: best for a tall table
    (AAᵀ + αI) u = y,  w = Aᵀu       n equations: best for a wide one

Forming AᵀA squares the condition number, so nearly collinear columns lose twice the digits that
they must. We check for that first, and hand such tables to svd.py.

Time O(n·d·min(n, d)). Beyond the min(n, d)² matrix, a tall table needs no memory and a wide one
needs a copy. The plain version is `ridge_by_elimination` in tests/reference/least_squares.py.
"""

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.gram import centred_copy, centred_gram, weigh_rows
from scratchml.numerics.least_squares.rounding import THIN, column_noise, is_positive_definite
from scratchml.numerics.least_squares.svd import LeastSquares, solve_by_svd, square_root


@np.errstate(over="ignore", invalid="ignore")  # squares that overflow fail the check
def solve_least_squares(
    X: Array, Y: Array, weights: Array | None, alpha: float, centre: bool
) -> LeastSquares:
    """The best w for each column of Y, which must be centred already if X is to be."""
    solve = _solve_tall if len(X) > X.shape[1] else _solve_wide
    return solve(X, Y, weights, alpha, centre) or solve_by_svd(X, Y, weights, alpha, centre)


def _solve_tall(
    X: Array, Y: Array, weights: Array | None, alpha: float, centre: bool
) -> LeastSquares | None:
    mean, gram, cross, _ = centred_gram(X, weights, Y, centre)
    noise = column_noise(X, weights, mean, abs(gram.diagonal()) ** 0.5, alpha > 0)
    coef = _solve_if_safe(gram, cross, alpha, noise**2)
    if coef is None:
        return None
    return LeastSquares(coef, mean) if alpha else LeastSquares(coef, mean, *_spectrum(gram))


def _solve_wide(
    X: Array, Y: Array, weights: Array | None, alpha: float, centre: bool
) -> LeastSquares | None:
    xp = array_module(X)
    mean, A = centred_copy(X, weights, centre)
    weigh_rows(A, weights)
    gram = solvable = A @ A.T  # (n, n)
    if centre:
        # Centred rows add up to zero, which makes AAᵀ singular in one known direction. The
        # centred y has no part in that direction, so filling it in changes nothing else.
        roots = weigh_rows(xp.ones((len(X), 1)), weights)
        solvable = gram + roots * roots.T * (gram.diagonal().mean() / (roots * roots).sum())
    noise = column_noise(X, weights, mean, xp.sqrt(xp.einsum("ij,ij->j", A, A)), alpha > 0)
    u = _solve_if_safe(solvable, weigh_rows(Y.copy(), weights), alpha, noise @ noise / len(X))
    if u is None:
        return None
    coef = A.T @ u
    if alpha:
        return LeastSquares(coef, mean)
    return LeastSquares(coef, mean, *_spectrum(gram, known_zeros=centre))


def _solve_if_safe(gram: Array, right: Array, alpha: float, noise: Array) -> Array | None:
    """Solve (gram + αI) w = right, or return None if some direction is too thin to trust.

    If the matrix is still positive definite after a margin is taken off its diagonal, then every
    direction is thicker than that margin. It is a share of each column's own size, so units do
    not matter.
    """
    xp = array_module(gram)
    squares = gram.diagonal()
    constant = (squares == 0) & (right == 0).all(axis=1)  # gets the equation 1·w = 0
    diagonal = xp.where(constant, 1, squares + alpha)
    margin = xp.where(constant, 0, THIN * squares + noise + 1e-290)
    if not (xp.isfinite(diagonal).all() & xp.isfinite(right).all() & (diagonal > margin).all()):
        return None

    size = xp.sqrt(diagonal)[:, None]  # in these units the diagonal is 1
    scaled = gram / size
    scaled /= size.T
    xp.fill_diagonal(scaled, 1 - margin / diagonal)
    if not is_positive_definite(scaled):
        return None
    xp.fill_diagonal(scaled, 1)
    return xp.linalg.solve(scaled, right / size) / size


def _spectrum(gram: Array, known_zeros: int = 0) -> tuple[int, Array]:
    """The rank and the singular values of a table whose Gram matrix passed the check."""
    xp = array_module(gram)
    rank = max(0, int(xp.count_nonzero(gram.diagonal())) - known_zeros)
    singular = xp.linalg.svd(square_root(gram)[0], compute_uv=False)
    singular[rank:] = 0
    return rank, singular
