"""Against scikit-learn: exactly where its trees neither tie nor draw, else by its spread."""

import numpy as np
import pandas as pd
import pytest
import sklearn.ensemble
import sklearn.linear_model
import sklearn.neighbors
import sklearn.tree
from numpy.testing import assert_allclose, assert_array_equal

import scratchml.ensemble
import scratchml.linear_model
import scratchml.neighbors
import scratchml.tree
from scratchml import use_backend, use_path
from scratchml.base import clone
from scratchml.teach.explaining import ensembles
from scratchml.teach.explaining.workings import Row

rng = np.random.default_rng(0)
X, QUERIES = rng.normal(size=(2, 300, 4)).astype(np.float32).astype(float)
NUMBERS, TRUTH = (T[:, 0] * T[:, 1] + 2 * T[:, 2] + rng.normal(0, 0.5, 300) for T in (X, QUERIES))
TWO, THREE = np.where(NUMBERS > 0.5, "up", "down"), np.digitize(NUMBERS, [-1, 1])
WEIGHTS = rng.integers(100, 2000, 300) / 1024
GAPS = np.where(rng.random(X.shape) < [0.2, 0, 0.1, 0], np.nan, X)


def make(name, y, library=scratchml, **options):
    kind = "Regressor" if y.dtype.kind == "f" else "Classifier"
    options = {key: v(library) if key == "estimator" else v for key, v in options.items()}
    return getattr(library.ensemble, name + kind)(**{"random_state": 0} | options)


def both(name, y, w=None, table=X, **options):
    return [make(name, y, lib, **options).fit(table, y, w) for lib in (scratchml, sklearn)]


def answer(model, table):
    return getattr(model, "predict_proba", model.predict)(table)


def assert_same(ours, theirs, attributes="", table=QUERIES, tolerance=1e-9):
    for name in attributes.split():
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=tolerance, err_msg=name)
    for name in ("predict_proba", "decision_function", "predict"):
        if hasattr(theirs, name) and not (name == "predict" and hasattr(theirs, "classes_")):
            found, expected = getattr(ours, name)(table), getattr(theirs, name)(table)
            assert_allclose(found, expected, atol=tolerance, strict=True, err_msg=name)
    if hasattr(theirs, "staged_predict"):
        staged = "staged_predict_proba" if hasattr(theirs, "classes_") else "staged_predict"
        assert_allclose(*(list(getattr(m, staged)(table)) for m in (ours, theirs)), atol=tolerance)
    if hasattr(theirs, "classes_"):
        assert_array_equal(ours.predict(table), theirs.predict(table))


# ---- Forests and bagging


@pytest.mark.filterwarnings("ignore:.*OOB|.*saw")
@pytest.mark.parametrize(
    "y, w, options",
    [
        (NUMBERS, None, {}),
        (np.column_stack([NUMBERS, X[:, 3]]), WEIGHTS, {"max_samples": 0.8}),
        (THREE, None, {"criterion": "entropy", "class_weight": "balanced_subsample"}),
        (THREE, WEIGHTS, {"criterion": "entropy", "class_weight": {0: 2}}),
    ],
)
def test_a_forest_that_draws_only_rows_is_scikit_learns(y, w, options, each_path):
    limits = {"max_features": None, "max_depth": 2, "min_samples_leaf": 25}
    ours, theirs = both("RandomForest", y, w, n_estimators=4, **limits, **options)
    assert_same(ours, theirs, "feature_importances_ estimators_samples_")
    assert_array_equal(ours.apply(X), theirs.apply(X))
    assert_array_equal(*(m.decision_path(X[:3])[0].toarray() for m in (ours, theirs)))


