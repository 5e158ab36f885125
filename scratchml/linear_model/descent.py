"""Gradient descent on a linear model: find the slope of the loss, step downhill, and repeat.

With scores Z = WXᵀ + b, and a loss that gives its slope S = ∂loss/∂Z (numerics/losses.py):

    objective = mean(loss) + α‖W‖²/2        ∂/∂W = SX / n + αW        ∂/∂b = Σ S / n

    W ← W − rate · ∂/∂W                     b ← b − rate · ∂/∂b

An epoch is one step on all n rows, or one step on each mini-batch of them, in a fresh random order.
Either way it costs O(rows · features · outputs). tests/reference/descent.py spells out the sums.

Scores are laid out with one row per output, so that softmax adds whole rows to each other.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.exceptions import DivergenceError
from scratchml.numerics.losses import Loss
from scratchml.numerics.moments import column_moments


class Objective(NamedTuple):
    loss: Loss
    alpha: float

    def with_gradient(self, W: Array, b: Array, X: Array, Y: Array) -> tuple[Array, Array, Array]:
        """The objective on the rows X, whose targets are the columns of Y, and its gradients."""
        losses, slopes = self.loss(W @ X.T + b, Y)  # slopes: (outputs, rows)
        slopes /= losses.size
        value, grad_W = losses.sum() / losses.size, slopes @ X
        if self.alpha:
            value += self.alpha / 2 * (W * W).sum()
            grad_W += self.alpha * W
        return value, grad_W, slopes.sum(axis=1, keepdims=True)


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
    """Where descent starts, at zero, and where it is after each epoch. The caller stops it."""
    xp = array_module(X)
    W, b = xp.zeros((len(Y), X.shape[1])), xp.zeros((len(Y), 1))
    while True:
        loss, grad_W, grad_b = objective.with_gradient(W, b, X, Y)
        steepest = xp.maximum(xp.abs(grad_W).max(), xp.abs(grad_b).max())
        yield Position(W, b, *to_host(xp.stack([loss, steepest])).tolist())  # one wait on a GPU

        if batch_size >= len(X):
            W, b = W - rate * grad_W, b - rate * grad_b
            continue
        order = xp.asarray(random.permutation(len(X)))
        for start in range(0, len(X), batch_size):
            rows = order[start : start + batch_size]
            batch = X.take(rows, axis=0), Y.take(rows, axis=1)
            _, grad_W, grad_b = objective.with_gradient(W, b, *batch)
            W, b = W - rate * grad_W, b - rate * grad_b


# ---- When it goes wrong


def divergence(losses: list[float], when: str, X: Array, rate_option: str) -> DivergenceError:
    """The error for a run whose steps overshoot the minimum by more each time."""
    if math.isfinite(losses[0]):
        cause = f"went from {losses[0]:.3g} to {losses[-1]:.3g}. {remedy(X, rate_option)}"
    else:
        cause = "overflows from the start, so scale the features and the targets to a size near 1."
    return DivergenceError(f"Gradient descent diverged at {when}: the loss {cause}", losses)


def remedy(X: Array, rate_option: str) -> str:
    """What to do about overshooting. The loss curves with the square of a feature's size, so one
    large feature forces a rate at which the others hardly learn, and scaling is the better cure."""
    mean, _, std = map(to_host, column_moments(X))
    sizes = np.hypot(mean, std)
    if sizes.max() <= 3:
        return f"The steps are too long: lower {rate_option}, by a factor of 10 to begin with."
    return (
        f"Feature {sizes.argmax()} has values of about {sizes.max():.3g}, too large for steps of "
        f"this length: scale the features with StandardScaler (or else lower {rate_option})."
    )
