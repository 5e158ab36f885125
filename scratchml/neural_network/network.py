"""The network behind an MLP estimator, and the quantity that training lowers:

    (Σᵢ weightᵢ · lossᵢ + α/2 · Σ‖W‖²) / Σᵢ weightᵢ        over the rows of one batch

The loss is half the squared error for a regressor, and cross-entropy for a classifier.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from scratchml import nn
from scratchml.autograd import Tensor
from scratchml.autograd.engine import wrap
from scratchml.backend import Array, to_active, to_host
from scratchml.nn import functional as F
from scratchml.nn.cross_entropy import softmax_cross_entropy

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": F.relu,
    "tanh": F.tanh,
    "logistic": F.sigmoid,
    "identity": lambda x: x,
}


class Network:
    """Linear layers with an activation between each two. It returns scores, not probabilities."""

    def __init__(
        self, coefs: list[np.ndarray], intercepts: list[np.ndarray], activation: str
    ) -> None:
        self.activation = ACTIVATIONS[activation]
        # scikit-learn keeps a column of weights for each output, and `nn` a row.
        self.weights = [nn.Parameter(wrap(to_active(coef).T)) for coef in coefs]
        self.biases = [nn.Parameter(wrap(to_active(intercept))) for intercept in intercepts]

    def __call__(self, x: Tensor) -> Tensor:
        for depth, (weight, bias) in enumerate(zip(self.weights, self.biases)):
            x = F.linear(self.activation(x) if depth else x, weight, bias)
        return x

    def squared_weights(self) -> Array:
        return sum(flat.dot(flat) for flat in (weight.array.ravel() for weight in self.weights))

    def snapshot(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Copies of the coefs and intercepts, on the host."""
        coefs = [to_host(weight.array).copy().T for weight in self.weights]
        return coefs, [to_host(bias.array).copy() for bias in self.biases]


def glorot_start(
    sizes: list[int], activation: str, rng: "np.random.RandomState", dtype: Any
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Random coefs and intercepts that keep a signal's variance steady (see `nn/init.py`)."""
    coefs, intercepts = [], []
    for fan_in, fan_out in itertools.pairwise(sizes):
        bound = math.sqrt((2 if activation == "logistic" else 6) / (fan_in + fan_out))
        coefs.append(rng.uniform(-bound, bound, (fan_in, fan_out)).astype(dtype, order="F"))
        intercepts.append(rng.uniform(-bound, bound, fan_out).astype(dtype))
    return coefs, intercepts


def data_loss(scores: Tensor, y: Array, output: str, shares: Array | None) -> Tensor:
    """The mean loss of a batch. `shares` are the rows' weights, scaled to add up to one."""
    reduction = "mean" if shares is None else "none"
    if output == "softmax":
        loss = softmax_cross_entropy(scores, y, reduction=reduction)  # `fit` has checked y
    elif output == "logistic":
        loss = F.binary_cross_entropy_with_logits(scores, wrap(y), reduction=reduction)
    else:
        loss = F.mse_loss(scores, wrap(y), reduction=reduction)
        loss = loss * (y.shape[1] / 2 if shares is None else 0.5)
    return loss if shares is None else (loss.reshape(len(y), -1).sum(1) * wrap(shares)).sum()