@pytest.mark.parametrize("name", ["RandomForest", "ExtraTrees", "Bagging"])
@pytest.mark.parametrize("y, truth", [(NUMBERS, TRUTH), (THREE, np.digitize(TRUTH, [-1, 1]))])
def test_scores_lie_within_scikit_learns_spread(name, y, truth):
    def score(library, seed):
        model = make(name, y, library, n_estimators=12, random_state=seed)
        with use_path("fast"):
            return model.fit(GAPS, y).score(QUERIES, truth)

    ours, theirs = [score(scratchml, i) for i in range(2)], [score(sklearn, i) for i in range(10)]
    assert abs(np.mean(ours) - np.mean(theirs)) < 3 * np.std(theirs, ddof=1)


@pytest.mark.parametrize(
    "y, options, attributes",
    [
        (NUMBERS, {"estimator": lambda lib: lib.linear_model.Ridge(), "oob_score": True,
                   "n_estimators": 22, "max_features": 3}, "oob_score_ oob_prediction_"),
        (THREE, {"estimator": lambda lib: lib.neighbors.KNeighborsClassifier(), "oob_score": True,
                 "max_samples": 100}, "oob_score_ oob_decision_function_"),
        (NUMBERS, {"estimator": lambda lib: lib.tree.DecisionTreeRegressor(max_depth=2),
                   "bootstrap": False, "max_samples": 0.7}, ""),
    ],
)  # fmt: skip
def test_bagging_draws_scikit_learns_samples(y, options, attributes):
    ours, theirs = both("Bagging", y, **options)
    assert_same(ours, theirs, attributes + " estimators_samples_ estimators_features_")


def test_rows_that_every_member_saw_are_left_out_of_the_oob_score():
    with pytest.warns(UserWarning, match="n_estimators"):
        model = make("RandomForest", TWO, n_estimators=1, max_depth=2, oob_score=True).fit(X, TWO)
    unseen = np.setdiff1d(range(300), model.estimators_samples_[0])
    assert model.oob_score_ == model.score(X[unseen], TWO[unseen])
    assert np.isnan(np.delete(model.oob_decision_function_, unseen, axis=0)).all()


# ---- Boosting


@pytest.mark.parametrize(
    "y, w, options",
    [(TWO, WEIGHTS, {}), (THREE, None, {"learning_rate": 0.5}), (NUMBERS, WEIGHTS, {}),
     (NUMBERS, None, {"loss": "square"}), (NUMBERS, None, {"loss": "exponential"})],
)  # fmt: skip
def test_adaboost_is_scikit_learns(y, w, options):
    if y is NUMBERS:
        options = options | {"estimator": lambda lib: lib.tree.DecisionTreeRegressor(max_depth=2)}
    ours, theirs = both("AdaBoost", y, w, n_estimators=5, **options)
    assert_same(ours, theirs, "estimator_weights_ estimator_errors_ feature_importances_")
    assert_allclose(list(ours.staged_score(X, y)), list(theirs.staged_score(X, y)))


@pytest.mark.parametrize(
    "y, w, options",
    [
        (NUMBERS, None, {"subsample": 0.6}),
        (NUMBERS, WEIGHTS, {"loss": "absolute_error"}),
        (NUMBERS, None, {"loss": "huber", "init": "zero"}),
        (NUMBERS, WEIGHTS, {"loss": "quantile", "alpha": 0.7}),
        (TWO, WEIGHTS, {"loss": "exponential"}),
        (TWO, None, {"n_iter_no_change": 2, "tol": 0.1, "n_estimators": 30, "learning_rate": 0.5}),
        (THREE, WEIGHTS, {}),
    ],
)
def test_gradient_boosting_is_scikit_learns(y, w, options, each_path):
    options = {"n_estimators": 4, "max_depth": 2, "min_samples_leaf": 25} | options
    ours, theirs = both("GradientBoosting", y, w, **options)
    extra = " oob_improvement_ oob_scores_" * ("subsample" in options)
    assert_same(ours, theirs, "train_score_ n_estimators_ feature_importances_" + extra)
    assert_array_equal(ours.apply(X), theirs.apply(X))


