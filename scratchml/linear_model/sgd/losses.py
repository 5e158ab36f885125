"""The losses that stochastic gradient descent offers, each with its slope at a single score.

numerics/losses.py works on whole arrays, and we use it to add up an epoch's loss. But SGD needs
each row's slope before it can score the next, and on one number an `if` is far faster than a
handful of NumPy calls. So the slopes are written out here for plain floats.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from scratchml.numerics import losses

Slope: TypeAlias = Callable[[float, float], float]

# ---- For classes, with y = ±1


def hinge(z: float, y: float) -> float:
    return -y if y * z <= 1 else 0.0


def perceptron(z: float, y: float) -> float:
    return -y if y * z <= 0 else 0.0


def squared_hinge(z: float, y: float) -> float:
    return 2 * (z - y) if y * z < 1 else 0.0


def modified_huber(z: float, y: float) -> float:
    return -4 * y if y * z < -1 else squared_hinge(z, y)


def logistic(z: float, y: float) -> float:
    if z <= -37:  # e⁻ᶻ may overflow, and 1 + eᶻ rounds to 1
        return math.exp(z) - (y > 0)
    odds_against = math.exp(-z)
    return (-odds_against if y > 0 else 1) / (1 + odds_against)


# ---- For quantities


def half_squared_error(z: float, y: float) -> float:
    return z - y


def huber(epsilon: float, z: float, y: float) -> float:
    return z - y if abs(z - y) <= epsilon else math.copysign(epsilon, z - y)


def epsilon_insensitive(epsilon: float, z: float, y: float) -> float:
    return 0.0 if abs(z - y) <= epsilon else math.copysign(1, z - y)


def squared_epsilon_insensitive(epsilon: float, z: float, y: float) -> float:
    return 0.0 if abs(z - y) <= epsilon else 2 * (z - y - math.copysign(epsilon, z - y))


PLAIN: dict[str, tuple[losses.Loss, Slope]] = {
    "hinge": (losses.hinge, hinge),
    "perceptron": (losses.perceptron, perceptron),
    "squared_hinge": (losses.squared_hinge, squared_hinge),
    "modified_huber": (losses.modified_huber, modified_huber),
    "log_loss": (losses.logistic, logistic),
    "squared_error": (losses.half_squared_error, half_squared_error),
}
WITH_EPSILON = {
    "huber": (losses.huber, huber),
    "epsilon_insensitive": (losses.epsilon_insensitive, epsilon_insensitive),
    "squared_epsilon_insensitive": (
        losses.squared_epsilon_insensitive,
        squared_epsilon_insensitive,
    ),
}
# The most that the slope changes per unit of z. The other losses are straight lines with a corner.
CURVATURE = {
    "log_loss": 0.25,
    "squared_error": 1,
    "huber": 1,
    "squared_hinge": 2,
    "modified_huber": 2,
    "squared_epsilon_insensitive": 2,
}


def loss_named(name: str, epsilon: float) -> tuple[losses.Loss, Slope]:
    """The loss for arrays, and its slope for one score."""
    if name in PLAIN:
        return PLAIN[name]
    loss, slope = WITH_EPSILON[name]
    return partial(loss, epsilon=epsilon), partial(slope, epsilon)
