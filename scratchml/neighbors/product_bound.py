"""A bound on Euclidean distances from one matrix product, for shortlist.py.

    ‖q − x‖² = ‖q‖² + (‖x‖² − 2·q·x) = ‖q‖² + score

With ‖x‖² stored as one more column of x, the score is the dot product (−2q, 1)·(x, ‖x‖²), and one
float32 matrix product scores every row for a whole block of queries.

The formula is treacherous: far from the origin it subtracts huge, nearly equal numbers, and
rounding is all that is left. Moving the origin into the data helps but is no cure, as the data may
be two tight clusters far apart. So `limit` adds the most that rounding can have done.

The score may come from any *sketch* of the rows that never stretches a distance. Images vary mostly
along a few hundred directions, and their shadows on those axes cost a third as much to multiply.
"""

import math

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.numerics.blocks import MIB, row_blocks

FAR = 1e15  # coordinates are clipped here, so that their squares fit float32


class ProductBound:
    tolerated_share = 1 / 128

    def __init__(self, points: Array, p: float, dtype: type, project: bool = False) -> None:
        xp = self.xp = array_module(points)
        n_rows, n_columns = points.shape
        self.dtype = dtype
        # For other p than 2, a distance is at most this many times longer in Euclidean terms.
        self.stretch = n_columns ** max(0.0, 1 / 2 - 1 / p)

        centre, self.scale = _centre_and_scale(points, np.result_type(points.dtype, dtype))
        self.centre = move(centre, xp)
        self.axes = None
        if project:
            self.axes = _main_axes(self._centred(points[:: max(1, n_rows // 2000)]))
        self.width = n_columns if self.axes is None else self.axes.shape[1]
        self.least_queries = min(max(16, self.width), 128)

        self.sketch = xp.empty((n_rows, self.width + 1), dtype)
        for block in row_blocks(n_rows, 4 * n_columns, xp, MIB):
            x = self._projected(self._centred(points[block]))
            self.sketch[block, :-1] = x
            self.sketch[block, -1] = xp.einsum("ij,ij->i", x, x)

    def score(self, queries: Array, out: Array) -> None:
        q = self._projected(self._centred(queries))
        ones = self.xp.ones((len(q), 1), self.dtype)
        self.xp.matmul(self.xp.concatenate([-2 * q, ones], axis=1), self.sketch.T, out=out)

    def limit(self, queries: Array, radius: Array) -> Array:
        """What a row within `radius` scores at most: radius² − ‖q‖², plus rounding.

        Rounding changes a dot product a·b of d terms by less than d·ε·‖a‖·‖b‖. Only rows within
        the radius matter, and for those ‖q‖ + ‖x‖ ≤ 2‖q‖ + radius, the `size` below. A wild row
        elsewhere in the table therefore does no harm.
        """
        centred = self._centred(queries)
        radius = radius * self.scale * self.stretch
        size = 2 * self.xp.sqrt(_squared_lengths(centred)) + radius + 1 / FAR
        epsilon = float(np.finfo(self.dtype).eps)

        # Each coordinate of a sketch is itself rounded, and is a dot product if there are axes.
        n_roundings = 4 if self.axes is None else len(self.axes) * math.sqrt(self.width)
        radius += n_roundings * epsilon * size
        rounding = (self.width + 8) * epsilon * size**2
        return radius**2 - _squared_lengths(self._projected(centred)) + rounding

    def _centred(self, rows: Array) -> Array:
        gaps = rows - self.centre
        gaps *= self.scale
        return gaps.clip(-FAR, FAR, out=gaps).astype(self.dtype, copy=False)

    def _projected(self, centred: Array) -> Array:
        return centred if self.axes is None else centred @ self.axes


def _squared_lengths(rows: Array) -> Array:
    xp = array_module(rows)
    return xp.square(rows, dtype=xp.float64).sum(axis=1)


def _centre_and_scale(points: Array, dtype: np.dtype) -> tuple[np.ndarray, float]:
    """An origin amid the rows, and a factor that brings a typical row to about 1 from it.

    Both are medians of a small sample, taken on the host. One sentinel would ruin a mean.
    """
    sample = to_host(points[:: max(1, len(points) // 64)]).astype(dtype)
    centre = np.sort(sample, axis=0)[len(sample) // 2]
    spreads = np.sort(np.abs(sample - centre).max(axis=1))
    typical = float(spreads[len(sample) // 2] or spreads[-1] or 1)
    largest = float(np.finfo(dtype).max)
    # The factor must fit the dtype, and a gap that overflows must be one that is clipped anyway.
    return centre, min(max(1 / typical, 2 * FAR / largest), largest)


def _main_axes(sample: Array) -> Array | None:
    """Orthonormal axes (columns, fewer) that hold nearly all of the rows' spread, if there are any.

    One step of power iteration from some of the rows comes close enough to the principal axes.
    """
    xp = array_module(sample)
    n_axes = min(sample.shape[1] // 3, 256)
    sample = sample / xp.maximum(xp.linalg.norm(sample, axis=1, keepdims=True), 1e-6)  # equal votes
    axes, _ = xp.linalg.qr(sample.T @ (sample @ sample[:: len(sample) // n_axes][:n_axes].T))
    kept = _squared_lengths(sample @ axes).sum() / _squared_lengths(sample).sum()
    return axes if kept > 0.9 else None
