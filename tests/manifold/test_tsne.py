"""t-SNE: its parts against closed forms and the oracle, and its maps against the oracle's."""

import functools

import numpy as np
import pytest
import sklearn.manifold as oracle
from numpy.testing import assert_allclose

from scratchml.backend import to_active, to_host
from scratchml.datasets import load_digits
from scratchml.manifold import TSNE
from scratchml.manifold.fast.forces import Forces
from scratchml.manifold.tsne import Divergence, conditional_probabilities
from scratchml.neighbors import NearestNeighbors

X = load_digits().data


def affinities(n, k, unit=1.0):
    distances, neighbours = NearestNeighbors(n_neighbors=k).fit(X[:n]).kneighbors()
    return conditional_probabilities(to_active(unit * distances**2), 5), to_active(neighbours)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_each_row_has_the_perplexity_asked_for(unit):
    p = to_host(affinities(60, 20, unit)[0])
    assert_allclose(np.exp(-(p * np.log(p + 1e-300)).sum(axis=1)), 5, rtol=1e-6)


def test_the_gradient_is_that_of_the_divergence():
    divergence = Divergence(*affinities(30, 10))
    Y, direction = to_active(np.random.default_rng(0).normal(size=(2, 30, 2)))
    change = divergence.value(Y + 1e-6 * direction) - divergence.value(Y - 1e-6 * direction)
    assert change / 2e-6 == pytest.approx(float((divergence.gradient(Y) * direction).sum()))


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_the_two_forces_add_up_to_the_plain_gradient(dimensions):
    plain, fast = (cls(*affinities(500, 16)) for cls in (Divergence, Forces))
    Y = to_active(np.random.default_rng(0).normal(0, 5, (500, dimensions)))
    assert fast.value(Y) == pytest.approx(plain.value(Y), rel=1e-5)
    assert_allclose(to_host(fast.gradient(Y, 12)), to_host(plain.gradient(Y, 12)), atol=1e-7)


def quality(cls):
    """Descent is chaotic, and ends in another local minimum each time, so take several starts."""
    starts = [("pca", 0), ("random", 0), ("random", 1), ("random", 2)]
    models = [
        cls(perplexity=10, max_iter=500, init=init, random_state=seed).fit(X[:100])
        for init, seed in starts
    ]
    assert (models[0].embedding_.dtype, models[0].n_iter_) == (np.float32, 499)
    scores = [(m.kl_divergence_, oracle.trustworthiness(X[:100], m.embedding_)) for m in models]
    return np.mean(scores, axis=0)


oracles_quality = functools.cache(lambda: quality(oracle.TSNE))


def test_the_maps_are_as_good_as_the_oracles(each_path):
    divergence, trustworthiness = quality(TSNE)
    assert divergence < 1.1 * oracles_quality()[0]
    assert trustworthiness > oracles_quality()[1] - 0.005
