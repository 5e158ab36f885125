"""How far predicted quantities lie from the true ones.

    MAE = mean |y − ŷ|        MSE = mean (y − ŷ)²        RMSE = √MSE

    R² = 1 − Σ (y − ŷ)² / Σ (y − ȳ)²

Differences are taken in float64, so bytes do not wrap around. With several outputs, each column
is scored and the scores are averaged. O(n). The loop versions are in tests/reference/metrics.py.
"""

import math
import warnings
from typing import Any

import numpy as np

from scratchml.exceptions import UndefinedMetricWarning
from scratchml.metrics.inputs import as_values, row_weights
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.validation import check_same_rows
from scratchml.validation.parameters import one_of

SAFE_SQUARES = (1e-250, 1e250)  # a sum of squares in this range lost nothing to float64's limits


def mean_absolute_error(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, multioutput: Any = "uniform_average"
) -> Any:
    """The mean distance from the truth.

    >>> mean_absolute_error([10, 20], [11, 13])
    4.0
    """
    truth, guess, weights = _columns(y_true, y_pred, sample_weight)
    gaps = _sum_over_gaps(np.abs, truth, guess, weights)
    return _combined(gaps / _total_weight(truth, weights), multioutput)


def mean_squared_error(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, multioutput: Any = "uniform_average"
) -> Any:
    """The mean squared distance from the truth, in which a few large errors dominate.

    >>> mean_squared_error([10, 20], [11, 13])
    25.0
    """
    truth, guess, weights = _columns(y_true, y_pred, sample_weight)
    squares = _sum_over_gaps(np.square, truth, guess, weights)
    return _combined(squares / _total_weight(truth, weights), multioutput)


def root_mean_squared_error(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, multioutput: Any = "uniform_average"
) -> Any:
    """The root of the mean squared error, which is in the units of y.

    >>> root_mean_squared_error([10, 20], [11, 13])
    5.0
    """
    truth, guess, weights = _columns(y_true, y_pred, sample_weight)
    squares, unit = _sum_over_gaps(np.square, truth, guess, weights), np.ones(1)
    if not _are_safe(squares) and (truth != guess).any():  # measure in a better unit
        gaps = np.subtract(truth, guess, dtype=np.float64)
        unit = _unit_of(gaps)
        squares = _sum_over_gaps(np.square, gaps / unit, np.zeros(1), weights)
    return _combined(unit * np.sqrt(squares / _total_weight(truth, weights)), multioutput)


def r2_score(
    y_true: Any,
    y_pred: Any,
    *,
    sample_weight: Any = None,
    multioutput: Any = "uniform_average",
    force_finite: bool = True,
) -> Any:
    """The share of y's variance that is explained: 1 if perfect, 0 for always guessing the mean.

    A constant y has no variance. It scores 1 if it is matched and 0 if not, or, without
    `force_finite`, NaN and −∞.

    >>> r2_score([1, 2, 3], [1, 2, 4])
    0.5
    """
    truth, guess, weights = _columns(y_true, y_pred, sample_weight)
    if len(truth) < 2:
        message = "R² needs at least two rows, since one row has no variance. It is NaN."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=2)
        return math.nan

    errors, spreads, unit = _errors_and_spreads(truth, guess, weights)
    scores = np.empty(len(errors))
    matched, missed = (1.0, 0.0) if force_finite else (math.nan, -math.inf)
    for column, (error, spread) in enumerate(zip(errors.tolist(), spreads.tolist())):
        if spread:
            scores[column] = 1 - error / spread
        else:
            scores[column] = missed if error else matched
    if isinstance(multioutput, str) and multioutput == "variance_weighted":
        multioutput = spreads * (unit / unit.max()) ** 2 if spreads.any() else "uniform_average"
    return _combined(scores, multioutput)