@pytest.mark.parametrize(
    "y, w, options",
    [
        (NUMBERS, None, {"l2_regularization": 3, "max_bins": 20}),
        (NUMBERS, None, {"loss": "quantile", "quantile": 0.7, "max_depth": 2}),
        (
            NUMBERS,
            None,
            {"early_stopping": True, "n_iter_no_change": 2, "tol": 0.2, "max_iter": 30},
        ),
        (TWO, WEIGHTS, {"class_weight": "balanced"}),
        (THREE, WEIGHTS, {"max_leaf_nodes": 3}),
    ],
)
def test_histogram_boosting_is_scikit_learns(y, w, options, each_path):
    options = {"max_iter": 3, "max_leaf_nodes": 5} | options
    ours, theirs = both("HistGradientBoosting", y, w, GAPS, **options)
    # Its gradients are float32. On new rows, it may put a threshold elsewhere in an empty gap.
    table = GAPS if "early_stopping" not in options else GAPS[:20]
    assert_same(ours, theirs, "n_iter_ train_score_ validation_score_", table, tolerance=1e-6)


@pytest.mark.parametrize(
    "name, y, w, options",
    [
        ("GradientBoosting", NUMBERS, None, {}),
        ("GradientBoosting", NUMBERS + 1e9, None, {"init": "zero", "min_impurity_decrease": 0.01}),
        ("GradientBoosting", NUMBERS, None, {"loss": "huber", "max_leaf_nodes": 5}),
        ("GradientBoosting", NUMBERS, WEIGHTS, {}),
        ("GradientBoosting", THREE, None, {"subsample": 0.5, "min_samples_leaf": 7}),
        ("GradientBoosting", TWO, None, {"max_depth": 1}),
        ("HistGradientBoosting", TWO, None, {"min_samples_leaf": 3}),
        ("HistGradientBoosting", np.append(NUMBERS[1:], 999999), None, {"max_leaf_nodes": 12}),
        ("HistGradientBoosting", NUMBERS, WEIGHTS, {"max_features": 0.1, "max_leaf_nodes": 8}),
    ],
)
def test_histograms_give_the_plain_trees_on_ties_and_one_hot_columns(name, y, w, options):
    one_hot = np.digitize(X[:, :1], [-1, 0, 0.5, 1]) == np.arange(5)
    table = np.column_stack([one_hot, (X[:, 1:] * [1, 3, 0]).round() * [1, 1e3, 1], X[:, 2] > 1])
    if "Hist" in name:
        table[:, [1, 5]] += 0 * GAPS[:, [0, 2]]
    model = make(name, y, **options, **{"max_iter" if "Hist" in name else "n_estimators": 3})
    trees = []
    for path in "plain", "fast":
        with use_path(path), scratchml.trace(show=False) as calls:
            trees.append(sum(model.fit(table, y, w)._rounds(), []))
    assert ("left_sums" in str(calls)) == (w is None or "Hist" in name)
    for plain, fast in zip(*trees, strict=True):
        for field in "children", "feature", "threshold", "missing_go_to_left", "n_node_samples":
            assert_array_equal(getattr(fast, field), getattr(plain, field), err_msg=field)
        assert_allclose(fast.value, plain.value, rtol=1e-9, atol=1e-9)
        is_mixed = plain.impurity != 0
        assert_allclose(fast.impurity[is_mixed], plain.impurity[is_mixed], rtol=1e-9, atol=1e-9)


def test_categories_are_one_hot_encoded_however_they_are_named():
    frame = pd.DataFrame({"kind": pd.Categorical(THREE * 7 % 5), "x": GAPS[:, 0]})
    model = make("HistGradientBoosting", NUMBERS, max_iter=3, max_depth=2)
    table = np.column_stack([frame.x, pd.get_dummies(frame.kind)])
    expected = model.fit(table, NUMBERS).predict(table)
    as_text = frame.assign(kind=frame.kind.astype(str))
    for option, form in [("from_dtype", frame), (["kind"], as_text), ([0], frame.to_numpy(float))]:
        model.set_params(categorical_features=option).fit(form, NUMBERS)
        assert_allclose(model.predict(form), expected)
    row = Row(form[:1], form[0], ["kind", "x"])
    with use_backend("numpy"):
        assert ensembles.boosted(model, row, 0).total == pytest.approx(expected[0])


