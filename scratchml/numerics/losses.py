"""What a wrong score costs, and which way to move it.

Each loss takes a model's scores z and the targets y, and returns two arrays: the loss of each
score, and its slope ∂loss/∂z. That is all that a solver needs, since for a linear model z = Xw + b
the chain rule gives the gradient Xᵀ·slope for w and Σ slope for b.

The two-class losses take y = ±1, so that the margin y·z is positive when the answer is right.
"""

from collections.abc import Callable
from typing import TypeAlias

from scratchml.backend import Array, array_module
from scratchml.numerics.activations import log_softmax, sigmoid, softplus

Loss: TypeAlias = Callable[[Array, Array], tuple[Array, Array]]


def squared_error(z: Array, y: Array) -> tuple[Array, Array]:
    """(z − y)²"""
    error = z - y
    return error * error, 2 * error


def logistic(z: Array, y: Array) -> tuple[Array, Array]:
    """log(1 + exp(−y·z))"""
    against = -y * z
    return softplus(against), -y * sigmoid(against)


def cross_entropy(z: Array, y: Array, axis: int = -1) -> tuple[Array, Array]:
    """−Σₖ yₖ · log softmax(z)ₖ, where y is one-hot or sums to one along the class `axis`."""
    log_p = log_softmax(z, axis)
    return -(y * log_p).sum(axis=axis), array_module(z).exp(log_p) - y


def hinge(z: Array, y: Array) -> tuple[Array, Array]:
    """max(0, 1 − y·z)"""
    shortfall = 1 - y * z
    return array_module(z).maximum(shortfall, 0), -y * (shortfall >= 0)


def squared_hinge(z: Array, y: Array) -> tuple[Array, Array]:
    """max(0, 1 − y·z)²"""
    shortfall = array_module(z).maximum(1 - y * z, 0)
    return shortfall * shortfall, -2 * y * shortfall


def perceptron(z: Array, y: Array) -> tuple[Array, Array]:
    """max(0, −y·z)"""
    against = -y * z
    return array_module(z).maximum(against, 0), -y * (against >= 0)


def modified_huber(z: Array, y: Array) -> tuple[Array, Array]:
    """The squared hinge down to a margin of −1, and its tangent, −4·y·z, from there on."""
    xp = array_module(z)
    shortfall = xp.maximum(1 - y * z, 0)
    capped = xp.minimum(shortfall, 2)
    return capped * (2 * shortfall - capped), -2 * y * capped


def half_squared_error(z: Array, y: Array) -> tuple[Array, Array]:
    """(z − y)² / 2"""
    error = z - y
    return error * error / 2, error


def huber(z: Array, y: Array, epsilon: float) -> tuple[Array, Array]:
    """(z − y)² / 2 up to an error of ε, and its tangent from there on."""
    error = z - y
    capped = error.clip(-epsilon, epsilon)
    return capped * (error - capped / 2), capped


def epsilon_insensitive(z: Array, y: Array, epsilon: float) -> tuple[Array, Array]:
    """max(0, |z − y| − ε)"""
    xp = array_module(z)
    excess = _beyond(z - y, epsilon)
    return xp.abs(excess), xp.sign(excess)


def squared_epsilon_insensitive(z: Array, y: Array, epsilon: float) -> tuple[Array, Array]:
    """max(0, |z − y| − ε)²"""
    excess = _beyond(z - y, epsilon)
    return excess * excess, 2 * excess


def _beyond(error: Array, epsilon: float) -> Array:
    """The part of an error that lies outside [−ε, ε], with its sign."""
    return error - error.clip(-epsilon, epsilon)
