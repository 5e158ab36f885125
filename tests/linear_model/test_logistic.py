"""LogisticRegression against scikit-learn and the loop versions, option by option."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model as oracle

from scratchml import use_backend
from scratchml.datasets import load_breast_cancer, load_digits, load_wine
from scratchml.exceptions import ConvergenceWarning, NotFittedError
from scratchml.linear_model import LogisticRegression
from scratchml.linear_model.logistic.likelihood import LogisticObjective
from scratchml.linear_model.newton import solver
from scratchml.linear_model.newton.fast import preconditioning
from scratchml.linear_model.newton.table import centred_table
from scratchml.paths import use_path
from scratchml.svm import LinearSVC, LinearSVR
from tests.reference.logistic import newton_by_rows, proximal_gradient

pytestmark = pytest.mark.filterwarnings(
    "error::scratchml.exceptions.ConvergenceWarning",
    "ignore::sklearn.exceptions.ConvergenceWarning",
)


def problem(n_classes, n=120, d=5, seed=0, correlated=True):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    y = (2 * X @ rng.normal(size=(d, n_classes)) / d**0.5 + rng.gumbel(size=(n, n_classes))).argmax(
        1
    )
    return (X + 0.7 * X[:, :1] + 0.5 if correlated else X), y


def objective(model, X, y):
    scores = X.astype(float) @ model.coef_.T + model.intercept_
    if scores.shape[1] == 1:
        scores = np.column_stack([np.zeros(len(X)), scores])
    loss = np.logaddexp.reduce(scores - scores[np.arange(len(y)), y][:, None], axis=1).sum()
    w, ratio = model.coef_.astype(float), model.l1_ratio
    return loss + ((1 - ratio) * (w**2).sum() / 2 + ratio * abs(w).sum()) / model.C


def assert_same_model(ours, theirs, atol=1e-6):
    assert_allclose(ours.coef_, theirs.coef_, atol=atol, strict=True)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=atol, strict=True)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"C": 0.01},
        {"C": np.inf},
        {"fit_intercept": False},
        {"class_weight": "balanced"},
        {"class_weight": {0: 3.0}},
        {"l1_ratio": 1, "C": 0.2, "solver": "saga"},
        {"l1_ratio": 0.4, "C": 0.1, "solver": "saga"},
        {"l1_ratio": 1, "C": 0.2, "solver": "saga", "fit_intercept": False},
    ],
    ids=str,
)
@pytest.mark.parametrize("weighted", [False, True])
def test_digits_match_the_oracle_at_a_tight_tol(n_classes, options, weighted, each_path):
    X, y = problem(n_classes)
    weights = np.random.default_rng(1).uniform(0.2, 2, len(y)) if weighted else None
    options = {"solver": "newton-cg", "tol": 1e-11, "max_iter": 5000, "random_state": 0} | options
    ours = LogisticRegression(**options).fit(X, y, weights)
    theirs = oracle.LogisticRegression(**options).fit(X, y, weights)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6, strict=True)
    assert_allclose(ours.predict_log_proba(X), theirs.predict_log_proba(X), atol=1e-5)
    assert_array_equal(ours.predict(X), theirs.predict(X), strict=True)
    assert objective(ours, X, y) == pytest.approx(objective(theirs, X, y), rel=1e-6)
    if options.get("l1_ratio") != 1 or n_classes == 2:  # else a shift of all classes may tie
        assert_same_model(ours, theirs, atol=1e-5)
        assert_array_equal(ours.coef_ == 0, theirs.coef_ == 0)


@pytest.mark.parametrize("l1_ratio", [0, 1])
@pytest.mark.parametrize("intercept_scaling", [1, 5.0])
def test_liblinear_penalises_the_intercept_as_the_oracle_does(l1_ratio, intercept_scaling):
    X, y = problem(2)
    options = {"solver": "liblinear", "C": 0.5, "tol": 1e-9, "max_iter": 1000, "random_state": 0}
    options |= {"l1_ratio": l1_ratio, "intercept_scaling": intercept_scaling}
    assert_same_model(
        LogisticRegression(**options).fit(X, y), oracle.LogisticRegression(**options).fit(X, y)
    )


@pytest.mark.parametrize("solver", ["liblinear", "newton-cg", "newton-cholesky", "sag", "saga"])
@pytest.mark.parametrize("l1_ratio", [0, 1])
def test_every_solver_takes_every_penalty_and_many_classes(solver, l1_ratio):
    X, y = problem(3)
    chosen = LogisticRegression(solver=solver, l1_ratio=l1_ratio).fit(X, y)
    assert_same_model(chosen, LogisticRegression(l1_ratio=l1_ratio).fit(X, y), atol=1e-12)


@pytest.mark.parametrize(
    ("by_name", "by_number"),
    [
        ({"penalty": "l2"}, {}),
        ({"penalty": "l1"}, {"l1_ratio": 1}),
        ({"penalty": None}, {"C": np.inf}),
        ({"penalty": "none"}, {"C": np.inf}),
        ({"penalty": "elasticnet", "l1_ratio": 0.3}, {"l1_ratio": 0.3}),
    ],
    ids=str,
)
def test_both_spellings_of_a_penalty_agree(by_name, by_number):
    X, y = problem(3)
    named, numbered = LogisticRegression(**by_name), LogisticRegression(**by_number)
    assert_same_model(named.fit(X, y), numbered.fit(X, y), atol=1e-12)


@pytest.mark.parametrize(("l1_ratio", "loop"), [(0, newton_by_rows), (1, proximal_gradient)])
def test_matches_the_loop_version(l1_ratio, loop):
    X, y = problem(2, n=60, correlated=False)
    model = LogisticRegression(C=0.3, l1_ratio=l1_ratio, tol=1e-10).fit(X, y)
    w, b = loop(X, y, C=0.3)
    assert_allclose(np.append(model.coef_, model.intercept_), np.append(w, b), atol=1e-8)


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer, load_digits])
@pytest.mark.parametrize("scaled", [False, True])
def test_default_tol_ends_at_least_as_low_as_the_oracle(load, scaled):
    X, y = load(return_X_y=True)
    X = (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-9) if scaled else X
    ours, theirs = LogisticRegression().fit(X, y), oracle.LogisticRegression().fit(X, y)
    assert objective(ours, X, y) <= objective(theirs, X, y)


@pytest.mark.parametrize(
    ("n_classes", "n", "d", "correlated"),
    [(2, 3000, 60, False), (2, 1500, 120, True), (6, 1200, 90, True), (3, 40, 300, True),
     (3, 90, 1500, True), (2, 90, 1500, False)],
)  # fmt: skip
def test_large_and_wide_tables_reach_the_optimum(n_classes, n, d, correlated):
    X, y = problem(n_classes, n, d, correlated=correlated)
    best = oracle.LogisticRegression(solver="newton-cg", tol=1e-10).fit(X, y)
    assert_same_model(LogisticRegression(tol=1e-10).fit(X, y), best)
    default = LogisticRegression().fit(X, y)
    assert objective(default, X, y) <= objective(oracle.LogisticRegression().fit(X, y), X, y)


def test_confident_rows_can_leave_the_products_without_moving_the_optimum():
    X, y = load_digits(return_X_y=True)
    default, tight = (LogisticRegression(tol=tol).fit(X / 4, y) for tol in (1e-4, 1e-9))
    assert objective(default, X / 4, y) == pytest.approx(objective(tight, X / 4, y), rel=1e-5)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_gradient_and_hessian_are_the_derivatives_of_the_objective(n_classes):
    X, y = problem(n_classes, d=2)
    one_hot = np.eye(n_classes)[y].T
    F = LogisticObjective(X, one_hot[1] if n_classes == 2 else one_hot, C=0.7)
    w, v = np.random.default_rng(2).normal(size=(2, len(F.y), 2))
    ahead, behind, here = ((u, u @ X.T) for u in (w + 1e-6 * v, w - 1e-6 * v, w))
    assert_allclose((F.value(*ahead) - F.value(*behind)) / 2e-6, (F.gradient(*here) * v).sum())
    change = (F.gradient(*ahead) - F.gradient(*behind)).ravel() / 2e-6
    assert_allclose(change, F.hessian(here[1]) @ v.ravel(), rtol=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", [LogisticRegression(), LinearSVC(), LinearSVR()], ids=str)
def test_false_flags_from_a_matrix_product_are_not_warnings(model, each_path, on_cpu, monkeypatch):
    """Apple's Accelerate raises them under older NumPy."""
    products = []

    class Flagging(np.ndarray):
        def __matmul__(self, other):
            products.append(np.array([1.0, 0, 1e308]) / np.array([0, 0, 1e-9]))
            return np.asarray(self) @ np.asarray(other)

        def __rmatmul__(self, other):
            return (self.T @ other.T).T

    def flagging_table(*arguments):
        table = centred_table(*arguments)
        return table._replace(X=table.X.view(Flagging))

    for module in solver, preconditioning:
        monkeypatch.setattr(module, "centred_table", flagging_table)
    model.fit(*problem(2))
    assert products


