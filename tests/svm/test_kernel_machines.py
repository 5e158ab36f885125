"""SVC and SVR against scikit-learn, the loop version and the conditions for an optimum."""

import inspect
import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm as oracle

import scratchml
from scratchml.exceptions import ConvergenceWarning, InvalidParameterError, NotFittedError
from scratchml.svm import SVC, SVR
from scratchml.svm.fast import working_set
from scratchml.svm.smo import smo
from tests.reference import kernel_svm as reference

pytestmark = pytest.mark.filterwarnings("error::scratchml.exceptions.ConvergenceWarning")

KERNELS = [
    {"kernel": "linear"},
    {"kernel": "rbf"},
    {"kernel": "rbf", "gamma": "auto", "C": 20.0},
    {"kernel": "rbf", "gamma": 2.0, "C": 0.3},
    {"kernel": "poly"},
    {"kernel": "poly", "degree": 2, "coef0": 1.0, "gamma": 0.5},
    {"kernel": "sigmoid", "gamma": 0.01, "coef0": -0.3, "C": 5.0},
]
CHECK_WAITS = 3  # for the device, in `check_magnitude`
ORACLE_DIGITS = 2e-4  # scikit-learn rounds its kernel values to float32


def table(n_rows, n_features=4, n_classes=0, seed=0):
    """A noisy, curved target, cut into classes of unequal size if any are asked for."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_features))
    y = X[:, 0] + X[:, 1] * X[:, -1] + 0.3 * rng.normal(size=n_rows)
    cuts = np.quantile(y, np.linspace(0, 1, n_classes + 1)[1:-1] ** 0.9)
    return X, cuts.searchsorted(y) if n_classes else y


def fit_both(model, X, y, sample_weight=None, tol=1e-8, **options):
    return [
        kind(tol=tol, **options).fit(X, y, sample_weight=sample_weight)
        for kind in (model, getattr(oracle, model.__name__))
    ]


def assert_same_attributes(ours, theirs):
    public = {name for name in vars(theirs) if name.endswith("_") and name[0] != "_"}
    for name in public | {"n_support_"} | ({"coef_"} if ours.kernel == "linear" else set()):
        mine, expected = np.asarray(getattr(ours, name)), np.asarray(getattr(theirs, name))
        assert (mine.shape, mine.dtype) == (expected.shape, expected.dtype), name
        if name != "n_iter_":
            assert_allclose(mine, expected, atol=10 * ORACLE_DIGITS, err_msg=name)


# ---- The same model as scikit-learn's


@pytest.mark.parametrize("model", [SVC, SVR])
def test_options_and_defaults_are_the_oracles(model):
    def options(kind):
        return [(p.name, p.kind, p.default) for p in inspect.signature(kind).parameters.values()]

    assert options(model) == options(getattr(oracle, model.__name__))


@pytest.mark.parametrize("n_classes", [2, 3, 5])
@pytest.mark.parametrize("options", KERNELS, ids=str)
def test_svc_matches_the_oracle(options, n_classes, each_path):
    X, y = table(120, n_classes=n_classes)
    queries = table(50, seed=1)[0]
    ours, theirs = fit_both(SVC, X, y, **options)
    assert_same_attributes(ours, theirs)
    assert_array_equal(ours.predict(queries), theirs.predict(queries))
    for shape in ("ovr", "ovo"):
        ours.decision_function_shape = theirs.decision_function_shape = shape
        expected = theirs.decision_function(queries)
        assert_allclose(ours.decision_function(queries), expected, atol=ORACLE_DIGITS, strict=True)


@pytest.mark.parametrize("epsilon", [0.0, 0.4])
@pytest.mark.parametrize("options", KERNELS, ids=str)
def test_svr_matches_the_oracle(options, epsilon, each_path):
    X, y = table(80)
    queries = table(50, seed=1)[0]
    ours, theirs = fit_both(SVR, X, y, epsilon=epsilon, **options)
    assert_same_attributes(ours, theirs)
    assert_allclose(ours.predict(queries), theirs.predict(queries), atol=ORACLE_DIGITS, strict=True)


@pytest.mark.parametrize(
    ("n_features", "options"),
    [(4, {}), (4, {"kernel": "linear"}), (4, {"kernel": "poly"})]
    + [(40, {"cache_size": megabytes}) for megabytes in (200, 2, 0.01)],
    ids=str,
)
def test_problems_of_many_working_sets_match_the_oracle(n_features, options):
    X, y = table(1900, n_features, n_classes=3)
    ours, theirs = fit_both(SVC, X, y, decision_function_shape="ovo", tol=1e-6, **options)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=ORACLE_DIGITS)
    X, y = table(610, n_features)
    ours, theirs = fit_both(SVR, X, y, tol=1e-6, **options)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=ORACLE_DIGITS)


def test_more_free_coefficients_than_a_working_set_holds(monkeypatch):
    monkeypatch.setattr(working_set, "MOST_FREE", 50)
    X, y = table(1210, n_classes=2)
    ours, theirs = fit_both(SVC, X, y, gamma=3.0, tol=1e-6)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=ORACLE_DIGITS)


def test_copies_of_a_row_may_share_one_multiplier():
    X, y = table(1300, 2, n_classes=2)
    X, weights = X.round(), np.arange(1300) % 3 + 0.1
    ours, theirs = (svm(tol=1e-6).fit(X, y, weights) for svm in (SVC, oracle.SVC))
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=ORACLE_DIGITS)
    assert (abs(ours.dual_coef_) <= weights[ours.support_]).all()


def test_small_classes_and_prediction_wait_a_few_times_in_all(counting):
    X, y = table(400, n_classes=12)
    with counting() as counts:
        SVC().fit(X, y).predict(X)
    assert len(counts.syncs) <= 8 + CHECK_WAITS


def test_many_classes_match_the_oracle(each_path):
    X, y = table(200, n_classes=13)
    assert_same_attributes(*fit_both(SVC, X, y, C=3.0))


def test_an_easy_problem_takes_the_oracles_very_steps_at_the_default_tol():
    X, y = scratchml.datasets.load_wine(return_X_y=True)
    ours, theirs = fit_both(SVC, (X - X.mean(axis=0)) / X.std(axis=0), y, tol=1e-3)
    assert_array_equal(ours.n_iter_, theirs.n_iter_)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-6)


@pytest.mark.parametrize(
    ("X", "y"), [([[2, 0], [1, 1], [2, 3]], [0, 0, 1]), ([[0], [1], [2], [3]], [0, 1, 2, 3])]
)
def test_a_blackboard_example_prints_as_the_oracles_does(X, y):
    ours, theirs = fit_both(SVC, X, y, kernel="linear", tol=1e-3)
    for name in ("support_", "dual_coef_", "coef_", "intercept_"):
        assert str(getattr(ours, name)) == str(getattr(theirs, name))


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3.0, 2: 0.5}])
def test_weights_match_the_oracle(class_weight):
    X, y = table(100, n_classes=3)
    weights = np.random.default_rng(1).uniform(0.2, 3, 100)
    assert_same_attributes(*fit_both(SVC, X, y, weights, class_weight=class_weight))


def test_svr_weights_match_the_oracle():
    X, y = table(80)
    assert_same_attributes(*fit_both(SVR, X, y, np.random.default_rng(1).uniform(0.2, 3, 80)))


def test_break_ties_matches_the_oracle_and_changes_only_ties():
    X, y = table(60, n_features=2, n_classes=6)
    queries = 2 * table(400, n_features=2, seed=1)[0]
    ours, theirs = fit_both(SVC, X, y, kernel="linear", break_ties=True)
    broken = ours.predict(queries)
    assert_array_equal(broken, theirs.predict(queries))
    ours.set_params(break_ties=False, decision_function_shape="ovo")
    by_vote = [reference.vote(scores, 6) for scores in ours.decision_function(queries)]
    assert_array_equal(ours.predict(queries), by_vote)
    assert 0 < (broken != by_vote).mean() < 0.3


@pytest.mark.parametrize("model", [SVC, SVR])
def test_numpys_global_generator_is_left_where_the_oracle_leaves_it(model):
    draws = []
    for kind in (model, getattr(oracle, model.__name__)):
        np.random.seed(0)
        kind().fit([[0], [1]], [0, 1])
        draws.append(np.random.rand())
    assert draws[0] == draws[1]


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("n_classes", [2, 4])
def test_probabilities_match_the_oracle(n_classes, each_path):
    X, y = table(90, n_classes=n_classes)
    ours, theirs = fit_both(SVC, X, y, probability=True, random_state=3, class_weight={0: 2})
    assert_allclose([ours.probA_, ours.probB_], [theirs.probA_, theirs.probB_], atol=1e-3)
    expected = theirs.predict_proba(X)  # whose coupling stops at a tolerance of 0.005
    assert_allclose(ours.predict_proba(X), expected, atol=5e-3, strict=True)
    assert_allclose(np.exp(ours.predict_log_proba(X)).sum(axis=1), 1)


def test_probabilities_need_the_option_but_not_many_rows():
    X, y = [[0], [1], [2], [3]], [0, 1, 2, 2]
    model = SVC().fit(X, y)
    assert not hasattr(model, "predict_proba")
    with pytest.raises(NotFittedError, match="probability=True"):
        model.set_params(probability=True).predict_proba(X)
    assert_allclose(model.fit(X, y, [0, 1, 1, 1]).predict_proba(X).sum(axis=1), 1)


@pytest.mark.parametrize("model", [SVC, SVR])
def test_a_kernel_of_ones_own_matches_the_oracle(model, each_path):
    def laplacian(A, B):
        return np.exp(-abs(A[:, None] - B).sum(axis=2) / 4)

    (X, y), Q = table(60, n_classes=3), table(9, seed=1)[0]
    ours, theirs = fit_both(model, X, y, kernel=laplacian)
    ready = model(kernel="precomputed", tol=1e-8).fit(laplacian(X, X), y)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=ORACLE_DIGITS)
    assert_allclose(ours.predict(Q), theirs.predict(Q), atol=ORACLE_DIGITS)
    assert_allclose(ready.predict(laplacian(Q, X)), ours.predict(Q))
    for kernel, message in [("precomputed", "square"), (lambda A, B: A, "each pair of rows")]:
        with pytest.raises(ValueError, match=message):
            model(kernel=kernel).fit(X, y)


# ---- What must hold for any data


def test_each_step_of_smo_moves_one_pair_uphill_within_the_constraints():
    X, y = table(12, n_classes=2)
    K, y = X @ X.T, 2 * y - 1
    states = list(itertools.islice(smo(K, y, C=0.5), 15))
    for before, after in itertools.pairwise(states):
        assert set(np.flatnonzero(after.alpha != before.alpha)) == set(after.pair)
        assert 0 <= after.alpha.min() <= after.alpha.max() <= 0.5
        assert_allclose([after.alpha @ y, *after.E], [0, *(K @ (after.alpha * y) - y)], atol=1e-13)
    dual = [s.alpha.sum() - (s.alpha * y) @ K @ (s.alpha * y) / 2 for s in states]
    assert len(dual) > 5 and (np.diff(dual) > 0).all()


@given(seed=st.integers(0, 999), C=st.sampled_from([0.1, 1.0, 10.0]))
def test_both_machines_match_the_loop_version(seed, C):
    X, y = table(16, seed=seed)
    K, labels = reference.kernel_matrix(X, X, "rbf", 0.5), np.sign(y - np.median(y))
    beta, b = reference.svc(K, labels, C, tol=1e-9)
    model = SVC(C=C, gamma=0.5, tol=1e-9).fit(X, labels)
    assert_allclose(model.decision_function(X), K @ beta + b, atol=1e-7)
    beta, b = reference.svr(K, y, C, epsilon=0.1, tol=1e-9)
    assert_allclose(SVR(C=C, gamma=0.5, tol=1e-9).fit(X, y).predict(X), K @ beta + b, atol=1e-7)


@given(seed=st.integers(0, 999), kernel=st.sampled_from(["linear", "rbf"]))
def test_shifting_and_shuffling_the_rows_changes_nothing(seed, kernel):
    X, y = table(40, n_classes=4, seed=seed)
    order, shift = np.random.default_rng(seed).permutation(40), np.array([1e6, -3e7, 0, 5])
    model = SVC(kernel=kernel, gamma=0.4, tol=1e-9, decision_function_shape="ovo")
    expected = model.fit(X, y).decision_function(X)
    moved = model.fit(X[order] + shift, y[order]).decision_function(X + shift)
    assert_allclose(moved, expected, atol=1e-5)


@given(seed=st.integers(0, 999))
def test_whole_weights_are_repeated_rows_and_zero_is_none(seed):
    X, y = table(30, seed=seed)
    counts = np.random.default_rng(seed).integers(0, 4, 30)
    weighted = SVR(gamma=0.4, tol=1e-9).fit(X, y, sample_weight=counts)
    repeated = SVR(gamma=0.4, tol=1e-9).fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(weighted.predict(X), repeated.predict(X), atol=1e-7)


@pytest.mark.parametrize("n_rows", [90, 1210])
def test_support_counts_through_rows_of_zero_weight(n_rows):
    X, y = table(n_rows, n_classes=2)
    kept = np.arange(n_rows) % 3 > 0
    weighted = SVC(gamma=0.4, tol=1e-8).fit(X, y, sample_weight=kept)
    subset = SVC(gamma=0.4, tol=1e-8).fit(X[kept], y[kept])
    assert_array_equal(weighted.support_, np.flatnonzero(kept)[subset.support_])


@pytest.mark.parametrize("n_rows", [100, 1600])
def test_classes_of_zero_weight_are_never_predicted(n_rows, each_path):
    X, y = table(n_rows, n_classes=5)
    kept = np.isin(y, [1, 2, 4])
    weighted = SVC(gamma=0.4, tol=1e-6, class_weight={0: 0, 3: 0}).fit(X, y)
    assert_array_equal(
        weighted.predict(X), SVC(gamma=0.4, tol=1e-6).fit(X[kept], y[kept]).predict(X)
    )
    assert np.isfinite(weighted.decision_function(X)).all()


# ---- Limits, options and state


@pytest.mark.parametrize("max_iter", [0, 7, 113])
@pytest.mark.parametrize(("n_rows", "n_classes"), [(300, 2), (500, 5), (1210, 2)])
def test_max_iter_counts_pair_updates_and_warns(n_rows, n_classes, max_iter):
    X, y = table(n_rows, n_classes=n_classes)
    with pytest.warns(ConvergenceWarning, match=f"max_iter={max_iter}") as caught:
        model = SVC(C=100, max_iter=max_iter).fit(X, y)
    assert caught[0].filename == __file__
    assert (model.n_iter_.max(), model.fit_status_) == (max_iter, 1)
    assert model.predict(X).shape == y.shape


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "gauss"}, "'linear' or 'poly' or 'rbf' or 'sigmoid'"),
        ({"C": 0}, "C must be"),
        ({"gamma": -1}, "gamma must be"),
    ],
)
def test_unsupported_options_are_refused(options, message):
    with pytest.raises(InvalidParameterError, match=message):
        SVC(**options).fit([[0], [1]], [0, 1])


def test_misuse_is_explained():
    X, y = table(30, n_classes=3)
    with pytest.raises(NotFittedError):
        SVR().predict(X)
    with pytest.raises(AttributeError, match="kernel='linear'"):
        _ = SVC().fit(X, y).coef_
    with pytest.raises(ValueError, match="break_ties"):
        SVC(break_ties=True, decision_function_shape="ovo").fit(X, y).predict(X)
    with pytest.raises(ValueError, match="one class"):
        SVC().fit(X, y, sample_weight=y == 1)


def test_a_tube_that_holds_every_target_needs_no_support_vectors():
    X, y = table(20)
    for kernel in ("rbf", "linear"):
        model = SVR(kernel=kernel, epsilon=100).fit(X, y)
        assert model.support_vectors_.shape == (0, 4)
        assert_allclose(model.predict(X), (y.min() + y.max()) / 2)


def test_a_dataframe_with_text_labels_gives_the_same_model():
    X, y = table(60, n_classes=3)
    frame, names = pd.DataFrame(X, columns=list("abcd")), np.array(["ash", "elm", "oak"])
    labels = pd.Series(names[y], index=np.arange(60)[::-1])
    assert_array_equal(SVC().fit(frame, labels).predict(frame), names[SVC().fit(X, y).predict(X)])


def test_a_used_model_pickles_small_and_predicts_the_same_on_the_cpu():
    X, y = table(60, n_classes=3)
    model = SVC().fit(X, y)
    unused = pickle.dumps(model)
    expected = model.decision_function(X)
    assert len(pickle.dumps(model)) == len(unused)
    with scratchml.use_backend("numpy"):
        assert_allclose(pickle.loads(unused).decision_function(X), expected, atol=1e-12)


def test_a_second_fit_forgets_the_first_and_a_failed_one_does_not():
    X, y = table(40)
    model = SVR(kernel="poly", gamma=1.0)
    model.fit(X, -y).predict(X)
    expected = SVR(kernel="poly", gamma=1.0).fit(X, y).predict(X)
    assert_array_equal(model.fit(X, y).predict(X), expected)
    with pytest.raises(ValueError, match="overflow"):
        model.fit(1e120 * X, y)
    assert_array_equal(model.predict(X), expected)


def test_verbose_counts_the_updates(capsys):
    model = SVR(verbose=True).fit(*table(400))
    assert f"SVR pair updates: {model.n_iter_}it" in capsys.readouterr().err


# ---- On a device


def test_device_arrays_come_back_as_device_arrays(cupy):
    X, y = table(50, n_classes=3)
    model = SVC().fit(cupy.asarray(X), cupy.asarray(y))
    assert type(model.support_vectors_) is np.ndarray
    assert_array_equal(model.predict(cupy.asarray(X)).get(), model.predict(X))


@pytest.mark.parametrize("n_features", [4, 40])
def test_a_fit_waits_twice_a_round(n_features, counting, monkeypatch):
    rounds, converge = [], working_set.converge
    monkeypatch.setattr(working_set, "converge", lambda *a: rounds.append(1) or converge(*a))
    with counting() as counts:
        model = SVC().fit(*table(1500, n_features, n_classes=2))
    assert len(counts.syncs) <= 2 * len(rounds) + 4 + CHECK_WAITS
    assert len(rounds) < model.n_iter_[0] / 20
