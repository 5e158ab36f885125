"""The gradient as two forces, with no n × n table:

    ∂KL/∂yᵢ / 4 = Σⱼ pᵢⱼ·wᵢⱼ·(yᵢ − yⱼ) − Σⱼ wᵢⱼ²·(yᵢ − yⱼ) / Σ w

The attraction is summed over the listed neighbours, since p is zero elsewhere. The repulsion is
between all pairs. It is summed in float32, a tile at a time so that the tile stays in the cache,
and a tile above the diagonal serves for its mirror image too. The time is still O(n²).
"""

import numpy as np

from scratchml.backend import Array, array_module


class Forces:
    """Stands in for `tsne.Divergence`."""

    def __init__(self, conditional: Array, neighbours: Array) -> None:
        xp = self.xp = array_module(conditional)
        n, k = neighbours.shape
        i, j = xp.arange(n, dtype=np.int64).repeat(k), neighbours.ravel()

        # Each pair once, in the order of its first row.
        pairs, place = xp.unique(xp.minimum(i, j) * n + xp.maximum(i, j), return_inverse=True)
        self.i, self.j = (pairs // n).astype(np.intp), (pairs % n).astype(np.intp)
        self.p = xp.bincount(place, weights=conditional.ravel()) / (2 * n)

    def value(self, Y: Array) -> float:
        q = self._neighbours(Y)[1] / self._repulsion(Y)[1]
        return float(2 * self.p @ self.xp.log(self.xp.maximum(self.p, 1e-300) / q))

    def gradient(self, Y: Array, exaggeration: float = 1) -> Array:
        xp, n = self.xp, len(Y)
        gaps, w = self._neighbours(Y)
        gaps *= self.p * w
        attraction = [xp.bincount(self.i, gap, n) - xp.bincount(self.j, gap, n) for gap in gaps]
        repulsion, total = self._repulsion(Y)
        return 4 * (exaggeration * xp.stack(attraction, axis=1) - repulsion / total)

    def _neighbours(self, Y: Array) -> tuple[Array, Array]:
        """yᵢ − yⱼ, as (dimensions, pairs), and wᵢⱼ."""
        Y = self.xp.ascontiguousarray(Y.T)
        gaps = Y.take(self.i, axis=1)
        gaps -= Y.take(self.j, axis=1)
        return gaps, 1 / (1 + self.xp.einsum("dp,dp->p", gaps, gaps))

    def _repulsion(self, Y: Array) -> tuple[Array, Array]:
        """Σⱼ wᵢⱼ²·(yᵢ − yⱼ) for each point, and Σ w over all pairs."""
        xp, n = self.xp, len(Y)
        y, ones = (Y - Y.mean(axis=0)).astype(np.float32), xp.ones((n, 1), np.float32)
        norms = (y * y).sum(axis=1, keepdims=True)

        # 1 + ‖yᵢ − yⱼ‖² = (yᵢ, 1, ‖yᵢ‖²)·(−2yⱼ, 1 + ‖yⱼ‖², 1)
        left, right = xp.hstack([y, ones, norms]), xp.hstack([-2 * y, 1 + norms, ones])
        sums, total = xp.zeros(left.shape), xp.zeros(())  # Σⱼ wᵢⱼ²·(yⱼ, 1, ‖yⱼ‖²), and Σ w
        side = 384 if xp is np else 8192
        tiles = [slice(start, start + side) for start in range(0, n, side)]
        for t, rows in enumerate(tiles):
            for columns in tiles[t:]:
                W = left[rows] @ right[columns].T
                xp.divide(1, W, out=W)
                if rows == columns:
                    xp.fill_diagonal(W, 0)
                total += (W @ ones[columns]).sum() * (1 if rows == columns else 2)
                W *= W
                sums[rows] += W @ left[columns]
                if rows != columns:
                    sums[columns] += W.T @ left[rows]
        return sums[:, -2:-1] * y - sums[:, :-2], total
