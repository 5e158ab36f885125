"""What a wrong score costs, and which way to move it.

Each loss takes a model's scores z and the targets y, and returns two arrays: the losses, and their
gradient ∂loss/∂z. For a linear model z = Xw + b, the chain rule then gives the gradient for w.
"""

from collections.abc import Callable
from typing import TypeAlias

from scratchml.backend import Array, array_module, fuse

Loss: TypeAlias = Callable[[Array, Array], tuple[Array, Array]]


def squared_error(z: Array, y: Array) -> tuple[Array, Array]:
    """(z − y)²"""
    error = z - y
    return error * error, 2 * error


def cross_entropy(z: Array, y: Array, axis: int = -1) -> tuple[Array, Array]:
    """The negative log-likelihood of softmax. y is one-hot, or sums to 1, along `axis`.

    p = softmax(z),    loss = −Σ y·log p,    ∂loss/∂z = p − y
    """
    z = z - z.max(axis=axis, keepdims=True)  # softmax is the same, and exp cannot overflow
    powers = array_module(z).exp(z)
    terms, gradient = _cross_entropy_terms(z, y, powers, powers.sum(axis=axis, keepdims=True))
    return terms.sum(axis=axis), gradient


@fuse
def _cross_entropy_terms(z: Array, y: Array, powers: Array, total: Array) -> tuple[Array, Array]:
    # p = eᶻ / Σ eᶻ,    loss = −Σ y·log p,    ∂loss/∂z = p − y
    return -y * (z - array_module(z).log(total)), powers / total - y
