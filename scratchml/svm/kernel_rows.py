"""The n × n kernel matrix of the training rows, computed piece by piece as the solver asks.

All of it would take 8n² bytes, 29 GB for 60,000 rows. The solver needs only small square blocks
and weighted sums of rows. Both are computed on the device, and handed to the host.
"""

import math

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.numerics.kernels import Points, kernel_blocks, kernel_matrix

MANY_FEATURES = 32  # with fewer, computing a row again is as quick as storing and fetching it


class KernelRows:
    def __init__(self, points: Points, cache_bytes: float) -> None:
        self.points = points
        self.xp = array_module(points.lifted)
        self.n, width = points.lifted.shape
        self.capacity = min(self.n, int(cache_bytes / 8 / self.n)) if width > MANY_FEATURES else 0
        self.cache: Array = None  # (capacity, n), filled from the top
        self.slots = np.full(self.n, -1)  # where each row is in the cache
        self.used = 0

    def block(self, rows: np.ndarray) -> np.ndarray:
        """K[rows][:, rows]."""
        chosen = self.points.take(self.xp.asarray(rows))
        return _finite(to_host(kernel_matrix(chosen, chosen)))

    def weighted_sum(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """weights @ K[rows]."""
        xp, points = self.xp, self.points
        if points.kernel.name == "linear":  # w(XXᵀ) = (wX)Xᵀ, and no row of K is needed
            u = points.lifted[:, :-2]
            total = u @ (xp.asarray(weights) @ u[xp.asarray(rows)])
        elif len(rows) <= self.capacity:
            self._fetch(rows)
            by_slot = np.bincount(self.slots[rows], weights, minlength=self.used)
            total = xp.asarray(by_slot) @ self.cache[: self.used]
        else:
            chosen, factors = points.take(xp.asarray(rows)), xp.asarray(weights)
            total = xp.zeros(self.n)
            for part in kernel_blocks(self.n, chosen):
                total[part] = kernel_matrix(chosen, points.take(part)).T @ factors
        return _finite(to_host(total))

    def _fetch(self, rows: np.ndarray) -> None:
        """Have these rows in the cache. When it is full, it starts again from empty."""
        if self.cache is None:
            self.cache = self.xp.empty((self.capacity, self.n))
        missing = rows[self.slots[rows] < 0]
        if self.used + len(missing) > self.capacity:
            self.slots[:], self.used, missing = -1, 0, rows
        start, self.used = self.used, self.used + len(missing)
        self.slots[missing] = np.arange(start, self.used)
        new = self.points.take(self.xp.asarray(missing))
        self.cache[start : self.used] = kernel_matrix(new, self.points)


def _finite(values: np.ndarray) -> np.ndarray:
    if not math.isfinite(values.sum()):
        raise ValueError(
            "The kernel overflows on this data: its values are not finite. "
            "Scale the features with StandardScaler, or lower gamma or degree."
        )
    return values
