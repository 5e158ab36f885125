import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import preprocessing as oracle

from scratchml import get_backend
from scratchml.exceptions import NotFittedError
from scratchml.preprocessing import MinMaxScaler, StandardScaler
from tests.helpers import peak_memory_below

TABLE = np.random.default_rng(0).normal([5, -3, 0, 7], [2, 0.1, 40, 0], (60, 4))
both_scalers = pytest.mark.parametrize("Scaler", [StandardScaler, MinMaxScaler])


def assert_same(found, expected, tolerance):
    assert type(found) is type(expected)
    if expected is not None:
        assert np.asarray(found).dtype == np.asarray(expected).dtype
        assert_allclose(found, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
@pytest.mark.parametrize(
    ("Scaler", "options"),
    [
        (StandardScaler, {}),
        (StandardScaler, {"with_mean": False}),
        (StandardScaler, {"with_std": False}),
        (MinMaxScaler, {}),
        (MinMaxScaler, {"feature_range": (-2, 3)}),
        (MinMaxScaler, {"feature_range": (-1, 1), "clip": True}),
    ],
)
def test_attributes_and_results_match_the_oracle(Scaler, options, dtype):
    X, tolerance = TABLE.astype(dtype), 2e-5 if dtype == np.float32 else 1e-12
    ours = Scaler(**options).fit(X[:20])
    theirs = getattr(oracle, Scaler.__name__)(**options).fit(X[:20])
    for name in [name for name in vars(theirs) if name.endswith("_")]:
        assert_same(getattr(ours, name), getattr(theirs, name), tolerance)
    assert_same(ours.transform(X), theirs.transform(X), tolerance)
    assert_same(ours.inverse_transform(X), theirs.inverse_transform(X), tolerance)


def test_without_mean_and_std_nothing_changes():
    scaler = StandardScaler(with_mean=False, with_std=False)
    assert_array_equal(scaler.fit_transform(TABLE), TABLE)
    assert scaler.mean_ is scaler.var_ is scaler.scale_ is None


def test_sample_weights_match_the_oracle():
    weights = np.random.default_rng(1).random(60)
    ours = StandardScaler().fit(TABLE, sample_weight=weights)
    theirs = oracle.StandardScaler().fit(TABLE, sample_weight=weights)
    assert_allclose(ours.transform(TABLE), theirs.transform(TABLE), atol=1e-12)
    assert_allclose(ours.n_samples_seen_, theirs.n_samples_seen_)


@both_scalers
@given(st.sets(st.integers(1, 59), max_size=4))
def test_partial_fit_in_any_batches_equals_one_fit(Scaler, cuts):
    scaler = Scaler()
    for batch in np.split(TABLE, sorted(cuts)):
        scaler = pickle.loads(pickle.dumps(scaler.partial_fit(batch)))
    assert scaler.n_samples_seen_ == 60
    assert_allclose(scaler.transform(TABLE), Scaler().fit_transform(TABLE), atol=1e-12)


@both_scalers
def test_fit_forgets_and_a_failed_fit_does_not(Scaler):
    scaler = Scaler().fit(TABLE[:, :2]).fit(TABLE)
    for method in (scaler.fit, scaler.partial_fit):
        with pytest.raises(ValueError, match="infinity.*column 1"):
            method([[1, np.inf, 2, 3]])
    assert scaler.n_samples_seen_ == 60
    assert_array_equal(scaler.transform(TABLE), Scaler().fit_transform(TABLE))


@both_scalers
def test_constant_column_with_inexact_value_is_only_shifted(Scaler):
    scaler = Scaler()
    assert_allclose(scaler.fit_transform(np.full((777, 2), [0.7, 98.6])), 0, atol=1e-9)
    assert_allclose(scaler.transform([[1.7, 96.6]]), [[1, -2]], atol=1e-9)


@both_scalers
def test_rounding_noise_is_not_blown_up(Scaler):
    assert_allclose(Scaler().fit_transform([[0.1 + 0.2], [0.3]]), 0, atol=1e-15)


@pytest.mark.parametrize("unit", [1e-19, 1e-200, 1e-310, 1e200])
def test_tiny_and_huge_columns_are_scaled_like_any_other(unit):
    X = np.array([[1.0], [3.0], [1.0], [3.0]]) * unit
    assert_allclose(StandardScaler().fit_transform(X)[:, 0], [-1, 1, -1, 1], rtol=1e-9)
    assert_array_equal(MinMaxScaler().fit_transform(X)[:, 0], [0, 1, 0, 1])
    in_batches = StandardScaler().partial_fit(X[:1]).partial_fit(X[1:])
    assert_allclose(in_batches.transform(X)[:, 0], [-1, 1, -1, 1], rtol=1e-9)


def test_many_float32_rows_match_float64_arithmetic():
    X = np.tile(np.float32([[1000.25, 0.1], [1001.25, 0.3]]), (150_000, 1))
    scaler = StandardScaler().fit(X)
    assert_allclose(scaler.mean_, [1000.75, 0.2], rtol=1e-6)
    assert_allclose(scaler.scale_, [0.5, 0.1], rtol=1e-4)


@pytest.mark.parametrize(
    "pair",
    [
        np.float64([1e14, 1e14 + 3]),
        np.float32([2**23, 2**23 + 1]),  # their mean is no float32
        np.float32([-3e38, 3e38]),
        np.float16([60_000, 60_032]),
        np.int8([-128, 127]),
        np.uint8([3, 250]),
        np.array([False, True]),
    ],
    ids=str,
)
def test_offset_and_narrow_columns_are_scaled_exactly(pair):
    X = np.tile(pair, 5000)[:, None]
    assert_array_equal(StandardScaler().fit_transform(X)[:2, 0], [-1, 1])
    assert_array_equal(MinMaxScaler().fit_transform(X)[:2, 0], [0, 1])


@both_scalers
@pytest.mark.parametrize("unit", [1e-42, 1e-3, 1e35])
def test_float32_results_are_those_of_float64_arithmetic(Scaler, unit):
    if unit < np.finfo(np.float32).tiny and get_backend() == "cupy":
        pytest.skip("CuPy's kernels treat subnormal float32 values as zero")
    X = np.float32((TABLE + 1000) * unit)
    scaler = Scaler().fit(X)
    assert_allclose(scaler.transform(X), Scaler().fit_transform(np.float64(X)), atol=1e-6)
    assert_allclose(scaler.inverse_transform(scaler.transform(X)), X, rtol=2e-7)


@both_scalers
@pytest.mark.parametrize(
    "form", [np.asfortranarray, pd.DataFrame, lambda X: X.repeat(2, 1)[:, ::2]]
)
def test_the_layout_of_a_large_table_does_not_matter(Scaler, form):
    X = np.random.default_rng(3).normal(4, 2, (9001, 5))
    expected = getattr(oracle, Scaler.__name__)().fit_transform(X)
    assert_allclose(Scaler().fit_transform(X), expected, atol=1e-12)
    assert_allclose(Scaler().fit_transform(form(X)), expected, atol=1e-12)


def test_float16_comes_back_as_float32():
    assert StandardScaler().fit_transform(TABLE.astype(np.float16)).dtype == np.float32


@both_scalers
def test_a_spread_near_the_end_of_float64_is_refused(Scaler):
    for X in [[0, -1e308], [1, 1e308]], [[1, 5e307], [2, 1.5e308]]:
        with pytest.raises(ValueError, match="column 1 overflows"):
            Scaler().fit(X)


@both_scalers
def test_missing_values_are_left_out_and_stay_missing(Scaler):
    X = np.where(np.random.default_rng(1).random(TABLE.shape) < [0.3, 0, 0.5, 0.1], np.nan, TABLE)
    X[:20, 2] = np.nan
    theirs = getattr(oracle, Scaler.__name__)().fit(X)
    for ours in Scaler().fit(X), Scaler().partial_fit(X[:20]).partial_fit(X[20:]):
        assert_same(ours.n_samples_seen_, theirs.n_samples_seen_, 0)
        assert_same(ours.transform(X), theirs.transform(X), 1e-12)
        assert_same(ours.inverse_transform(X), theirs.inverse_transform(X), 1e-12)


@both_scalers
@given(st.floats(1e-6, 1e6), st.floats(-1e3, 1e3))
def test_a_change_of_unit_changes_nothing_and_inverse_undoes(Scaler, unit, shift):
    X, scaler = (TABLE + shift) * unit, Scaler()
    assert_allclose(scaler.fit_transform(X), Scaler().fit_transform(TABLE), atol=1e-9)
    assert_allclose(scaler.inverse_transform(scaler.transform(X)), X, atol=1e-10 * unit)


@both_scalers
def test_the_input_is_untouched_even_with_copy_false(Scaler):
    X = TABLE.copy()
    Scaler(copy=False).fit_transform(X)
    assert_array_equal(X, TABLE)


@both_scalers
def test_feature_names_are_kept_and_checked(Scaler):
    frame = pd.DataFrame(TABLE, columns=list("abcd"))
    scaler = Scaler().fit(frame)
    assert scaler.get_feature_names_out().tolist() == list("abcd")
    assert Scaler().fit(TABLE).get_feature_names_out().tolist() == ["x0", "x1", "x2", "x3"]
    with pytest.raises(ValueError, match="order"):
        scaler.transform(frame[list("badc")])
    with pytest.raises(ValueError, match="differs from the names"):
        scaler.get_feature_names_out(list("wxyz"))
    with pytest.raises(ValueError, match="2 names"):
        scaler.get_feature_names_out(list("ab"))


@both_scalers
def test_inverse_transform_checks_its_input(Scaler):
    with pytest.raises(NotFittedError):
        Scaler().inverse_transform(TABLE)
    with pytest.raises(ValueError, match="1 columns"):
        Scaler().fit(TABLE).inverse_transform(TABLE[:, :1])


@pytest.mark.parametrize("feature_range", [(1, 1), (2, 0), 5, (0, np.inf), (0, 1, 2)])
def test_a_bad_feature_range_is_refused(feature_range):
    with pytest.raises(ValueError, match="feature_range"):
        MinMaxScaler(feature_range).fit(TABLE)


@both_scalers
def test_pixels_need_no_memory_beside_the_result(Scaler, on_cpu):
    pixels = np.random.default_rng(2).integers(0, 256, (2500, 500), dtype=np.uint8)
    with peak_memory_below(12):
        Scaler().fit_transform(pixels)


@both_scalers
def test_a_device_array_comes_back_on_the_device(Scaler, cupy):
    scaled = Scaler().fit_transform(cupy.asarray(TABLE))
    assert_array_equal(scaled.get(), Scaler().fit_transform(TABLE))
