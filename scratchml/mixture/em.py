"""A mixture of Gaussians, by expectation-maximization (Dempster, Laird and Rubin, 1977).

    p(x) = Σₖ πₖ·N(x | μₖ, Σₖ)

If we knew which component each row came from, we could fit each Gaussian to its own rows. If we
knew the Gaussians, we could tell where each row came from. EM takes turns (Bishop, section 9.2):

E step: find the responsibility rₖᵢ, the probability that row i came from component k.
M step: fit each Gaussian to all the rows, weighted by its responsibilities.

No round lowers the likelihood, but EM may end in a local maximum. A round costs O(n·k·d²).
"""

from collections.abc import Iterator
from typing import NamedTuple

from scratchml.backend import Array, array_module
from scratchml.numerics.gaussians import bayes_rule, covariance, log_density, whitening


class Mixture(NamedTuple):
    weights: Array  # π: (components,)
    means: Array  # μ: (components, features)
    covariances: Array  # Σ: a matrix for each component, or only its diagonal


class Round(NamedTuple):
    responsibilities: Array  # from the E step: (components, rows)
    log_likelihood: float  # the mean of log p(x), in the E step
    mixture: Mixture  # from the M step


def em(X: Array, mixture: Mixture, kind: str = "full", reg: float = 1e-6) -> Iterator[Round]:
    """Each round from the given start. The caller stops it."""
    while True:
        r, log_p = e_step(X, mixture)
        mixture = m_step(X, r, kind, reg)
        yield Round(r, float(log_p.mean()), mixture)


def e_step(X: Array, mixture: Mixture) -> tuple[Array, Array]:
    """The responsibilities, and log p(x) for each row."""
    xp, (weights, means, covariances) = array_module(X), mixture
    log_N = [log_density(X, mean, whitening(sigma)) for mean, sigma in zip(means, covariances)]

    # rₖᵢ = πₖ·N(xᵢ | μₖ, Σₖ) / p(xᵢ)
    return bayes_rule(xp.log(weights)[:, None] + xp.stack(log_N))


def m_step(X: Array, r: Array, kind: str = "full", reg: float = 1e-6) -> Mixture:
    """The most likely mixture for these responsibilities."""
    xp, is_diagonal = array_module(X), kind in ("diag", "spherical")

    # Nₖ = Σᵢ rₖᵢ,  πₖ = Nₖ / n,  μₖ = Σᵢ rₖᵢ·xᵢ / Nₖ
    N = r.sum(axis=1) + 1e-15  # a component may be left with no rows
    weights, means = N / N.sum(), r @ X / N[:, None]

    # Σₖ = Σᵢ rₖᵢ·(xᵢ − μₖ)(xᵢ − μₖ)ᵀ / Nₖ
    sigmas = xp.stack([covariance(X - means[k], r[k] / N[k], is_diagonal) for k in range(len(N))])
    return constrained(Mixture(weights, means, sigmas), kind, reg)


def constrained(mixture: Mixture, kind: str, reg: float) -> Mixture:
    """Make each Σ "tied" (the same for all) or "spherical" (σ²·I), and add `reg` to each variance.

    A "full" matrix and a "diag" one keep their shapes.
    """
    xp, (weights, means, sigmas) = array_module(mixture.means), mixture
    if kind == "tied":
        sigmas = xp.zeros_like(sigmas) + (weights[:, None, None] * sigmas).sum(axis=0)
    if kind == "spherical":
        sigmas = xp.zeros_like(sigmas) + sigmas.mean(axis=1, keepdims=True)
    identity = 1 if sigmas.ndim == 2 else xp.eye(means.shape[1])
    return Mixture(weights, means, sigmas + reg * identity)
