"""A multi-layer perceptron, and its gradient by backpropagation (Rumelhart and others, 1986).

    z = a·W + b        a′ = f(z)

Each layer takes the activations a of the one before, and the first takes X. The last has no f: its
z are the scores. Training lowers, over the m rows of a batch,

    (Σᵢ lossᵢ + α/2 · Σ‖W‖²) / m

If the rows have weights, the losses are weighted and m is the sum of the weights. The network
always has this one shape, so its gradient is derived on paper. `autograd/` does it for any network.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from scratchml.autograd.ops.products import column_sums, product
from scratchml.backend import Array, array_module, fuse, to_active, to_host
from scratchml.numerics.activations import sigmoid, softplus
from scratchml.numerics.losses import Loss, cross_entropy

Layers = tuple[list[Array], list[Array]]  # every layer's W, (inputs, outputs), and every layer's b


class Activation:
    """A function f(z), and its derivative f′(z) in terms of a = f(z)."""

    def __init__(self, f: Callable[[Array], Array], f_prime: Callable[[Array], Any]) -> None:
        def with_bias(z: Array, b: Array) -> Array:
            z += b
            return f(z)

        def chain_rule(delta: Array, a: Array) -> None:
            delta *= f_prime(a)

        self.with_bias, self.chain_rule = fuse(with_bias), fuse(chain_rule)


ACTIVATIONS = {
    "relu": Activation(lambda z: array_module(z).clip(z, 0, math.inf, out=z), lambda a: a > 0),
    "tanh": Activation(lambda z: array_module(z).tanh(z), lambda a: 1 - a * a),
    "logistic": Activation(sigmoid, lambda a: a * (1 - a)),
    "identity": Activation(lambda z: z, lambda a: 1),
}


def forward(X: Array, layers: Layers, activation: str) -> list[Array]:
    """X, then each hidden layer's activations, and last the scores."""
    a, (weights, biases) = [X], layers
    for W, b in zip(weights, biases):
        # a′ = f(a·W + b)
        f = ACTIVATIONS["identity" if W is weights[-1] else activation]
        a.append(f.with_bias(product(a[-1], W), b))
    return a


def backward(a: list[Array], delta: Array, weights: list[Array], activation: str) -> Layers:
    """The gradient of every W and b. δ is ∂loss/∂z, and `delta` is that of the last layer."""
    grad_W, grad_b = [], []
    for layer in reversed(range(len(weights))):
        # ∂W = aᵀ·δ        ∂b = Σ_rows δ
        grad_W.append(product(a[layer].T, delta))
        grad_b.append(column_sums(delta))
        if layer > 0:
            # δ of the layer before = δ·Wᵀ · f′(z)
            delta = product(delta, weights[layer].T)
            ACTIVATIONS[activation].chain_rule(delta, a[layer])
    return grad_W[::-1], grad_b[::-1]


def half_squared_error(z: Array, y: Array) -> tuple[Array, Array]:
    """loss = ½·Σ (z − y)²,    ∂loss/∂z = z − y"""
    error = z - y
    return (error * error).sum(axis=1) / 2, error


def binary_cross_entropy(z: Array, y: Array) -> tuple[Array, Array]:
    """loss = −log σ(z) if y is 1, and −log σ(−z) if y is 0,    ∂loss/∂z = σ(z) − y"""
    return softplus((1 - 2 * y) * z)[:, 0], sigmoid(z) - y


def softmax_cross_entropy(z: Array, y: Array) -> tuple[Array, Array]:
    """loss = −log softmax(z)[y],    ∂loss/∂z = softmax(z) − onehot(y)"""
    # With the classes on the first axis, NumPy adds a few long rows and not many short ones.
    xp, z = array_module(z), z.T.copy()
    one_hot = xp.equal(xp.arange(len(z))[:, None], y, out=xp.empty_like(z))
    losses, gradient = cross_entropy(z, one_hot, axis=0)
    return losses, gradient.T


# By the function that turns the scores into predictions
LOSSES: dict[str, Loss] = {
    "identity": half_squared_error,
    "logistic": binary_cross_entropy,
    "softmax": softmax_cross_entropy,
}


class Network:
    """The parameters are one vector θ, which a solver moves. Each W and b is a view of it."""

    def __init__(self, start: Layers, activation: str, output: str) -> None:
        self.activation, self.output = activation, output
        weights, biases = start
        ends = list(itertools.accumulate(part.size for part in weights + biases))
        self.theta = to_active(_flattened(start))
        parts = array_module(self.theta).split(self.theta, ends[:-1])
        matrices = [part.reshape(W.shape) for part, W in zip(parts, weights)]
        self.layers = matrices, parts[len(weights) :]
        self.n_weights = ends[len(weights) - 1]

    def loss_and_gradient(self, X: Array, y: Array, shares: Array) -> tuple[Array, Array]:
        """The mean loss, and its gradient for θ. The rows' `shares` of the mean add up to 1."""
        a = forward(X, self.layers, self.activation)
        losses, delta = LOSSES[self.output](a[-1], y)
        gradients = backward(a, delta * shares[:, None], self.layers[0], self.activation)
        return losses.dot(shares), _flattened(gradients)

    def add_penalty(self, gradient: Array, strength: float) -> Array:
        """L2 regularization, λ/2·Σ‖W‖². Adds its gradient, λ·W, and returns its value."""
        W = self.theta[: self.n_weights]
        _add_multiple(gradient[: self.n_weights], float(strength), W)
        return strength / 2 * W.dot(W)

    def snapshot(self) -> Layers:
        """A copy of the layers, on the host."""
        weights, biases = ([to_host(part).copy() for part in parts] for parts in self.layers)
        return weights, biases


def glorot_start(
    sizes: list[int], activation: str, rng: "np.random.RandomState", dtype: Any
) -> Layers:
    """Random layers that keep a signal's variance steady (see `nn/init.py`)."""
    weights, biases = [], []
    for fan_in, fan_out in itertools.pairwise(sizes):
        bound = math.sqrt((2 if activation == "logistic" else 6) / (fan_in + fan_out))
        weights.append(rng.uniform(-bound, bound, (fan_in, fan_out)).astype(dtype))
        biases.append(rng.uniform(-bound, bound, fan_out).astype(dtype))
    return weights, biases


@fuse
def _add_multiple(total: Array, factor: float, values: Array) -> None:
    total += factor * values


def _flattened(layers: Layers) -> Array:
    parts = layers[0] + layers[1]
    return array_module(parts[0]).concatenate([part.ravel() for part in parts])
