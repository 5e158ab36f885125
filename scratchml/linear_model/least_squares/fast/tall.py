"""A table of d + 1 rows that has the same least-squares solution as a tall one.

‖Aw − y‖² depends on the rows only through AᵀA, Aᵀy and yᵀy. So any R and z with RᵀR = AᵀA,
Rᵀz = Aᵀy and zᵀz = yᵀy can stand in for A and y, whatever the penalty. A QR factorization gives
them, but a square root of AᵀA is several times faster, and needs no copy of the table.

If AᵀA is ill-conditioned, its small eigenvalues are lost to rounding. Its eigenvectors still show
where those directions lie. On those axes each is a column of its own, and a second pass measures it
at its own scale (the idea of CholeskyQR2: Fukaya and others, 2014).
"""

from scratchml.backend import Array, array_module
from scratchml.linear_model.least_squares.normal_equations import ILL_CONDITIONED
from scratchml.numerics.gram import gram_by_blocks


def fewer_rows(
    X: Array, Y: Array, weights: Array | None, centre: bool, alpha: float
) -> tuple[Array, Array, Array] | None:
    """The mean of X, R and Z. None if the squares of some column overflow or vanish."""
    xp = array_module(X)
    mean, gram, cross = gram_by_blocks(X, Y, weights, centre)
    squares = gram.diagonal()
    if not ((squares < 1e300) & ((squares > 1e-280) | ~cross.any(axis=1))).all():
        return None

    values, V, size = _scaled_eigenpairs(gram)
    R, Z = _from_eigenpairs(values, V, size, cross)
    if (values[0] < ILL_CONDITIONED) & (alpha < ILL_CONDITIONED * squares.max()):
        axes = V / xp.where(size > 0, size, xp.inf)[:, None]
        _, gram, cross = gram_by_blocks(X, Y, weights, centre, axes)
        R, Z = square_root(gram, cross)
        R = R @ V.T * size

    # One more row holds the part of y that no w can explain.
    y_squares = xp.einsum("ij,ij->j", Y, Y if weights is None else Y * weights[:, None])
    rest = xp.sqrt(xp.maximum(y_squares - (Z * Z).sum(axis=0), 0))
    return mean, xp.concatenate([R, xp.zeros((1, len(R)))]), xp.concatenate([Z, rest[None]])


def square_root(gram: Array, cross: Array) -> tuple[Array, Array]:
    """An R and a Z with RᵀR = gram and RᵀZ = cross."""
    return _from_eigenpairs(*_scaled_eigenpairs(gram), cross)


def _scaled_eigenpairs(gram: Array) -> tuple[Array, Array, Array]:
    """The eigenvalues and eigenvectors once each column has length 1, and the lengths it had."""
    xp = array_module(gram)
    size = xp.sqrt(abs(gram.diagonal()))
    divisor = xp.where(size > 0, size, xp.inf)
    scaled = gram / divisor / divisor[:, None]
    xp.fill_diagonal(scaled, 1)  # so that a constant column does not pass for a collinear one
    return *xp.linalg.eigh(scaled), size


def _from_eigenpairs(values: Array, V: Array, size: Array, cross: Array) -> tuple[Array, Array]:
    """R = diag(√λ)·Vᵀ·diag(size), and the Z with RᵀZ = cross."""
    xp = array_module(V)
    roots = xp.sqrt(xp.maximum(values, 1e-15))[:, None]
    scaled_cross = cross / xp.where(size > 0, size, xp.inf)[:, None]
    return roots * V.T * size, V.T @ scaled_cross / roots
