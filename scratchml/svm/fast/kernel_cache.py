"""The kernel matrix, computed piece by piece. All of it would take 29 GB for 60,000 rows.

A row of K costs O(n·d), and the same support vectors are asked for round after round. So with many
features rows are kept, up to `cache_size`. With few, computing a row is as quick as fetching it.
"""

from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.svm.fast.rbf_product import FEW_FEATURES, kernel_blocks


class KernelCache:
    """K for the rows X. The device computes it, but row numbers and results are on the host."""

    def __init__(self, kernel: Any, X: Array, n_bytes: float) -> None:
        self.is_linear = getattr(kernel, "name", None) == "linear"
        self.kernel, self.X = kernel, X
        self.xp, (n, d) = array_module(X), X.shape
        capacity = 0 if d <= FEW_FEATURES or self.is_linear else min(n, int(n_bytes / 8 / n))
        self.cache, self.used = self.xp.empty((capacity, n)), 0  # filled from the top
        self.slots = np.full(n, -1)  # each row's line in the cache, if it has one

    def block(self, rows: np.ndarray) -> np.ndarray:
        """K[rows][:, rows]. K is symmetric, so a cached row gives a column of the block too."""
        xp, slots = self.xp, self.slots[rows]
        fresh = self.X[rows[slots < 0]]
        if len(fresh) == len(rows):
            return to_host(self.kernel(fresh, fresh))
        block = self.cache[xp.asarray(slots.clip(0, None))[:, None], xp.asarray(rows)]
        if len(fresh):
            new = xp.asarray(np.flatnonzero(slots < 0))
            lines = block[:, new].T
            lines[:, new] = self.kernel(fresh, fresh)
            block[new] = lines
        return to_host(block)

    def weighted_sum(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """weights @ K[rows]."""
        xp, X = self.xp, self.X
        if self.is_linear:  # w(XXᵀ) = (wX)Xᵀ, and no row of K is needed
            return to_host(X @ (xp.asarray(weights) @ X[rows]))
        if len(rows) <= len(self.cache):
            self._store(rows)
            if len(rows) < self.used / 3:
                return to_host(xp.asarray(weights) @ self.cache[xp.asarray(self.slots[rows])])
            by_slot = np.bincount(self.slots[rows], weights, minlength=self.used)
            return to_host(xp.asarray(by_slot) @ self.cache[: self.used])
        Z, w = X[rows], xp.asarray(weights)
        return to_host(xp.concatenate([w @ self.kernel(Z, X[b]) for b in kernel_blocks(len(X), Z)]))

    def _store(self, rows: np.ndarray) -> None:
        """Have these rows in the cache. When it is full, it starts again from empty."""
        missing = rows[self.slots[rows] < 0]
        if self.used + len(missing) > len(self.cache):
            self.slots[:], self.used, missing = -1, 0, rows
        start, self.used = self.used, self.used + len(missing)
        self.slots[missing] = np.arange(start, self.used)
        fresh = self.cache[start : self.used]
        for block in kernel_blocks(len(missing), self.X):
            fresh[block] = self.kernel(self.X[missing[block]], self.X)
