"""The clustering estimators and the radius search, against scikit-learn, on both paths."""

import itertools

import numpy as np
import pytest
import sklearn.cluster as oracle
import sklearn.neighbors
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from scratchml.backend import to_active, to_host
from scratchml.cluster import DBSCAN, AgglomerativeClustering, KMeans, kmeans
from scratchml.cluster.fast.hamerly import Hamerly
from scratchml.datasets import load_wine, make_blobs, make_moons
from scratchml.exceptions import ConvergenceWarning
from scratchml.neighbors import NearestNeighbors
from scratchml.numerics.distances import squared_distances
from tests.helpers import peak_memory_below

BLOBS = make_blobs(300, 4, centers=6, cluster_std=3, random_state=0)[0]
WINE = load_wine().data
WEIGHTS = np.random.default_rng(0).integers(0, 4, 300)


@pytest.mark.parametrize(
    ("X", "w", "options"),
    [
        (BLOBS, None, {}),
        (BLOBS, WEIGHTS, {"n_init": 3}),
        (BLOBS + 1e6, None, {"init": "random", "n_clusters": 4}),
        (BLOBS, None, {"max_iter": 2}),
        (BLOBS, None, {"tol": 0, "n_clusters": 12}),
        (BLOBS, None, {"n_clusters": 3, "init": [[0] * 4, [1] * 4, [900] * 4]}),  # one is empty
        (WINE, None, {"n_clusters": 3, "n_init": 10}),
        (WINE, None, {"n_clusters": 1}),
    ],
)
def test_kmeans_prints_the_oracles_numbers_for_a_seed(X, w, options, each_path):
    ours, theirs = (
        cls(random_state=1, **options).fit(X, sample_weight=w) for cls in (KMeans, oracle.KMeans)
    )
    assert_array_equal(ours.labels_, theirs.labels_, strict=True)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, rtol=1e-9)
    assert (ours.inertia_, ours.n_iter_) == pytest.approx((theirs.inertia_, theirs.n_iter_))
    assert_array_equal(ours.predict(X), ours.labels_)
    assert_allclose(ours.transform(X), theirs.transform(X), rtol=1e-3 if X.min() > 1e5 else 1e-7)
    assert ours.score(X, sample_weight=w) == pytest.approx(-theirs.inertia_)


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
@pytest.mark.parametrize("gap", [0, 1e6])
def test_hamerlys_rounds_are_lloyds(scale, gap):
    X = scale * (BLOBS + gap * np.resize([-1, 1], (300, 1)))
    X, w = to_active(X), to_active(WEIGHTS + 1.0)
    rounds = zip(kmeans.lloyd(X, X[:7], w), Hamerly(X, w).lloyd(X[:7]))
    for plain, fast in itertools.islice(rounds, 12):
        assert_array_equal(to_host(plain.labels), to_host(fast.labels))
        assert_allclose(to_host(plain.centres), to_host(fast.centres), rtol=1e-9)


def test_kmeans_with_too_few_distinct_rows(each_path):
    with pytest.warns(ConvergenceWarning, match="only 2 distinct"):
        assert KMeans(3, random_state=0).fit([[0], [0], [1], [1]]).inertia_ == 0
    with pytest.raises(ValueError, match="n_clusters is 5"):
        KMeans(5).fit([[0], [1]])


def test_squared_distances_keep_their_digits_in_tight_clusters_far_apart(each_path):
    X = BLOBS + 1e9 * np.resize([-1, 1], (300, 1))
    exact = ((X[:40, None] - X) ** 2).sum(axis=2)
    assert_allclose(to_host(squared_distances(to_active(X[:40]), to_active(X))), exact, rtol=1e-9)


@pytest.mark.parametrize(
    ("X", "w", "options"),
    [
        (make_moons(400, noise=0.08, random_state=0)[0], None, {"eps": 0.08}),
        (BLOBS, WEIGHTS, {"eps": 3.5, "min_samples": 8}),
        (BLOBS, None, {"eps": 6, "metric": "manhattan"}),
        (BLOBS, None, {"eps": 0.03, "metric": "cosine"}),
        (BLOBS.round(), None, {"eps": 3}),
        (BLOBS, None, {"eps": 0.01}),
        (BLOBS, None, {"eps": 3, "metric": "minkowski", "p": 3}),
        (BLOBS, None, {"eps": 50, "min_samples": 301}),
    ],
)
def test_dbscan_matches_the_oracle(X, w, options, each_path):
    ours, theirs = (cls(**options).fit(X, sample_weight=w) for cls in (DBSCAN, oracle.DBSCAN))
    for name in ("labels_", "core_sample_indices_", "components_"):
        assert_array_equal(getattr(ours, name), getattr(theirs, name))


@pytest.mark.parametrize("metric", ["euclidean", "chebyshev"])
def test_dense_clusters_with_ties_match_the_oracle(metric):
    X = (4 * make_blobs(2500, 2, centers=[[0, 0], [7, 0], [0, 20]], random_state=0)[0]).round()
    options = {"eps": 4, "min_samples": 20, "metric": metric}
    assert_array_equal(DBSCAN(**options).fit_predict(X), oracle.DBSCAN(**options).fit_predict(X))


def test_dense_clusters_need_no_list_of_all_pairs(on_cpu):
    with peak_memory_below(40):  # of 288
        assert DBSCAN(6000).fit_predict(np.arange(6000)[:, None]).max() == 0


def test_dbscan_holds_no_table_of_all_distances(on_cpu):
    with peak_memory_below(40):  # of 288
        assert DBSCAN(1.5, min_samples=2).fit_predict(np.arange(6000)[:, None]).max() == 0


@pytest.mark.parametrize("queries", [None, BLOBS[:9] + 0.5])
def test_radius_neighbours_match_the_oracle(queries, each_path):
    ours, theirs = (
        cls(radius=4).fit(BLOBS).radius_neighbors(queries, sort_results=True)
        for cls in (NearestNeighbors, sklearn.neighbors.NearestNeighbors)
    )
    for a, b in zip([*ours[0], *ours[1]], [*theirs[0], *theirs[1]], strict=True):
        assert_allclose(a, b)


@pytest.mark.parametrize(
    "options",
    [
        {"n_clusters": 5},
        {"n_clusters": None, "distance_threshold": 40},
        {"n_clusters": 7, "linkage": "complete", "metric": "manhattan"},
        {"n_clusters": 4, "linkage": "average", "metric": "cosine"},
        {"n_clusters": 9, "linkage": "single"},
    ],
    ids=str,
)
def test_agglomerative_clustering_matches_the_oracle(options):
    ours = AgglomerativeClustering(**options).fit(BLOBS)
    theirs = oracle.AgglomerativeClustering(compute_distances=True, **options).fit(BLOBS)
    assert_allclose(ours.distances_, theirs.distances_)
    assert_array_equal(ours.children_, np.sort(theirs.children_))
    assert adjusted_rand_score(ours.labels_, theirs.labels_) == 1
    if ours.linkage != "single":  # whose children the oracle leaves in another order
        assert_array_equal(ours.labels_, theirs.labels_)


def test_agglomerative_clustering_refuses_a_table_that_cannot_fit():
    with pytest.raises(MemoryError, match="KMeans"):
        AgglomerativeClustering().fit(np.zeros((10**6, 1)))
