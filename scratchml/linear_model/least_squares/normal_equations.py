"""Least squares and ridge regression (Hastie, Tibshirani and Friedman, sections 3.2 and 3.4).

    minimise  ‖Xw − y‖² + α‖w‖²

Here X and y are centred: each column's mean is taken off (base.py). The second term is L2
regularization, and ordinary least squares has α = 0. The gradient is 2Xᵀ(Xw − y) + 2αw, and setting
it to zero gives the normal equations. For n rows of d features they cost O(n·d² + d³).
"""

import numpy as np

from scratchml.backend import Array, array_module, checked_linalg
from scratchml.linear_model.least_squares.svd import solve_by_svd

ILL_CONDITIONED = 1e-7  # a smaller eigenvalue, beside 1, would cost over 7 of float64's 16 digits


def least_squares(X: Array, y: Array, alpha: float = 0.0, noise: Array = 0.0) -> tuple[Array, int]:
    """The best w, and the rank of the equations. y may have a column for each of several outputs.

    `noise` can be left out. It is the size of the rounding error in each column, by which we know
    that a float32 column in °C and its copy in K are collinear (`rounding_error` in estimators.py).

    >>> least_squares(np.array([[-1.0], [0.0], [1.0]]), np.array([-2.0, 0.0, 2.0]), alpha=2)
    (array([1.]), 1)
    """
    xp = array_module(X)

    # (XᵀX + αI) w = Xᵀy
    H = X.T @ X + alpha * xp.eye(X.shape[1])
    if is_well_conditioned(H, noise):
        return solve(H, X.T @ y), len(H)
    return solve_by_svd(X, y, alpha, noise)


def solve(H: Array, b: Array) -> Array:
    """The w with Hw = b. H is scaled to a diagonal of 1 first, so that units cost no digits."""
    xp = array_module(H)
    size = xp.sqrt(H.diagonal())
    row_size = size if b.ndim == 1 else size[:, None]
    return xp.linalg.solve(H / xp.outer(size, size), b / row_size) / row_size


def is_well_conditioned(H: Array, noise: Array = 0.0) -> bool:
    """Whether H is far from singular. It is not if some columns of X are nearly collinear.

    Take a margin off the diagonal. The eigenvalues are all still positive if, and only if, the
    Cholesky factorization exists.
    """
    xp = array_module(H)
    try:
        with checked_linalg(xp):
            xp.linalg.cholesky(H - xp.diag(ILL_CONDITIONED * H.diagonal() + noise**2))
    except np.linalg.LinAlgError:
        return False
    return True
