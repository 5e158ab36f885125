"""Noticing that a run of stochastic gradient descent has gone wrong.

A step moves its own row's score by η · slope · (‖x‖² + 1). On unscaled features that is far more
than the error that it was meant to mend. Under a squared loss the next slope is then steeper, and
the weights run away. Under a loss whose slope is bounded they only bounce about, far from the fit.
"""

import numpy as np

from scratchml.linear_model.sgd.epochs import (
    Options,
    Problem,
    State,
    learning_rates,
    squared_lengths,
)
from scratchml.linear_model.sgd.losses import loss_named


def has_run_away(problem: Problem, start: State, end: State, options: Options) -> bool:
    """Whether a squared loss ended far above both where it began and that of zero weights.

    The cap on the slope keeps such a run finite, near a loss of 1e24, so it has to be looked for.
    A stream of tiny batches gets there in small stages, so a start above 1e14 counts as 1e14.
    """
    if not options.loss.startswith("squared"):
        return False
    points = np.zeros_like(start.latest), start.latest, end.latest
    at_zero, at_start, at_end = (mean_loss(problem, point, options) for point in points)
    return at_end > 1e4 * max(at_zero, min(at_start, 1e14))


def is_bouncing(problem: Problem, end: np.ndarray, t: float, options: Options) -> bool:
    """Whether a regression's steps, by step t, still leap further than the errors they answer.

    On data with no noise any step does that, so the errors also have to be worth mending.
    """
    if options.is_passive_aggressive or options.schedule == "adaptive":  # these shorten by need
        return False
    X, y, weights = sample = even_sample(problem)
    z = X @ end[:-1] + end[-1]
    _, slopes = loss_named(options.loss, options.epsilon)[0](z, y)
    leaps = learning_rates(np.array([t]), options) * abs(slopes) * (squared_lengths(X) + 1)
    tolerated = 1 if options.average_from else 0.05  # averaging is a cure for bouncing
    overshoots = weights @ (leaps * weights) > weights @ abs(z - y)
    return overshoots and error_beside_a_constant(sample, end, options) > tolerated


def error_beside_a_constant(problem: Problem, end: np.ndarray, options: Options) -> float:
    """A regression's mean error, as a share of that made by ignoring X. 0 if that makes none."""
    X, y, weights = even_sample(problem)
    constant = weights @ y / (weights.sum() or 1) if options.fit_intercept else 0
    spread = weights @ abs(y - constant)
    return weights @ abs(X @ end[:-1] + end[-1] - y) / spread if spread and np.ptp(y) else 0


def mean_loss(problem: Problem, weights: np.ndarray, options: Options) -> float:
    X, y, row_weights = even_sample(problem)
    losses, _ = loss_named(options.loss, options.epsilon)[0](X @ weights[:-1] + weights[-1], y)
    return float(losses @ row_weights) / (float(row_weights.sum()) or 1)


def even_sample(problem: Problem) -> Problem:
    """Up to 2,000 rows, which are enough to judge a fit by."""
    X, y, weights = (array[:: 1 + len(array) // 2001] for array in problem)
    return Problem(X.astype(np.float64, copy=False), y, weights)
