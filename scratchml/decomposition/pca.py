"""Principal component analysis (Pearson, 1901; Bishop, section 12.1).

Let X be the table with its mean taken off, and C its covariance matrix. The variance along a unit
vector v is vᵀCv, which is largest for the top eigenvector of C. So the principal axes are the
eigenvectors, and each eigenvalue is the variance along its axis. No other k directions rebuild the
rows with less squared error than the first k. For n rows of d features this costs O(n·d² + d³).
"""

from typing import NamedTuple

from scratchml.backend import Array, array_module

ILL_CONDITIONED = 1e-7  # an eigenvalue below this share of the largest has lost 7 of its 16 digits


class Axes(NamedTuple):
    variances: Array  # (k,), largest first
    directions: Array  # (d, k): one axis in each column


def principal_axes(X: Array) -> Axes:
    """All the axes of the centred table X.

    >>> import numpy as np
    >>> principal_axes(np.array([[-2.0, 0], [2, 0], [0, -1], [0, 1], [0, 0]])).variances
    array([2. , 0.5])
    """
    n, d = X.shape
    if n > d:
        # C = XᵀX / (n − 1)
        axes = eigenvectors(X.T @ X / (n - 1))
        if axes.variances[-1] > ILL_CONDITIONED * axes.variances[0]:
            return axes
    return singular_vectors(X)


def eigenvectors(C: Array) -> Axes:
    # C·v = λ·v
    variances, directions = array_module(C).linalg.eigh(C)
    return Axes(variances[::-1], directions[:, ::-1])


def singular_vectors(X: Array) -> Axes:
    """The same axes without forming C, which rounds small variances away, and is large if d is."""
    # If X = U·diag(s)·Vᵀ, then C = V·diag(s²)·Vᵀ / (n − 1)
    _, s, Vt = array_module(X).linalg.svd(X, full_matrices=False)
    return Axes(s**2 / max(1, len(X) - 1), Vt.T)


def count_axes(variances: Array, wanted: int | float) -> int:
    """A count as it is. For a share of the variance, the fewest axes that explain more."""
    if isinstance(wanted, int):
        return wanted
    explained = variances.cumsum()
    return min(len(variances), 1 + int((explained <= wanted * explained[-1]).sum()))
