"""Least squares by the singular value decomposition, for columns that are collinear or nearly so.

    A = U·diag(s)·Vᵀ          w = V·diag(1/s)·Uᵀy,  leaving out each direction whose s is zero

In floating point s is never quite zero, so how small is zero? The usual answer, small beside the
largest s, throws away an honest column merely for being in small units. Here each column is
measured in units of its own rounding error instead. Then s ≤ 1 is noise, whatever the units.

A large table is first reduced to a small one with the same solution. Time O(n·d·min(n, d)),
about four times that of normal_equations.py, and memory for a copy of the table.
"""

from typing import NamedTuple

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import row_blocks
from scratchml.numerics.gram import centred_copy, weigh_rows
from scratchml.numerics.least_squares.minimum_norm import shortest_equal_fit, with_exact_zeros
from scratchml.numerics.least_squares.rounding import (
    checked_lengths,
    column_lengths,
    column_noise,
    or_one,
)


class LeastSquares(NamedTuple):
    coef: Array  # (d, outputs)
    mean: Array  # (d,)
    rank: int = 0  # this and the singular values are reported only when α = 0
    singular: Array = None


def pseudo_inverse_solution(R: Array, Z: Array, noise: Array, alpha: float) -> tuple[Array, int]:
    """The shortest w that minimises ‖Rw − Z‖² + α‖w‖², and the rank of R."""
    noise = or_one(noise)[:, None]
    U, s, Vt = array_module(R).linalg.svd(R / noise.T)
    rank = int((s > 1).sum())
    inverse, Z = Vt[:rank].T / s[:rank], U[:, :rank].T @ Z  # (d, rank), (rank, outputs)
    w = _ridge(s[:rank, None] * Vt[:rank] * noise.T, Z, alpha) if alpha else inverse @ Z / noise
    if 0 < rank < len(w):
        null_space = with_exact_zeros(Vt[rank:].T, error=column_lengths(inverse.T)) / noise
        w = shortest_equal_fit(w, null_space, R, Z, noise)
    return w, rank


def _ridge(R: Array, Z: Array, alpha: float) -> Array:
    """The penalty is d more equations, √α·w = 0, stacked under Rw = Z."""
    xp = array_module(R)
    stacked = xp.concatenate([R, alpha**0.5 * xp.eye(R.shape[1])])
    size = column_lengths(stacked)
    return xp.linalg.pinv(stacked / size, rcond=1e-14)[:, : len(R)] @ Z / size[:, None]


# ---- From the whole table to a small one


def solve_by_svd(
    X: Array, Y: Array, weights: Array | None, alpha: float, centre: bool
) -> LeastSquares:
    """The shortest w that minimises ‖Aw − y‖² + α‖w‖², for each column y of Y."""
    xp = array_module(X)
    n, d = X.shape
    mean, A = centred_copy(X, weights, centre)
    A, Y = weigh_rows(A, weights), weigh_rows(Y.copy(), weights)
    spread = checked_lengths(A)
    # With more columns than rows, their errors have to share directions, and so pile up.
    noise = column_noise(X, weights, mean, spread, alpha > 0) * max(1, d / n) ** 0.5

    if n > d:
        R, Z = _fewer_rows(A, Y, spread)
        coef, rank = pseudo_inverse_solution(R, Z, noise, alpha)
    elif d <= 200:  # small enough as it is
        R = A
        coef, rank = pseudo_inverse_solution(R, Y, noise, alpha)
    else:
        # The shortest w is a mix of the rows, so w = Qu for an orthonormal basis Q of them.
        # Putting large columns first keeps their rounding errors out of the small ones.
        order = xp.argsort(-spread)
        Q = xp.linalg.qr(A.T[order])[0][xp.argsort(order)]  # (d, n)
        R = A @ Q
        u, rank = pseudo_inverse_solution(R, Y, column_lengths(Q * noise[:, None]), alpha)
        coef = Q @ u
    return LeastSquares(coef, mean, rank, None if alpha else xp.linalg.svd(R, compute_uv=False))


def _fewer_rows(A: Array, Y: Array, spread: Array) -> tuple[Array, Array]:
    """R and Z of only d rows, such that ‖Rw − Z‖² is ‖Aw − Y‖² less a constant. Overwrites A.

    This is what a QR factorisation gives, but matrix products are several times faster. AᵀA blurs
    the thin directions, yet its eigenvectors do show where they are. Turned onto those axes, each
    thin direction is a column of its own, and a second Gram matrix measures it at its own scale.
    """
    xp = array_module(A)
    size = or_one(spread)
    A /= size
    axes = xp.linalg.eigh(A.T @ A)[1]
    for rows in row_blocks(len(A), 8 * A.shape[1], xp):
        A[rows] = A[rows] @ axes
    R, inverse = square_root(A.T @ A)
    return R @ axes.T * spread, inverse @ (A.T @ Y)


def square_root(gram: Array) -> tuple[Array, Array]:
    """A square R with RᵀR = gram, and the inverse of Rᵀ on the directions that are not zero."""
    xp = array_module(gram)
    size = or_one(xp.sqrt(abs(gram.diagonal())))
    values, vectors = xp.linalg.eigh(gram / size / size[:, None])
    roots = xp.sqrt(xp.where(values > 1e-15, values, 0))[:, None]
    return roots * vectors.T * size, vectors.T / size / xp.where(roots > 0, roots, xp.inf)
