"""Least squares the careful way, for columns that are collinear or nearly so.

With the singular value decomposition A = U·diag(s)·Vᵀ, the answer is w = V·diag(1/s)·Uᵀy. An s of
zero means that some mix of columns cancels (a temperature in °C and in K), and adding that mix to w
changes no prediction. Of all those equal fits we return the shortest w.

In floating point s is never quite zero, so how small is zero? The usual answer, small beside the
largest s, throws away an honest column merely for being in small units. Here each column is
measured in units of its own rounding error instead. Then s ≤ 1 is noise, whatever the units.

The table is first reduced to a small one with the same solution. Time O(n·d·min(n, d)),
about four times that of normal_equations.py, and memory for a copy of the table.
"""

from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import row_blocks
from scratchml.numerics.gram import centred_copy, weigh_rows


class LeastSquares(NamedTuple):
    coef: Array  # (d, outputs)
    mean: Array  # (d,)
    rank: int = 0  # this and the singular values are reported only when α = 0
    singular: Array = None


def solve_by_svd(
    X: Array, Y: Array, weights: Array | None, alpha: float, centre: bool
) -> LeastSquares:
    """The shortest w that minimises ‖Aw − y‖² + α‖w‖², for each column y of Y."""
    xp = array_module(X)
    n, d = X.shape
    mean, A = centred_copy(X, weights, centre)
    A, Y = weigh_rows(A, weights), weigh_rows(Y.copy(), weights)
    spread = _lengths(A)
    # With more columns than rows, their errors have to share directions, and so pile up.
    noise = column_noise(X, weights, mean, spread) * max(1, d / n) ** 0.5

    if n > d:
        R, Z = _fewer_rows(A, Y, spread)
        coef, rank = _solve_small(R, Z, noise, alpha)
    elif d <= 200:  # small enough as it is
        R = A
        coef, rank = _solve_small(R, Y, noise, alpha)
    else:
        # The shortest w is a mix of the rows, so w = Qu for an orthonormal basis Q of them.
        # Putting large columns first keeps their rounding errors out of the small ones.
        order = xp.argsort(-spread)
        Q = xp.linalg.qr(A.T[order])[0][xp.argsort(order)]  # (d, n)
        R = A @ Q
        u, rank = _solve_small(R, Y, _lengths(Q * noise[:, None]), alpha)
        coef = Q @ u
    return LeastSquares(coef, mean, rank, None if alpha else xp.linalg.svd(R, compute_uv=False))


def column_noise(X: Array, weights: Array | None, mean: Array, spread: Array) -> Array:
    """How long the rounding error in each column may be. `spread` is its length once centred.

    Storing a value costs a relative error ε, which centring does not shrink. Arithmetic, whether
    the caller's or ours, adds some more in proportion to the spread.
    """
    epsilon = float(np.finfo(np.float32 if X.dtype == np.float32 else np.float64).eps)
    total = len(X) if weights is None else weights.sum()
    return epsilon * total**0.5 * abs(mean) + max(4 * epsilon, 1e-13) * spread


def square_root(gram: Array) -> tuple[Array, Array]:
    """A square R with RᵀR = gram, and the inverse of Rᵀ on the directions that are not zero."""
    xp = array_module(gram)
    size = _or_one(xp.sqrt(abs(gram.diagonal())))
    values, vectors = xp.linalg.eigh(gram / size / size[:, None])
    roots = xp.sqrt(xp.where(values > 1e-15, values, 0))[:, None]
    return roots * vectors.T * size, vectors.T / size / xp.where(roots > 0, roots, xp.inf)


def _fewer_rows(A: Array, Y: Array, spread: Array) -> tuple[Array, Array]:
    """R and Z of only d rows, such that ‖Rw − Z‖² is ‖Aw − Y‖² less a constant. Overwrites A.

    This is what a QR factorisation gives, but matrix products are several times faster. AᵀA blurs
    the thin directions, yet its eigenvectors do show where they are. Turned onto those axes, each
    thin direction is a column of its own, and a second Gram matrix measures it at its own scale.
    """
    xp = array_module(A)
    size = _or_one(spread)
    A /= size
    axes = xp.linalg.eigh(A.T @ A)[1]
    for rows in row_blocks(len(A), 8 * A.shape[1], xp):
        A[rows] = A[rows] @ axes
    R, inverse = square_root(A.T @ A)
    return R @ axes.T * spread, inverse @ (A.T @ Y)


def _solve_small(R: Array, Z: Array, noise: Array, alpha: float) -> tuple[Array, int]:
    """The shortest w that minimises ‖Rw − Z‖² + α‖w‖², and the rank of R."""
    xp = array_module(R)
    noise = _or_one(noise)[:, None]
    U, s, Vt = xp.linalg.svd(R / noise.T)
    rank = int((s > 1).sum())
    inverse = Vt[:rank].T / s[:rank]  # (d, rank)
    Z = U[:, :rank].T @ Z
    if alpha:  # the penalty is d more equations, √α·w = 0
        R = s[:rank, None] * Vt[:rank] * noise.T
        stacked = xp.concatenate([R, alpha**0.5 * xp.eye(len(noise))])
        size = _lengths(stacked)
        w = xp.linalg.pinv(stacked / size, rcond=1e-14)[:, :rank] @ Z / size[:, None]
    else:
        w = inverse @ Z / noise
    if rank in (0, len(w)):
        return w, rank

    # Shorten w by taking out its part in the mixes that cancel. Powers of a high degree only
    # nearly cancel, and there a long move would spoil the fit, which matters more.
    mixes = _tidy(Vt[rank:].T, blur=_lengths(inverse.T)) / noise
    mixes /= _or_one(_lengths(mixes))
    spare = mixes @ (xp.linalg.pinv(mixes) @ w)
    harmless = _lengths(R @ spare) <= 1e-7 * _lengths(Z) + 10 * _lengths(noise * w)
    return w - spare * harmless, rank


def _tidy(mixes: Array, blur: Array) -> Array:
    """The same mixes of columns, with exact zeros for the columns that take no part in each.

    A stray 1e-16 would grow huge on the way back to the units of a small column. The SVD returns
    unrelated mixes blended together; the eigenvectors of any weighting of the columns part them.
    """
    xp = array_module(mixes)
    weighting = xp.sqrt(xp.arange(len(mixes)))
    mixes = mixes @ xp.linalg.eigh(mixes.T * weighting @ mixes)[1]
    return xp.where(abs(mixes) > blur[:, None], mixes, 0)


def _lengths(A: Array) -> Array:
    """The length of each column, even where the squares would overflow or vanish."""
    xp = array_module(A)
    with np.errstate(over="ignore"):
        lengths = xp.sqrt(xp.einsum("ij,ij->j", A, A))
    extreme = xp.flatnonzero((lengths < 1e-140) | (lengths > 1e140))
    if len(extreme):
        largest = _or_one(abs(A[:, extreme]).max(axis=0))
        lengths[extreme] = largest * xp.linalg.norm(A[:, extreme] / largest, axis=0)
    return lengths


def _or_one(sizes: Array) -> Array:
    return array_module(sizes).where(sizes > 0, sizes, 1)
