"""Gradient descent on a linear model: find the gradient of the loss, step against it, and repeat.

The scores are Z = WXᵀ + b, with one row for each output. A loss (numerics/losses.py) gives its
gradient G = ∂loss/∂Z, and the chain rule does the rest. α is the strength of L2 regularization.

    objective = mean(loss) + α‖W‖²/2

An epoch is one step on all n rows, or one step on each mini-batch of them, in a fresh random order.
Either way it costs O(rows · features · outputs).
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, fuse, to_host
from scratchml.exceptions import DivergenceError
from scratchml.numerics.losses import Loss


class Objective(NamedTuple):
    loss: Loss
    alpha: float

    def with_gradient(self, W: Array, b: Array, X: Array, Y: Array) -> tuple[Array, Array, Array]:
        """The objective on the rows X, whose targets are the columns of Y, and its gradients."""
        losses, G = self.loss(W @ X.T + b, Y)  # G: (outputs, rows)
        G /= losses.size

        # ∂/∂W = GX / n + αW,    ∂/∂b = Σ G / n
        value, grad_W, grad_b = losses.mean(), G @ X, G.sum(axis=1, keepdims=True)
        if self.alpha:
            value += self.alpha / 2 * (W * W).sum()
            grad_W += self.alpha * W
        return value, grad_W, grad_b


@fuse
def step(weights: Array, gradient: Array, rate: float) -> Array:
    # w ← w − rate · ∂/∂w
    return weights - rate * gradient


class Position(NamedTuple):
    W: Array  # (outputs, features)
    b: Array  # (outputs, 1)
    loss: float
    steepest: float  # the largest entry of the gradient, by size


def descend(
    objective: Objective,
    X: Array,
    Y: Array,
    rate: float,
    batch_size: int,
    random: "np.random.RandomState",
) -> Iterator[Position]:
    """Where descent starts, at zero, and where it is after each epoch. The caller stops it.

    Y is (outputs, rows). `random` is used only for mini-batches.
    """
    xp, rate, dtype = array_module(X), float(rate), np.result_type(X.dtype, Y.dtype, np.float32)
    W, b = xp.zeros((len(Y), X.shape[1]), dtype), xp.zeros((len(Y), 1), dtype)
    while True:
        loss, grad_W, grad_b = objective.with_gradient(W, b, X, Y)
        numbers = to_host(xp.concatenate([loss.ravel(), grad_W.ravel(), grad_b.ravel()]))  # 1 wait
        yield Position(W, b, float(numbers[0]), float(abs(numbers[1:]).max()))

        if batch_size >= len(X):
            W, b = step(W, grad_W, rate), step(b, grad_b, rate)
            continue
        order = xp.asarray(random.permutation(len(X)))
        for start in range(0, len(X), batch_size):
            rows = order[start : start + batch_size]
            batch = X.take(rows, axis=0), Y.take(rows, axis=1)
            _, grad_W, grad_b = objective.with_gradient(W, b, *batch)
            W, b = step(W, grad_W, rate), step(b, grad_b, rate)


# ---- When it goes wrong


def divergence(losses: list[float], when: str, advice: str) -> DivergenceError:
    """The error for a run whose steps overshoot the minimum by more each time."""
    if math.isfinite(losses[0]):
        cause = f"went from {losses[0]:.3g} to {losses[-1]:.3g}. {advice}"
    else:
        cause = "overflows from the start, so scale the features and the targets to a size near 1."
    return DivergenceError(f"Gradient descent diverged at {when}: the loss {cause}", losses)


def remedy(X: Array, rate_option: str, names: np.ndarray | None) -> str:
    """What to do about overshooting. The loss curves with the square of a feature's size, so one
    large feature forces a rate at which the others hardly learn, and scaling is the better cure."""
    column, size = largest_column(X, names)
    if size <= 3:
        return f"The steps are too long: lower {rate_option}, by a factor of 10 to begin with."
    return (
        f"The values in {column} are too large for steps of this length: "
        f"scale the features with StandardScaler (or else lower {rate_option})."
    )


def largest_column(X: Array, names: np.ndarray | None) -> tuple[str, float]:
    """The column with the largest root mean square, as a message should name it, and that size."""
    with np.errstate(over="ignore"):
        sizes = np.sqrt(to_host(array_module(X).square(X, dtype=np.float64).mean(axis=0)))
    j = int(sizes.argmax())
    return f"column {j if names is None else repr(str(names[j]))}", float(sizes[j])