@np.errstate(over="ignore", invalid="ignore")
def _errors_and_spreads(
    truth: np.ndarray, guess: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Σ (y − ŷ)² and Σ (y − ȳ)² for each column, and the unit of y in which they are measured."""
    mean, unit = _mean(truth, weights), np.ones(1)
    spreads = _sum_over_gaps(np.square, truth, mean, weights)
    # The mean of 0.7, 0.7, 0.7 is not exactly 0.7, and that rounding would pass for variance.
    blurred = np.sqrt(spreads / _total_weight(truth, weights)) < 1e-8 * np.abs(mean)
    if blurred.any() or not _are_safe(spreads):
        # R² is the same from any origin and in any unit, so choose ones that suit float64.
        unit = _unit_of(truth)
        origin = truth[0] / unit
        truth, guess = truth / unit - origin, guess / unit - origin
        spreads = _sum_over_gaps(np.square, truth, _mean(truth, weights), weights)
    return _sum_over_gaps(np.square, truth, guess, weights), spreads, unit


# ---- Sums down the columns of a (rows, outputs) table


@np.errstate(over="ignore")
def _sum_over_gaps(
    size: np.ufunc, a: np.ndarray, b: np.ndarray, weights: np.ndarray | None
) -> np.ndarray:
    """Σ weight · size(a − b). `b` is a table like `a`, or one value for each column.

    The gaps are made, measured and added a block at a time, so they never leave the cache.
    """
    total = np.zeros(a.shape[1])
    for rows in row_blocks(len(a), 8 * a.shape[1], np, cpu_bytes=MIB // 4):
        gaps = a[rows].T.astype(np.float64, order="C")  # (outputs, rows): sums run along memory
        gaps -= b[rows].T if b.ndim == 2 else b[:, None]
        size(gaps, out=gaps)
        if weights is not None:
            gaps *= weights[rows]
        total += gaps.sum(axis=1)
    return total


def _mean(table: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    if weights is None:
        return table.sum(axis=0, dtype=np.float64) / len(table)
    return _sum_over_gaps(np.positive, table, np.zeros(1), weights) / weights.sum()


def _total_weight(table: np.ndarray, weights: np.ndarray | None) -> float:
    return len(table) if weights is None else weights.sum()


def _are_safe(squares: np.ndarray) -> bool:
    return all(SAFE_SQUARES[0] < value < SAFE_SQUARES[1] for value in squares.tolist())


def _unit_of(table: np.ndarray) -> np.ndarray:
    """A power of two near each column's largest value. Dividing by it changes no digit."""
    return np.ldexp(0.5, np.frexp(np.abs(table).max(axis=0))[1])


# ---- The way in and the way out


def _columns(
    y_true: Any, y_pred: Any, sample_weight: Any
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """The truth and the guess as (rows, outputs), and the weights of the rows."""
    truth, guess = as_values(y_true, "y_true"), as_values(y_pred, "y_pred")
    n_rows = len(truth)
    check_same_rows(n_rows, guess, "y_pred", "y_true")
    if truth.shape != guess.shape:
        raise ValueError(
            f"y_true has shape {truth.shape} but y_pred has {guess.shape}. "
            "They need the same number of outputs (columns)."
        )
    truth, guess = truth.reshape(n_rows, -1), guess.reshape(n_rows, -1)
    weights = row_weights(sample_weight, n_rows)
    if weights is None:
        return truth, guess, None
    if not weights.all():  # a row of no weight may hold a sentinel, and 0 · ∞ is NaN
        truth, guess, weights = (array[weights > 0] for array in (truth, guess, weights))
    return truth, guess, weights / _unit_of(weights)


def _combined(scores: np.ndarray, multioutput: Any) -> Any:
    """One score per output as it is ("raw_values"), or their plain or weighted mean."""
    if not isinstance(multioutput, str):
        weights = as_values(multioutput, "multioutput", "float64")
        if weights.shape != scores.shape or weights.sum() <= 0:
            raise ValueError(f"multioutput needs a weight for each of the {len(scores)} outputs.")
        return float(np.average(scores, weights=weights))
    if multioutput == "uniform_average":
        return float(scores.sum()) / len(scores)
    one_of("uniform_average", "raw_values").check("multioutput", multioutput)
    return scores
