"""From scores to probabilities, for scores of any size.

    sigmoid(z) = 1 / (1 + e⁻ᶻ)        softmax(z)ᵢ = exp(zᵢ) / Σⱼ exp(zⱼ)

exp(89) already overflows float32. That does the sigmoid no harm, since 1 / (1 + ∞) = 0 is the right
answer. The others are rearranged so that `exp` only ever sees a number at or below zero: softmax,
for one, is unchanged when max(z) is taken from every score.
"""

import numpy as np

from scratchml.backend import Array, array_module


@np.errstate(over="ignore")
def sigmoid(z: Array) -> Array:
    return 1 / (1 + array_module(z).exp(-z))


def softplus(z: Array) -> Array:
    """log(1 + eᶻ), which is also −log sigmoid(−z)."""
    xp = array_module(z)
    return xp.maximum(z, 0) + xp.log1p(xp.exp(-xp.abs(z)))


def softmax(z: Array, axis: int = -1) -> Array:
    powers = array_module(z).exp(z - z.max(axis=axis, keepdims=True))
    powers /= powers.sum(axis=axis, keepdims=True)
    return powers


def log_softmax(z: Array, axis: int = -1) -> Array:
    """log softmax(z), finite even where the probability itself rounds to zero."""
    xp = array_module(z)
    shifted = z - z.max(axis=axis, keepdims=True)
    shifted -= xp.log(xp.exp(shifted).sum(axis=axis, keepdims=True))
    return shifted
