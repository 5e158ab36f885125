"""SVC and SVR on inputs that invite cancellation, overflow, stalls or a huge kernel matrix."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scratchml.exceptions import ConvergenceWarning
from scratchml.svm import SVC, SVR
from tests.helpers import peak_memory_below
from tests.reference import kernel_svm as reference

pytestmark = pytest.mark.filterwarnings("error::scratchml.exceptions.ConvergenceWarning")


def assert_optimal(model, X, y, tol=2e-3):
    """β sums to 0, is 0 only beyond the margin, and is at ±C wherever a row is inside it."""
    sign = 2 * np.asarray(y, dtype=float) - 1
    alpha = np.zeros(len(X))
    alpha[model.support_] = model.dual_coef_[0] * sign[model.support_]
    margins = sign * model.decision_function(X)
    assert abs(alpha @ sign) <= 1e-9 * alpha.sum()
    assert 0 <= alpha.min() <= alpha.max() <= model.C
    assert (margins[alpha < model.C] > 1 - tol).all()
    assert (margins[alpha > 0] < 1 + tol).all()


# ---- Cancellation


def test_svc_rbf_far_from_origin():
    origin, gamma, at = 1.6e9, 0.25, np.array([-1.0, 0.0, 0.5, 2.0, 3.0])
    model = SVC(kernel="rbf", gamma=gamma, C=100.0)
    model.fit(origin + np.array([[0.0], [2.0]]), [0, 1])
    expected = (np.exp(-gamma * (at - 2) ** 2) - np.exp(-gamma * at**2)) / (1 - np.exp(-4 * gamma))
    assert_allclose(model.decision_function(origin + at[:, None]), expected, atol=1e-2)


def test_linear_kernel_far_from_origin():
    model = SVC(kernel="linear", C=100.0).fit(1.6e9 + np.array([[0.0], [2.0], [5.0]]), [0, 1, 1])
    assert_allclose(model.coef_, [[1]])
    assert_allclose(model.decision_function(1.6e9 + np.array([[0], [1.5]])), [-1, 0.5], atol=1e-6)


@pytest.mark.parametrize(("n_rows", "n_features"), [(60, 2), (1210, 2), (1210, 35)])
def test_tight_clusters_fit_the_same_however_far_apart(n_rows, n_features):
    rng = np.random.default_rng(0)
    local = rng.normal(size=(n_rows, n_features)).round(2)
    side, y = np.where(np.arange(n_rows) % 2, 1, -1)[:, None], local[:, 0] * local[:, 1] > 0
    near, far = (
        SVC(gamma=1 / n_features, tol=1e-6).fit(X, y).decision_function(X)
        for X in (local + 20 * side, local + 1e9 * side)
    )
    assert_allclose(far, near, atol=1e-4)


@pytest.mark.parametrize("sentinel", [1e12, -1e100])
def test_a_sentinel_row_is_just_a_distant_row(sentinel):
    X = np.random.default_rng(1).normal(size=(50, 3))
    y, with_outlier = np.sin(X[:, 1]), X.copy()
    X[0, 0], with_outlier[0, 0] = 99, sentinel
    expected = SVR(gamma=0.5, tol=1e-8).fit(X, y).predict(X)
    assert_allclose(
        SVR(gamma=0.5, tol=1e-8).fit(with_outlier, y).predict(with_outlier), expected, atol=1e-6
    )


def test_float32_map_coordinates():
    rng = np.random.default_rng(2)
    X = ([52.37, 104.9] + rng.uniform(0, 0.004, (60, 2))).astype(np.float32)
    y = np.where(X[:, 0] > 52.372, 1.0, -1.0)
    K = reference.kernel_matrix(X, X, "rbf", 1e6)
    beta, b = reference.svc(K, y, C=1.0, tol=1e-7)
    assert_allclose(
        SVC(gamma=1e6, tol=1e-7).fit(X, y).decision_function(X), K @ beta + b, atol=1e-5
    )


def test_targets_far_from_zero_only_move_the_intercept():
    X = np.random.default_rng(3).normal(size=(50, 2))
    y = np.round(8 * X[:, 0]) / 8
    plain, shifted = SVR(tol=1e-8).fit(X, y), SVR(tol=1e-8).fit(X, y + 2.0**45)
    assert_allclose(shifted.dual_coef_, plain.dual_coef_, atol=1e-6)


# ---- Stalls


def test_svc_same_point_in_both_classes():
    X, y = np.array([[-2.0], [0.0], [0.0], [2.0]]), [0, 0, 1, 1]
    model = SVC(kernel="linear", C=10.0).fit(X, y)
    assert_allclose(model.decision_function([[-2.0], [0.0], [2.0]]), [-1, 0, 1], atol=1e-2)


def test_svc_iteration_limit_on_unscaled_data():
    rng = np.random.default_rng(114)
    X, y = rng.normal(0, 5e3, (80, 3)), rng.integers(0, 2, 80)
    with pytest.warns(Warning, match="(?i)converge|max_iter"):
        SVC(kernel="linear", max_iter=5).fit(X, y)


@pytest.mark.parametrize("n_rows", [80, 700])
@pytest.mark.parametrize("scales", [[5e3, 5e3, 5e3], [1, 1e-3, 5e4]])
def test_unscaled_data_reaches_the_optimum_in_few_updates(scales, n_rows, each_path):
    rng = np.random.default_rng(114)
    X = rng.normal(size=(n_rows, 3))
    y = X[:, 0] + X[:, 2] + rng.normal(size=n_rows) > 0
    model = SVC(kernel="linear", max_iter=100 * n_rows).fit(X * scales, y)
    assert_optimal(model, X * scales, y)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly", "sigmoid"])
@pytest.mark.parametrize("n_rows", [100, 1210])
def test_a_few_distinct_rows_with_mixed_labels(kernel, n_rows):
    rng = np.random.default_rng(4)
    X = rng.integers(0, 2, (n_rows, 3))
    y = rng.random(n_rows) < 0.2 + 0.5 * X[:, 0]
    assert_optimal(SVC(kernel=kernel, C=10.0, max_iter=20 * n_rows).fit(X, y), X, y)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
@pytest.mark.parametrize("value", [0.0, 0.1])
def test_constant_features_predict_the_commonest_class_or_the_median(kernel, value):
    X = np.full((9, 2), value)
    assert_array_equal(SVC(kernel=kernel).fit(X, [0, 1, 1] * 3).predict(X), 1)
    assert_allclose(SVR(kernel=kernel, epsilon=0).fit(X, np.arange(9) ** 2).predict(X), 16)


def test_an_infinite_c_gives_the_hard_margin():
    model = SVC(kernel="linear", C=np.inf).fit([[0, 0], [0, 3], [1e-3, 1], [4, 4]], [0, 0, 1, 1])
    assert_allclose(model.coef_, [[2000, 0]], atol=2)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_hard_margin_that_does_not_exist_is_refused(kernel):
    with pytest.raises(ValueError, match="(?i)lower C"):
        SVC(kernel=kernel, C=np.inf).fit([[0], [1], [1], [3]], [0, 1, 0, 1])


def test_tiny_features_with_a_huge_c_do_not_crawl():
    X, y = np.linspace(-2, 2, 20)[:, None], np.arange(20) % 7 + np.arange(20) > 12
    tiny = SVC(kernel="linear", C=1e18, max_iter=1000).fit(1e-9 * X, y)
    assert_allclose(1e-9 * tiny.coef_, SVC(kernel="linear").fit(X, y).coef_, atol=1e-2)


@pytest.mark.parametrize("n_rows", [50, 610])
def test_a_tol_below_rounding_ends_with_a_warning(n_rows):
    X = np.random.default_rng(5).normal(size=(n_rows, 3))
    with pytest.warns(ConvergenceWarning, match="rounding"):
        model = SVR(tol=1e-300).fit(X, X[:, 0] ** 2)
    assert_allclose(model.predict(X), SVR(tol=1e-10).fit(X, X[:, 0] ** 2).predict(X), atol=1e-8)


@pytest.mark.parametrize("n_rows", [25, 90, 1210])
def test_balanced_weights_that_cancel_only_to_rounding_leave_b_in_the_middle(n_rows):
    X = np.random.default_rng(9).normal(size=(n_rows, 2))
    y = X[:, 0] > 0.4
    model = SVC(C=1e-3, class_weight="balanced").fit(X, y)  # every β ends at its bound
    assert abs(model.intercept_[0]) < 0.1
    assert model.score(X, y) > 0.6


# ---- Overflow


def test_far_from_the_data_rbf_predicts_its_intercept():
    model = SVR().fit([[0.0], [1.0], [2.0]], [0, 1, 5])
    assert_allclose(model.predict([[1e3], [-1e200]]), model.intercept_[0])


def test_overflow_raises_instead_of_giving_nan():
    X, y = np.array([[1.0], [2.0], [-3.0]]), [0, 1, 1]
    with pytest.raises(ValueError, match="overflows.*StandardScaler"):
        SVC(kernel="poly", gamma=1.0, degree=400).fit(X, y)
    with pytest.raises(ValueError, match="overflows"):
        SVC(kernel="poly").fit(X, y).predict([[1e200]])
    for scale in (1e200, 1e-200):
        with pytest.raises(ValueError, match="column 0"):
            SVC().fit(scale * X, y)


# ---- The caller's arrays


def test_narrow_integers_do_not_wrap_around():
    X = np.random.default_rng(6).integers(0, 256, (40, 5), dtype=np.uint8)
    y = X[:, 0] > X[:, 1]
    expected = SVC().fit(X.astype(float), y).decision_function(X.astype(float))
    assert_array_equal(SVC().fit(X, y).decision_function(X), expected)


@pytest.mark.parametrize("model", [SVC(), SVR(), SVR(kernel="linear")], ids=repr)
def test_inputs_are_neither_written_to_nor_kept(model):
    rng = np.random.default_rng(111)
    X, y, weights = rng.normal(9, 2, (40, 3)), rng.normal(5, 1, 40).round(), rng.random(40)
    queries = X.copy()
    X.flags.writeable = y.flags.writeable = weights.flags.writeable = False
    expected = model.fit(X, y, weights).predict(X)
    model.fit(scratch := X.copy(), y, weights)
    scratch[:] = 0
    assert_array_equal(model.predict(queries), expected)


# ---- Memory


def test_fit_never_holds_the_whole_kernel_matrix(on_cpu):
    X = np.random.default_rng(7).normal(size=(10_000, 2))  # which would take 800 MB
    with peak_memory_below(15):
        model = SVC().fit(X, X[:, 0] * X[:, 1] > 0)
    assert_optimal(model, X, X[:, 0] * X[:, 1] > 0)


def test_a_mesh_of_a_million_points(on_cpu):
    X = np.random.default_rng(8).normal(size=(150, 2))
    model = SVC().fit(X, (X > 0).sum(axis=1))
    mesh = np.indices((1000, 1000)).reshape(2, -1).T.copy() / 200 - 2.5
    with peak_memory_below(30):
        predicted = model.predict(mesh)
    assert_array_equal(predicted[::997], model.predict(mesh[::997]))
