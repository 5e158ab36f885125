"""The n × n kernel matrix of the training rows, computed piece by piece as the solver asks.

All of it would take 8n² bytes, 29 GB for 60,000 rows. The solver needs only small square blocks
and weighted sums of rows. Both are computed on the device, and handed to the host.

A row of K costs O(n·d), and the same support vectors are asked for round after round. So with many
features rows are kept, up to `cache_size`. With few, computing a row is as quick as fetching it.
"""

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.numerics.kernels import FEW_FEATURES, Points, finite, kernel_blocks, kernel_matrix


class KernelRows:
    """K, for the rows in `points`. Row numbers and results are host arrays.

    >>> from scratchml.numerics.kernels import Kernel, prepare
    >>> K = KernelRows(prepare(np.array([[1.0], [2.0], [3.0]]), Kernel("poly", degree=2)), 1e6)
    >>> K.block(np.array([0, 2])).tolist()
    [[1.0, 9.0], [9.0, 81.0]]
    """

    def __init__(self, points: Points, cache_bytes: float) -> None:
        self.points = points
        self.xp = array_module(points.lifted)
        self.n, width = points.lifted.shape
        self.capacity = 0 if width <= FEW_FEATURES else min(self.n, int(cache_bytes / 8 / self.n))
        self.cache: Array = None  # (capacity, n), filled from the top
        self.slots = np.full(self.n, -1)  # each row's line in the cache, if it has one
        self.used = 0

    def block(self, rows: np.ndarray) -> np.ndarray:
        """K[rows][:, rows]. K is symmetric, so a cached row gives a column of the block too."""
        if self.used == 0:
            return whole_matrix(self.points.take(rows))
        xp, slots = self.xp, self.slots[rows]
        block = self.cache[xp.asarray(slots.clip(0, None))[:, None], xp.asarray(rows)]
        new = xp.asarray((slots < 0).nonzero()[0])  # whose lines of the block are not yet right
        fresh = self.points.take(rows[slots < 0])
        lines = block[:, new].T
        lines[:, new] = kernel_matrix(fresh, fresh)
        block[new] = lines
        return finite(to_host(block))

    def weighted_sum(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """weights @ K[rows]."""
        xp, points = self.xp, self.points
        if points.kernel.name == "linear":  # w(XXᵀ) = (wX)Xᵀ, and no row of K is needed
            total = points.u @ (xp.asarray(weights) @ points.take(rows).u)
        elif len(rows) <= self.capacity:
            self._store(rows)
            by_slot = np.bincount(self.slots[rows], weights, minlength=self.used)
            total = xp.asarray(by_slot) @ self.cache[: self.used]
        else:
            chosen, factors, total = points.take(rows), xp.asarray(weights), xp.empty(self.n)
            for columns in kernel_blocks(self.n, chosen):
                total[columns] = factors @ kernel_matrix(chosen, points.take(columns))
        return finite(to_host(total))

    def _store(self, rows: np.ndarray) -> None:
        """Have these rows in the cache. When it is full, it starts again from empty."""
        if self.cache is None:
            self.cache = self.xp.empty((self.capacity, self.n))
        missing = rows[self.slots[rows] < 0]
        if self.used + len(missing) > self.capacity:
            self.slots[:], self.used, missing = -1, 0, rows
        start, self.used = self.used, self.used + len(missing)
        self.slots[missing] = np.arange(start, self.used)
        kernel_matrix(self.points.take(missing), self.points, out=self.cache[start : self.used])


def whole_matrix(points: Points) -> np.ndarray:
    """All of K, on the host."""
    return finite(to_host(kernel_matrix(points, points)))
