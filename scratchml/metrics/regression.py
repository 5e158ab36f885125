"""How far predicted quantities ŷ lie from the true ones y.

With several outputs, each is scored. `multioutput` then takes their mean ("uniform_average"), or
weighs them (a list), or returns them all ("raw_values").
"""

import math
import warnings
from typing import Any

import numpy as np

from scratchml.exceptions import UndefinedMetricWarning
from scratchml.metrics.inputs import as_values, row_weights
from scratchml.validation import check_magnitude, check_same_rows
from scratchml.validation.parameters import one_of


def mean_absolute_error(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, multioutput: Any = "uniform_average"
) -> Any:
    """The mean distance from the truth.

    >>> mean_absolute_error([10, 20], [11, 13])
    4.0
    """
    y, y_hat, w = _outputs(y_true, y_pred, sample_weight)
    # MAE = mean |y − ŷ|
    return _combined(_mean(abs(y - y_hat), w), multioutput)


def mean_squared_error(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, multioutput: Any = "uniform_average"
) -> Any:
    """The mean squared distance from the truth, in which a few large errors dominate.

    >>> mean_squared_error([10, 20], [11, 13])
    25.0
    """
    y, y_hat, w = _outputs(y_true, y_pred, sample_weight)
    # MSE = mean (y − ŷ)²
    return _combined(_mean(_squared(y - y_hat), w), multioutput)


def root_mean_squared_error(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, multioutput: Any = "uniform_average"
) -> Any:
    """The root of the mean squared error, which is in the units of y.

    >>> root_mean_squared_error([10, 20], [11, 13])
    5.0
    """
    y, y_hat, w = _outputs(y_true, y_pred, sample_weight)
    check_magnitude(y.T, y_true, "y_true")
    # RMSE = √(mean (y − ŷ)²)
    return _combined(np.sqrt(_mean(_squared(y - y_hat), w)), multioutput)


def median_absolute_error(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, multioutput: Any = "uniform_average"
) -> Any:
    """The median distance from the truth, which a few outliers cannot move."""
    y, y_hat, w = _outputs(y_true, y_pred, sample_weight)
    errors = abs(y - y_hat)
    if w is None:
        return _combined(np.median(errors, axis=1), multioutput)
    # With weights, the mean of the medians that are found from below and from above.
    up, down = (np.quantile(e, 0.5, 1, method="inverted_cdf", weights=w) for e in (errors, -errors))
    return _combined((up - down) / 2, multioutput)


def mean_absolute_percentage_error(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, multioutput: Any = "uniform_average"
) -> Any:
    """The mean error relative to the truth: 0.1 is 10%. It is huge if some true value is 0."""
    y, y_hat, w = _outputs(y_true, y_pred, sample_weight)
    # MAPE = mean |y − ŷ| / |y|
    return _combined(_mean(abs(y - y_hat) / abs(y).clip(np.finfo(float).eps), w), multioutput)


def mean_squared_log_error(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, multioutput: Any = "uniform_average"
) -> Any:
    """The mean squared error of log(1 + y), which counts ratios and not differences."""
    y, y_hat, w = _outputs(y_true, y_pred, sample_weight)
    if min(y.min(), y_hat.min()) <= -1:
        raise ValueError("log(1 + y) needs values above -1. Clip the predictions, or use the MSE.")
    # MSLE = mean (log(1 + y) − log(1 + ŷ))²
    return _combined(_mean((np.log1p(y) - np.log1p(y_hat)) ** 2, w), multioutput)


def root_mean_squared_log_error(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, multioutput: Any = "uniform_average"
) -> Any:
    """The root of the mean squared log error."""
    msle = mean_squared_log_error(
        y_true, y_pred, sample_weight=sample_weight, multioutput="raw_values"
    )
    return _combined(np.sqrt(msle), multioutput)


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
    `force_finite`, NaN and -inf.

    >>> r2_score([1, 2, 3], [1, 2, 4])
    0.5
    """
    y, y_hat, w = _outputs(y_true, y_pred, sample_weight)
    check_magnitude(y.T, y_true, "y_true")
    if y.shape[1] < 2:
        message = "R2 needs at least two rows, since one row has no variance. It is NaN."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=2)
        return math.nan

    # R² = 1 − Σ (y − ŷ)² / Σ (y − ȳ)²
    residual, total = _sum(_squared(y - y_hat), w), _total_sum_of_squares(y, w)
    with np.errstate(all="ignore"):
        scores = 1 - residual / total
    if force_finite:
        scores = np.where(total > 0, scores, residual == 0)
    if isinstance(multioutput, str) and multioutput == "variance_weighted":
        multioutput = total if total.any() else "uniform_average"
    return _combined(scores, multioutput)


def _total_sum_of_squares(y: np.ndarray, w: np.ndarray | None) -> np.ndarray:
    """Σ (y − ȳ)². The mean ȳ is rounded, and that rounding must not pass for variance."""
    gaps = y - _mean(y, w)[:, None]
    total = _sum(gaps**2, w) - _sum(gaps, w) * _mean(gaps, w)  # the second term takes it out
    return np.where(y.min(axis=1) == y.max(axis=1), 0, total)


def _sum(values: np.ndarray, w: np.ndarray | None) -> np.ndarray:
    return (values if w is None else w * values).sum(axis=1)


def _mean(values: np.ndarray, w: np.ndarray | None) -> np.ndarray:
    return _sum(values, w) / (values.shape[1] if w is None else w.sum())


@np.errstate(over="ignore")  # a model that has diverged has an infinite error
def _squared(errors: np.ndarray) -> np.ndarray:
    return errors**2


def _outputs(y_true: Any, y_pred: Any, sample_weight: Any) -> tuple[Any, Any, np.ndarray | None]:
    """y and ŷ as (outputs, rows), in float64, where bytes cannot wrap around. And the weights."""
    y, y_hat = as_values(y_true, "y_true", "float64"), as_values(y_pred, "y_pred", "float64")
    check_same_rows(len(y), y_hat, "y_pred", "y_true")
    if y.shape != y_hat.shape:
        raise ValueError(
            f"y_true has shape {y.shape} but y_pred has {y_hat.shape}. "
            "They need the same number of outputs (columns)."
        )
    w = row_weights(sample_weight, len(y))
    if w is not None:  # drop the rows that have no weight, and bring the weights near 1
        y, y_hat, w = y[w > 0], y_hat[w > 0], np.ldexp(w[w > 0], -np.frexp(w.max())[1])
    return np.atleast_2d(y.T), np.atleast_2d(y_hat.T), w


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
