"""LinearSVC and LinearSVR against scikit-learn, the loop versions and closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm as oracle

from scratchml import use_path
from scratchml.datasets import load_breast_cancer, load_digits, load_wine
from scratchml.exceptions import ConvergenceWarning
from scratchml.svm import LinearSVC, LinearSVR
from tests.helpers import peak_memory_below
from tests.reference.linear_svm import dual_ascent, solve_on_violators

pytestmark = pytest.mark.filterwarnings(
    "error::scratchml.exceptions.ConvergenceWarning",
    "ignore::sklearn.exceptions.ConvergenceWarning",
)

TIGHT = {"tol": 1e-10, "max_iter": 200_000, "random_state": 0}
MODELS = [
    LinearSVC,
    lambda **options: LinearSVC(loss="hinge", **options),
    lambda **options: LinearSVC(penalty="l1", **options),
    LinearSVR,
    lambda **options: LinearSVR(loss="squared_epsilon_insensitive", epsilon=0.2, **options),
]
each_model = pytest.mark.parametrize(
    "make", MODELS, ids=["squared hinge", "hinge", "l1", "epsilon", "squared epsilon"]
)


def problem(n_classes, n=80, d=4, seed=0):
    """With `n_classes=0` the target is a quantity."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    score = X[:, :3] @ [1, -1, 0.5] + 0.7 * rng.normal(size=n) + 0.4
    edges = {2: [0], 3: [-0.5, 1]}.get(n_classes)
    return X + 0.3, score if edges is None else np.digitize(score, edges)


def weights_of(model):
    return np.append(model.coef_, model.intercept_)


def objective(model, X, y):
    coef = np.atleast_2d(model.coef_)
    scores, w = X @ coef.T + model.intercept_, weights_of(model)
    if hasattr(model, "classes_"):
        signs = np.where(y[:, None] == model.classes_[-len(coef) :], 1, -1)
        loss = np.maximum(1 - signs * scores, 0)
    else:
        loss = np.maximum(abs(scores[:, 0] - y) - model.epsilon, 0)
    penalty = abs(w).sum() if getattr(model, "penalty", "l2") == "l1" else w @ w / 2
    return model.C * (loss ** (2 if "squared" in model.loss else 1)).sum() + penalty


def oracle_for(model):
    return getattr(oracle, type(model).__name__)(**model.get_params() | {"random_state": 0})


def assert_matches_oracle(model, X, y, weights=None):
    ours, theirs = model.fit(X, y, weights), oracle_for(model).fit(X, y, weights)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6, strict=True)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-6, strict=True)
    new = X + 0.1  # a training row can lie on the margins of two classes, and so tie
    assert_allclose(ours.predict(new), theirs.predict(new), atol=1e-5, strict=True)
    assert type(ours.n_iter_) is int


# ---- Options


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("kind", [{}, {"loss": "hinge"}, {"penalty": "l1"}], ids=str)
@pytest.mark.parametrize(
    "options",
    [{}, {"C": 0.05}, {"fit_intercept": False}, {"intercept_scaling": 3.0},
     {"class_weight": "balanced"}, {"class_weight": {0: 4.0, 1: 0.5}}],
    ids=str,
)  # fmt: skip
def test_classifier_matches_the_oracle_at_a_tight_tol(n_classes, kind, options, each_path):
    X, y = problem(n_classes)
    weights = np.linspace(0.5, 2, len(y)) if "class_weight" in options else None
    assert_matches_oracle(LinearSVC(**TIGHT, **kind, **options), X, y, weights)


@pytest.mark.parametrize("loss", ["epsilon_insensitive", "squared_epsilon_insensitive"])
@pytest.mark.parametrize(
    "options",
    [{}, {"epsilon": 0.4}, {"C": 0.05}, {"fit_intercept": False}, {"intercept_scaling": 3.0}],
    ids=str,
)
@pytest.mark.parametrize("weighted", [False, True])
def test_regressor_matches_the_oracle_at_a_tight_tol(loss, options, weighted, each_path):
    X, y = problem(0)
    weights = np.linspace(0.5, 2, len(y)) if weighted else None
    assert_matches_oracle(LinearSVR(loss=loss, **TIGHT, **options), X, y, weights)


