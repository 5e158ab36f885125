"""Least squares by the singular value decomposition (Golub and Van Loan, section 5.5).

When columns are collinear, as a temperature in °C and in K are, many w fit equally well and XᵀX has
no inverse. When they are nearly so, as x, x² and x³ are, forming XᵀX loses the digits that tell
them apart. The SVD never forms it. It gives the pseudo-inverse, which picks the shortest w.

Rounding leaves no singular value at exactly zero, so how small is zero? The usual answer, small
beside the largest, throws away a good column for being in small units. Here each column is measured
in units of its own rounding error. Then s ≤ 1 is noise, whatever the units were.
"""

from scratchml.backend import Array, array_module


def solve_by_svd(X: Array, y: Array, alpha: float = 0.0, noise: Array = 0.0) -> tuple[Array, int]:
    """The shortest w that minimises ‖Xw − y‖² + α‖w‖², and the rank of the equations."""
    xp, (n, d) = array_module(X), X.shape
    noise = noise + xp.zeros(d)
    if d > max(n, 200):  # the shortest w is a mix of the rows, so n unknowns are enough
        order = xp.argsort(-abs(X).max(axis=0))  # large columns first, or they swamp the small
        Q = xp.linalg.qr(X.T[order])[0][xp.argsort(order)]
        noise = (noise + 1e-13 * xp.linalg.norm(X, axis=0)) * (d / n) ** 0.5
        u, rank = solve_by_svd(X @ Q, y, alpha, xp.linalg.norm(Q.T * noise, axis=1))
        return Q @ u, rank
    if alpha:  # the penalty is d more equations, √α·w = 0
        X = xp.concatenate([X, alpha**0.5 * xp.eye(d)])
        y = xp.concatenate([y, xp.zeros((d, *y.shape[1:]))])

    length = xp.linalg.norm(X, axis=0)
    # With more columns than rows, their errors have to share directions, and so add up.
    unit = xp.where(length > 0, noise + 1e-13 * length, 1) * max(1, d / len(X)) ** 0.5

    # X = U·diag(s)·Vᵀ,  w = V·diag(1/s)·Uᵀy,  leaving out each direction whose s is zero
    U, s, Vt = xp.linalg.svd(X / unit, full_matrices=len(X) < d)
    rank = int((s > 1).sum())
    inverse = Vt[:rank].T / s[:rank] * (length > 0)[:, None]
    w = inverse / unit[:, None] @ (U[:, :rank].T @ y)
    if rank in (0, int(xp.count_nonzero(length))):
        return w, rank

    # The other directions form the null space N. The shortest w has no part in it: w ← w − NN⁺w
    N = _with_exact_zeros(Vt[rank:].T, error=xp.linalg.norm(inverse, axis=1)) / unit[:, None]
    N /= xp.maximum(abs(N).max(axis=0), 1e-300)
    spare = N @ (xp.linalg.pinv(N) @ w)
    # High powers of x only nearly cancel. There the move spoils the fit, which comes first.
    allowed = 1e-7 * xp.linalg.norm(y, axis=0) + 10 * xp.linalg.norm(w.T * unit, axis=-1)
    return w - spare * (xp.linalg.norm(X @ spare, axis=0) <= allowed), rank


def _with_exact_zeros(N: Array, error: Array) -> Array:
    """Another basis of the null space, with 0 for the columns that take no part in each vector.

    A stray 1e-16 would grow huge on the way back to the units of a small column. The SVD blends
    unrelated sets of collinear columns. The eigenvectors of any weighting of the columns part them.
    """
    xp = array_module(N)
    N = N @ xp.linalg.eigh(N.T * xp.sqrt(xp.arange(len(N))) @ N)[1]
    return xp.where(abs(N) > error[:, None], N, 0)


def truncated_solution(X: Array, y: Array, rank: int) -> Array:
    """The w that uses only the `rank` directions with the largest singular values."""
    U, s, Vt = array_module(X).linalg.svd(X, full_matrices=False)
    return Vt[:rank].T @ ((U[:, :rank] / s[:rank]).T @ y)
