from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from scratchml import metrics
from scratchml.exceptions import UndefinedMetricWarning
from tests.reference import metrics as loops

NAMES = ["mean_absolute_error", "mean_squared_error", "root_mean_squared_error", "r2_score"]
rng = np.random.default_rng(2)
TRUTH = rng.normal(5, [1, 3, 9], (300, 3))
GUESS = TRUTH + rng.normal(size=(300, 3))
WEIGHTS = rng.random(300)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("name", NAMES)
def test_scores_are_the_oracles_to_the_last_digit(name, weights, agrees):
    agrees(name, TRUTH[:, 0], GUESS[:, 0], sample_weight=weights, rtol=0)


@pytest.mark.parametrize("multioutput", ["uniform_average", "raw_values", [1, 0, 3]])
@pytest.mark.parametrize("name", NAMES)
def test_several_outputs(name, multioutput, agrees):
    agrees(name, TRUTH, GUESS, multioutput=multioutput)
    agrees(name, pd.DataFrame(TRUTH), GUESS, multioutput=multioutput, sample_weight=WEIGHTS)


@pytest.mark.parametrize("weights", [None, WEIGHTS, np.ones(300)])
@pytest.mark.parametrize(
    "name",
    ["median_absolute", "mean_absolute_percentage", "mean_squared_log", "root_mean_squared_log"],
)
def test_median_relative_and_log_errors(name, weights, agrees):
    agrees(f"{name}_error", abs(TRUTH), abs(GUESS), sample_weight=weights)
    agrees(f"{name}_error", [0, 1, 4], [1, 1, 2], multioutput="raw_values")


def test_log_errors_refuse_what_has_no_logarithm():
    with pytest.raises(ValueError, match="above -1"):
        metrics.mean_squared_log_error([1, 2], [1, -1])


def test_r2_weighted_by_variance(agrees):
    agrees("r2_score", TRUTH, GUESS, multioutput="variance_weighted")
    agrees("r2_score", TRUTH * [1, 0, 1], GUESS, multioutput="variance_weighted")
    agrees("r2_score", TRUTH * 0, GUESS, multioutput="variance_weighted")


@pytest.mark.parametrize("name", NAMES)
def test_rows_are_paired_by_position(name):
    metric, truth, guess = getattr(metrics, name), TRUTH[:, 0], GUESS[:, 0]
    shuffled_index = pd.Series(truth, index=rng.permutation(300))
    assert metric(shuffled_index, pd.Series(guess)) == metric(truth, guess)
    assert metric(truth, guess[:, None]) == metric(truth, guess)


def test_regression_metrics_on_uint8():
    truth, guess = np.uint8([3, 250, 40]), np.uint8([203, 10, 41])
    assert_allclose(metrics.mean_squared_error(truth, guess), (200**2 + 240**2 + 1) / 3)
    assert_allclose(metrics.mean_absolute_error(truth, guess), 147)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("name", NAMES)
def test_narrow_floats_are_scored_in_float64(name, dtype):
    truth, guess = (1000 * TRUTH).astype(dtype), (-1000 * GUESS).astype(dtype)
    metric = getattr(metrics, name)
    assert_allclose(metric(truth, guess), metric(truth.tolist(), guess.tolist()), rtol=1e-14)


def test_r2_of_a_constant_target_ignores_rounding_in_its_mean():
    truth = np.full(777, 0.7)
    assert metrics.r2_score(truth, truth) == 1
    assert metrics.r2_score(truth, truth + 0.01) == 0
    assert metrics.r2_score(truth, truth + 0.01, force_finite=False) == -np.inf
    assert np.isnan(metrics.r2_score(truth, truth, force_finite=False))
    assert metrics.r2_score([9, 0.1, 0.1, 0.1], [0, 1, 1, 1], sample_weight=[0, 1, 1, 1]) == 0


def test_r2_far_from_the_origin_matches_exact_fractions():
    truth, guess = 1e15 + TRUTH[:, 0], 1e15 + GUESS[:, 0]
    exact = loops.r2(list(map(Fraction, truth)), list(map(Fraction, guess)))
    assert_allclose(metrics.r2_score(truth, guess), float(exact), rtol=1e-12)


@pytest.mark.parametrize("unit", [1e-200, 1e200, 1e306])
@pytest.mark.parametrize("name", ["r2_score", "root_mean_squared_error"])
def test_targets_whose_squares_leave_float64_are_refused(name, unit):
    with pytest.raises(ValueError, match="y_true.*to square"):
        getattr(metrics, name)(unit * TRUTH[:, 0], unit * GUESS[:, 0])


def test_r2_of_one_row_is_undefined():
    with pytest.warns(UndefinedMetricWarning, match="two rows"):
        assert np.isnan(metrics.r2_score([1.0], [1.0]))


@given(st.lists(st.tuples(st.integers(-99, 99), st.integers(-99, 99)), max_size=20))
def test_scores_match_their_loop_versions(rows):
    truth, guess = zip((0, 1), (1, 5), *rows)
    assert_allclose(metrics.r2_score(truth, guess), loops.r2(truth, guess), atol=1e-14)
    for name in ("mean_absolute_error", "mean_squared_error"):
        assert_allclose(getattr(metrics, name)(truth, guess), getattr(loops, name)(truth, guess))


@pytest.mark.parametrize(
    ("truth", "guess", "options", "cause"),
    [
        ([1, 2], [1, np.nan], {}, "y_pred contains NaN"),
        ([np.inf, 2], [np.inf, 2], {}, "y_true contains infinity"),
        ([1, 2], [1, 2, 3], {}, "inconsistent"),
        ([1, 2], [[1, 2], [3, 4]], {}, "outputs"),
        ([], [], {}, "empty"),
        (["a", "b"], [1, 2], {}, "numbers"),
        ([1, 2], [1, 2], {"multioutput": "mean"}, "multioutput"),
        ([1, 2], [1, 2], {"multioutput": [1, 2]}, "multioutput"),
        ([1, 2], [1, 2], {"sample_weight": [0, 0]}, "zero"),
    ],
)
@pytest.mark.parametrize("name", NAMES)
def test_bad_input_names_its_cause(name, truth, guess, options, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(metrics, name)(truth, guess, **options)


@pytest.mark.parametrize(
    "name", ["mean_absolute_error", "mean_squared_error", "root_mean_squared_error", "r2_score"]
)
@pytest.mark.parametrize("weight", [1, 1e308, 1e-320])
def test_neither_a_row_of_no_weight_nor_the_size_of_the_weights_counts(name, weight):
    metric, weights = getattr(metrics, name), [0, weight, weight]
    score = metric([1e308, 1, 2], [-1e308, 1, 2.001], sample_weight=weights)
    assert score == pytest.approx(metric([1, 2], [1, 2.001]), rel=1e-14, abs=0)