def test_verbose_draws_a_progress_bar(capsys):
    LogisticRegression(verbose=1).fit(*problem(2))
    assert "LogisticRegression" in capsys.readouterr().err


def test_a_strong_l1_penalty_leaves_only_the_class_rates():
    X, y = problem(3)
    model = LogisticRegression(l1_ratio=1, C=1e-4).fit(X, y)
    assert not model.coef_.any()
    assert_allclose(model.predict_proba(X[:1])[0], np.bincount(y) / len(y), atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.uint8])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_attributes_have_the_oracles_shapes_and_dtypes(dtype, n_classes):
    X, y = problem(n_classes)
    X = (abs(X) * 5).astype(dtype)
    ours, theirs = LogisticRegression().fit(X, y), oracle.LogisticRegression().fit(X, y)
    for name in "coef_", "intercept_", "classes_", "n_iter_":
        mine, wanted = getattr(ours, name), getattr(theirs, name)
        assert (type(mine), mine.shape, mine.dtype) == (np.ndarray, wanted.shape, wanted.dtype)
    assert ours.decision_function(X).shape == theirs.decision_function(X).shape
    assert_allclose(ours.coef_, LogisticRegression().fit(X.tolist(), y).coef_, atol=1e-6)


def test_dataframe_with_text_labels_and_a_shuffled_index():
    X, y = problem(3)
    frame = pd.DataFrame(X, columns=list("abcde"), index=np.arange(len(X))[::-1])
    names = np.array(["ash", "elm", "oak"])
    model = LogisticRegression().fit(frame, pd.Series(names[y]))
    assert (
        model.predict(frame).tolist() == names[LogisticRegression().fit(X, y).predict(X)].tolist()
    )


