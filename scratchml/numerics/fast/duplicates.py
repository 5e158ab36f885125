"""Finding repeated rows, which tables of ages, ratings and categories are full of.

Sorting by a fingerprint, a weighted sum of the features, brings copies together in O(n log n).
"""

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import row_blocks


class Copies:
    """The rows of X in an `order` that puts copies together, and a `group` number for each."""

    def __init__(self, X: Array) -> None:
        xp = self.xp = array_module(X)
        n, d = X.shape
        self.order, self.group = xp.arange(n), xp.arange(n)

        # A few features are enough to see that a table of images has no repeats to speak of.
        for features in (X[:, :: 1 + d // 32], X):
            weights = xp.sin(xp.arange(1.0, features.shape[1] + 1) ** 2)  # any unrelated numbers
            fingerprint = xp.einsum("ij,j->i", features, weights)
            ordered = xp.sort(fingerprint)
            if int((ordered[1:] == ordered[:-1]).sum()) < n / 10:
                return

        # Different rows can share a fingerprint, so compare each row with the one before it.
        self.order = xp.argsort(fingerprint, kind="stable")
        differs = xp.empty(n - 1, xp.bool_)
        for block in row_blocks(n - 1, 16 * d, xp):
            rows = X.take(self.order[block.start : block.stop + 1], axis=0)
            differs[block] = (rows[1:] != rows[:-1]).any(axis=1)
        self.group[1:] = differs.cumsum()

    def first(self, k: int) -> Array:
        """The row numbers that are left when each row keeps its first k copies, in order."""
        return self.xp.sort(self.order[self._is_among_first(k)])

    def distinct(self) -> tuple[Array, Array]:
        """One row number from each group, and for each row of X its group's place in that list."""
        inverse = self.xp.empty_like(self.group)
        inverse[self.order] = self.group
        return self.order[self._is_among_first(1)], inverse

    def _is_among_first(self, k: int) -> Array:
        is_kept = self.xp.ones(len(self.group), self.xp.bool_)
        is_kept[k:] = self.group[k:] != self.group[:-k]
        return is_kept
