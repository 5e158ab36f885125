"""Finding neighbours, by the plain algorithm for small data and by fast/ for large."""

import math

from scratchml.backend import Array, array_module
from scratchml.neighbors.fast.index import Index
from scratchml.neighbors.knn import nearest
from scratchml.numerics.blocks import row_blocks
from scratchml.numerics.distances import unit_rows
from scratchml.paths import is_large

POWERS = {"euclidean": 2, "l2": 2, "manhattan": 1, "l1": 1, "cityblock": 1, "chebyshev": math.inf}


class Search:
    """A search among the rows X, by the Minkowski distance of power p."""

    def __init__(self, X: Array, p: float) -> None:
        self.X, self.p = X, p
        self.index: Index | None = None  # built by the first large search, and kept

    def nearest(self, Q: Array, k: int) -> tuple[Array, Array]:
        xp, (n, d) = array_module(Q), self.X.shape

        # Sorting costs as much as 20 features. A lone query counts as 100, since more will follow.
        if is_large(n * (d + 20) * max(len(Q), 100), threshold=2e7):
            if self.index is None or self.index.max_k < k:
                self.index = Index(self.X, self.p, max_k=2 * k)
            return self.index.nearest(Q, k)

        distances, neighbours = xp.empty((len(Q), k)), xp.empty((len(Q), k), xp.intp)
        for block in row_blocks(len(Q), 8 * n * (d + 2), xp):  # to bound the memory in use
            distances[block], neighbours[block] = nearest(self.X, Q[block], k, self.p)
        return distances, neighbours


class CosineSearch(Search):
    """For rows of length 1, the cosine distance 1 − cos(q, x) is ‖q − x‖² / 2.

    So a Euclidean search finds the same neighbours. A row of zeros counts as perpendicular to every
    other: it is given a length of 1 in an extra column, where all other rows have 0.
    """

    def __init__(self, X: Array) -> None:
        super().__init__(array_module(X).hstack([unit_rows(X), ~X.any(axis=1)[:, None]]), p=2)

    def nearest(self, Q: Array, k: int) -> tuple[Array, Array]:
        xp = array_module(Q)
        chords, neighbours = super().nearest(xp.hstack([unit_rows(Q), xp.zeros((len(Q), 1))]), k)
        is_zero = ~Q.any(axis=1)[:, None]  # at distance 1 from every row, so the first k win
        distances = xp.where(is_zero, 1.0, xp.minimum(chords**2 / 2, 2.0))
        return distances, xp.where(is_zero, xp.arange(k), neighbours)
