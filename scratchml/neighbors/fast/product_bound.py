"""A bound on Euclidean distances from one matrix product, for shortlist.py.

    ‖q − x‖² = ‖q‖² + (‖x‖² − 2·q·x) = ‖q‖² + score

With ‖x‖² stored as one more column of x, the score is the dot product (−2q, 1)·(x, ‖x‖²), and one
float32 matrix product scores every row for a whole block of queries.

The formula is treacherous: far from the origin it subtracts huge, nearly equal numbers, and
rounding is all that is left. Moving the origin into the data helps but is no cure, as the data may
be two tight clusters far apart. So `limit` adds the most that rounding can have done.
"""

import functools

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.numerics.blocks import MIB, row_blocks

FAR = 1e15  # coordinates are clipped here, so that their squares fit float32


class ProductBound:
    def __init__(self, X: Array, p: float, dtype: type) -> None:
        self.xp = array_module(X)
        self.X, self.dtype = X, dtype
        n_columns = X.shape[1]
        centre, self.scale = _centre_and_scale(X, np.result_type(X.dtype, dtype))
        self.centre = move(centre, self.xp)
        # Most data is near the origin and of moderate size already, and is spared the work.
        self.moves = np.abs(centre).max() * self.scale > 2 or not 1e-6 < self.scale < 1e6
        if not self.moves:
            self.scale = 1.0
        # The bound serves other p too: the Euclidean distance is at most this many times longer.
        self.stretch = n_columns ** max(0.0, 1 / 2 - 1 / p)
        self.least_queries = min(n_columns + 16, 128)
        # float32 has a cheap successor, float64. After that, every row must be measured.
        self.tolerated_share = 1 / 128 if dtype is np.float32 else 1 / 8

    @functools.cached_property
    def table(self) -> Array:
        """Built on first use, since projection.py never needs it whole."""
        return self.with_norms()

    def scores(self, Q: Array, n_places: int) -> Array:
        scores = self.xp.empty((n_places, len(Q)), self.dtype)
        self.xp.matmul(self.table, self.factors(Q).T, out=scores[: len(self.table)])
        return scores

    def with_norms(self, chosen: Array | None = None) -> Array:
        """The rows (x, ‖x‖²): all of them, or those with the `chosen` numbers."""
        n_rows, n_columns = len(self.X if chosen is None else chosen), self.X.shape[1]
        table = self.xp.empty((n_rows, n_columns + 1), self.dtype)
        for block in row_blocks(n_rows, 8 * n_columns, self.xp, MIB // 2):
            rows = self.X[block if chosen is None else chosen[block]]
            table[block, :-1] = x = self.centred(rows)
            table[block, -1] = self.xp.einsum("ij,ij->i", x, x)
        return table

    def factors(self, Q: Array) -> Array:
        """The rows (−2q, 1)."""
        ones = self.xp.ones((len(Q), 1), self.dtype)
        return self.xp.concatenate([-2 * self.centred(Q), ones], axis=1)

    def limit(self, Q: Array, radius: Array) -> Array:
        """What a row within `radius` scores at most: radius² − ‖q‖², plus rounding.

        Rounding changes a dot product a·b of d terms by less than d·ε·‖a‖·‖b‖. Only rows within
        the radius matter, and for those ‖q‖ + ‖x‖ ≤ 2‖q‖ + radius, the `size` below. An outlier
        elsewhere in the table therefore does no harm.
        """
        q = self.centred(Q)
        squared_length = self.xp.einsum("ij,ij->i", q, q).astype(self.xp.float64)
        radius = radius * self.scale * self.stretch
        size = 2 * self.xp.sqrt(squared_length) + radius + 1 / FAR  # the last term covers underflow
        n_roundings = q.shape[1] + 16  # the dot product's, and those of centring and scaling
        rounding = n_roundings * float(np.finfo(self.dtype).eps) * size**2
        return (radius**2 - squared_length + rounding).astype(self.dtype)

    def centred(self, rows: Array) -> Array:
        """Moved, scaled and clipped. Clipping only shortens distances, so the bound holds."""
        if self.moves:
            rows = rows - self.centre
            rows *= self.scale
        rows = rows.astype(self.dtype, copy=not self.moves)
        return rows.clip(-FAR, FAR, out=rows)


def _centre_and_scale(X: Array, dtype: np.dtype) -> tuple[np.ndarray, float]:
    """An origin amid the rows, and a factor that brings a typical row to about 1 from it.

    Both are medians of a small sample, taken on the host. One outlier would ruin a mean.
    """
    sample = to_host(X[:: max(1, len(X) // 24)]).astype(dtype)
    centre = np.sort(sample, axis=0)[len(sample) // 2]
    spreads = np.sort(np.abs(sample - centre).max(axis=1))
    typical = float(spreads[len(sample) // 2] or spreads[-1] or 1)
    largest = float(np.finfo(dtype).max)
    # The factor must fit the dtype, and a gap that overflows must be one that is clipped anyway.
    return centre, min(max(1 / typical, 2 * FAR / largest), largest)