def test_matches_the_loop_versions():
    X, y = problem(2, n=25)
    signs, ones = 2.0 * y - 1, np.ones(len(y))
    squared = LinearSVC(C=0.2, tol=1e-10).fit(X, y)
    assert_allclose(weights_of(squared), solve_on_violators(X, signs, C=0.2), atol=1e-9)
    hinge = LinearSVC(C=0.2, loss="hinge", tol=1e-10).fit(X, y)
    bounds = 0.2 * np.minimum(signs, 0), 0.2 * np.maximum(signs, 0)
    assert_allclose(weights_of(hinge), dual_ascent(X, signs, *bounds), atol=1e-7)
    tube = LinearSVR(C=0.2, epsilon=0.3, tol=1e-10).fit(X, signs)
    assert_allclose(
        weights_of(tube), dual_ascent(X, signs, -0.2 * ones, 0.2 * ones, 0.3), atol=1e-7
    )


@each_model
@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
@pytest.mark.parametrize("scaled", [False, True])
def test_default_tol_ends_at_least_as_low_as_the_oracle(make, load, scaled):
    X, y = load(return_X_y=True)
    X = (X - X.mean(axis=0)) / X.std(axis=0) if scaled else X
    ours = make().fit(X, y)
    assert objective(ours, X, y) <= objective(oracle_for(ours).fit(X, y), X, y) * (1 + 1e-12)


@pytest.mark.parametrize(("n", "d"), [(3000, 40), (700, 160), (80, 1500), (30, 200)])
@pytest.mark.parametrize("shared", [0, 1])
def test_large_and_wide_tables_reach_the_optimum(n, d, shared):
    X, y = problem(2, n, d)
    X = X - 0.3 + shared * X[:, 3:4]
    best = oracle.LinearSVC(C=0.1, dual=True, **TIGHT).fit(X, y)
    assert_allclose(weights_of(LinearSVC(C=0.1, tol=1e-10).fit(X, y)), weights_of(best), atol=1e-7)
    assert objective(LinearSVC(C=0.1).fit(X, y), X, y) <= objective(best, X, y) * (1 + 1e-6)


@each_model
@given(seed=st.integers(0, 999))
def test_whole_weights_are_repeated_rows_in_any_order(make, seed):
    X, y = problem(2, n=24, d=3, seed=seed)
    rng = np.random.default_rng(seed)
    counts = rng.integers(0, 4, len(y))
    counts[np.unique(y, return_index=True)[1]] = 2
    rows = rng.permutation(np.repeat(np.arange(len(y)), counts))
    weighted, repeated = make(tol=1e-9).fit(X, y, counts), make(tol=1e-9).fit(X[rows], y[rows])
    assert_allclose(weights_of(weighted), weights_of(repeated), atol=1e-6)


@each_model
def test_stopping_short_warns_and_says_what_to_change(make):
    with pytest.warns(ConvergenceWarning, match="max_iter=1 .* Raise max_iter"):
        make(max_iter=1).fit(*problem(2))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LinearSVC(penalty="l1", loss="hinge"), "needs loss='squared_hinge'"),
        (LinearSVC(multi_class="crammer_singer"), "must be 'ovr'"),
        (LinearSVC(C=-1), "C must be"),
        (LinearSVR(loss="hinge"), "'epsilon_insensitive' or"),
        (LinearSVR(epsilon=-1), "epsilon must be"),
    ],
    ids=str,
)
def test_a_bad_option_is_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*problem(2))


@each_model
def test_each_step_waits_for_the_device_a_few_times(counting, make):
    X, y = problem(2, n=2000, d=60)
    with counting() as counts:
        model = make().fit(X, y)
    assert len(counts.syncs) <= 15 + 14 * model.n_iter_
    assert sum(size >= 8 * len(y) for _, size in counts.uploads) <= 2  # X and y


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_table_that_is_mostly_zeros_reaches_the_optimum(n_classes):
    X = np.random.default_rng(0).poisson(0.01, size=(200, 900)).astype(float)
    X[0], y = 0, np.arange(200) % n_classes
    for options in {}, {"fit_intercept": False}:
        best = oracle.LinearSVC(tol=1e-8, **options).fit(X, y)
        ours = LinearSVC(**options).fit(X, y)
        assert objective(ours, X, y) == pytest.approx(objective(best, X, y), rel=1e-5)


