"""The plain search and each filter, forced in turn, find the exact neighbours of any data."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from scratchml.backend import to_active, to_host
from scratchml.neighbors import KNeighborsRegressor, knn
from scratchml.neighbors.fast import index, kd_tree, projection, shortlist
from scratchml.numerics.fast.duplicates import Copies
from tests.reference import neighbors as reference

ROUTES = [
    *[(method, p) for method in ("plain", "k-d tree") for p in (2, 1, math.inf, 3)],
    ("grid", 1),
    ("grid", math.inf),
    ("projection", 2),
    ("float32 product", 2),
    ("float32 product", 1.5),
    ("float32 product", 3),
    ("float64 product", 2),
]


def find(points, queries, k, p=2, method=None):
    """The neighbours, by `method` if one is named: scaled down, and not allowed to give up."""
    with pytest.MonkeyPatch.context() as patch:
        if method:
            force(patch, method, len(points))
        X, Q = to_active(points), to_active(queries)
        found = knn.nearest(X, Q, k, p) if method == "plain" else index.Index(X, p, k).nearest(Q, k)
    return tuple(map(to_host, found))


def force(patch, method, n_rows):
    patch.setattr(index.Index, "choose_filters", lambda self, k: [method])
    patch.setattr(Copies, "first", lambda self, k: self.xp.arange(n_rows))
    for module in (shortlist, projection):
        patch.setattr(module, "most_candidates", lambda *sizes: math.inf)
    small = {
        "N_AXES": 2,
        "GROUP_SIZE": n_rows // 2 + 1,
        "N_GUESSED_GROUPS": 2,
        "MOST_VISITS": 1,
        "LEAST_VARIANCE": -1,
    }
    for name, value in small.items():
        patch.setattr(projection, name, value)


def all_distances(points, queries, p):
    gaps = np.abs(queries.astype(float)[:, None] - points.astype(float))
    unit = 2.0 ** (np.frexp(gaps.max(axis=2))[1] - 1)  # a power of two, so no digit changes
    return unit * np.linalg.norm(gaps / unit[..., None], ord=p, axis=2)


def assert_exact(points, queries, k, p=2, method=None):
    distance, row = find(points, queries, k, p, method)
    exact = all_distances(points, queries, p)
    assert_allclose(distance, np.sort(exact, axis=1)[:, :k], rtol=1e-13)
    assert_allclose(distance, np.take_along_axis(exact, row, axis=1), rtol=1e-13)
    assert (np.diff(np.sort(row, axis=1), axis=1) > 0).all()


def with_rows(cloud, step, value):
    cloud = cloud.copy()
    cloud[::step, 0] = value
    return cloud


SIDES = np.resize([-1.0, 1.0], (420, 1))
HARD = {
    "ordinary": lambda cloud: cloud,
    "float64 offset": lambda cloud: cloud + 1.7e12,
    "float32 offset": lambda cloud: np.float32(cloud + 3e4),
    "tight float32 clusters": lambda cloud: np.float32(cloud / 5 + 4000 * SIDES),
    "tight float64 clusters": lambda cloud: cloud * 1e-3 + 1e9 * SIDES,
    "sentinel": lambda cloud: with_rows(cloud, 205, -999999),
    "many float32 sentinels": lambda cloud: np.float32(with_rows(cloud, 3, 3.4e38)),
    "float64 sentinel": lambda cloud: with_rows(cloud * 1e-9, 205, 1e149),
    "huge": lambda cloud: cloud * 1e148,
    "tiny": lambda cloud: cloud * 1e-129,
    "huge float32": lambda cloud: np.float32(np.tanh(cloud) * 3.4e38),
    "subnormal float32": lambda cloud: np.float32(cloud * 1e-41),
    "unlike columns": lambda cloud: cloud * np.logspace(-8, 8, cloud.shape[1]),
    "unlike rows": lambda cloud: cloud * np.logspace(-120, 120, len(cloud))[::-1, None],
    "uint8": lambda cloud: (128 + 127 * np.tanh(cloud)).astype(np.uint8),
    "int8": lambda cloud: (127 * np.tanh(cloud)).astype(np.int8),
    "int64 timestamps": lambda cloud: 1_700_000_000_000 + (cloud * 50).astype(np.int64),
    "constant": lambda cloud: np.full_like(cloud, 0.1),
}


@pytest.mark.parametrize("kind", HARD)
def test_every_method_is_exact_on(kind):
    rng = np.random.default_rng(0)
    flat = rng.normal(size=(420, 2)) @ rng.normal(size=(2, 7))  # so that a projection is found
    cloud = HARD[kind](flat + rng.normal(0, 0.1, flat.shape))
    for method, p in ROUTES:
        assert_exact(cloud[:401], cloud[395:], 4, p, method)


@pytest.mark.parametrize(("method", "p"), [route for route in ROUTES if route[1] not in (1.5, 3)])
@pytest.mark.parametrize("k", [1, 6, 30])
def test_the_earlier_row_wins_every_tie(method, p, k):
    cloud = np.random.default_rng(k).integers(0, 4, (345, 3))
    points, queries = cloud[:333], cloud[333:] + np.resize([0, 0.5], (12, 1))
    distance, row = find(points, queries, k, p, method)
    expected = np.array([reference.nearest(points.tolist(), query, k, p) for query in queries])
    assert_array_equal(row, expected[..., 1])
    assert_allclose(distance, expected[..., 0], rtol=1e-15)


@given(
    route=st.sampled_from(ROUTES),
    n_rows=st.integers(200, 700),
    n_columns=st.integers(3, 40),
    k=st.integers(1, 40),
    seed=st.integers(0, 99),
)
def test_any_shape_gives_the_rows_of_the_loop_version(route, n_rows, n_columns, k, seed):
    cloud = np.random.default_rng(seed).standard_cauchy((n_rows + 3, n_columns))
    method, p = route
    _, row = find(cloud[3:], cloud[:3], k, p, method)
    for query, found in zip(cloud[:3], row):
        assert found.tolist() == [i for _, i in reference.nearest(cloud[3:].tolist(), query, k, p)]


@given(n_columns=st.sampled_from([2, 10]), shift=st.integers(-(2**40), 2**40), seed=st.integers(0))
def test_shifting_and_shuffling_the_rows_changes_no_distance(n_columns, shift, seed):
    rng = np.random.default_rng(seed)
    points, queries = np.split(rng.integers(0, 2**16, (1300, n_columns)) / 1024, [1200])
    moved, _ = find(rng.permutation(points) + shift, queries + shift, 3)
    assert_array_equal(moved, find(points, queries, 3)[0])


@pytest.mark.parametrize("p", [0.5, 400])
@pytest.mark.parametrize("n_columns", [2, 9])
def test_extreme_powers(p, n_columns):
    cloud = np.random.default_rng(1).normal(0, 30, (1500, n_columns))
    assert_exact(cloud[:1450], cloud[1450:], 3, p)


@pytest.mark.parametrize(
    ("gap", "p", "needed"),
    [
        (0, 2, ["float32 product"]),
        (1e4, 2, ["float32 product", "float64 product"]),
        (1e12, 2, ["float32 product", "float64 product"]),
        (0, 1, ["grid"]),
        (1e6, 1, ["grid"]),
    ],
)
def test_a_finer_method_takes_over_only_when_it_must(gap, p, needed):
    cloud = np.random.default_rng(2).normal(size=(1540, 8)) + gap * np.resize([-1, 1], (1540, 1))
    finder = index.Index(to_active(cloud[40:]), p, 2)
    _, row = finder.nearest(to_active(cloud[:40]), 2)
    assert list(finder.built) == needed
    assert_array_equal(to_host(row), all_distances(cloud[40:], cloud[:40], p).argsort()[:, :2])


@pytest.mark.parametrize(("noise", "helps"), [(0.01, True), (1, False)])
def test_a_projection_serves_wide_rows_only_if_few_axes_hold_their_spread(noise, helps):
    rng = np.random.default_rng(3)
    axes = np.linalg.qr(rng.normal(size=(256, 3)))[0]
    cloud = rng.normal(size=(8111, 3)) @ axes.T + rng.normal(0, noise, (8111, 256)) + 1e6
    points, queries = cloud[10:], cloud[:10]
    finder = index.Index(to_active(points), 2, 5)
    _, row = finder.nearest(to_active(queries), 5)
    assert (finder.built["projection"].candidates(to_active(queries), 5) is not None) == helps
    for query, found in zip(queries, to_host(row)):
        assert_array_equal(found, np.linalg.norm(points - query, axis=1).argsort()[:5])


@pytest.mark.parametrize(
    ("n_rows", "scales", "method"),
    [
        (20_000, [1e3, 1e3] + [1] * 8, "k-d tree"),
        (20_000, [1] * 10, "float32 product"),
        (140_000, [1] * 7, "float32 product"),
    ],
)
def test_long_tables(n_rows, scales, method):
    cloud = np.random.default_rng(6).normal(0, scales, (n_rows + 3, len(scales)))
    assert index.Index(to_active(cloud[3:]), 2, 5).choose_filters(5)[0] == method
    assert_exact(cloud[3:], cloud[:3], 5)


def test_sentinels_do_not_make_a_column_wide():
    cloud = with_rows(np.random.default_rng(6).normal(size=(20_000, 6)), 7, -1e149)
    assert kd_tree.count_wide_columns(to_active(cloud)) == 6


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("n_columns", [1, 2])
def test_a_mesh_of_queries_is_exact_on(kind, n_columns):
    cloud = HARD[kind](np.random.default_rng(8).normal(size=(420, n_columns)))
    assert_exact(cloud[::21], np.tile(cloud, (3, 1)), 2)


def test_tree_with_queries_that_reach_every_leaf(on_cpu):
    angle = np.random.default_rng(4).uniform(0, 2 * np.pi, 4000)
    ring = np.column_stack([np.cos(angle), np.sin(angle)])
    near_the_centre = np.random.default_rng(5).normal(0, 1e-6, (400, 2))
    assert_exact(ring, near_the_centre, 3, method="k-d tree")


def test_dropping_copies_changes_no_answer():
    cloud = np.random.default_rng(9).integers(0, 3, (1030, 3))
    expected = np.argsort(all_distances(cloud[30:], cloud[:30] / 2, 2), axis=1, kind="stable")
    assert_array_equal(find(cloud[30:], cloud[:30] / 2, 7)[1], expected[:, :7])


def test_only_the_first_k_copies_of_a_row_are_kept():
    copies = Copies(to_active(np.tile([[1, 2], [3, 4], [1, 2]], (100, 1))))
    assert to_host(copies.first(3)).tolist() == [0, 1, 2, 3, 4, 7]
    assert len(copies.first(200)) == 300


def test_rows_that_only_share_a_fingerprint_are_all_kept():
    points = np.column_stack([np.full(500, 1e30), np.arange(500)])
    assert len(Copies(to_active(points)).first(2)) == 500


@pytest.mark.parametrize("n_columns", [2, 5, 9, 40])
@pytest.mark.parametrize("p", [1, 2, 3])
def test_both_paths_agree_to_the_bit_on_decimals_that_nearly_tie(n_columns, p):
    cloud = np.random.default_rng(n_columns).integers(0, 4, (2600, n_columns)) / 10
    cloud[:, 0] *= 100  # one wide column, for which a k-d tree is chosen
    plain, fast = (find(cloud[100:], cloud[:100], 6, p, method) for method in ("plain", None))
    assert_array_equal(plain, fast)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: with_rows(X, 7, 1e308), "1e.308 in column 0, too large.*fill the gaps"),
        (lambda X: X * [1, 1e300], "in column 1, too large.*scale"),
        (lambda X: X * [0, 1e-300] + [1, 0], "in column 1: too little.*Scale"),
    ],
)
def test_values_whose_squares_leave_float64_are_refused(change, message):
    X = np.random.default_rng(0).normal(size=(30, 2))
    model = KNeighborsRegressor().fit(X, X[:, 0])
    with pytest.raises(ValueError, match=message):
        model.fit(change(X), X[:, 0])
    with pytest.raises(ValueError, match="column 1, too large"):
        model.predict([[0, -1e200]])
