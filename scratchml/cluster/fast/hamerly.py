"""Lloyd's rounds, measuring only the rows that may have changed cluster (Hamerly, 2010).

A row's *margin* is how much farther its second nearest centre is than its nearest. By the triangle
inequality, a round shrinks it by at most the move of the row's own centre plus the largest move of
any. While it stays above zero, the row keeps its cluster. After the first rounds, most rows do.

The other rows are scored by a float32 product, whose rounding error is taken off the margin. A row
with no margin left is assigned as kmeans.py assigns it. The clusters' sums are kept from round to
round, and corrected for the rows that moved.
"""

from collections.abc import Iterator

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.cluster.kmeans import Round, assign, means
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.distances import minkowski


class Hamerly:
    """The centred rows X with weights w, prepared once for any number of starts."""

    def __init__(self, X: Array, w: Array) -> None:
        xp = self.xp = array_module(X)
        self.X, self.w = X, w
        norms = xp.einsum("ij,ij->i", X, X)
        self.unit = float(norms.max()) ** 0.5 or 1.0  # in which no square overflows float32
        self.norms = (norms / self.unit**2).astype(np.float32)
        self.rows = xp.empty(X.shape, np.float32)
        for block in row_blocks(len(X), 8 * X.shape[1], xp, MIB):
            self.rows[block] = X[block] * (1 / self.unit)

    def lloyd(self, centres: Array) -> Iterator[Round]:
        xp, X, w, k = self.xp, self.X, self.w, len(centres)
        labels, margin = xp.full(len(X), -1), xp.zeros(len(X), np.float32)
        sums, sizes, clusters = xp.zeros(centres.shape), xp.zeros((k, 1)), xp.arange(k)[:, None]
        while True:
            unsure = xp.flatnonzero(~(margin > 0))
            before, labels = labels, labels.copy()
            for block in row_blocks(len(unsure), 4 * (X.shape[1] + 2 * k), xp, MIB):
                rows = unsure[block]
                labels[rows], margin[rows] = self._assign(rows, centres)

            moved = xp.flatnonzero(labels != before)
            for block in row_blocks(len(moved), 8 * (X.shape[1] + k), xp, MIB):
                rows = moved[block]
                change = w[rows] * (labels[rows] == clusters) - w[rows] * (before[rows] == clusters)
                sums += change @ X.take(rows, axis=0)
                sizes += change.sum(axis=1, keepdims=True)
            is_doubtful = sizes.min() < 1e-9 * sizes.max()  # a cluster may be empty
            new = means(X, labels, w, centres) if is_doubtful else sums / sizes

            moves = (minkowski(new, centres) / self.unit * 1.001).astype(np.float32)
            margin -= (moves + moves.max()).take(labels)
            centres = new
            yield Round(labels, centres)

    @np.errstate(all="ignore")
    def _assign(self, rows: Array, centres: Array) -> tuple[Array, Array]:
        """These rows' clusters, and a lower bound on their margins."""
        xp, mu = self.xp, (centres / self.unit).astype(np.float32)
        norms, mu_norms = self.norms.take(rows), (mu * mu).sum(axis=1)

        # ‖x − μ‖² − ‖x‖² = ‖μ‖² − 2·x·μ
        scores = (-2 * mu) @ self.rows.take(rows, axis=0).T  # (clusters, rows)
        scores += mu_norms[:, None]
        first = scores.min(axis=0)
        labels = ((scores == first) * xp.arange(len(mu), dtype=np.int32)[:, None]).max(axis=0)
        scores[labels, xp.arange(len(rows))] = xp.inf
        second = scores.min(axis=0)

        error = (mu.shape[1] + 8) * np.finfo(np.float32).eps * (norms + mu_norms.max()) + 1e-30
        margin = xp.sqrt(xp.maximum(second + norms - error, 0)) - xp.sqrt(first + norms + error)
        close = xp.flatnonzero(~(margin > 0))
        if len(close):
            labels[close] = assign(self.X.take(rows[close], axis=0), centres)
        return labels, margin
