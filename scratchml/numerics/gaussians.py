"""The Gaussian (normal) distribution in d dimensions (Bishop, section 2.3), and Bayes' rule.

    N(x | μ, Σ) = exp(−½ (x − μ)ᵀ Σ⁻¹ (x − μ)) / √((2π)ᵈ det Σ)

Σ is a matrix, or only its diagonal if the features are taken to be independent. Densities are tiny,
so we work with their logarithms.
"""

import math

from scratchml.backend import Array, array_module, checked_linalg
from scratchml.numerics.fast.triangular import upper_inverse
from scratchml.paths import is_large


def covariance(gaps: Array, weights: Array, diagonal: bool = False) -> Array:
    """The maximum-likelihood Σ, from the rows x − μ and weights that add up to 1."""
    # Σ = Σᵢ wᵢ·(xᵢ − μ)(xᵢ − μ)ᵀ
    return weights @ gaps**2 if diagonal else (gaps.T * weights) @ gaps


def whitening(sigma: Array) -> Array:
    """The W with WWᵀ = Σ⁻¹. It turns x − μ into z = (x − μ)·W, whose covariance is I.

    Raises `LinAlgError` if Σ is a singular matrix.
    """
    xp = array_module(sigma)
    if sigma.ndim == 1:
        return 1 / xp.sqrt(sigma)

    # Σ = LLᵀ (the Cholesky factorization), so Σ⁻¹ = L⁻ᵀL⁻¹
    with checked_linalg(xp):
        L = xp.linalg.cholesky(sigma)
        return upper_inverse(L.T) if is_large(len(L), 100) else xp.triu(xp.linalg.inv(L.T))


def log_density(X: Array, mean: Array, W: Array) -> Array:
    """log N(x | μ, Σ) for each row, given W = whitening(Σ).

    >>> import numpy as np
    >>> np.exp(log_density(np.array([[0.0], [1.0]]), np.zeros(1), np.eye(1))).round(3)
    array([0.399, 0.242])
    """
    xp, gaps = array_module(X), (X - mean).T  # (features, rows)
    z = W[:, None] * gaps if W.ndim == 1 else W.T @ gaps
    log_det_W = xp.log(W if W.ndim == 1 else W.diagonal()).sum()  # W is triangular

    # log N = −½‖z‖² − ½·d·log 2π + log det W,  where ‖z‖ is the Mahalanobis distance
    return -0.5 * xp.einsum("ji,ji->i", z, z) + (log_det_W - len(z) / 2 * math.log(2 * math.pi))


def bayes_rule(log_joint: Array) -> tuple[Array, Array]:
    """The posterior P(k | x) and log p(x), from log p(x, k) of shape (classes, rows)."""
    xp, largest = array_module(log_joint), log_joint.max(axis=0)
    joint = xp.exp(log_joint - largest)  # in units of the largest, or all might round to zero

    # p(x) = Σₖ p(x, k),  P(k | x) = p(x, k) / p(x)
    evidence = joint.sum(axis=0)
    return joint / evidence, xp.log(evidence) + largest
