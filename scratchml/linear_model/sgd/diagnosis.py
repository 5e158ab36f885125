"""Noticing that a run of SGD has gone wrong. θ is w followed by b.

A step moves its own row's score by η·g·(‖x‖² + 1). On unscaled features that is far more than the
error that it was meant to mend. Under a squared loss the next gradient g is then larger, and the
weights run away. Under a loss whose gradient is bounded they only bounce about, far from the fit.
"""

from typing import Any

import numpy as np

from scratchml.linear_model.sgd.epochs import Problem
from scratchml.linear_model.sgd.losses import Loss, for_arrays, loss_named


def some_rows(problem: Problem) -> Problem:
    """Up to 2,000 rows or 2 MB, which are enough to judge a fit by."""
    stride = 1 + max(len(problem.X) // 2001, problem.X.size // 250_000)
    X, y, weights = (array[::stride] for array in problem)
    return Problem(X.astype(np.float64, copy=False), y, weights)


def mean_loss(problem: Problem, theta: np.ndarray, options: Any) -> float:
    X, y, weights = some_rows(problem)
    loss = for_arrays(loss_named(options.loss, options.epsilon))
    values, _ = loss((X @ theta[:-1] + theta[-1]).ravel(), y.ravel().tolist())
    return float(values @ weights.ravel()) / (float(weights.sum()) or 1)


def has_run_away(problem: Problem, start: np.ndarray, end: np.ndarray, options: Any) -> bool:
    """Whether a squared loss ended far above both where it began and that of zero weights.

    Gradient clipping keeps such a run finite, near a loss of 1e24. A stream of tiny batches gets
    there in small stages, so a start above 1e14 counts as 1e14.
    """
    if not options.loss.startswith("squared"):
        return False
    at_zero, at_start, at_end = (mean_loss(problem, at, options) for at in (0 * end, start, end))
    return at_end > 1e4 * max(at_zero, min(at_start, 1e14))


def is_unscaled(X: np.ndarray) -> bool:
    """Whether the largest feature is far from a size of 1. One small row tells nothing."""
    size = abs(X).mean(axis=0).max()
    return size > 10 or (len(X) > 10 and 0 < size < 0.01)


def is_near_chance(predicted: np.ndarray, codes: np.ndarray, weights: np.ndarray, k: int) -> bool:
    """Whether a class's error rate is, on average, more than a quarter that of guessing."""
    wrong, total = np.bincount(codes, weights * (predicted != codes)), np.bincount(codes, weights)
    return bool(total.any() and (wrong[total > 0] / total[total > 0]).mean() > (1 - 1 / k) / 4)


def overshoots(problem: Problem, z: np.ndarray, eta: float, loss: Loss) -> bool:
    """Whether a regression's steps leap further than the errors that they answer."""
    X, y, weights = problem
    leaps = eta * weights * abs(for_arrays(loss)(z, y.tolist())[1]) * (np.vecdot(X, X) + 1)
    return weights @ leaps > weights @ abs(z - y)
