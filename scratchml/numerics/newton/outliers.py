"""Finding the columns that hold a wild value, such as 999999 for "missing".

One such value sets its column's mean and variance, and so hides what the other rows have to say.
We need a measure of spread that it cannot sway. Sort a sample of the column and look at the gaps
between distinct neighbours: a wild value, however often it occurs, makes only one of them large.
So the median gap lies among the ordinary values, and says how far apart those are.
"""

import math

import numpy as np

from scratchml.backend import Array, to_active, to_host

SAMPLE_ROWS, SAMPLE_ENTRIES = 64, 8000  # whichever is more
WILD = 300  # times the ordinary spread. A pixel, from 0 to 255, never gets that far


def find_outliers(X: Array, squares: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """The columns with a wild value, and an ordinary value of each. Both are on the host.

    `squares` is each column's sum of squares, about its mean or about zero. `penalty` is the
    curvature that is left when all of that has faded.
    """
    if squares.max() < 1000 * penalty:  # then the curvature cannot fade by much
        return np.zeros(0, dtype=np.intp), np.zeros(0)
    stride = math.ceil(min(len(X) / SAMPLE_ROWS, X.size / SAMPLE_ENTRIES))
    ordinary, spread, n_gaps = ordinary_values(to_host(X[::stride]))
    # A sample of a mostly blank column may show no ordinary gap. Then we read the whole column.
    is_blank = (n_gaps <= 2) & (np.minimum(spread, np.sqrt(squares)) > math.sqrt(1000 * penalty))
    if stride > 1 and is_blank.any():
        whole = to_host(X[:, to_active(np.flatnonzero(is_blank))])
        ordinary[is_blank], spread[is_blank], _ = ordinary_values(whole)

    # A value too small to dominate its column does no harm, and that usually spares us a pass.
    is_wild = np.sqrt(squares / len(X)) > 5 * spread
    if is_wild.any():
        is_wild &= to_host(X.max(axis=0).astype(np.float64) - X.min(axis=0)) > WILD * spread
    return np.flatnonzero(is_wild), ordinary[is_wild]


@np.errstate(over="ignore")  # a gap that overflows is not the median
def ordinary_values(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each column: an ordinary value, their spread (∞ if it is constant), and how many gaps."""
    columns = rows.T.astype(np.float64, order="C")  # (d, rows)
    columns.sort(axis=1)
    gaps = np.full(columns.shape, np.inf)
    np.subtract(columns[:, 1:], columns[:, :-1], out=gaps[:, :-1])
    gaps[gaps == 0] = np.inf
    n_gaps, each = np.isfinite(gaps).sum(axis=1), np.arange(len(gaps))
    median_gap = np.sort(gaps, axis=1)[each, (n_gaps - 1) // 2]
    spread = median_gap * np.maximum(n_gaps / 4, 1)  # about one standard deviation
    return columns[each, (gaps == median_gap[:, None]).argmax(axis=1)], spread, n_gaps
