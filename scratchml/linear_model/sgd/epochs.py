"""The outer loop of stochastic gradient descent: the order of the rows, the rate, and when to stop.

One row's slope is a noisy guess at the gradient, so the rate η has to fall for the noise to settle:

    constant     η = η₀                    invscaling   η = η₀ / tᵖ,  at step t
    optimal      η = 1 / (α·(t₀ + t))      adaptive     η = η₀, divided by 5 whenever progress stops

The passive-aggressive rates, pa1 and pa2, instead take the step that would bring this row's loss to
0, which is loss / ‖x‖²: pa1 caps it at η₀, and pa2 damps it. The steps are in steps.py.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from scratchml.linear_model.sgd.blocks import step_by_blocks
from scratchml.linear_model.sgd.losses import CURVATURE, loss_named
from scratchml.linear_model.sgd.steps import Model, Plan, step_by_rows
from scratchml.numerics.blocks import MIB, row_blocks

MAX_SLOPE = 1e12  # a cap on the slope, which lets a run come back from long early steps


class Options(NamedTuple):
    loss: str
    epsilon: float
    alpha: float
    l1: float  # the penalty is α·(l1·‖w‖₁ + l2·‖w‖²/2)
    l2: float
    fit_intercept: bool
    schedule: str
    eta0: float
    power_t: float
    average_from: int  # the first step to be averaged, or 0 for none
    tol: float | None
    patience: int

    @property
    def is_passive_aggressive(self) -> bool:
        return self.schedule in ("pa1", "pa2")


class Problem(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray


class State(NamedTuple):
    latest: np.ndarray  # w, then b
    average: np.ndarray  # the mean of `latest` over the averaged steps, or `latest` before them


def epochs(
    problem: Problem,
    start: State,
    t: float,
    options: Options,
    orders: Iterator[np.ndarray],
    held_out_score: Callable[[np.ndarray], float] | None = None,
) -> Iterator[tuple[State, float]]:
    """The state and the mean objective after each epoch from step `t`, until progress stops."""
    loss, slope = loss_named(options.loss, options.epsilon)
    if options.is_passive_aggressive:  # the slope of loss² is 2·loss, in the direction of the step
        _, slope = loss_named(f"squared_{options.loss}", options.epsilon)
    model = Model(start.latest[:-1], float(start.latest[-1]), slope, options.fit_intercept)
    average, best, stalled = start.average, math.inf, 0
    row_bytes = 8 * len(average) + 200  # the row itself, and its step's Python floats

    for order in orders:
        total = 0.0
        for part in row_blocks(len(order), row_bytes, np, cpu_bytes=MIB):
            plan = plan_steps(problem, order[part], t, options)
            if options.average_from:
                path = np.empty((len(plan.X), len(average)))
                trace = step_by_rows(model, plan, path)
                average = updated_average(average, path, t, options.average_from)
            elif options.l1 or is_chaotic(plan, options):
                trace = step_by_rows(model, plan)
            else:
                trace = step_by_blocks(model, plan)
            t += len(plan.X)
            total += float(loss(np.array(trace.scores), plan.y)[0].sum())
            if not options.is_passive_aggressive:
                total += options.alpha * (options.l1 * trace.l1 + options.l2 * trace.l2 / 2)

        latest, objective = np.append(model.scale * model.v, model.b), total / len(order)
        yield State(latest, average if 0 < options.average_from < t else latest), objective

        badness = objective if held_out_score is None else -held_out_score(latest)
        stalled = stalled + 1 if options.tol is not None and badness > best - options.tol else 0
        best = min(best, badness)
        if stalled >= options.patience:
            if options.schedule != "adaptive" or options.eta0 <= 1e-6:
                return
            options, stalled = options._replace(eta0=options.eta0 / 5), 0


def plan_steps(problem: Problem, rows: np.ndarray, t: float, options: Options) -> Plan:
    """All that is known beforehand about the steps t, t + 1, ... on these rows."""
    X = problem.X.take(rows, axis=0).astype(np.float64, copy=False)
    eta, weight = learning_rates(t + np.arange(len(rows)), options), problem.weights[rows]
    rate, limit = eta, eta * MAX_SLOPE * weight
    if options.schedule == "pa1":
        lengths = squared_lengths(X)
        eta = eta * (lengths > 0)  # no step on w can mend a row of zeros
        rate, limit = 1 / np.where(lengths > 0, 2 * lengths, np.inf), eta * weight
    elif options.schedule == "pa2":
        rate = 1 / (2 * squared_lengths(X) + 1 / eta)
    decay = np.maximum(0, 1 - options.l2 * eta * options.alpha)
    return Plan(X, problem.y[rows], rate, weight, limit, decay, options.l1 * eta * options.alpha)


def learning_rates(t: np.ndarray, options: Options) -> np.ndarray:
    if options.schedule == "optimal":
        first = math.sqrt(1 / math.sqrt(options.alpha))  # Bottou's guess at the size of a weight
        return 1 / (options.alpha * (1 / (first * options.alpha) + t - 1))
    if options.schedule == "invscaling":
        return options.eta0 / np.float_power(t, options.power_t)
    return np.full(len(t), options.eta0)


def is_chaotic(plan: Plan, options: Options) -> bool:
    """Whether some step overshoots so far that it magnifies rounding errors.

    The default rate starts out like that. A difference in the last digit then grows into another
    model, as good but not the same, so to repeat scikit-learn's we must round as it does.
    """
    if options.loss not in CURVATURE:
        return False
    reach = plan.rate * plan.weight * (squared_lengths(plan.X) + 1)  # how far z moves, per slope
    return reach.max() * CURVATURE[options.loss] > 2


def squared_lengths(X: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", X, X)


def updated_average(average: np.ndarray, path: np.ndarray, t: float, first: int) -> np.ndarray:
    """The mean of the weights since step `first`, given their `path` over steps t, t + 1, ..."""
    count = t + len(path) - first
    if count <= 0:
        return average
    counted = path[max(0, int(first - t)) :]
    return (average * (count - len(counted)) + counted.sum(axis=0)) / count


def row_orders(n_rows: int, seed: int | None, skipped: np.ndarray) -> Iterator[np.ndarray]:
    """The rows of each epoch. Like scikit-learn, we apply one shuffle again and again."""
    order = np.arange(n_rows)
    shuffle = order if seed is None else xorshift_shuffle(n_rows, seed)
    while True:
        order = order[shuffle]
        yield order[~skipped[order]]


def xorshift_shuffle(n: int, seed: int) -> np.ndarray:
    """The Fisher-Yates shuffle on Marsaglia's xorshift numbers: scikit-learn's order for a seed."""
    order, bits = list(range(n)), seed or 1
    for i in range(n - 1):
        bits ^= (bits << 13) & 0xFFFFFFFF
        bits ^= bits >> 17
        bits ^= (bits << 5) & 0xFFFFFFFF
        j = i + (bits & 0x7FFFFFFF) % (n - i)
        order[i], order[j] = order[j], order[i]
    return np.array(order)
