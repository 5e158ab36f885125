"""A kernel's features φ, written out and turned so that no digits are lost. For primal.py.

For the linear kernel φ(x) = x. The poly kernel is (u·u′)^degree, with u = [√γ·x, √coef0]. That is
a sum over all products of `degree` entries of u, so those products are φ. For degree 2:

    (u·u′)² = φ(u)·φ(u′),    φ(u) = [u₁², √2·u₁u₂, u₂²]

Far from the origin all these products are huge and nearly alike. Turning u changes no dot product,
so we first turn its first axis towards the data. Then only u₁ is large, and no two are alike.
"""

import itertools
import math

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.numerics.kernels import Kernel
from scratchml.svm.dual import EPSILON, TooFewDigits

MOST_VALUES = 2**24  # in the table of features: 128 MB


def can_write_out(kernel: Kernel, n_rows: int, n_columns: int) -> bool:
    """Whether this is a poly kernel that has features, and few enough of them."""
    n_features = math.comb(min(n_rows, n_columns + 1) + kernel.degree - 1, kernel.degree)
    return kernel.name == "poly" and kernel.coef0 >= 0 and n_rows * n_features <= MOST_VALUES


def poly_axes(X: Array, kernel: Kernel) -> np.ndarray:
    """The matrix that takes [x, 1] to the turned u."""
    X = to_host(X)
    if (
        kernel.coef0 and abs(X).max() > 1e6 * X.std(axis=0).max()
    ):  # then x² has no digits for its curve
        raise TooFewDigits("X is too far from 0 for a poly kernel with coef0. Use StandardScaler.")
    scales = np.sqrt([kernel.gamma] * X.shape[1] + [kernel.coef0])
    u = np.column_stack([X, np.ones(len(X))]) * scales
    return scales[:, None] * independent_axes(u, offset=np.zeros_like(scales))


def poly_features(X: Array, axes: np.ndarray, degree: int) -> Array:
    """φ(x) for each row. Saved models hold one weight for each, so their order must never change.

    >>> poly_features(np.array([[3.0, 1.0]]), np.eye(3, 2), degree=2).round(2)
    array([[9.  , 4.24, 1.  ]])
    """
    xp = array_module(X)
    u = X @ move(axes[:-1], xp) + move(axes[-1], xp)
    terms = np.array(list(itertools.combinations_with_replacement(range(u.shape[1]), degree)))
    features = xp.ones((len(X), len(terms)))
    orderings = np.ones(len(terms))  # how often each product turns up: u₁u₂ is also u₂u₁
    for k in range(degree):
        features *= u.take(move(terms[:, k], xp), axis=1)
        orderings *= (k + 1) / (terms[:, : k + 1] == terms[:, k, None]).sum(axis=1)
    return features * move(np.sqrt(orderings), xp)


def independent_axes(X: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """Orthonormal axes that hold every row of X, from which `offset` has been subtracted.

    Gram-Schmidt, longest column first. Once all that is left of a column is its own rounding, it
    is dropped. An SVD would mix the rounding of a huge column with the whole of a small one.

    >>> abs(independent_axes(np.array([[3e18, 4e18], [6e18, 8e18]]), np.zeros(2))).round(3).T
    array([[0.6, 0.8]])
    """
    # Scaling a row changes no axis, and one wild row would make the others look like rounding.
    wildness = (abs(X) / usual_sizes(X)).max(axis=1, keepdims=True)
    rest = X / np.maximum(wildness / 100, 1)
    rounding = EPSILON * (100 * np.linalg.norm(rest, axis=0) + abs(offset) * math.sqrt(len(X)))
    order = rounding.argsort()[::-1]
    R = np.zeros((0, X.shape[1]))
    for _ in range(min(X.shape)):
        lengths = np.sqrt(np.einsum("ij,ij->j", rest, rest))
        is_real = lengths > rounding
        if not is_real.any():
            break
        j = (lengths * is_real).argmax()
        direction = rest[:, j] / lengths[j]
        parts = (direction @ rest) * is_real
        rest -= np.outer(direction, parts)
        rounding = np.maximum(rounding, rounding[j] * abs(parts) / lengths[j])  # it spreads
        R = np.vstack([R, parts])
    # The rows of R span those of X. QR must meet the large columns first, to spare the small.
    return np.linalg.qr(R.T[order])[0][order.argsort()]


def usual_sizes(X: np.ndarray) -> np.ndarray:
    """The median size of each column's entries, zeros aside."""
    return np.array([np.median(abs(column[column != 0])) if column.any() else 1 for column in X.T])
