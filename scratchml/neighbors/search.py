"""Finding neighbours, by the plain algorithm for small data and by fast/ for large."""

from collections.abc import Iterator

from scratchml.backend import Array, array_module
from scratchml.neighbors.fast import radius as fast_radius
from scratchml.neighbors.fast.index import Index
from scratchml.neighbors.knn import nearest, within
from scratchml.numerics.blocks import row_blocks
from scratchml.numerics.distances import unit_rows
from scratchml.paths import is_large


class Search:
    """A search among the rows X, by the Minkowski distance of power p."""

    def __init__(self, X: Array, p: float) -> None:
        self.X, self.p = X, p
        self.index: Index | None = None  # built by the first large search, and kept

    def nearest(self, Q: Array, k: int) -> tuple[Array, Array]:
        if self._is_large(Q):
            if self.index is None or self.index.max_k < k:
                self.index = Index(self.X, self.p, max_k=2 * k)
            return self.index.nearest(Q, k)

        xp = array_module(Q)
        distances, neighbours = xp.empty((len(Q), k)), xp.empty((len(Q), k), xp.intp)
        for block in self._blocks(Q):
            distances[block], neighbours[block] = nearest(self.X, Q[block], k, self.p)
        return distances, neighbours

    def within(self, Q: Array, radius: float) -> Iterator[tuple[Array, Array, Array]]:
        """The queries, rows and distances of the pairs within `radius`, a block at a time."""
        if self._is_large(Q):
            yield from fast_radius.within(self.X, Q, radius, self.p)
            return
        for block in self._blocks(Q):
            query, row, distance = within(self.X, Q[block], radius, self.p)
            yield query + block.start, row, distance

    def _is_large(self, Q: Array) -> bool:
        """The work is rows × features × queries, and sorting costs as much as 20 more features.

        A few queries count as 100, because the index that they build also serves later ones.
        """
        n, d = self.X.shape
        return is_large(n * (d + 20) * max(len(Q), 100), threshold=2e7)

    def _blocks(self, Q: Array) -> list[slice]:
        """As many queries at a time as keeps the memory in use small."""
        n, d = self.X.shape
        return row_blocks(len(Q), 8 * n * (d + 2), array_module(Q))


class CosineSearch(Search):
    """For rows of length 1, the cosine distance 1 − cos(q, x) is ‖q − x‖² / 2.

    So a Euclidean search finds the same neighbours. A row of zeros counts as perpendicular to every
    other: it gets its length of 1 in an extra column, one for training rows and one for queries.
    """

    def __init__(self, X: Array) -> None:
        super().__init__(directions(X, extra_column=0), p=2)

    def nearest(self, Q: Array, k: int) -> tuple[Array, Array]:
        xp = array_module(Q)
        chords, neighbours = super().nearest(directions(Q, extra_column=1), k)
        is_zero = ~Q.any(axis=1)[:, None]  # at distance 1 from every row, so the first k win
        distances = xp.where(is_zero, 1.0, xp.minimum(chords**2 / 2, 2.0))
        return distances, xp.where(is_zero, xp.arange(k), neighbours)

    def within(self, Q: Array, radius: float) -> Iterator[tuple[Array, Array, Array]]:
        for query, row, chord in super().within(directions(Q, 1), (2 * radius) ** 0.5):
            yield query, row, chord**2 / 2


def directions(X: Array, extra_column: int) -> Array:
    xp = array_module(X)
    return xp.hstack([unit_rows(X), ~X.any(axis=1)[:, None] & (xp.arange(2) == extra_column)])