def test_a_large_table_steps_all_its_classes_together(counting):
    X, _ = problem(2, n=1000, d=200)
    y = X[:, :10].argmax(axis=1)
    with counting() as counts:
        model = LinearSVC(C=0.1).fit(X, y)
    assert len(counts.syncs) <= 15 + 14 * model.n_iter_
    with use_path("plain"):
        best = LinearSVC(C=0.1).fit(X, y)
    assert objective(model, X, y) == pytest.approx(objective(best, X, y), rel=1e-5)


# ---- Hard inputs, under default settings


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
@pytest.mark.parametrize("scale", [1e3, 1e8])
def test_huge_features_give_the_hard_margin(loss, scale):
    X = scale * np.array([[-3.0, 1], [-1, 0], [-2, -4], [1, 0], [2, 5], [4, -1]])
    model = LinearSVC(loss=loss).fit(X, [0, 0, 0, 1, 1, 1])
    assert_allclose(model.decision_function(X[[1, 3]]), [-1, 1], atol=1e-5)
    assert_allclose(model.coef_ * scale, [[1, 0]], atol=1e-4)


@pytest.mark.parametrize("scale", [1e7, 1e12])
@pytest.mark.parametrize("epsilon", [0.01, 0.1])
def test_an_exact_fit_on_huge_features_is_the_flattest_in_the_tube(scale, epsilon, each_path):
    """The rows ±eⱼ hold each weight within ε of its target, and the other rows add no limit."""
    w = np.array([2.0, -1, 0.5])
    X = np.vstack([np.eye(3), -np.eye(3), np.random.default_rng(0).uniform(-0.3, 0.3, (30, 3))])
    model = LinearSVR(loss="squared_epsilon_insensitive", epsilon=epsilon).fit(scale * X, X @ w)
    assert_allclose(scale * model.coef_, w - epsilon * np.sign(w), atol=1e-6)


def test_a_small_column_is_fitted_beside_one_that_makes_y_huge():
    def small_weights(size):
        X = problem(0)[0] * [size, 1, 1, 1]
        model = LinearSVR(loss="squared_epsilon_insensitive", epsilon=0.1)
        return model.fit(X, X.sum(axis=1)).coef_[1:]

    assert_allclose(small_weights(1e8), small_weights(1e4), atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"penalty": "l1"}, {"class_weight": {2: 0}}], ids=str)
def test_the_hard_margin_of_a_wide_table_does_not_depend_on_its_unit(options):
    X, y = problem(3, n=15, d=30)
    huge, large = (LinearSVC(**options).fit(scale * X, y).coef_ * scale for scale in (1e15, 1e5))
    assert_allclose(huge, large, atol=1e-4)


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_raw_pixels_are_separated_in_few_steps(loss):
    X, y = load_digits(return_X_y=True)
    X, y = (15 * X[:600]).astype(np.uint8), y[:600] == 3
    model = LinearSVC(loss=loss, max_iter=70).fit(X, y)
    assert (np.where(y, 1, -1) * model.decision_function(X)).min() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("make", [MODELS[0], MODELS[1], MODELS[3], MODELS[4]])
def test_the_gap_between_two_timestamps_is_found(make):
    """Rotating (start, end) to their sum and difference changes neither scores nor penalty."""
    X, y = problem(2)
    start = np.round(1.7e9 + 1e5 * X[:, 1])
    end = start + np.round(20 * X[:, 0])
    raw, turned = (
        np.column_stack([start, end]),
        np.column_stack([end + start, end - start]) / 2**0.5,
    )
    expected = objective(make(tol=1e-9).fit(turned, y), turned, y)
    assert objective(make().fit(raw, y), raw, y) == pytest.approx(expected, rel=1e-5)
    assert expected < 0.95 * objective(make().fit(raw[:, :1], y), raw[:, :1], y)


def test_l1_refuses_two_timestamps_whose_gap_it_would_lose():
    X, y = problem(2)
    start = np.round(1.7e9 + 1e5 * X[:, 1])
    raw = np.column_stack([start, start + np.round(20 * X[:, 0])])
    with pytest.raises(ValueError, match="column 1 is huge and nearly repeats"):
        LinearSVC(penalty="l1").fit(raw, y)


