"""LogisticRegression under default settings, on ill-conditioned data."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from scratchml.linear_model import LogisticRegression
from tests.helpers import peak_memory_below

pytestmark = pytest.mark.filterwarnings("error")


def problem(n_classes, n=300, d=4):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, d))
    score = X[:, :4] @ [1, -1, 0.5, 0.8] + rng.logistic(size=n)
    return X, np.digitize(score, [0] if n_classes == 2 else [-1, 1])


def fitted_probabilities(X, y, **options):
    return LogisticRegression(**options).fit(X, y).predict_proba(X)


def test_two_dates_get_their_observed_rates():
    dates = np.array([[1.7e9], [1.7e9 + 86400]])
    y = [1] * 5 + [0] * 15 + [1] * 15 + [0] * 5
    model = LogisticRegression().fit(np.repeat(dates, 20, axis=0), y)
    assert_allclose(model.predict_proba(dates)[:, 1], [0.25, 0.75], atol=0.01)


def test_distant_queries_get_probabilities_of_zero_and_one():
    X, y = np.array([[-3.0], [-2.5], [-0.2], [0.2], [2.5], [3.0]]), [0, 0, 1, 1, 2, 2]
    model = LogisticRegression().fit(X, y)
    assert_allclose(model.predict_proba([[-1e5], [1e5]]), [[1, 0, 0], [0, 0, 1]], atol=1e-9)


def test_log_probabilities_stay_finite_far_from_the_data():
    model = LogisticRegression().fit([[-1.0], [1.0]], [0, 1])
    score = model.decision_function([[1e5]])[0]
    assert_allclose(model.predict_log_proba([[1e5]]), [[-score, 0]])


@given(st.sampled_from([2, 3]), st.sampled_from([0, 0.5]), st.floats(-2e9, 2e9))
def test_shifting_columns_changes_no_probability(n_classes, l1_ratio, offset):
    X, y = problem(n_classes, n=80)
    shifted = fitted_probabilities(X + [offset, 0, offset, 7], y, l1_ratio=l1_ratio)
    assert_allclose(shifted, fitted_probabilities(X, y, l1_ratio=l1_ratio), atol=1e-5)


@given(st.sampled_from([2, 3]), st.lists(st.integers(-12, 12), min_size=4, max_size=4))
def test_with_no_penalty_the_units_change_no_probability(n_classes, powers):
    X, y = problem(n_classes, n=80)
    scaled = fitted_probabilities(X * 10.0 ** np.array(powers), y, C=np.inf)
    assert_allclose(scaled, fitted_probabilities(X, y, C=np.inf), atol=1e-5)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_large_table_with_nanosecond_timestamps(n_classes):
    X, y = problem(n_classes, n=3000, d=40)
    scale, offset = np.r_[1e15, np.ones(39)], np.r_[1.7e18, np.zeros(39)]
    free_of_penalty = fitted_probabilities(X * np.r_[1e4, np.ones(39)], y, tol=1e-9)
    assert_allclose(fitted_probabilities(X * scale + offset, y), free_of_penalty, atol=1e-4)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_one_quantity_in_two_units_shares_its_weight(dtype):
    X, y = problem(2)
    alone = LogisticRegression(C=np.inf).fit(X, y).coef_[0]
    copies = np.column_stack([X[:, 0], X[:, 0] + 273.15, X[:, 1:], np.full(len(X), 0.7)])
    model = LogisticRegression(C=np.inf).fit(copies.astype(dtype), y)
    assert_allclose(model.coef_[0], [alone[0] / 2, alone[0] / 2, *alone[1:], 0], atol=1e-4)


def test_a_full_set_of_dummies_gives_each_group_its_rates():
    X, y = problem(3)
    groups = np.digitize(X[:, 0], [-0.5, 0.5])
    model = LogisticRegression(penalty=None).fit(np.eye(3)[groups], y)
    rates = [np.bincount(y[groups == group]) / (groups == group).sum() for group in range(3)]
    assert_allclose(model.predict_proba(np.eye(3)), rates, atol=1e-6)
    assert abs(model.coef_).max() < 2


def test_raw_powers_of_the_year_fit_as_well_as_centred_ones():
    X, y = problem(2)
    year = np.round(2010 + 8 * X[:, :1])
    raw = fitted_probabilities(year ** [1, 2, 3], y, C=np.inf)
    assert_allclose(raw, fitted_probabilities((year - 2010) ** [1, 2, 3], y, C=np.inf), atol=1e-5)


@pytest.mark.parametrize(("n", "d"), [(300, 4), (4000, 30)])
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("outlier", [9999, 1e9])
def test_an_outlier_on_the_right_side_counts_for_nothing(n, d, n_classes, outlier):
    X, y = problem(n_classes, n, d)
    without = LogisticRegression(tol=1e-9).fit(X[1:], y[1:])
    X[0, 0], y[0] = outlier, n_classes - 1
    assert_allclose(LogisticRegression().fit(X, y).coef_, without.coef_, atol=1e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("n_classes", "marked"), [(2, [0, 1]), (3, [1]), (3, [0, 2]), (3, [1, 2])])
def test_a_marker_for_missing_in_some_classes_is_fitted(n_classes, marked, dtype, each_path):
    X, y = problem(n_classes)
    is_marked = np.isin(y, marked) & (np.arange(len(y)) % 10 == 0)
    X[is_marked, 0] = 1e4
    expected = fitted_probabilities(X, y, tol=1e-9)
    X[is_marked, 0] = 999999
    assert_allclose(fitted_probabilities(X.astype(dtype), y), expected, atol=2e-3)


def test_an_outlier_is_found_in_a_column_that_is_nearly_all_zeros():
    X, y = problem(2, n=4000, d=30)
    X[:, 0] = 0
    X[1:14, 0] = 2 * y[1:14] - 1
    without = LogisticRegression(tol=1e-9).fit(X[:-1], y[:-1])
    X[-1, 0], y[-1] = 1e9, 1
    assert_allclose(LogisticRegression().fit(X, y).coef_, without.coef_, atol=1e-3)


@pytest.mark.parametrize("outlier", [1e11, -1e20, 3.4e38, 1e300])
def test_a_value_that_hides_the_rest_of_its_column_is_refused(outlier, each_path):
    X, y = problem(2)
    X[:20, 2] = outlier
    with pytest.raises(ValueError, match="column 'c'.* fill the gaps"):
        LogisticRegression().fit(pd.DataFrame(X, columns=list("abcd")), y)


def test_a_model_too_large_for_exact_steps_refuses_outliers():
    X, y = problem(2, n=400, d=300)
    X[0, 7] = 999999
    with pytest.raises(ValueError, match="beside outliers.* column 7"):
        LogisticRegression().fit(X, np.arange(400) % 20)


def test_a_row_of_zero_weight_may_hold_anything():
    X, y = problem(3)
    without = LogisticRegression().fit(X[1:], y[1:])
    X[0] = 1e300
    model = LogisticRegression().fit(X, y, sample_weight=np.arange(len(y)) > 0)
    assert_allclose(model.coef_, without.coef_)


@pytest.mark.parametrize(
    "options", [{"C": np.inf}, {"C": 1e12}, {"C": 1e6, "l1_ratio": 1}], ids=str
)
@pytest.mark.parametrize("edges", [[0], [-0.5, 0.5]], ids=str)
def test_separable_classes_end_separated_with_finite_weights(options, edges):
    X, _ = problem(2)
    y = np.digitize(X[:, 0] + X[:, 1], edges)
    model = LogisticRegression(**options).fit(X, y)
    assert_array_equal(model.predict(X), y)
    assert np.isfinite(model.coef_).all()


@pytest.mark.parametrize("edges", [[0], [-0.5, 0.5]], ids=str)
@pytest.mark.parametrize(("scale", "l1_ratio"), [(1e7, 0), (1e12, 0), (1e12, 0.5)])
@pytest.mark.parametrize("shape", [(60, 4), (15, 30)])
def test_separable_classes_on_huge_features_balance_the_regularization(
    edges, scale, l1_ratio, shape, each_path
):
    X, _ = problem(2, *shape)
    X, y = scale * X, np.digitize(X[:, 0] + X[:, 1], edges)
    model = LogisticRegression(l1_ratio=l1_ratio, tol=1e-6).fit(X, y)
    is_own, w = np.eye(len(edges) + 1)[y], model.coef_
    others = model.predict_proba(X) * (1 - is_own)
    balance = ((is_own * others.sum(axis=1, keepdims=True) - others).T @ X)[-len(w) :]
    expected = (1 - l1_ratio) * w + l1_ratio * np.sign(w)
    assert_allclose(balance[w != 0], expected[w != 0], atol=1e-4 * abs(expected).max())


def test_one_separable_class_among_overlapping_ones_converges():
    X, y = problem(2)
    y[X[:, 0] > 1] = 2
    rest = y < 2
    probabilities = fitted_probabilities(X, y, C=np.inf)
    assert_allclose(probabilities[~rest, 2], 1, atol=1e-6)
    alone = fitted_probabilities(X[rest], y[rest], C=np.inf)
    assert_allclose(probabilities[rest, :2], alone, atol=1e-5)


def test_identical_rows_get_the_class_rates():
    probabilities = fitted_probabilities(np.full((8, 3), 0.7), [0, 0, 0, 0, 0, 1, 1, 2], C=np.inf)
    assert_allclose(probabilities, np.tile([5 / 8, 2 / 8, 1 / 8], (8, 1)), atol=1e-6)


def test_a_class_of_zero_weight_is_never_predicted():
    X, y = problem(3)
    assert fitted_probabilities(X, y, class_weight={1: 0})[:, 1].max() < 1e-6


@pytest.mark.parametrize("seed", range(5))
def test_one_class_may_outweigh_the_others_by_millions(seed, each_path):
    X, y = problem(3, n=40 + seed)
    assert fitted_probabilities(X, y, class_weight={0: 1e3, 1: 1e-4, 2: 1e-4})[:, 0].min() > 0.999


def test_read_only_inputs_are_left_untouched():
    X, y = problem(3)
    weights = np.linspace(0.5, 2, len(y))
    expected = LogisticRegression().fit(X.copy(), y.copy(), weights.copy()).coef_
    for array in X, y, weights:
        array.setflags(write=False)
    assert_array_equal(LogisticRegression().fit(X, y, weights).coef_, expected)


@pytest.mark.parametrize("options", [{}, {"C": np.inf}, {"l1_ratio": 1}], ids=str)
def test_a_wide_table_needs_no_matrix_of_columns_by_columns(options):
    X, y = problem(3, n=30, d=20_000)
    with peak_memory_below(60):  # that matrix would take 3,200 MB
        model = LogisticRegression(**options).fit(X, y)
    assert_array_equal(model.predict(X), y)


def test_an_elastic_net_with_many_weights_in_use_forms_no_matrix_of_them():
    X, y = problem(2, n=30, d=5000)
    with peak_memory_below(30):  # that matrix would take 100 MB
        model = LogisticRegression(l1_ratio=0.002).fit(X, y)
    w, downhill = model.coef_[0], (y - model.predict_proba(X)[:, 1]) @ X
    assert np.count_nonzero(w) > 3500
    assert_allclose(0.998 * w, downhill - downhill.clip(-0.002, 0.002), atol=1e-5)


@pytest.mark.parametrize(("n", "d", "l1_ratio"), [(300, 4, 0), (300, 4, 1), (600, 350, 0)])
@pytest.mark.parametrize("outlier", [999999, 2**31 - 1])
def test_a_tenth_of_the_rows_may_be_marked_as_missing(n, d, l1_ratio, outlier):
    X, y = problem(3, n, d)
    is_marked = (y == 2) & (np.arange(n) % 3 == 0)
    without = LogisticRegression(l1_ratio=l1_ratio, tol=1e-9).fit(X[~is_marked], y[~is_marked])
    X[is_marked, 0] = outlier
    expected = without.predict_proba(X)
    assert_allclose(fitted_probabilities(X, y, l1_ratio=l1_ratio), expected, atol=2e-2)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_l2_finds_the_gap_between_two_timestamps_and_l1_refuses(n_classes, each_path):
    """Either way the start comes almost free of regularization, and the gap costs two weights."""
    X, y = problem(n_classes)
    start, gap = np.round(3e7 * X[:, 1]), np.round(2 * X[:, 0])
    raw = np.column_stack([start, start + gap]) + 1.7e9
    near = np.column_stack([start / 3e3, start / 3e3 + gap])
    assert_allclose(fitted_probabilities(raw, y), fitted_probabilities(near, y), atol=1e-3)
    with pytest.raises(ValueError, match="column 1 is huge and nearly repeats.* Replace it"):
        LogisticRegression(l1_ratio=0.5).fit(raw, y)


@pytest.mark.parametrize("n_tiny", [1, 4])
def test_with_no_penalty_a_tiny_column_counts_unless_it_is_too_tiny_to_square(n_tiny):
    X, y = problem(3)
    is_tiny = np.arange(4) < n_tiny
    tiny = fitted_probabilities(X * np.where(is_tiny, 1e-100, 1), y, C=np.inf)
    assert_allclose(tiny, fitted_probabilities(X, y, C=np.inf), atol=1e-6)
    with pytest.raises(ValueError, match="column .* too little to square"):
        LogisticRegression(C=np.inf).fit(X * np.where(is_tiny, 1e-170, 1), y)


def test_with_no_penalty_a_repeated_tiny_column_among_many_changes_nothing():
    X, y = problem(3, n=600, d=40)
    mixed = (X + X[:, :1]) * np.logspace(-7, 4, 40)
    repeated = fitted_probabilities(np.column_stack([mixed, mixed[:, 0]]), y, C=np.inf)
    assert_allclose(repeated, fitted_probabilities(X, y, C=np.inf), atol=1e-4)


@pytest.mark.parametrize("options", [{"l1_ratio": 1, "C": 1e-5}, {"C": 1e-45}], ids=str)
@pytest.mark.parametrize("n", [4000, 5000, 7000])
def test_an_overwhelming_penalty_on_many_rows_leaves_the_class_rates(options, n):
    X, y = problem(3, n, d=30)
    assert_allclose(fitted_probabilities(X, y, **options)[0], np.bincount(y) / n, atol=1e-5)


def test_many_outliers_do_not_stop_a_large_model_of_ten_classes_early():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 105))
    y = (X[:, :10] + 0.5 * rng.normal(size=(1000, 10))).argmax(axis=1)
    is_marked = (y == 0) & (np.arange(1000) % 2 == 0)
    without = LogisticRegression(tol=1e-8).fit(X[~is_marked], y[~is_marked])
    X[is_marked, 0] = 999999
    assert_allclose(LogisticRegression().fit(X, y).coef_, without.coef_, atol=1e-3)
