"""For saved models only. On huge values, release 0.1.0 stored a poly SVM as weights w on φ(x)."""

import itertools

import numpy as np

from scratchml.backend import Array, array_module, move


def poly_features(X: Array, axes: np.ndarray, degree: int) -> Array:
    """φ(x): all products of `degree` entries of u = [x, 1] @ axes."""
    xp = array_module(X)
    u = X @ move(axes[:-1], xp) + move(axes[-1], xp)
    terms = np.array(list(itertools.combinations_with_replacement(range(u.shape[1]), degree)))
    features = xp.ones((len(X), len(terms)))
    orderings = np.ones(len(terms))  # how often each product turns up: u₁u₂ is also u₂u₁
    for k in range(degree):
        features *= u.take(move(terms[:, k], xp), axis=1)
        orderings *= (k + 1) / (terms[:, : k + 1] == terms[:, k, None]).sum(axis=1)
    return features * move(np.sqrt(orderings), xp)