@each_model
def test_columns_of_very_different_size_all_count(make):
    X, y = problem(2)
    mild, extreme = X * [1e4, 1, 1e4, 1], X * [1e14, 1, 1e7, 1]
    expected = objective(make(tol=1e-9).fit(mild, y), mild, y)
    assert objective(make().fit(extreme, y), extreme, y) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
@pytest.mark.parametrize(("n", "d"), [(80, 4), (4000, 30)])
def test_an_outlier_outside_the_margin_counts_for_nothing(loss, n, d):
    X, y = problem(2, n, d)
    without = LinearSVC(loss=loss, tol=1e-9).fit(X[1:], y[1:])
    X[0, 0], y[0] = 1e9, 1
    model = LinearSVC(loss=loss).fit(X, y)
    assert objective(model, X, y) == pytest.approx(objective(without, X, y), rel=1e-5)


@each_model
def test_a_marker_for_missing_is_fitted_unless_it_hides_its_column(make):
    X, y = problem(3)
    X[:12, 0] = -1e6
    expected = objective(make(tol=1e-8).fit(X, y), X, y)
    X[:12, 0] = -1e8
    assert objective(make().fit(X, y), X, y) == pytest.approx(expected, rel=1e-4)
    X[:12, 0] = -1e30
    with pytest.raises(ValueError, match=r"-1e\+30 in column 0.* fill the gaps"):
        make().fit(X, y)


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
@pytest.mark.parametrize("C", [100, 1e4])
@pytest.mark.parametrize("seed", range(3))
def test_a_large_c_on_raw_timestamps_gives_the_optimum_or_an_error(loss, C, seed):
    """The optimum is that of the same problem on the timestamps' sum and difference."""
    X, _ = problem(2, n=30, d=20, seed=seed)
    start, y = np.round(1.7e9 + 1e6 * X[:, 1]), X[:, 0] > 0.3
    end = start + np.round(9 * X[:, 0])
    raw = np.column_stack([X, start, end])
    turned = np.column_stack([X, (end + start) / 2**0.5, (end - start) / 2**0.5])
    best = objective(LinearSVC(loss=loss, C=C, tol=1e-8).fit(turned, y), turned, y)
    if loss == "hinge" and C == 1e4:  # a score rounds at 1e-7, and the hinge charges C for that
        with pytest.raises(ValueError, match="lose too many digits.* column 2[01].* scale"):
            LinearSVC(loss=loss, C=C).fit(raw, y)
    else:
        assert objective(LinearSVC(loss=loss, C=C).fit(raw, y), raw, y) <= best * 1.001


def test_the_same_point_in_both_classes_does_not_move_the_boundary():
    X, y = np.array([[-2.0], [0.0], [0.0], [2.0]]), [0, 0, 1, 1]
    model = LinearSVC(loss="hinge", C=10.0).fit(X, y)
    assert_allclose(model.decision_function([[-2.0], [0.0], [2.0]]), [-1, 0, 1], atol=1e-2)


@pytest.mark.parametrize("outlier", [1e3, 1e9])
def test_regression_ignores_how_far_off_an_outlier_is(outlier):
    X, y = problem(0)
    y[0] = 50
    expected = weights_of(LinearSVR(tol=1e-9).fit(X, y))
    y[0] = outlier
    assert_allclose(weights_of(LinearSVR().fit(X, y)), expected, atol=1e-2)


@pytest.mark.parametrize("loss", ["epsilon_insensitive", "squared_epsilon_insensitive"])
@pytest.mark.parametrize("height", [0, 1])
def test_targets_inside_the_tube_need_no_weights(loss, height):
    X, y = problem(0)
    assert not weights_of(LinearSVR(loss=loss, epsilon=99.0).fit(X, height * y)).any()


def test_targets_too_large_to_square_are_refused():
    X, y = problem(0)
    with pytest.raises(ValueError, match="too large to square"):
        LinearSVR(loss="squared_epsilon_insensitive").fit(X, 1e200 * y)


def test_a_wide_table_needs_no_matrix_of_columns_by_columns():
    X, y = problem(3, n=30, d=20_000)
    with peak_memory_below(60):  # that matrix would take 3,200 MB
        model = LinearSVC(loss="hinge").fit(X, y)
    assert_array_equal(model.predict(X), y)
