"""A few eigenvectors of G = AᵀA by the block Lanczos method (Golub and Van Loan, section 10.3).

Multiplying by G stretches a vector most along the top eigenvectors, so for a random start V they
soon dominate GV, G²V, G³V, ... The power method keeps only the last of these. Lanczos keeps them
all, as an orthonormal basis Q, and takes the best vectors within their span: those of the small
matrix QᵀGQ. It stops when they satisfy Gv = λv to nearly full precision.
"""

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.decomposition.pca import Axes, eigenvectors

SPARE = 8  # vectors beyond those that are wanted, so that a near tie does not slow them down


def suits_lanczos(n: int, d: int, count: int) -> bool:
    """Each vector takes about 60 passes over the table. Forming G takes m, and `eigh` 10·m³."""
    m, size = min(n, d), n * d
    return 0 < count < m / 20 and 60 * (count + SPARE) * size < m * size + 10 * m**3


def top_eigenvectors(A: Array, count: int, divisor: int) -> Axes | None:
    """Those of AᵀA / divisor, or None once a full decomposition would have been cheaper."""
    xp, d = array_module(A), A.shape[1]
    # Any start gives the same answer.
    block = xp.asarray(np.random.default_rng(0).standard_normal((d, count + SPARE)))
    Q = GQ = xp.zeros((d, 0))
    next_check = 4 * block.shape[1]
    while Q.shape[1] < d // 3:
        for _ in range(2):  # the second time removes the rounding errors of the first
            block = xp.linalg.qr(block - Q @ (Q.T @ block))[0]
        Q = xp.concatenate([Q, block], axis=1)
        block = ((block.T @ A.T) @ A).T / divisor
        GQ = xp.concatenate([GQ, block], axis=1)

        if Q.shape[1] >= next_check:
            next_check = Q.shape[1] * 5 // 4
            values, mixes = eigenvectors(Q.T @ GQ)
            values, mixes = values[:count], mixes[:, :count]
            residual = xp.linalg.norm(GQ @ mixes - Q @ mixes * values, axis=0)
            if (residual < 1e-10 * values).all():
                return Axes(values, Q @ mixes)
    return None
