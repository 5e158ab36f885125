"""Inputs on which nearest-neighbour code is known to go wrong, under default settings."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scratchml.neighbors import KNeighborsClassifier, KNeighborsRegressor

pytestmark = pytest.mark.usefixtures("each_path")


def assert_true_neighbours(points, queries, k):
    model = KNeighborsRegressor(n_neighbors=k, algorithm="brute").fit(points, np.zeros(len(points)))
    distance, row = model.kneighbors(queries)
    exact = np.linalg.norm(queries.astype(float)[:, None] - points.astype(float), axis=2)
    nearest = np.sort(exact, axis=1)[:, :k]
    assert_allclose(np.take_along_axis(exact, row, axis=1), nearest, rtol=1e-12)
    assert_allclose(distance, nearest, rtol=1e-12)


def test_float32_map_coordinates():
    rng = np.random.default_rng(101)
    cloud = ([52.37, 104.9] + rng.uniform(0, 0.004, (230, 2))).astype(np.float32)
    assert_true_neighbours(cloud[:200], cloud[200:], k=3)


def test_large_common_offset():
    cloud = 3e7 + np.random.default_rng(102).random((170, 20))
    assert_true_neighbours(cloud[:150], cloud[150:], k=4)


def test_two_tight_float32_clusters_far_apart():
    centres = np.tile([[-4000.0], [4000.0]], (110, 1))
    cloud = (centres + np.random.default_rng(103).normal(0, 0.2, (220, 6))).astype(np.float32)
    assert_true_neighbours(cloud[:200], cloud[200:], k=2)


def test_training_row_is_at_distance_zero():
    X = np.random.default_rng(104).normal(5, 30, (60, 24))
    model = KNeighborsClassifier(n_neighbors=1, algorithm="brute").fit(X, np.arange(60) % 2)
    distance, row = model.kneighbors(X.copy())
    assert_array_equal(row[:, 0], np.arange(60))
    assert_array_equal(distance, 0)


def test_uint8_pixels_do_not_wrap_around():
    pixels = np.random.default_rng(113).integers(0, 256, (70, 40), dtype=np.uint8)
    assert_true_neighbours(pixels[:60], pixels[60:], k=3)


@pytest.mark.parametrize("dtype", [bool, np.float16, np.uint64, ">f8"])
def test_unusual_dtypes(dtype):
    cloud = (np.random.default_rng(0).poisson(0.8, (640, 16)) * 5000).astype(dtype)
    assert_true_neighbours(cloud[:600], cloud[600:], k=3)


def test_manhattan_with_text_labels():
    model = KNeighborsClassifier(n_neighbors=1, p=1, algorithm="brute")
    model.fit(np.array([[3.0, 0.0], [2.0, 2.0], [9.0, 9.0]]), ["oak", "elm", "ash"])
    assert list(model.predict(np.array([[0.0, 0.0], [8.0, 8.0]]))) == ["oak", "ash"]


def test_exact_matches_alone_decide_under_distance_weights():
    model = KNeighborsRegressor(n_neighbors=4, weights="distance")
    model.fit([[2.0, 7.0], [2.0, 7.0], [2.5, 7.0], [2.0, 8.0]], [10.0, 20.0, 900.0, 800.0])
    assert_allclose(model.predict([[2.0, 7.0]]), [15])


@pytest.mark.parametrize("unit", [2.0**-400, 1e149])
def test_distance_weights_do_not_depend_on_the_unit(unit):
    model = KNeighborsRegressor(2, weights="distance").fit([[0], [4 * unit]], [0, 8])
    assert_allclose(model.predict([[unit]]), [2])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("shape", [(9, 1), (9, 9), (2000, 1), (2000, 2), (2000, 9)])
def test_read_only_inputs_are_never_written_to(metric, shape):
    X = np.random.default_rng(111).normal(9, 2, shape)
    X.flags.writeable = False
    model = KNeighborsRegressor(1, metric=metric).fit(X, X)
    assert_array_equal(model.kneighbors(X[:99])[0], 0)


def test_targets_whose_sum_overflows_are_refused():
    with pytest.raises(ValueError, match="y holds a value of size 1.5e.308.*scale"):
        KNeighborsRegressor(3).fit([[0], [1], [2]], [1.5e308] * 3)