@pytest.mark.parametrize("options", [{}, {"l1_ratio": 1}, {"solver": "liblinear"}], ids=str)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_warm_start_goes_on_from_the_last_fit(options, n_classes):
    X, y = problem(n_classes)
    cold = LogisticRegression(tol=1e-8, **options).fit(X, y)
    warm = LogisticRegression(warm_start=True, max_iter=1, **options)
    with pytest.warns(ConvergenceWarning, match="max_iter=1 .* Raise max_iter"):
        for _ in range(8):
            warm.fit(X, y)
    assert_same_model(warm, cold)


@given(st.integers(0, 999), st.sampled_from([2, 3]), st.sampled_from([0, 0.5]))
def test_whole_weights_are_repeated_rows_in_any_order(seed, n_classes, l1_ratio):
    X, y = problem(n_classes, n=40, d=3, seed=seed)
    rng = np.random.default_rng(seed)
    counts = rng.integers(0, 4, len(y))
    counts[np.unique(y, return_index=True)[1]] = 2
    rows = rng.permutation(np.repeat(np.arange(len(y)), counts))
    weighted, repeated = (LogisticRegression(l1_ratio=l1_ratio, tol=1e-9) for _ in range(2))
    assert_same_model(weighted.fit(X, y, counts), repeated.fit(X[rows], y[rows]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"C": 0}, "C must be"),
        ({"penalty": "l3"}, "'l2' or 'l1'"),
        ({"solver": "adam"}, "'lbfgs'"),
        ({"l1_ratio": 2}, "l1_ratio must be"),
        ({"penalty": "elasticnet", "l1_ratio": None}, "needs an l1_ratio"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        LogisticRegression(**options).fit(*problem(2))


def test_a_refused_fit_leaves_the_earlier_model_whole():
    X, y = problem(2)
    with pytest.raises(NotFittedError):
        LogisticRegression().predict_proba(X)
    model = LogisticRegression().fit(X, y)
    before = model.predict_proba(X)
    with pytest.raises(ValueError, match="only one class"):
        model.fit(X[:, :2], np.zeros(len(X)))
    with pytest.raises(ValueError, match="column 1, too large to square"):
        model.fit(X[:, :2] * [1, 1e200], y)
    assert_array_equal(model.predict_proba(X), before)


def test_a_device_array_gives_a_model_that_works_on_the_cpu(cupy):
    X, y = problem(3)
    model = LogisticRegression().fit(cupy.asarray(X), cupy.asarray(y))
    on_device = model.predict_proba(cupy.asarray(X))
    with use_backend("numpy"):
        assert_allclose(pickle.loads(pickle.dumps(model)).predict_proba(X), on_device.get())


@pytest.mark.parametrize(
    ("n_classes", "n", "d", "l1_ratio"), [(2, 200, 5, 0), (3, 200, 5, 1), (8, 900, 130, 0)]
)
def test_each_step_waits_for_the_device_a_few_times(counting, n_classes, n, d, l1_ratio):
    X, y = problem(n_classes, n, d)
    with counting() as counts:
        model = LogisticRegression(l1_ratio=l1_ratio).fit(X, y)
    assert len(counts.syncs) <= 15 + 12 * model.n_iter_[0]
    assert sum(size >= 8 * n for _, size in counts.uploads) <= 3  # X, the labels and the weights


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_an_elastic_net_is_the_same_with_and_without_its_hessian(n_classes, fit_intercept):
    X, y = problem(n_classes, n=25, d=60)
    fits = []
    for path in "plain", "fast":
        with use_path(path):
            model = LogisticRegression(l1_ratio=0.1, fit_intercept=fit_intercept, tol=1e-8)
            fits.append(model.fit(X, y, np.arange(25) % 4))
    assert_same_model(*fits)
