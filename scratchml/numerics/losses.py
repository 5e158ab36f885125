"""What a wrong score costs, and which way to move it.

Each loss takes a model's scores z and the targets y, and returns two arrays: the losses, and their
gradient ∂loss/∂z. For a linear model z = Xw + b, the chain rule then gives the gradient for w.
"""

from collections.abc import Callable
from typing import TypeAlias

from scratchml.backend import Array, array_module, fuse
from scratchml.numerics.activations import sigmoid, softplus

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
    """The negative log-likelihood of softmax. y is one-hot, or sums to 1, along `axis`."""
    z = z - z.max(axis=axis, keepdims=True)  # softmax is the same, and exp cannot overflow
    powers = array_module(z).exp(z)
    terms, gradient = _cross_entropy_terms(z, y, powers, powers.sum(axis=axis, keepdims=True))
    return terms.sum(axis=axis), gradient


@fuse
def _cross_entropy_terms(z: Array, y: Array, powers: Array, total: Array) -> tuple[Array, Array]:
    # p = eᶻ / Σ eᶻ,    loss = −Σ y·log p,    ∂loss/∂z = p − y
    return -y * (z - array_module(z).log(total)), powers / total - y


def squared_hinge(z: Array, y: Array) -> tuple[Array, Array]:
    """max(0, 1 − y·z)²"""
    shortfall = array_module(z).maximum(1 - y * z, 0)
    return shortfall * shortfall, -2 * y * shortfall


def squared_epsilon_insensitive(z: Array, y: Array, epsilon: float) -> tuple[Array, Array]:
    """max(0, |z − y| − ε)²"""
    excess = _beyond(z - y, epsilon)
    return excess * excess, 2 * excess


def _beyond(error: Array, epsilon: float) -> Array:
    """The part of an error that lies outside [−ε, ε], with its sign."""
    return error - error.clip(-epsilon, epsilon)
