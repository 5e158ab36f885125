"""A few of the largest eigenvalues of a large matrix, without paying O(d³) for all of them.

Multiplying by G stretches a vector most along the top eigenvectors, so for a random start V they
soon dominate GV, G²V, G³V, ... The power method keeps only the last of these. The block Lanczos
method keeps them all, as an orthonormal basis Q, and takes the best vectors within their span:
those of the small matrix QᵀGQ. It stops when they satisfy Gv = λv to nearly full precision.

A step costs one product of G with k + 8 vectors. Ten steps are usual when the eigenvalues fall off.
"""

from collections.abc import Callable
from types import ModuleType

import numpy as np

from scratchml.backend import Array, to_host

SPARE = 8  # extra vectors, so that a near tie at the k-th eigenvalue does not slow things down


def worth_iterating(size: int, count: int) -> bool:
    return count > 0 and size >= max(400, 25 * (count + SPARE))


def top_eigenpairs(
    multiply: Callable[[Array], Array], size: int, count: int, xp: ModuleType
) -> tuple[np.ndarray, Array] | None:
    """The `count` largest eigenvalues of G, falling, and their eigenvectors as columns.

    G is positive semi-definite, and `multiply(V)` is GV. The result is None if it has not settled
    by the time that a full decomposition would be cheaper.
    """
    rng = np.random.default_rng(0)  # any start leads to the same answer
    block = xp.asarray(rng.standard_normal((size, count + SPARE)))
    basis = images = xp.zeros((size, 0))  # Q and GQ
    next_check = 4 * block.shape[1]
    while basis.shape[1] < size // 3:
        for _ in range(2):  # the second time removes the rounding errors of the first
            block = xp.linalg.qr(block - basis @ (basis.T @ block))[0]
        basis = xp.concatenate([basis, block], axis=1)
        block = multiply(block)
        images = xp.concatenate([images, block], axis=1)

        if basis.shape[1] >= next_check:
            next_check = basis.shape[1] * 5 // 4
            values, mixes = xp.linalg.eigh(basis.T @ images)
            values, mixes = values[::-1][:count], mixes[:, ::-1][:, :count]
            vectors = basis @ mixes
            misfit = xp.linalg.norm(images @ mixes - vectors * values, axis=0)
            if (misfit < 1e-10 * values).all():
                return to_host(values), vectors
    return None
