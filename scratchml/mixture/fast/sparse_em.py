"""EM with full covariances among many features, skipping the products with zero.

Gaussians in many dimensions hardly overlap, so most responsibilities are far below rounding error.
The M step fits each component to its own rows alone (sparse EM: Neal and Hinton, 1998), by a
symmetric product that costs half. In the E step W is triangular, so half of it need not be read.
"""

import math
from collections.abc import Iterator

from scratchml.backend import Array, array_module
from scratchml.mixture.em import Mixture, Round, constrained
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.gaussians import bayes_rule, whitening

BAND = 64  # columns of W to a product


def sparse_em(X: Array, mixture: Mixture, kind: str, reg: float) -> Iterator[Round]:
    xp, (n, d) = array_module(X), X.shape
    by_rows, blocks = xp.ascontiguousarray(X), row_blocks(n, 8 * d, xp, max(MIB // 4, 4096 * d))
    while True:
        log_joint = xp.zeros((len(mixture.weights), n))
        for line, weight, mean, sigma in zip(log_joint, *mixture):
            W = whitening(sigma)
            for rows in blocks:
                gaps = X[rows].T - mean[:, None]
                for stop in range(BAND, d + BAND, BAND):
                    z = W[:stop, stop - BAND : stop].T @ gaps[:stop]
                    line[rows] -= 0.5 * xp.einsum("ji,ji->i", z, z)
            line += xp.log(weight) + xp.log(W.diagonal()).sum() - d / 2 * math.log(2 * math.pi)
        r, log_p = bayes_rule(log_joint)
        mixture = sparse_m_step(by_rows, r, kind, reg)
        yield Round(r, float(log_p.mean()), mixture)


def sparse_m_step(X: Array, r: Array, kind: str, reg: float) -> Mixture:
    xp, d = array_module(X), X.shape[1]
    X = xp.ascontiguousarray(X)  # for taking rows
    r = r * (r > 1e-20 * r.max(axis=1, keepdims=True))
    N = r.sum(axis=1) + 1e-15
    means, sigmas = r @ X / N[:, None], xp.zeros((len(r), d, d))
    for k in range(len(r)):
        own = xp.flatnonzero(r[k] > 0)
        for block in row_blocks(len(own), 8 * d, xp, max(MIB // 4, 32 * d * d)):
            gaps = X.take(own[block], axis=0)
            gaps -= means[k]
            gaps *= xp.sqrt(r[k].take(own[block]) / N[k])[:, None]
            sigmas[k] += gaps.T @ gaps
    return constrained(Mixture(N / N.sum(), means, sigmas), kind, reg)
