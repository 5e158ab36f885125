"""EM on the Gaussian's sufficient statistics, φ(x) = (1, each xᵢ, each xᵢ·xⱼ).

log N(x) is a quadratic in x, so it is θ·φ(x) for some θ: the E step is one product. And the M step
needs only Σ r·φ(x), which is another. Both run on a block of rows while it is in the cache.

Multiplying out (x − μ)² cancels digits if a narrow component lies far from the origin. We watch for
that, and then hand the rest of the work to a method that subtracts μ first.
"""

from collections.abc import Iterator

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.mixture.em import Mixture, Round, constrained, em
from scratchml.mixture.fast.sparse_em import sparse_em
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.gaussians import bayes_rule, log_density, whitening


def fast_em(X: Array, mixture: Mixture, kind: str, reg: float) -> Iterator[Round]:
    xp, (n, d), is_diagonal = array_module(X), X.shape, mixture.covariances.ndim == 2
    is_short = d <= min(40, 5 * len(mixture.weights))  # a longer φ costs more than it saves
    if is_diagonal or is_short:
        i, j = (np.arange(d), np.arange(d)) if is_diagonal else np.tril_indices(d)
        theta = _coefficients(mixture, i, j)
        while theta is not None:
            r, log_p = xp.empty((len(theta), n)), xp.empty(n)
            sums, on_device = xp.zeros(theta.shape), move(theta, xp)
            for rows in row_blocks(n, 8 * theta.shape[1], xp, cpu_bytes=MIB):
                phi = _statistics(X[rows].T, is_diagonal)
                r[:, rows], log_p[rows] = bayes_rule(on_device @ phi)
                sums += r[:, rows] @ phi.T

            better = constrained(_from_sums(to_host(sums), i, j, is_diagonal), kind, reg)
            if (theta := _coefficients(better, i, j)) is not None:
                mixture = Mixture(*(move(part, xp) for part in better))
                yield Round(r, float(log_p.mean()), mixture)
    yield from (em if is_diagonal else sparse_em)(X, mixture, kind, reg)


def _statistics(x: Array, is_diagonal: bool) -> Array:
    """φ, with a column for each column of x."""
    xp, (d, n) = array_module(x), x.shape
    phi = xp.empty((1 + d + (d if is_diagonal else d * (d + 1) // 2), n))
    phi[0], phi[1 : 1 + d] = 1, x
    x, products = phi[1 : 1 + d], phi[1 + d :]
    if is_diagonal:
        xp.multiply(x, x, out=products)
    else:
        for i in range(d):
            xp.multiply(x[i], x[: i + 1], out=products[i * (i + 1) // 2 :][: i + 1])
    return phi


def _coefficients(mixture: Mixture, i: np.ndarray, j: np.ndarray) -> np.ndarray | None:
    """θ for each component, or None if using it would lose more than 6 digits."""
    theta = []
    for weight, mean, sigma in zip(*map(to_host, mixture)):
        try:
            W = whitening(sigma)
        except np.linalg.LinAlgError:
            return None
        if sigma.ndim == 1:
            size, P_mean, P_ij = W * W @ (mean**2 + sigma), W * W * mean, W * W
        else:
            P = W @ W.T
            size, P_mean, P_ij = P.diagonal() @ (mean**2 + sigma.diagonal()), P @ mean, P[i, j]
        if not size < 1e6:
            return None

        # log π·N(x) = log π·N(0) + (Pμ)·x − ½ xᵀPx,  where P = Σ⁻¹
        at_zero = np.log(weight) + log_density(np.zeros((1, len(mean))), mean, W)
        theta.append(np.concatenate([at_zero, P_mean, np.where(i == j, -0.5, -1) * P_ij]))
    return np.array(theta)


def _from_sums(sums: np.ndarray, i: np.ndarray, j: np.ndarray, is_diagonal: bool) -> Mixture:
    """The M step, with Σ = E[xxᵀ] − μμᵀ."""
    N, d = sums[:, 0] + 1e-15, i[-1] + 1
    means, squares = np.split(sums[:, 1:] / N[:, None], [d], axis=1)
    sigmas = entries = squares - means[:, i] * means[:, j]
    if not is_diagonal:
        sigmas = np.empty((len(N), d, d))
        sigmas[:, i, j] = sigmas[:, j, i] = entries
    return Mixture(N / N.sum(), means, sigmas)
