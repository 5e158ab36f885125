"""The outer loop of SGD. An *epoch* is a step on every row, in shuffled order.

The learning rate η falls as the steps t go by, so that the noise can settle. `options` is the
estimator: base.py explains each one.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from scratchml.linear_model.sgd.fast.gram_blocks import sgd_in_blocks, suits_blocks
from scratchml.linear_model.sgd.losses import Loss, for_arrays, loss_named
from scratchml.linear_model.sgd.steps import Model, sgd
from scratchml.numerics.blocks import MIB, row_blocks


class Problem(NamedTuple):
    X: np.ndarray
    y: np.ndarray  # (rows,), or (rows, classes) if these step together
    weights: np.ndarray  # likewise


class State(NamedTuple):
    theta: np.ndarray  # w followed by b
    mean: np.ndarray  # the mean of θ since averaging began, or θ itself before that
    objective: float  # the mean over this epoch's steps


def epochs(
    options: Any, problem: Problem, start: State, seeds: Any, held_out: np.ndarray, fast: bool
) -> Iterator[State]:
    """The state after each epoch, until progress stops. A class that has stopped keeps its θ."""
    theta, mean, _ = start
    l1 = options._l1_share()
    l2 = 0 if options.penalty is None else 1 - l1
    model = Model(
        theta[:-1], theta[-1], l2 * options.alpha, l1 * options.alpha, options.fit_intercept
    )
    t, eta0, average_from = int(options.t_), options.eta0, int(options.average) or math.inf
    best, stalled, running = np.inf, np.zeros(seeds.shape), np.ones(seeds.shape, bool)

    for order in row_orders(seeds, held_out, options.shuffle):
        eta = learning_rates(t + np.arange(len(order)), eta0, options)
        total, average = 0.0, mean
        for step, objective in enumerate(one_epoch(model, problem, order, eta, options, fast), t):
            total = total + objective
            if step >= average_from:  # Polyak averaging: mean ← mean + (θ − mean) / count
                average = average + (model.theta - average) / (step - average_from + 1)
        t, progress = t + len(order), total / len(order)
        theta = np.where(running, model.theta, theta)
        mean = np.where(running, average, mean) if t > average_from else theta
        yield State(theta, mean, float(np.asarray(progress)[running].mean()))

        # Count the epochs in a row that have not beaten the best by tol.
        if options.early_stopping:
            X, y, weights = (array[held_out] for array in problem)
            progress = -options._held_out_score(X @ model.w + model.b, y, weights)
        if options.tol is not None:
            stalled = np.where(progress > best - options.tol, stalled + 1, 0)
            best = np.minimum(best, progress)
        is_stuck = stalled >= options.n_iter_no_change
        if options.learning_rate == "adaptive" and is_stuck and eta0 > 1e-6:
            eta0, stalled = eta0 / 5, 0 * stalled
        elif not (running := running & ~is_stuck).any():
            return


def one_epoch(
    model: Model, problem: Problem, order: np.ndarray, eta: np.ndarray, options: Any, fast: bool
) -> Iterator[Any]:
    """Step on the rows in `order`, at the rates `eta`, and yield each step's objective."""
    loss = loss_named(options.loss, options.epsilon)
    for block in row_blocks(len(order), 8 * model.v.size + 200, np, MIB):  # to bound the memory
        X = problem.X[order[block]].astype(np.float64, copy=False).swapaxes(1, -1)
        y, weights = (np.take_along_axis(column, order[block], axis=0) for column in problem[1:])
        rows = zip(X, y.tolist(), eta[block].tolist(), weights.tolist())
        if options.learning_rate in ("pa1", "pa2"):
            yield from passive_aggressive(model, loss, rows, options.learning_rate)
        elif fast and suits_blocks(X, eta[block] * weights, options):
            yield from sgd_in_blocks(model, loss, X, y, eta[block], weights)
        else:
            yield from sgd(model, loss if y.ndim == 1 else for_arrays(loss), rows)


def learning_rates(t: np.ndarray, eta0: float, options: Any) -> np.ndarray:
    if options.learning_rate == "optimal":
        first = math.sqrt(1 / math.sqrt(options.alpha))  # Bottou's guess at the size of a weight
        # η = 1 / (α·(t₀ + t − 1))
        return 1 / (options.alpha * (1 / (first * options.alpha) + t - 1))
    if options.learning_rate == "invscaling":
        # η = η₀ / tᵖ
        return eta0 / np.float_power(t, options.power_t)
    return np.full(len(t), float(eta0))


def passive_aggressive(model: Model, loss: Loss, rows: Any, variant: str) -> Iterator[float]:
    """Crammer et al. (2006): take the step that brings this row's loss to 0, capped or damped."""
    for x, y, C, weight in rows:
        value, length = loss(model.dot(x) + model.b, y)[0], x @ x
        if variant == "pa2":
            next(sgd(model, loss, [(x, y, C, weight * value / (length + 0.5 / C) / C)]))
        elif length:
            next(sgd(model, loss, [(x, y, C, weight * min(C, value / length) / C)]))
        yield value


def row_orders(seeds: np.ndarray, skipped: np.ndarray, shuffle: bool) -> Iterator[np.ndarray]:
    """Each epoch's rows, a column for each seed. Like scikit-learn, we repeat one shuffle."""
    n, shape = len(skipped), (*seeds.shape, -1)
    shuffles = np.array([xorshift_shuffle(n, int(s)) if shuffle else range(n) for s in seeds.flat])
    order = shuffles
    while True:
        yield order[~skipped[order]].reshape(shape).T
        order = np.take_along_axis(order, shuffles, axis=1)


def xorshift_shuffle(n: int, seed: int) -> list[int]:
    """The Fisher-Yates shuffle on Marsaglia's xorshift numbers: scikit-learn's order for a seed."""
    order, bits = list(range(n)), seed or 1
    for i in range(n - 1):
        bits ^= (bits << 13) & 0xFFFFFFFF
        bits ^= bits >> 17
        bits ^= (bits << 5) & 0xFFFFFFFF
        j = i + (bits & 0x7FFFFFFF) % (n - i)
        order[i], order[j] = order[j], order[i]
    return order
