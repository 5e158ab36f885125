"""PCA against the oracle, its loop version, and a plain SVD on hard inputs."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition as oracle

from scratchml.backend import to_active, to_host
from scratchml.decomposition import PCA, TruncatedSVD
from scratchml.exceptions import NotFittedError
from tests.helpers import peak_memory_below
from tests.reference.principal_axes import axes_by_power_method

pytestmark = pytest.mark.usefixtures("each_path")

ATTRIBUTES = [
    "mean_",
    "components_",
    "explained_variance_",
    "explained_variance_ratio_",
    "singular_values_",
    "noise_variance_",
]


def make_cloud(n, d, seed=0):
    rng = np.random.default_rng(seed)
    k = min(n, d, 20)
    signal = rng.normal(size=(n, k)) * 0.8 ** np.arange(k) @ rng.normal(size=(k, d))
    return 3 + signal + rng.normal(0, 0.1, (n, d))


def rotated_cloud(spreads, n=900, seed=108):
    rng = np.random.default_rng(seed)
    rotation = np.linalg.qr(rng.normal(size=(len(spreads), len(spreads))))[0]
    return rng.normal(0, spreads, (n, len(spreads))) @ rotation


def variances_by_svd(X):
    wide = X.astype(np.float64)
    return np.linalg.svd(wide - wide.mean(axis=0), compute_uv=False) ** 2 / (len(X) - 1)


@pytest.mark.parametrize(
    ("shape", "n_components"),
    [((80, 6), wanted) for wanted in (None, 1, 3, 0.5, 0.99)]
    + [((12, 40), wanted) for wanted in (2, 11, 0.9)]
    + [((450, 420), 3), ((420, 450), 3)],
)
@pytest.mark.parametrize("whiten", [False, True])
def test_matches_the_oracle(shape, n_components, whiten):
    X, new = make_cloud(*shape), make_cloud(*shape, seed=1)
    ours = PCA(n_components, whiten=whiten).fit(X)
    theirs = oracle.PCA(n_components, whiten=whiten, svd_solver="full").fit(X)
    assert (ours.n_components_, ours.n_samples_) == (theirs.n_components_, theirs.n_samples_)
    for name in ATTRIBUTES:
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9, strict=True)
    Z = theirs.transform(new)
    assert_allclose(ours.transform(new), Z, atol=1e-8)
    assert_allclose(ours.inverse_transform(Z), theirs.inverse_transform(Z), atol=1e-8)
    assert_allclose(ours.fit_transform(X), theirs.fit_transform(X), atol=1e-8)


@pytest.mark.parametrize("shape", [(80, 6), (12, 40)])
def test_truncated_svd_matches_the_oracle(shape):
    X = make_cloud(*shape)
    ours, theirs = TruncatedSVD(3).fit(X), oracle.TruncatedSVD(3, algorithm="arpack").fit(X)
    for name in ATTRIBUTES[1:-1]:
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9, strict=True)
    Z = theirs.transform(X)
    assert_allclose(ours.transform(X), Z, atol=1e-9)
    assert_allclose(ours.inverse_transform(Z), theirs.inverse_transform(Z), atol=1e-9)


def test_matches_the_loop_version():
    X = make_cloud(50, 5)
    axes, variances = axes_by_power_method(X, 3)
    pca = PCA(3).fit(X)
    assert_allclose(pca.components_, axes, atol=1e-10)
    assert_allclose(pca.explained_variance_, variances)


@pytest.mark.parametrize("kind", ["near", "far", "pixels", "ill-conditioned", "tied", "huge"])
def test_a_tall_table_loses_no_digits(kind):
    X = make_cloud(2400, 240)
    X = {
        "near": X - 3,
        "far": (1000 * X).round() + 2.0**30,
        "pixels": np.clip(128 + 20 * X, 0, 255).astype(np.uint8),
        "ill-conditioned": X[:, :1] + 1e-4 * X,
        "tied": np.tile(np.eye(240), (10, 1)) + 1e-7 * X,
        "huge": 1e30 * X,
    }[kind]
    pca = PCA(3).fit(X)
    theirs = oracle.PCA(3, svd_solver="full").fit(X)
    for name in ("mean_", "explained_variance_", "explained_variance_ratio_"):
        assert_allclose(getattr(pca, name), getattr(theirs, name), rtol=1e-10)
    assert_allclose(pca.components_, theirs.components_, atol=1e-8 if kind == "tied" else 1e-11)


@pytest.mark.parametrize("each_path", ["auto"], indirect=True)
def test_a_few_axes_of_a_large_square_table_are_exact():
    rng = np.random.default_rng(0)
    left, right = rng.normal(size=(2100, 12)) * 0.7 ** np.arange(12), rng.normal(size=(12, 2050))
    R = np.linalg.qr(left - left.mean(axis=0), mode="r")
    _, singular, axes = np.linalg.svd(R @ right, full_matrices=False)
    X = left @ right
    with peak_memory_below(80):
        pca = PCA(3).fit(X)
    assert_allclose(pca.singular_values_, singular[:3], rtol=1e-12)
    assert_allclose(np.abs(pca.components_ @ axes[:3].T), np.eye(3), atol=1e-9)


@pytest.mark.parametrize("kind", ["noise", "tied", "rank 2"])
def test_a_few_axes_are_exact_where_iteration_has_nothing_to_hold_on_to(kind):
    rng = np.random.default_rng(1)
    X = {
        "noise": rng.normal(size=(430, 410)),
        "tied": np.eye(410),
        "rank 2": np.pad(rng.normal(size=(430, 2)), [(0, 0), (0, 408)]),
    }[kind]
    pca = PCA(4).fit(X)
    assert_allclose(pca.explained_variance_, variances_by_svd(X)[:4], rtol=1e-10, atol=1e-25)
    assert_allclose(pca.components_ @ pca.components_.T, np.eye(4), atol=1e-12)


@pytest.mark.parametrize("shape", [(60, 4), (5, 9)])
def test_float32_stays_float32_and_integers_do_not_wrap(shape):
    X = np.random.default_rng(2).integers(0, 256, shape, dtype=np.uint8)
    expected = PCA(2).fit_transform(X.astype(np.float64))
    for form in (X, X.tolist(), np.asfortranarray(X), X.astype(float).repeat(2, axis=1)[:, ::2]):
        assert_allclose(PCA(2).fit_transform(form), expected, atol=1e-10, strict=True)
    narrow = PCA(2, whiten=True).fit(X.astype(np.float32))
    assert {getattr(narrow, name).dtype for name in ATTRIBUTES} == {np.dtype(np.float32)}
    Z = narrow.transform(X.astype(np.float32))
    assert Z.dtype == narrow.inverse_transform(Z).dtype == np.float32
    assert_allclose(Z, expected / expected.std(axis=0, ddof=1), atol=1e-4)


def test_names_its_outputs_and_checks_its_inputs():
    frame = pd.DataFrame(make_cloud(20, 3), columns=["a", "b", "c"])
    pca = PCA(2).fit(frame)
    assert_array_equal(pca.get_feature_names_out(), ["pca0", "pca1"])
    with pytest.raises(ValueError, match="order"):
        pca.transform(frame[["b", "a", "c"]])
    with pytest.raises(ValueError, match="inverse_transform"):
        pca.inverse_transform(frame)
    with pytest.raises(NotFittedError):
        PCA().inverse_transform([[1.0]])


@pytest.mark.parametrize("n_components", [4, -1, 1.0, 2.5, "mle", True])
def test_an_impossible_number_of_components_is_refused(n_components):
    with pytest.raises(ValueError, match="n_components"):
        PCA(n_components).fit(make_cloud(20, 3))


@pytest.mark.parametrize("shape", [(20, 3), (3, 20)])
def test_no_components_rebuild_nothing(shape):
    assert PCA(0).fit_transform(make_cloud(*shape)).shape == (shape[0], 0)


@pytest.mark.parametrize("shape", [(40, 3), (3, 40)])
def test_fit_leaves_its_input_untouched(shape):
    X = make_cloud(*shape)
    given = to_active(X.copy())
    PCA(2, copy=False).fit_transform(given)
    assert_array_equal(to_host(given), X)


@given(st.integers(0, 10**6), st.integers(2, 12), st.integers(1, 12), st.booleans())
def test_keeping_every_axis_rebuilds_the_table(seed, n, d, whiten):
    X = make_cloud(n, d, seed)
    pca = PCA(whiten=whiten).fit(X)
    assert_allclose(pca.inverse_transform(pca.transform(X)), X, atol=1e-10)
    assert_allclose(pca.components_ @ pca.components_.T, np.eye(min(n, d)), atol=1e-12)
    assert_allclose(pca.explained_variance_ratio_.sum(), 1)


@given(st.integers(0, 10**6), st.sampled_from([(40, 4), (6, 15)]))
def test_shifting_and_shuffling_rows_keeps_the_axes(seed, shape):
    X = (100 * make_cloud(*shape, seed)).round()
    moved = np.random.default_rng(seed).permutation(X) + 2.0**40
    assert_allclose(PCA(3).fit(moved).components_, PCA(3).fit(X).components_, atol=1e-9)


def test_float32_far_from_the_origin():
    X = (2e4 + np.random.default_rng(107).normal(0, [3, 1, 0.3], (1200, 3))).astype(np.float32)
    assert_allclose(PCA().fit(X).explained_variance_, variances_by_svd(X), rtol=1e-5)


@pytest.mark.parametrize(("offset", "stretch"), [(0, 1), (2e4, 1), (0, 1e4)])
def test_a_few_axes_of_a_float32_table_keep_four_digits(offset, stretch):
    X = np.float32(make_cloud(900, 30) * np.where(np.arange(30), 1, stretch) + offset)
    pca = PCA(4).fit(X)
    assert_allclose(pca.explained_variance_, variances_by_svd(X)[:4], rtol=1e-4)
    assert_allclose(pca.mean_, X.mean(axis=0, dtype=np.float64), rtol=1e-5)


def test_a_spread_beyond_the_range_of_the_dtype_is_refused():
    with pytest.raises(ValueError, match="overflows float32"):
        PCA().fit(np.float32([[-3e38], [3e38]]))


def test_float32_beside_a_sentinel_row_keeps_its_small_components():
    X = np.float32(np.random.default_rng(3).normal(0, 0.01, (40, 3)))
    X[0] = -999_999
    assert_allclose(PCA().fit(X).explained_variance_, variances_by_svd(X), rtol=1e-5)


def test_axes_stay_perpendicular_where_the_variances_fade_into_rounding_error():
    rng = np.random.default_rng(4)
    X = rng.normal(size=(600, 230)) * 0.5 ** np.arange(230) @ rng.normal(size=(230, 230))
    axes = PCA().fit(X).components_
    assert_allclose(axes @ axes.T, np.eye(230), atol=1e-10)


def test_whitens_a_direction_a_billion_times_smaller():
    X = rotated_cloud([1, 1e-3, 1e-9])
    assert_allclose(PCA(whiten=True).fit(X).transform(X).var(axis=0, ddof=1), 1, rtol=1e-2)


@pytest.mark.parametrize(
    ("dtype", "spreads"),
    [(np.float64, [1, 0.5, 1e-4, 1e-5, 1e-10, 3e-11]), (np.float32, [1, 0.1, 1e-2, 1e-4, 3e-5])],
)
@pytest.mark.parametrize("wide", [False, True])
def test_small_components_have_the_right_variance(dtype, spreads, wide):
    X = rotated_cloud(spreads, n=300).astype(dtype)
    X = np.vstack([X.T, np.zeros_like(X.T[:1])]) if wide else X
    variances = PCA(len(spreads)).fit(X).explained_variance_
    assert_allclose(variances, variances_by_svd(X)[: len(spreads)], rtol=1e-4)


@pytest.mark.parametrize("size", [1e8])
@pytest.mark.parametrize("position", [0, 2, 4])
def test_small_columns_keep_their_variance_beside_a_huge_one(size, position):
    X = make_cloud(200, 5)
    huge, rest = X[:, [position]] - X[:, position].mean(), np.delete(X, position, axis=1)
    unexplained = rest - huge @ np.linalg.lstsq(huge, rest)[0]
    X[:, position] *= size
    assert_allclose(PCA().fit(X).explained_variance_[1:], variances_by_svd(unexplained), rtol=1e-6)


@pytest.mark.parametrize("shape", [(50, 3), (4, 9)])
def test_float32_values_whose_squares_vanish_in_float32(shape):
    X = make_cloud(*shape)
    Z = PCA(2, whiten=True).fit_transform(np.float32(X * 1e-25))
    assert_allclose(Z, PCA(2, whiten=True).fit_transform(X), atol=1e-4)


@pytest.mark.parametrize("size", [1e-200, 1e200])
@pytest.mark.parametrize("shape", [(50, 3), (4, 9)])
def test_values_whose_squares_are_out_of_range_are_refused(size, shape):
    with pytest.raises(ValueError, match="column .*too (large|little) to square"):
        PCA(2).fit(make_cloud(*shape) * size)


@pytest.mark.parametrize(
    "kind", ["constant", "repeated", "one-hot", "wide", "one row", "all equal", "float32"]
)
def test_whitening_does_not_blow_up_a_direction_without_variance(kind):
    X = make_cloud(50, 3)
    X = {
        "constant": np.column_stack([X, np.full(50, 0.7)]),
        "repeated": np.column_stack([X, X[:, 0] + X[:, 1]]),
        "one-hot": np.eye(3)[np.arange(50) ** 2 // 7 % 3],
        "wide": X.T,
        "one row": X[:1],
        "float32": np.float32(X[:, [0, 1, 2, 0]]),
        "all equal": np.full((9, 2), 0.7),
    }[kind]
    pca = PCA(whiten=True).fit(X)
    assert pca.explained_variance_[-1] == 0
    assert_allclose(pca.transform(X)[:, -1], 0, atol=1e-5 if kind == "float32" else 1e-12)


def test_wide_data_needs_no_feature_covariance():
    X = make_cloud(20, 10_000)
    with peak_memory_below(10):
        variances = PCA(5).fit(X).explained_variance_
    assert_allclose(variances, variances_by_svd(X)[:5])


def test_waits_for_the_device_do_not_grow_with_the_table(counting):
    X = to_active(make_cloud(3000, 60))
    with counting() as counts:
        PCA(5).fit(X)
    assert len(counts.syncs) <= 10
    assert not counts.uploads


def test_a_variance_that_a_huge_column_would_round_away_is_named():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"paid": rng.integers(0, 2, 200), "ns": rng.uniform(1.6e18, 1.7e18, 200)})
    for model in (PCA(), TruncatedSVD(2)):
        with pytest.raises(ValueError, match="column 'paid' is lost.*column 'ns'.*StandardScaler"):
            model.fit(X)
    assert_allclose(PCA(1).fit(X).explained_variance_, X.ns.var())


@pytest.mark.parametrize("spreads", [(1e5, 1e-10), (1, 3e-14), (1e-3, 1e-30)], ids=str)
def test_a_lost_variance_is_named_whatever_the_units(spreads):
    X = np.random.default_rng(0).normal(0, spreads, (200, 2))
    with pytest.raises(ValueError, match="column 1 is lost.*column 0.*drop it"):
        PCA().fit(X)


def test_an_axis_that_truly_has_no_variance_is_not_taken_for_a_lost_one():
    a, b = np.random.default_rng(0).normal(size=(2, 200))
    only_rounding = np.column_stack([a, b, a + b, (a + 1) - a])
    assert_allclose(PCA().fit(only_rounding).explained_variance_[2:], 0, atol=1e-25)
    wide = make_cloud(3, 6) * [1, 1, 1, 1, 1, 1e-20]
    assert_allclose(PCA().fit(wide).explained_variance_, variances_by_svd(wide), atol=1e-25)
