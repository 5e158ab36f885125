"""The silhouette and the adjusted Rand index, against scikit-learn."""

import numpy as np
import pytest
import sklearn.metrics as oracle
from numpy.testing import assert_allclose

from scratchml.datasets import load_wine
from scratchml.metrics.clustering import adjusted_rand_score, silhouette_samples, silhouette_score

X, y = load_wine(return_X_y=True)
LABELS = np.array(["a", "b", "c", "alone"])[np.r_[3, y[1:]]]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_silhouettes(metric, each_path):
    expected = oracle.silhouette_samples(X, LABELS, metric=metric)
    assert_allclose(silhouette_samples(X, LABELS, metric=metric), expected, atol=1e-8)
    options = {"metric": metric, "sample_size": 50, "random_state": 0}
    assert_allclose(silhouette_score(X, y, **options), oracle.silhouette_score(X, y, **options))


def test_a_silhouette_needs_two_clusters():
    with pytest.raises(ValueError, match="2 to 177 clusters, not 1"):
        silhouette_score(X, 0 * y)


@pytest.mark.parametrize("guess", [LABELS, y[::-1], 0 * y, np.arange(178), np.arange(178) % 5 - 1])
def test_adjusted_rand_index(guess):
    assert adjusted_rand_score(y, guess) == pytest.approx(oracle.adjusted_rand_score(y, guess))
    assert adjusted_rand_score(guess, guess) == 1
