"""The losses of SGD. Each takes one score z and its target y, and returns the loss and ∂loss/∂z.

For classes y = ±1, so the *margin* y·z is positive when the answer is right.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

Loss: TypeAlias = Callable[[Any, Any], Any]
Pair: TypeAlias = tuple[float, float]


def hinge(z: float, y: float) -> Pair:
    return (1 - y * z, -y) if y * z <= 1 else (0.0, 0.0)


def perceptron(z: float, y: float) -> Pair:
    return (-y * z, -y) if y * z <= 0 else (0.0, 0.0)


def squared_hinge(z: float, y: float) -> Pair:
    return ((z - y) * (z - y), clipped(2 * (z - y))) if y * z < 1 else (0.0, 0.0)


def modified_huber(z: float, y: float) -> Pair:
    return (-4 * y * z, -4 * y) if y * z < -1 else squared_hinge(z, y)


def log_loss(z: float, y: float) -> Pair:
    """log(1 + exp(−y·z)), the negative log-likelihood of logistic regression."""
    value = max(-y * z, 0) + math.log1p(math.exp(-abs(z)))
    if z <= -37:  # e⁻ᶻ may overflow, and 1 + eᶻ rounds to 1
        return value, math.exp(z) - float(y > 0)
    odds_against = math.exp(-z)
    return value, (-odds_against if y > 0 else 1) / (1 + odds_against)


def squared_error(z: float, y: float) -> Pair:
    return (z - y) * (z - y) / 2, clipped(z - y)


def huber(epsilon: float, z: float, y: float) -> Pair:
    if abs(z - y) <= epsilon:
        return squared_error(z, y)
    return epsilon * (abs(z - y) - epsilon / 2), math.copysign(epsilon, z - y)


def epsilon_insensitive(epsilon: float, z: float, y: float) -> Pair:
    return (abs(z - y) - epsilon, math.copysign(1, z - y)) if abs(z - y) > epsilon else (0.0, 0.0)


def squared_epsilon_insensitive(epsilon: float, z: float, y: float) -> Pair:
    excess, sign = epsilon_insensitive(epsilon, z, y)
    return excess * excess, clipped(2 * sign * excess)


def clipped(gradient: float) -> float:
    """Gradient clipping, which lets a run come back from long early steps."""
    return gradient if -1e12 < gradient < 1e12 else math.copysign(1e12, gradient)


PLAIN = {
    f.__name__: f
    for f in (hinge, perceptron, squared_hinge, modified_huber, log_loss, squared_error)
}
WITH_EPSILON = {f.__name__: f for f in (huber, epsilon_insensitive, squared_epsilon_insensitive)}


def loss_named(name: str, epsilon: float) -> Loss:
    return PLAIN[name] if name in PLAIN else partial(WITH_EPSILON[name], float(epsilon))


def for_arrays(loss: Loss) -> Loss:
    """The same loss, for an array of scores."""
    return lambda z, y: np.array(list(map(loss, z.tolist(), y))).T
