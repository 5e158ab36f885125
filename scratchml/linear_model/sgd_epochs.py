"""The outer loop of stochastic gradient descent: the order of the rows, the rate, and when to stop.

One row's slope is a noisy guess at the gradient, so the rate η has to fall for the noise to settle:

    constant     η = η₀                    invscaling   η = η₀ / tᵖ,  at step t
    optimal      η = 1 / (α·(t₀ + t))      adaptive     η = η₀, divided by 5 whenever progress stops

The passive-aggressive rates, pa1 and pa2, instead take the step that would bring this row's loss to
0, which is loss / ‖x‖²: pa1 caps it at η₀, and pa2 damps it. The steps are in sgd_steps.py.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from scratchml.linear_model.sgd_losses import loss_named
from scratchml.linear_model.sgd_steps import Rows, Walker, step_by_blocks, step_by_rows
from scratchml.numerics.blocks import MIB, row_blocks

STEEPEST = 1e12  # a cap on the slope, which lets a run come back from long early steps


class Recipe(NamedTuple):
    loss: str
    epsilon: float
    alpha: float
    l1: float  # the penalty is l1·‖w‖₁ + l2·‖w‖²/2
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
    recipe: Recipe,
    orders: Iterator[np.ndarray],
    held_out_score: Callable[[np.ndarray], float] | None = None,
) -> Iterator[tuple[State, float]]:
    """The state and the mean objective after each epoch from step `t`, until progress stops."""
    loss, slope = loss_named(recipe.loss, recipe.epsilon)
    if recipe.is_passive_aggressive:  # the slope of loss² is 2·loss, in the direction of the step
        _, slope = loss_named(f"squared_{recipe.loss}", recipe.epsilon)
    model = Walker(start.latest[:-1], float(start.latest[-1]), slope, recipe.fit_intercept)
    average, best, stalled = start.average, math.inf, 0

    for order in orders:
        total = 0.0
        for part in row_blocks(len(order), 8 * len(average) + 200, np, cpu_bytes=MIB):
            rows = plan_steps(problem, order[part], t, recipe)
            if recipe.l1 or recipe.average_from:
                path = np.empty((len(rows.X), len(average)))
                trace = step_by_rows(model, rows, path)
                average = updated_average(average, path, t, recipe.average_from)
            else:
                trace = step_by_blocks(model, rows)
            t += len(rows.X)
            total += float(loss(np.array(trace.scores), rows.y)[0].sum())
            if not recipe.is_passive_aggressive:
                total += recipe.l1 * trace.l1 + recipe.l2 * trace.l2 / 2

        latest, objective = np.append(model.w, model.b), total / len(order)
        yield State(latest, average if 0 < recipe.average_from < t else latest), objective

        badness = objective if held_out_score is None else -held_out_score(latest)
        stalled = stalled + 1 if recipe.tol is not None and badness > best - recipe.tol else 0
        best = min(best, badness)
        if stalled >= recipe.patience:
            if recipe.schedule != "adaptive" or recipe.eta0 <= 1e-6:
                return
            recipe, stalled = recipe._replace(eta0=recipe.eta0 / 5), 0


def plan_steps(problem: Problem, rows: np.ndarray, t: float, recipe: Recipe) -> Rows:
    """All that is known beforehand about the steps t, t + 1, ... on these rows."""
    X = problem.X.take(rows, axis=0).astype(np.float64, copy=False)
    rates, weights = learning_rates(t + np.arange(len(rows)), recipe), problem.weights[rows]
    gain, limit = rates * weights, rates * weights * STEEPEST
    if recipe.is_passive_aggressive:
        lengths = np.einsum("ij,ij->i", X, X)
        if recipe.schedule == "pa1":
            rates = rates * (lengths > 0)  # no step on w can mend a row of zeros
            gain, limit = weights / np.where(lengths > 0, 2 * lengths, np.inf), rates * weights
        else:
            gain = weights / (2 * lengths + 1 / rates)
    decay = np.maximum(0, 1 - rates * recipe.l2)
    return Rows(X, problem.y[rows], gain, limit, decay, rates * recipe.l1)


def learning_rates(t: np.ndarray, recipe: Recipe) -> np.ndarray:
    if recipe.schedule == "optimal":  # Bottou's t₀ makes the first rate α^(−1/4)
        return 1 / (recipe.alpha * (recipe.alpha**-0.75 + t - 1))
    if recipe.schedule == "invscaling":
        return recipe.eta0 / t**recipe.power_t
    return np.full(len(t), recipe.eta0)


def updated_average(average: np.ndarray, path: np.ndarray, t: float, first: int) -> np.ndarray:
    """The mean of the weights since step `first`, given their `path` over steps t, t + 1, ..."""
    count = t + len(path) - first
    if not first or count <= 0:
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
