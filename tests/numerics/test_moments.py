from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from scratchml.backend import to_active, to_host
from scratchml.numerics.moments import (
    Moments,
    column_counts,
    column_moments,
    pooled_moments,
)
from tests.helpers import peak_memory_below


def moments(X, weights=None):
    found = column_moments(to_active(X), None if weights is None else to_active(weights))
    return Moments(*map(to_host, found))


@pytest.mark.parametrize("offset", [0, 1e9, 1e15])
@pytest.mark.parametrize("weighted", [False, True])
def test_moments_match_exact_fractions(offset, weighted):
    rng = np.random.default_rng(0)
    x = offset + rng.normal(3, 2, 200)
    weights = rng.random(200) if weighted else np.ones(200)
    pairs = [(Fraction(w), Fraction(value)) for w, value in zip(weights, x)]
    total = sum(w for w, _ in pairs)
    mean = sum(w * value for w, value in pairs) / total
    variance = sum(w * (value - mean) ** 2 for w, value in pairs) / total

    found = moments(x[:, None], weights if weighted else None)
    assert_allclose(found.mean, float(mean), rtol=1e-15)
    assert_allclose(found.variance, float(variance), rtol=1e-14)


@pytest.mark.parametrize("weights", [None, np.random.default_rng(1).random(30_001)])
def test_constant_columns_have_their_own_value_and_no_variance(weights):
    values = np.array([0, 0.1, 98.6, -1e9 / 7, 1e-300 / 3, 1e-140 / 3, 1.1e160, 1.7e308])
    found = moments(np.tile(values, (30_001, 1)), weights)
    assert_array_equal(found.mean, values)
    assert_array_equal(found.std, 0)


@pytest.mark.parametrize("unit", [1e-310, 1e-200, 1e-160, 1e160, 5e307])
def test_std_is_right_where_squares_leave_the_range_of_floats(unit):
    found = moments(np.array([[1.0, -1, 1], [3, 1, 3]] * 4) * [unit, unit, 1])
    assert_allclose(found.mean, [2 * unit, 0, 2], rtol=1e-12)
    assert_allclose(found.std, [unit, unit, 1], rtol=1e-12)


def test_a_row_of_weight_zero_has_no_say():
    found = moments(np.array([[1e300], [1.0], [3.0]]), np.array([0.0, 1, 1]))
    assert_array_equal(np.ravel(found), [2, 1, 1])


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float16, np.float32])
def test_narrow_dtypes_are_summed_in_float64(dtype):
    X = np.tile([[255, 0], [251, 1]], (50_000, 1)).astype(dtype)
    assert_array_equal(moments(X).variance, [4, 0.25])
    assert_array_equal(to_host(column_moments(to_active(X)).mean), [253, 0.5])


def test_the_table_is_never_copied(on_cpu):
    X = np.ones((40_000, 100), dtype=np.float32)
    with peak_memory_below(3):
        column_moments(X)


@given(st.integers(0, 10**6), st.integers(1, 29))
def test_pooling_two_parts_gives_the_moments_of_the_whole(seed, cut):
    X = np.random.default_rng(seed).normal(5, [1, 1e-3, 1e6], (30, 3))
    pooled = pooled_moments(moments(X[:cut]), cut, moments(X[cut:]), 30 - cut)
    assert_allclose(pooled, [X.mean(axis=0), X.var(axis=0), X.std(axis=0)], rtol=1e-10)


@given(st.integers(0, 10**6))
def test_whole_weights_count_as_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    X, counts = rng.normal(size=(20, 3)), rng.integers(0, 4, 20)
    assert_allclose(moments(X, counts), moments(X.repeat(counts, axis=0)), atol=1e-14)


@pytest.mark.filterwarnings("ignore:Mean of empty", "ignore:Degrees of freedom")
@pytest.mark.parametrize("weighted", [False, True])
def test_missing_values_are_left_out_on_request(weighted):
    rng = np.random.default_rng(2)
    X, repeats = rng.normal(1e6, 2, (30, 5)), np.arange(30) % 3 if weighted else np.ones(30, int)
    X[::4, 0] = X[:10, 1] = X[10:, 2] = X[:, 3] = np.nan
    whole, parts = X.repeat(repeats, axis=0), []
    for rows in (slice(10), slice(10, None)):
        table, weights = to_active(X[rows]), to_active(1.0 * repeats[rows]) if weighted else None
        parts += [column_moments(table, weights, ignore_nan=True), column_counts(table, weights)]
    expected = [statistic(whole, axis=0) for statistic in (np.nanmean, np.nanvar, np.nanstd)]
    assert_allclose(list(map(to_host, pooled_moments(*parts))), expected, rtol=1e-9)
    assert_array_equal(to_host(parts[1] + parts[3]), (~np.isnan(whole)).sum(axis=0))
    assert np.isnan(moments(X).mean[:4]).all()
