"""On a GPU the host waits a few times per block of queries, and the rows are uploaded once."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from scratchml.neighbors import KNeighborsClassifier


@pytest.mark.parametrize(
    ("shape", "metric"),
    [
        ((50, 4), "euclidean"),
        ((4000, 2), "euclidean"),
        ((2000, 20), "euclidean"),
        ((2000, 20), "manhattan"),
        ((2000, 20), "cosine"),
    ],
)
def test_a_thousand_queries_wait_as_one_block_and_upload_nothing(counting, cupy, shape, metric):
    rng = np.random.default_rng(0)
    model = KNeighborsClassifier(metric=metric).fit(rng.random(shape), np.arange(shape[0]) % 3)
    queries = cupy.asarray(rng.random((1000, shape[1])))
    model.kneighbors(queries)
    with counting() as counts:
        model.kneighbors(queries)
    assert len(counts.syncs) <= 16
    assert not counts.uploads


def test_a_projection_waits_per_block_and_not_per_group(counting, cupy):
    rng = np.random.default_rng(1)
    cloud = rng.normal(size=(16_700, 3)) @ rng.normal(size=(3, 256))  # 128 groups
    model = KNeighborsClassifier().fit(cloud[200:], np.arange(16_500) % 3)
    queries = cupy.asarray(cloud[:200])
    model.kneighbors(queries)
    with counting() as counts:
        model.kneighbors(queries)
    assert list(model._searches["cupy"].index.built) == ["projection"]
    assert len(counts.syncs) <= 16
    assert not counts.uploads


def test_results_live_where_the_queries_do(cupy):
    X, y = np.arange(12.0).reshape(6, 2), np.arange(6)
    model = KNeighborsClassifier(1).fit(cupy.asarray(X), cupy.asarray(y))
    assert type(model._fit_X) is type(model._y) is type(model.predict(X)) is np.ndarray
    assert_array_equal(model.predict(cupy.asarray(X)).get(), y)
