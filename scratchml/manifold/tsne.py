"""t-SNE (van der Maaten and Hinton, 2008): place points Y so that neighbours stay neighbours.

pᵢⱼ says how likely rows i and j are to pick each other as neighbours, under a Gaussian. qᵢⱼ says
the same of their points on the map, under a Student's t distribution, whose heavy tail lets unlike
rows lie far apart. Gradient descent minimises the Kullback-Leibler divergence

    KL(P ‖ Q) = Σᵢⱼ pᵢⱼ·log(pᵢⱼ / qᵢⱼ)

A step costs O(n²).
"""

import math
from collections.abc import Callable, Iterator

from scratchml.backend import Array, array_module


def conditional_probabilities(D2: Array, perplexity: float) -> Array:
    """p(j | i), from each row's squared distances to its neighbours, (rows, neighbours).

    Each row has a Gaussian of its own precision β = 1/2σ². It is found by bisection, such that the
    perplexity, exp(entropy), which counts a row's effective neighbours, is the one asked for.
    """
    xp = array_module(D2)
    D2 = D2 - D2.min(axis=1, keepdims=True)  # which changes no p, and keeps exp from vanishing
    mean = D2.mean(axis=1, keepdims=True)
    D2 = D2 / xp.where(mean > 0, mean, 1)
    log_beta = xp.zeros((len(D2), 1))
    for halvings in range(30):
        # p(j | i) = exp(−βᵢ·dᵢⱼ²) / Σₖ exp(−βᵢ·dᵢₖ²)
        energy = xp.exp(log_beta) * D2
        p = xp.exp(-energy)
        total = p.sum(axis=1, keepdims=True)
        p /= total

        # H = −Σⱼ p·log p. If it is too high, the Gaussian is too wide.
        entropy = xp.log(total) + (p * energy).sum(axis=1, keepdims=True)
        log_beta += xp.sign(entropy - math.log(perplexity)) * 32 / 2**halvings
    return p


class Divergence:
    """KL(P ‖ Q) and its gradient, from p(j | i) for the row numbers j in `neighbours`."""

    def __init__(self, conditional: Array, neighbours: Array) -> None:
        xp, n = array_module(conditional), len(conditional)
        P = xp.zeros((n, n))
        xp.put_along_axis(P, neighbours, conditional, axis=1)
        self.P = (P + P.T) / (2 * n)  # pᵢⱼ = (p(j | i) + p(i | j)) / 2n

    def value(self, Y: Array) -> float:
        W, is_pair = similarities(Y), self.P > 0
        p, q = self.P[is_pair], W[is_pair] / W.sum()
        return float((p * array_module(Y).log(p / q)).sum())

    def gradient(self, Y: Array, exaggeration: float = 1) -> Array:
        # qᵢⱼ = wᵢⱼ / Σ w
        W = similarities(Y)
        Q = W / W.sum()

        # ∂KL/∂yᵢ = 4·Σⱼ (pᵢⱼ − qᵢⱼ)·wᵢⱼ·(yᵢ − yⱼ)
        force = (exaggeration * self.P - Q) * W
        return 4 * (force.sum(axis=1, keepdims=True) * Y - force @ Y)


def similarities(Y: Array) -> Array:
    """wᵢⱼ = 1 / (1 + ‖yᵢ − yⱼ‖²), and 0 for a point with itself."""
    W = 1 / (1 + sum((y[:, None] - y) ** 2 for y in Y.T))
    array_module(Y).fill_diagonal(W, 0)
    return W


def descend(
    gradient: Callable[[Array, float], Array], Y: Array, rate: float, exaggeration: float
) -> Iterator[Array]:
    """The map after each step. The caller stops it.

    For 250 steps P is multiplied by `exaggeration`, which draws each cluster tightly together. Each
    coordinate's rate has a gain, which grows while it keeps its direction (Jacobs, 1988).
    """
    xp = array_module(Y)
    for factor, momentum, n_steps in [(exaggeration, 0.5, 250), (1, 0.8, 10**9)]:
        velocity, gain = xp.zeros_like(Y), xp.ones_like(Y)
        for _ in range(n_steps):
            g = gradient(Y, factor)
            gain = xp.where(velocity * g < 0, gain + 0.2, xp.maximum(0.8 * gain, 0.01))
            velocity = momentum * velocity - rate * gain * g
            Y = Y + velocity
            yield Y
