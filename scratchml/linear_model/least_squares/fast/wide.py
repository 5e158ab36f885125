"""The dual form of the normal equations, for a table with more columns than rows.

The best w is a mix of the n rows, w = Xᵀu, which leaves n equations in place of d:

    (XXᵀ + αI) u = y
"""

from scratchml.backend import Array, array_module
from scratchml.linear_model.least_squares.normal_equations import is_well_conditioned, solve
from scratchml.linear_model.least_squares.svd import solve_by_svd


def solve_dual(X: Array, Y: Array, alpha: float, noise: Array, centred: bool) -> tuple[Array, int]:
    """What `least_squares` returns."""
    xp = array_module(X)
    # Centred rows add up to zero, so a w that fits all the others exactly fits the first as well.
    rows = slice(1 if centred and not alpha else 0, None)
    K = X[rows] @ X[rows].T + alpha * xp.eye(len(X[rows]))
    if len(K) and is_well_conditioned(K, xp.linalg.norm(noise) / len(X) ** 0.5):
        return X[rows].T @ solve(K, Y[rows]), len(K)
    return solve_by_svd(X, Y, alpha, noise)
