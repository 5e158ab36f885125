"""Kernels: how alike two rows are. Each gives k(x, z) for every row x of X and z of Z.

A kernel is a dot product φ(x)·φ(z) of features φ that we never have to compute. That is the
*kernel trick* (Boser, Guyon and Vapnik, 1992). For m × n pairs of d features it costs O(m·n·d).
"""

from typing import NamedTuple

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import row_blocks
from scratchml.numerics.moments import typical_row

FAR = 1e5  # beyond this γ‖x‖², expanding the square costs an rbf value its eleventh digit


def linear(X: Array, Z: Array) -> Array:
    # k(x, z) = x·z
    return X @ Z.T


def polynomial(X: Array, Z: Array, gamma: float, degree: int, coef0: float) -> Array:
    # k(x, z) = (γ x·z + coef0)^degree
    base = gamma * X @ Z.T + coef0
    K = array_module(X).ones_like(base)
    for _ in range(degree):  # many times faster than the general `**`
        K *= base
    return K


def sigmoid(X: Array, Z: Array, gamma: float, coef0: float) -> Array:
    # k(x, z) = tanh(γ x·z + coef0)
    return array_module(X).tanh(gamma * X @ Z.T + coef0)


def rbf(X: Array, Z: Array, gamma: float) -> Array:
    """The radial basis function, or Gaussian kernel: 1 for equal rows, and 0 for distant ones."""
    # k(x, z) = exp(−γ‖x − z‖²)
    return array_module(X).exp(-gamma * squared_distances(X, Z, far=FAR / (gamma or 1)))


def squared_distances(X: Array, Z: Array, far: float) -> Array:
    """‖x − z‖² for all pairs, by one matrix product.

    Far from the origin the three terms are huge, and cancel. So we move the origin into the data,
    and a row whose ‖x‖² is still above `far` is measured directly.
    """
    xp, origin = array_module(X), typical_row(Z)
    A, B = X - origin, Z - origin
    AA, BB = (A * A).sum(axis=1), (B * B).sum(axis=1)

    # ‖x − z‖² = ‖x‖² − 2 x·z + ‖z‖²
    distances = xp.maximum(AA[:, None] - 2 * A @ B.T + BB, 0)

    outliers = xp.flatnonzero(far < AA)
    for block in row_blocks(len(outliers), 16 * Z.size, xp):
        distances[outliers[block]] = ((X[outliers[block]][:, None] - Z) ** 2).sum(axis=2)
    return distances


class Kernel(NamedTuple):
    """One of the four kernels by name, with its constants.

    >>> import numpy as np
    >>> X = np.array([[1.0], [2.0]])
    >>> Kernel("poly", degree=2)(X, X).tolist()
    [[1.0, 4.0], [4.0, 16.0]]
    """

    name: str
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def __call__(self, X: Array, Z: Array) -> Array:
        if self.name == "rbf":
            return rbf(X, Z, self.gamma)
        if self.name == "poly":
            return polynomial(X, Z, self.gamma, self.degree, self.coef0)
        if self.name == "sigmoid":
            return sigmoid(X, Z, self.gamma, self.coef0)
        return linear(X, Z)