# ---- All of them

DRAWING = [
    ("RandomForest", {"max_depth": 3}),
    ("ExtraTrees", {"max_leaf_nodes": 5}),
    ("Bagging", {"max_features": 2, "max_samples": 20}),
    ("GradientBoosting", {"max_features": 2, "subsample": 0.5, "max_depth": 2}),
    ("HistGradientBoosting", {"max_features": 0.5, "max_leaf_nodes": 4}),
]


@pytest.mark.parametrize("name, options", DRAWING)
def test_a_seed_gives_one_model_on_any_path_with_any_jobs_and_after_a_warm_start(name, options):
    model, table = make(name, THREE, **options), GAPS if name != "GradientBoosting" else X
    size = "max_iter" if "Hist" in name else "n_estimators"
    with use_path("plain"):
        expected = answer(clone(model).set_params(**{size: 3}).fit(table, THREE), QUERIES)
    model.set_params(warm_start=True, **{"n_jobs": 2} if name == "RandomForest" else {})
    with use_path("fast"):
        for count in (1, 3):
            model.set_params(**{size: count}).fit(table, THREE)
    assert_allclose(answer(model, QUERIES), expected, atol=1e-9)

    for words, data in [("features", (X[:, :2], THREE)), ("classes", (X, TWO))]:
        with pytest.raises(ValueError, match=words):
            model.fit(*data)
    with pytest.raises(ValueError, match="only add"):
        model.set_params(**{size: 2}).fit(X, THREE)
    assert_allclose(answer(model, QUERIES), expected, atol=1e-9)


@pytest.mark.parametrize("y", [NUMBERS, TWO, THREE])
@pytest.mark.parametrize("name, options", [*DRAWING[1:], ("AdaBoost", {})])
def test_contributions_add_up_and_a_useless_feature_has_none(name, options, y, on_cpu):
    table = X * [1, 1, 1, 0]
    size = {"max_iter" if "Hist" in name else "n_estimators": 2}
    model = make(name, y, **options, **size).fit(table, y)
    working = ensembles.boosted if "Gradient" in name else ensembles.averaged
    if name == "AdaBoost":
        working = ensembles.adaboost_median if y is NUMBERS else ensembles.adaboost_vote
    choice = int(y is not NUMBERS)
    explanation = working(model, Row(table[:1], table[0], list("abcd")), choice)
    said = getattr(model, "decision_function", lambda T: answer(model, T))(table[:1]).ravel()
    assert explanation.total == pytest.approx(said[min(choice, len(said) - 1)])
    assert not [term for term in explanation.terms if term.label.startswith("d =")]


@pytest.mark.parametrize(
    "name, y, options, words",
    [
        ("RandomForest", TWO, {"bootstrap": False, "oob_score": True}, "bootstrap=True"),
        ("ExtraTrees", TWO, {"max_samples": 0.5}, "bootstrap=True"),
        ("Bagging", TWO, {"max_features": 9}, "only 4"),
        ("Bagging", TWO, {"max_samples": 301, "bootstrap": False}, "301 different"),
        ("Bagging", TWO, {"estimator": lambda lib: lib.linear_model.Ridge()}, "a classifier"),
        (
            "AdaBoost",
            TWO,
            {"estimator": lambda lib: lib.neighbors.KNeighborsClassifier()},
            "weight",
        ),
        ("GradientBoosting", THREE, {"loss": "exponential"}, "two classes"),
        ("GradientBoosting", NUMBERS, {"learning_rate": 1e60}, "Lower learning_rate"),
        ("HistGradientBoosting", NUMBERS, {"loss": "quantile"}, "quantile must"),
        ("HistGradientBoosting", TWO, {"categorical_features": [4]}, "categorical_features"),
    ],
)
def test_what_cannot_work_is_named(name, y, options, words):
    with pytest.raises(ValueError, match=words):
        make(name, y, **options).fit(X, y)
