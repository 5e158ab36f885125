"""Squared Euclidean distances from one matrix product.

    ‖a − b‖² = ‖a‖² − 2·a·b + ‖b‖²

Where a and b are close together and far from the origin, this subtracts nearly equal numbers and
leaves only rounding error. So the origin is moved into the data, and the pairs that still lose over
six of their digits are measured directly.
"""

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.moments import typical_row


class Products:
    """The rows A, prepared once for any number of calls."""

    def __init__(self, A: Array, is_centred: bool = False) -> None:
        self.xp, self.A = array_module(A), A
        self.origin = 0.0 if is_centred else typical_row(A).astype(np.float64)
        self.centred = A if is_centred else A - self.origin
        self.norms = self.xp.einsum("ij,ij->i", self.centred, self.centred)

    def squared_distances(self, B: Array) -> Array:
        """From each row of B to each row of A: (len(B), len(A))."""
        D = self.xp.empty((len(B), len(self.A)))
        for block in row_blocks(len(B), 8 * max(B.shape[1], len(self.A) // 64), self.xp, MIB):
            self._fill(D[block], B[block])
        return D

    def _fill(self, D: Array, B: Array) -> None:
        xp, centred = self.xp, B - self.origin
        norms = xp.einsum("ij,ij->i", centred, centred)[:, None]
        centred *= -2
        xp.matmul(centred, self.centred.T, out=D)
        D += norms
        D += self.norms
        inexact = xp.flatnonzero(1e-6 * norms >= D)
        for block in row_blocks(len(inexact), 8 * B.shape[1], xp, MIB):
            pairs = inexact[block]
            b, a = B.take(pairs // len(self.A), axis=0), self.A.take(pairs % len(self.A), axis=0)
            D.ravel()[pairs] = xp.square(xp.subtract(a, b, dtype=np.float64)).sum(axis=1)
