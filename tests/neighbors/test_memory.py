"""A large search holds only a block of its distances at a time."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from scratchml.neighbors import KNeighborsClassifier, KNeighborsRegressor
from tests.helpers import peak_memory_below


def test_predict_without_the_full_distance_matrix():
    grid = np.indices((110, 100)).reshape(2, -1).T.astype(np.float32)
    y = np.arange(len(grid)) % 7
    model = KNeighborsClassifier(n_neighbors=1).fit(grid, y)
    with peak_memory_below(300):
        predicted = model.predict(grid + np.float32(0.125))
    assert_array_equal(predicted, y)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine"])
def test_no_metric_holds_all_distances_at_once(metric, on_cpu):
    X = np.random.default_rng(1).normal(size=(6000, 8))  # 288 MB of distances
    model = KNeighborsRegressor(1, metric=metric).fit(X, np.arange(6000))
    with peak_memory_below(40):
        assert_array_equal(model.predict(X), np.arange(6000))


@pytest.mark.parametrize("n_columns", [2, 10])
def test_thousands_of_copies_cost_no_memory(n_columns, on_cpu):
    X = np.tile(np.eye(2, n_columns), (10_000, 1))
    model = KNeighborsRegressor(3).fit(X, np.arange(len(X)))
    with peak_memory_below(30):
        assert_array_equal(model.predict(X), np.tile([2, 3], 10_000))


def test_predict_with_thousands_of_classes_holds_no_table_of_votes(on_cpu):
    X = np.arange(5000.0)[:, None]
    model = KNeighborsClassifier(1).fit(X, np.arange(5000))
    with peak_memory_below(20):
        assert_array_equal(model.predict(X), np.arange(5000))
