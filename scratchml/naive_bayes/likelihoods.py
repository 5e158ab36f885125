"""Naive Bayes (Manning, Raghavan and Schütze, chapter 13). By Bayes' rule,

    P(class c | x) ∝ P(c)·p(x | c)          posterior ∝ prior × likelihood

The naive assumption is that p(x | c) = Πⱼ p(xⱼ | c). Each feature is then learnt on its own, by
averaging or counting, and the log-likelihood is a sum with one term for each feature.

Each function gives log p(x | c), with shape (rows, classes). Parameters are (classes, features).
"""

from scratchml.backend import Array, array_module
from scratchml.numerics.gaussians import log_density, whitening

NEVER = 1e-100  # stands for a probability of zero, which has no logarithm


def gaussian(X: Array, means: Array, variances: Array) -> Array:
    """For measurements: in each class, each feature has a normal distribution of its own."""
    # log p(x | c) = Σⱼ log N(xⱼ | μ_cj, σ²_cj)
    each_class = [log_density(X, mean, whitening(v)) for mean, v in zip(means, variances)]
    return array_module(X).stack(each_class, axis=1)


def multinomial(X: Array, log_theta: Array) -> Array:
    """For counts: θ_cj is the chance that a word drawn from a text of class c is word j."""
    # log p(x | c) = Σⱼ xⱼ·log θ_cj,  apart from a term that is the same for every class
    return X @ log_theta.T


def bernoulli(X: Array, log_theta: Array) -> Array:
    """For yes or no: θ_cj is the chance that feature j is 1. A feature that is 0 counts too."""
    xp = array_module(X)
    log_absent = xp.log(xp.maximum(-xp.expm1(log_theta), NEVER))  # log(1 − θ)

    # log p(x | c) = Σⱼ xⱼ·log θ_cj + (1 − xⱼ)·log(1 − θ_cj)
    return X @ (log_theta - log_absent).T + log_absent.sum(axis=1)


def smoothed_log_frequency(counts: Array, alpha: Array, axis: int) -> Array:
    """log θ, from the counts of the outcomes that lie along `axis`.

    Laplace smoothing adds α to every count. Otherwise a single word that was never seen in a class
    would rule that class out.
    """
    xp = array_module(counts)

    # θ = (count + α) / Σ (count + α)
    smoothed = xp.maximum(counts + alpha, NEVER)
    return xp.log(smoothed / smoothed.sum(axis=axis, keepdims=True))
