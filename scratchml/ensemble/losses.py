"""The losses of gradient boosting (Hastie, Tibshirani and Friedman, section 10.10).

F holds the model's scores, and y the targets or one-hot classes. Both are (rows, K): K is 1, except
with more than two classes. A loss gives its gradient g = ∂L/∂F, its Hessian h = ∂²L/∂F², and the
constant F at which it is least.
"""

from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.numerics.activations import log_softmax, sigmoid, softmax, softplus

EPSILON = float(np.finfo(float).eps)


class Loss:
    # A loss with corners has a function of (y − F, w) here, to take the place of Newton's step.
    best_step: Any = None

    def __call__(self, y: Array, F: Array) -> Array:
        raise NotImplementedError

    def derivatives(self, y: Array, F: Array, w: Array) -> tuple[Array, Array]:
        raise NotImplementedError

    def best_constant(self, y: np.ndarray, w: Any) -> np.ndarray:
        raise NotImplementedError

    def mean(self, y: Array, F: Array, w: Array = None) -> float:
        losses = self(y, F).sum(axis=1)
        return float(losses.mean() if w is None else w @ losses / w.sum())


class SquaredError(Loss):
    """L = ½(y − F)². Its negative gradient is the residual y − F."""

    def __call__(self, y: Array, F: Array) -> Array:
        return (y - F) ** 2 / 2

    def derivatives(self, y: Array, F: Array, w: Array) -> tuple[Array, Array]:
        return F - y, array_module(F).ones_like(F)

    def best_constant(self, y: np.ndarray, w: Any) -> np.ndarray:
        return np.average(y, axis=0, weights=w)


class LogLoss(Loss):
    """L = −ln p(the true class), where p is the sigmoid of one score or the softmax of several."""

    def __call__(self, y: Array, F: Array) -> Array:
        return softplus(F) - y * F if F.shape[1] == 1 else -y * log_softmax(F)

    def probabilities(self, F: Array) -> Array:
        return sigmoid(F) if F.shape[1] == 1 else softmax(F)

    def derivatives(self, y: Array, F: Array, w: Array) -> tuple[Array, Array]:
        p = self.probabilities(F)
        return p - y, p * (1 - p)

    def best_constant(self, y: np.ndarray, w: Any) -> np.ndarray:
        p = np.average(y, axis=0, weights=w).clip(EPSILON, 1 - EPSILON)
        return np.log(p / (1 - p)) if len(p) == 1 else np.log(p) - np.log(p).mean()


class Exponential(LogLoss):
    """L = exp(−s·F) with s = ±1 for the two classes: the loss that AdaBoost minimises."""

    def __call__(self, y: Array, F: Array) -> Array:
        return array_module(F).exp((1 - 2 * y) * F)

    def probabilities(self, F: Array) -> Array:
        return sigmoid(2 * F)

    def derivatives(self, y: Array, F: Array, w: Array) -> tuple[Array, Array]:
        h = self(y, F)
        return (1 - 2 * y) * h, h

    def best_constant(self, y: np.ndarray, w: Any) -> np.ndarray:
        return super().best_constant(y, w) / 2


class Quantile(Loss):
    """The pinball loss: q·(y − F) if F is too low, and (1 − q)·(F − y) if it is too high."""

    def __init__(self, q: float, scale: float = 1) -> None:
        self.q, self.scale = q, scale  # q = ½ at a scale of 2 is the absolute error

    def __call__(self, y: Array, F: Array) -> Array:
        return self.scale * (F - y) * ((y < F) - self.q)

    def derivatives(self, y: Array, F: Array, w: Array) -> tuple[Array, Array]:
        return self.scale * ((y < F) - self.q), array_module(F).ones_like(F)

    def best_constant(self, y: np.ndarray, w: Any) -> np.ndarray:
        return np.array([quantile(y[:, 0], self.q, w)])

    def best_step(self, residuals: np.ndarray, w: Any) -> float:
        return quantile(residuals, self.q, w)


class Huber(Loss):
    """Squared for errors up to δ, and absolute beyond. δ is a quantile of each round's errors."""

    def __init__(self, q: float) -> None:
        self.q, self.delta = q, np.inf

    def __call__(self, y: Array, F: Array) -> Array:
        inner = abs(y - F).clip(0, self.delta)
        return inner * (abs(y - F) - inner / 2)

    def derivatives(self, y: Array, F: Array, w: Array) -> tuple[Array, Array]:
        self.delta = quantile(to_host(abs(y - F))[:, 0], self.q, None if w is None else to_host(w))
        return (F - y).clip(-self.delta, self.delta), array_module(F).ones_like(F)

    def best_constant(self, y: np.ndarray, w: Any) -> np.ndarray:
        return np.array([quantile(y[:, 0], 0.5, w)])

    def best_step(self, residuals: np.ndarray, w: Any) -> float:
        median = quantile(residuals, 0.5, w)
        return median + np.average((residuals - median).clip(-self.delta, self.delta), weights=w)


def quantile(values: np.ndarray, q: float, w: Any) -> float:
    return float(
        np.quantile(values, q, weights=w, method="linear" if w is None else "inverted_cdf")
    )
