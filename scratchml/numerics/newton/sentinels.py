"""Fitting rows that hold a value such as 1e30, which is too wild even for outliers.py.

Beside 1e30 every ordinary term of a score is lost in rounding. But such a row can do only two
things to the weight w that it multiplies, and a value of 1e9 does the same:

    leave it free    w has the sign that puts the row far on its own side, at no loss
    hold it near 0   w·x is a score of ordinary size, so w is too small to matter in other rows

So we shrink the value to about 1e9, and fit. A free weight is then right as it stands, and a held
one must shrink as much as the value did. Last we check the result on the true rows, because some
answers, such as w₁ + w₂ = 1e-30 with w₁ = 0.5, cannot be written in floating point at all.

Ordinary tables cost one look at their largest value. The rest runs on the host.
"""

from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, to_active, to_host
from scratchml.numerics.losses import Loss
from scratchml.numerics.newton.outliers import ordinary_values

TOO_WILD, TAME = 1e12, 1e9  # times the ordinary size of the column's values
LEAST_SIZE = 1e-3  # so that a 1 among rounded zeros, such as sin(π), is no sentinel
HELD = 1e4  # times the largest target: a held weight adds less to the score of a tamed row


class Sentinels(NamedTuple):
    rows: np.ndarray  # (m,): the rows that hold one
    true: np.ndarray  # (m, d)
    tamed: np.ndarray  # (m, d)


@np.errstate(over="ignore")  # a ratio that overflows is beyond every limit
def tame_sentinels(X: Array) -> tuple[Array, Sentinels | None]:
    """The table to fit on, and what was changed in it."""
    if max(float(X.max()), -float(X.min())) < TOO_WILD * LEAST_SIZE:
        return X, None
    largest = np.maximum(to_host(X.max(axis=0)), -to_host(X.min(axis=0)).astype(np.float64))
    columns = np.flatnonzero(largest >= TOO_WILD * LEAST_SIZE)
    values = to_host(X[:, to_active(columns)]).astype(np.float64)
    ordinary, spread, _ = ordinary_values(values)
    sizes = np.maximum(spread + 1e-4 * abs(ordinary), LEAST_SIZE)
    # A long tail has values of every size, which no one factor suits. It stays while it can.
    has_tail = ((abs(values) / sizes > 1e4) & (abs(values) / sizes < TAME)).any(axis=0)
    has_sentinel = largest[columns] / np.where(has_tail, 1e16, TOO_WILD) > sizes
    if not has_sentinel.any():
        return X, None

    # Columns of like size shrink alike, and so do the sentinels of one row: it keeps its direction.
    sizes = np.minimum(sizes[has_sentinel].max(), 100 * sizes)
    excess = abs(values) / TAME / sizes * has_sentinel
    rows = np.flatnonzero(excess.max(axis=1) > 1)
    factors = np.where(excess[rows] > 1, excess[rows].max(axis=1, keepdims=True), 1)
    true = to_host(X[to_active(rows)]).astype(np.float64)
    tamed = true.copy()
    tamed[:, columns] /= factors
    X = X.astype(np.float64)
    X[to_active(rows)] = to_active(tamed)
    return X, Sentinels(rows, true, tamed)


@np.errstate(over="ignore", invalid="ignore")  # a row whose loss overflows is not served
def untamed_weights(
    sentinels: Sentinels, coef: np.ndarray, bias: np.ndarray, loss: Loss, y: Array, is_softmax: bool
) -> np.ndarray:
    """Weights (k, d) that serve the true rows as well as `coef` serves the tamed. y is (k, n)."""
    rows, true, tamed = sentinels
    y = to_host(y)
    allowed = 1.01 * loss((tamed @ coef.T + bias).T, y[:, rows])[0] + 1e-4 * (y.var() or 1)
    for weights in (coef, _shrunk(sentinels, coef, HELD * abs(y).max(), is_softmax)):
        losses = loss((true @ weights.T + bias).T, y[:, rows])[0]
        is_served = np.atleast_2d(losses <= allowed).all(axis=0)
        if is_served.all():
            return weights
    row = is_served.argmin()
    column = abs(true[row] - tamed[row]).argmax()
    raise ValueError(
        f"Column {column} of X holds {true[row, column]:.3g}, so far from its other values that "
        "the best weights have more digits than a float. If it stands for 'missing', drop those "
        "rows or fill in the column's median. If it is real, take the column's logarithm."
    )


def _shrunk(sentinels: Sentinels, coef: np.ndarray, held: float, is_softmax: bool) -> np.ndarray:
    """`coef`, with each held weight shrunk as much as the mildest sentinel of its column was."""
    _, true, tamed = sentinels
    coef, is_sentinel = coef.copy(), true != tamed
    for column in np.flatnonzero(is_sentinel.any(axis=0)):
        row = np.where(is_sentinel[:, column], abs(true[:, column]), np.inf).argmin()
        w, value = coef[:, column], tamed[row, column]
        # A softmax holds only differences of weights. Near zero there are digits enough for them.
        behind = w - w[(w * value).argmax()]
        if is_softmax and (abs(behind * value) < held).sum() > 1:
            w[:] = behind
        w[abs(w * value) < held] *= value / true[row, column]
    return coef
