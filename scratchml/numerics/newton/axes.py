"""Turning a table onto its principal axes, so that its columns become orthogonal.

The axes V are the right singular vectors of A = U·diag(σ)·Vᵀ. The quick way to them is through the
eigenvectors of AᵀA, whose eigenvalues are σ². But squaring blurs every σ below 1e-8 of the largest.
That is harmless if the penalty outweighs those thin directions anyway. If it does not (raw powers
of a year, or dummy columns with no penalty), the axes come from a slower QR factorisation.

Time O(n·d·min(n, d)). A table with more columns than rows comes out with only n of them.
"""

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import MIB, row_blocks

SAMPLE_ROWS = 128


def is_spherical(A: Array) -> bool:
    """Whether the rows spread about equally in all directions, so that no rotation would help.

    Two rows of a spherical cloud in d dimensions meet at a mean squared cosine of 1/d. The fewer
    directions the cloud really fills, the larger that is.
    """
    sample = A[:: 1 + len(A) // SAMPLE_ROWS].astype(np.float64)
    products = sample @ sample.T
    lengths = products.diagonal()  # squared, as are the two sums below, over all pairs of rows
    overlap = (products * products).sum() - lengths @ lengths
    most_overlap = lengths.sum() ** 2 - lengths @ lengths
    return bool(overlap * A.shape[1] <= 2 * most_overlap)


def principal_axes(A: Array, penalty: float, noise: Array) -> Array:
    """V, of shape (d, min(n, d)). An axis along which A holds nothing is all zeros.

    `penalty` is what will be added to every σ². `noise` is the length of each column's rounding.
    """
    xp = array_module(A)
    is_wide = len(A) < A.shape[1]
    squares, vectors = xp.linalg.eigh(A @ A.T if is_wide else A.T @ A)
    if squares[0] + penalty <= 1e-11 * squares[-1]:
        return _careful_axes(A, noise)
    if not is_wide:
        return vectors
    # These eigenvectors are U, and V = AᵀU / σ.
    squares = xp.where(squares > 1e-14 * squares[-1], squares, xp.inf)
    return A.T @ (vectors / xp.sqrt(squares))


def rotate(A: Array, axes: Array) -> Array:
    """A with its leading columns turned onto the `axes`, and any others as they were.

    A square rotation overwrites A, a block of rows at a time.
    """
    xp = array_module(A)
    d, n_axes = axes.shape
    if n_axes != d:
        return xp.concatenate([A[:, :d] @ axes, A[:, d:]], axis=1)
    for rows in row_blocks(len(A), d * A.itemsize, xp, cpu_bytes=8 * MIB):
        A[rows, :d] = A[rows, :d] @ axes
    return A


def _careful_axes(A: Array, noise: Array) -> Array:
    xp = array_module(A)
    d = A.shape[1]
    # Taking large columns first keeps their rounding errors out of the small ones.
    order = xp.argsort(-xp.einsum("ij,ij->j", A, A), kind="stable")
    R = xp.zeros((0, d))  # R has the axes of all the rows so far, in at most d rows
    for rows in row_blocks(len(A), 8 * d, xp, cpu_bytes=max(MIB, 4 * d * 8 * d)):
        R = xp.linalg.qr(xp.concatenate([R, A[rows].take(order, axis=1)]), mode="r")
    axes, sigma, _ = xp.linalg.svd(R.T, full_matrices=False)
    axes = axes[xp.argsort(order)]
    return axes * (sigma > noise @ abs(axes))
