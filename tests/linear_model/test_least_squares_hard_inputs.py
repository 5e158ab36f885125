"""Collinear columns, columns of very different size, and data far from the origin."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scratchml.linear_model import ElasticNet, Lasso, LinearRegression, Ridge
from tests.reference.least_squares import elastic_net_by_signs, ridge_by_elimination

pytestmark = pytest.mark.usefixtures("each_path")

MODELS = [LinearRegression, Ridge, Lasso, ElasticNet]


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-6), (np.float32, 1e-4)])
def test_the_same_quantity_in_two_units_shares_its_slope(dtype, tolerance):
    celsius = np.random.default_rng(105).uniform(-20, 40, 300)
    X = np.column_stack([celsius, celsius + 273.15]).astype(dtype)
    model = LinearRegression().fit(X, 3 * celsius + 7)
    assert_allclose(model.coef_, [1.5, 1.5], atol=tolerance)
    assert_allclose(model.predict(X), 3 * celsius + 7, atol=tolerance)
    assert model.rank_ == 1


@pytest.mark.parametrize("offset", [273.15, 1.7e9])
def test_noise_is_not_fitted_with_the_rounding_error_between_two_copies(offset):
    rng = np.random.default_rng(1)
    x = rng.uniform(-20, 40, 300)
    y = 3 * x + rng.normal(size=300)
    model = LinearRegression().fit(np.column_stack([x, x + offset]), y)
    assert_allclose(model.coef_, np.polyfit(x, y, 1)[0] / 2, rtol=1e-6)


def test_float32_columns_of_very_different_size_keep_their_slopes():
    rng = np.random.default_rng(106)
    X = np.column_stack([rng.uniform(1e5, 9e5, 5000), rng.uniform(0.01, 0.09, 5000)])
    X = X.astype(np.float32)
    y = (X.astype(np.float64) @ [2e-5, -150.0] + 4).astype(np.float32)
    assert_allclose(LinearRegression().fit(X, y).coef_, [2e-5, -150.0], rtol=1e-3)


def test_a_cubic_in_calendar_years_is_reproduced():
    year = np.arange(1995.0, 2026.0)
    X, y = np.column_stack([year, year**2, year**3]), (year - 2008) ** 3 - 40 * (year - 2008)
    assert_allclose(LinearRegression().fit(X, y).predict(X), y, atol=0.05)


@pytest.mark.parametrize(
    ("low", "high", "degree"), [(1995, 2025, 4), (0, 1, 12), (0, 1000, 10), (20, 45, 7)]
)
@pytest.mark.parametrize("alpha", [0, 1e-6, 1])
def test_raw_powers_match_exact_arithmetic(low, high, degree, alpha):
    x = np.linspace(low, high, 31)
    X = x[:, None] ** np.arange(1, degree + 1)
    y = np.sin(np.linspace(0, 5, 31)) + np.random.default_rng(2).normal(0, 0.1, 31)
    w, b = ridge_by_elimination(X, y, alpha)
    model = Ridge(alpha).fit(np.column_stack([np.ones(31), X]), y)
    assert model.coef_[0] == 0
    assert_allclose(model.coef_[1:], w, rtol=1e-4)
    assert_allclose(X @ model.coef_[1:] + model.intercept_, X @ w + b, atol=1e-5)


@pytest.mark.parametrize("high", [0.01, 1, 10, 1000])
@pytest.mark.parametrize(("n", "degree"), [(200, 25), (10, 15)])
def test_powers_beyond_the_reach_of_float64_still_fit_the_curve(high, n, degree):
    x = np.linspace(0, high, n)
    X, y = x[:, None] ** np.arange(degree + 1), np.sin(5 * x / high)
    assert_allclose(LinearRegression().fit(X, y).predict(X), y, atol=1e-5)


def test_ridge_on_epoch_seconds_has_the_centred_slope():
    step = np.arange(41.0) - 20
    model = Ridge(alpha=60.0).fit((1.7e9 + step)[:, None], 0.5 * step + 3)
    assert_allclose(model.coef_, [0.5 * 5740 / (5740 + 60)], rtol=1e-7)


def test_lasso_on_epoch_seconds_has_the_centred_slope():
    step = np.arange(41.0) - 20
    model = Lasso(alpha=7.0).fit((1.7e9 + step)[:, None], 0.5 * step + 3)
    assert_allclose(model.coef_, [0.5 - 7 / 140], rtol=1e-12)


def test_lasso_on_a_cubic_in_calendar_years_reaches_the_curve():
    year = np.arange(1995.0, 2026.0)
    X, y = np.column_stack([year, year**2, year**3]), (year - 2008) ** 3 - 40 * (year - 2008)
    assert_allclose(Lasso(alpha=1e-12).fit(X, y).predict(X), y, atol=0.05)


@pytest.mark.parametrize("degree", [3, 4])
@pytest.mark.parametrize(("alpha", "l1_ratio"), [(1e-14, 1), (1e-7, 1), (1e-12, 0.5), (0.01, 1)])
def test_an_l1_fit_on_raw_powers_matches_exact_arithmetic(degree, alpha, l1_ratio):
    X = np.arange(1900.0, 1921.0)[:, None] ** np.arange(1, degree + 1)
    y = 50 * np.sin(np.linspace(0, 7, 21)) + np.random.default_rng(11).normal(size=21)
    w = elastic_net_by_signs(X, y, 21 * alpha * l1_ratio, 21 * alpha * (1 - l1_ratio))
    assert_allclose(ElasticNet(alpha, l1_ratio=l1_ratio).fit(X, y).coef_, w, rtol=1e-5)


@pytest.mark.parametrize("model", [LinearRegression(positive=True), Lasso(1e-13)])
@pytest.mark.parametrize("extra", [0, 230])
def test_a_full_set_of_dummy_columns_does_not_run_away_under_a_weak_penalty(model, extra):
    group = np.arange(60) % 3
    X = np.pad(np.eye(3)[group], [(0, 0), (0, extra)])
    y = np.array([1.0, 2.0, 6.0])[group] + np.random.default_rng(12).normal(size=60)
    means = np.array([y[group == k].mean() for k in range(3)])
    assert_allclose(model.fit(X, y).predict(X), means[group], atol=1e-10)
    assert np.abs(model.coef_).max() < 10


def test_positive_weights_follow_a_cubic_in_calendar_years():
    year = np.arange(1995.0, 2026.0)
    X, y = np.column_stack([year, -(year**2), year**3]), (year - 2008) ** 3 - 40 * (year - 2008)
    assert_allclose(LinearRegression(positive=True).fit(X, y).predict(X), y, atol=1e-4)


@pytest.mark.parametrize("shape", [(8, 12), (40, 3)])
def test_ridge_on_float32_with_a_sentinel_row_matches_exact_arithmetic(shape):
    rng = np.random.default_rng(14)
    X, y = np.float32(rng.normal(0, 0.01, shape)), rng.normal(size=shape[0])
    X[0] = -999_999
    assert_allclose(Ridge().fit(X, y).coef_, ridge_by_elimination(X, y, 1)[0], atol=1e-8)


def test_float32_far_from_the_origin_keeps_a_float64_intercept():
    step = np.arange(100.0)
    X = (4e6 + step[:, None]).astype(np.float32)
    assert_allclose(LinearRegression().fit(X, 0.3 * step).predict(X), 0.3 * step, atol=1e-5)


def test_a_full_set_of_dummy_columns_gets_effects_that_sum_to_zero():
    rng = np.random.default_rng(3)
    group, income = np.arange(90) % 3, rng.normal(5e10, 1e10, 90)
    X = np.column_stack([np.eye(3)[group], income])
    model = LinearRegression().fit(X, np.array([1.0, 2.0, 6.0])[group] + 1e-10 * income)
    assert_allclose(model.coef_, [-2, -1, 3, 1e-10], rtol=1e-9)
    assert model.rank_ == 3


def test_a_table_of_nothing_but_dummy_columns_has_its_true_rank():
    rng = np.random.default_rng(3)
    X = np.eye(3)[rng.integers(0, 3, (500, 6))].reshape(500, 18)
    model = LinearRegression().fit(X, rng.normal(size=500))
    assert model.rank_ == 12
    assert_allclose(model.coef_.reshape(6, 3).sum(axis=1), 0, atol=1e-12)


@pytest.mark.parametrize("model", [LinearRegression(), Ridge(1e-12)])
def test_collinear_groups_of_very_different_size_each_get_the_shortest_answer(model):
    big, small, alone = np.random.default_rng(4).normal(0, [1e7, 1e-2, 1e-2], (200, 3)).T
    X = np.column_stack([big, small, alone, 2 * small, 3 * big])
    model.fit(X, 1e-6 * big + 500 * small - 70 * alone)
    assert_allclose(model.coef_, [1e-7, 100, -70, 200, 3e-7], rtol=1e-4)


@pytest.mark.parametrize("alpha", [0, 0.5])
@pytest.mark.parametrize("size", [1, 1e6, 1e12])
def test_wide_data_with_one_huge_column_and_a_repeated_row(alpha, size):
    rng = np.random.default_rng(5)
    X, y = rng.normal(size=(6, 9)), rng.normal(size=6)
    X[:, 4] *= size
    X[2] = X[0]
    w, _ = ridge_by_elimination(X, y, alpha or 1e-30)
    assert_allclose(Ridge(alpha).fit(X, y).coef_, w, rtol=1e-7)


def test_wide_data_of_low_rank_far_from_the_origin():
    rng = np.random.default_rng(6)
    A, y = rng.normal(size=(15, 3)) @ rng.normal(size=(3, 400)), rng.normal(size=15)
    model = LinearRegression().fit(A + 1e6, y)
    assert model.rank_ == 3
    assert_allclose(model.coef_, np.linalg.pinv(A - A.mean(axis=0), rcond=1e-9) @ y, atol=1e-9)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("value", [0.0, 0.7, 1.7e18])
def test_a_constant_column_gets_no_weight(model, value):
    x = np.random.default_rng(7).normal(0, 5, (777, 1))
    fitted = model().fit(np.column_stack([np.full(777, value), x]), 2 * x[:, 0])
    assert fitted.coef_[0] == 0
    assert_allclose(fitted.coef_[1:], model().fit(x, 2 * x[:, 0]).coef_, rtol=1e-12)


def test_a_column_that_is_constant_but_for_rounding_gets_no_weight():
    rng = np.random.default_rng(8)
    shares, y = rng.dirichlet([1, 1, 1], 100), rng.normal(size=100)
    model = LinearRegression().fit(np.column_stack([shares.sum(axis=1), shares[:, 0]]), y)
    assert_allclose(model.coef_, [0, np.polyfit(shares[:, 0], y, 1)[0]], atol=1e-12)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (6, 2), (3, 300)])
def test_identical_rows_predict_the_mean(model, shape):
    y = np.arange(shape[0]) + 2.0
    fitted = model().fit(np.full(shape, 0.1), y)
    assert_array_equal(fitted.coef_, 0)
    assert_allclose(fitted.intercept_, y.mean())


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("d", [3, 250])
def test_a_sentinel_row_of_weight_zero_has_no_effect(model, d):
    rng = np.random.default_rng(9)
    X, y = rng.normal(0, 3, (40, d)), rng.normal(0, 9, 40)
    X[0], y[0] = 1e30, -1e30
    weighted = model().fit(X, y, np.arange(40) > 0)
    assert_allclose(weighted.coef_, model().fit(X[1:], y[1:]).coef_, atol=1e-11)


@pytest.mark.parametrize("size", [1e-200, 1e200])
@pytest.mark.parametrize("shape", [(30, 3), (5, 250)])
def test_a_column_whose_squares_are_out_of_range_is_named(size, shape):
    rng = np.random.default_rng(10)
    X, y = rng.normal(size=shape), rng.normal(size=shape[0])
    with pytest.raises(ValueError, match="of y are too (large|small) to square"):
        Lasso().fit(X, y * size)
    X[:, 2] *= size
    with pytest.raises(ValueError, match="column 2 of X are too (large|small) to square"):
        LinearRegression().fit(X, y)


@pytest.mark.parametrize("model", [LinearRegression(), Ridge(1e-9), Lasso(1e-15)])
@pytest.mark.parametrize("offset", [np.float32(1.6e7), np.float64(2**52)])
def test_a_column_that_varies_in_its_last_digit_keeps_its_slope(model, offset):
    steps, other = np.arange(30) % 3, np.arange(30) % 7
    X = np.column_stack([offset + steps, other]).astype(offset.dtype)
    assert_allclose(model.fit(X, 2 * steps - other).coef_, [2, -1], rtol=1e-6)


@pytest.mark.parametrize("model", [LinearRegression(), Lasso(1e-9)])
@pytest.mark.parametrize(
    ("x_size", "y_size"), [(1e308, 1), (1e-310, 1), (1e-200, 1e200), (np.float32(1e-3), 1e37)]
)
def test_sizes_at_the_very_ends_of_the_range_are_refused(model, x_size, y_size):
    X = np.random.default_rng(13).uniform(-1, 1, (30, 2))
    with pytest.raises(ValueError, match="Change (its|the) unit"):
        model.fit((X * x_size).astype(type(x_size)), X.sum(axis=1) * y_size)
