"""A table on which conjugate gradients needs few products, and cheap ones.

On its principal axes a table has orthogonal columns. If all rows had the same curvature, the
Hessian would then be diagonal, so dividing by that diagonal is a good *preconditioner*.

float32 halves the time of a product. It is used where regularization keeps the Hessian far from
singular, and no column dwarfs the others.
"""

from typing import Any

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.linear_model.newton.fast.sparse import is_sparse
from scratchml.linear_model.newton.table import Intercept, Table, centred_table, well_conditioned

MOST_AXES = 2500  # beyond this, finding the axes takes longer than doing without them


def large_table(
    X: Array,
    source: Any,
    intercept: Intercept,
    penalty: float,
    l1: float,
    n_scores: int,
    allow_float32: bool,
) -> Table:
    """Regularization adds `penalty` to the diagonal of XᵀX. The model has `n_scores` in all."""
    xp, (n, d) = array_module(X), X.shape
    largest_trace = min(1e9, 3e4 * n) * penalty  # of XᵀX, for float32
    sample = X[:: 1 + n // 128].astype(np.float64)
    is_moderate = 1e-12 < penalty < 1e12 and float(sample.var(axis=0).sum()) * n < largest_trace
    dtype = np.float32 if allow_float32 and is_moderate and not l1 else np.float64
    table = centred_table(X, source, intercept, dtype)._replace(is_large=True)

    A = table.X[:, : d + intercept.is_regularized]
    squares = xp.sort(table.mean_squares[: A.shape[1]])
    trace = n * float(squares.sum())
    # The largest column is compared with the upper quartile, since many pixels are always blank.
    is_even = trace < 1e6 * penalty or bool(squares[-1] <= 1e3 * squares[3 * len(squares) // 4])
    if dtype == np.float32 and (table.has_outliers or not is_even or not trace < largest_trace):
        return large_table(X, source, intercept, penalty, l1, n_scores, allow_float32=False)

    m = min(n, d)
    if l1 or m > MOST_AXES:  # a rotation would change ‖w‖₁
        return table
    if not trace < 1e12 * penalty:  # the eigenvectors of XᵀX would be too rough
        return well_conditioned(table, penalty, X.dtype)
    cost = m / 10 + 5 * m**3 / (n * d)  # of the rotation, in products with one vector
    is_costly = cost > 400 * n_scores or (n < d and is_sparse(A))  # it would fill in the zeros
    if trace < 1e9 * penalty and (is_costly or is_spherical(A)):
        if n < d and is_even:  # the best w is a sum of rows, and equal factors keep the steps so
            table.mean_squares[: A.shape[1]] = squares.mean()
        return table
    return table.on_axes(axes_of(A))


def axes_of(A: Array) -> Array:
    """The principal axes V, from the smaller of AᵀA and AAᵀ."""
    xp, (n, d) = array_module(A), A.shape
    if n >= d:
        return xp.linalg.eigh(A.T @ A)[1]
    # The eigenvectors of A·Aᵀ are U, and V = Aᵀ·U / σ.
    precise = A.astype(np.float64, copy=False)
    squares, U = xp.linalg.eigh(precise @ precise.T)
    sigma = xp.sqrt(xp.where(squares > 1e-14 * squares[-1], squares, xp.inf))
    return (precise.T @ (U / sigma)).astype(A.dtype, copy=False)


def is_spherical(A: Array) -> bool:
    """Whether the rows spread about equally in all directions, so that no rotation would help.

    Two rows of a spherical cloud in d dimensions meet at a mean squared cosine of 1/d. The fewer
    directions the cloud really fills, the larger that is.
    """
    sample = A[:: 1 + len(A) // 256].astype(np.float64)
    sample = sample[1::2] - sample[:-1:2]  # drops the mean, which costs only one more product
    products = sample @ sample.T
    lengths = products.diagonal()  # squared, as are the two sums below, over all pairs of rows
    overlap = (products * products).sum() - lengths @ lengths
    most_overlap = lengths.sum() ** 2 - lengths @ lengths
    return bool(overlap * A.shape[1] <= 2 * most_overlap)
