"""Baselines, reductions to two classes, selectors and permutation importance beside the oracle."""

import importlib

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from scratchml.datasets import load_wine
from scratchml.dummy import DummyClassifier, DummyRegressor
from scratchml.feature_selection import RFE, SelectFromModel, SelectKBest
from scratchml.feature_selection.f_tests import p_value
from scratchml.inspection import permutation_importance
from scratchml.linear_model import Ridge
from scratchml.multiclass import OneVsRestClassifier
from scratchml.neighbors import KNeighborsClassifier

RAW, y = load_wine(return_X_y=True)
X = (RAW - RAW.mean(axis=0)) / RAW.std(axis=0)
NAMES, WEIGHTS = np.array(["ash", "elm", "oak"])[y], np.linspace(0.5, 2, len(y))
FRAME = pd.DataFrame(X, columns=list("abcdefghijklm"), index=np.arange(len(X))[::-1])


def assert_same(lesson, atol=1e-6):
    """Run `lesson(find)` on both libraries, where `find("svm.SVC")` is that name in either."""

    def finder(library):
        def find(path):
            module, name = path.split(".")
            return getattr(importlib.import_module(f"{library}.{module}"), name)

        return find

    for ours, theirs in zip(lesson(finder("scratchml")), lesson(finder("sklearn")), strict=True):
        if np.asarray(theirs).dtype.kind == "f":
            assert np.shape(ours) == np.shape(theirs)
            assert_allclose(ours, theirs, atol=atol)
        else:
            assert_array_equal(ours, theirs, strict=True)


def logistic(find, **options):
    return find("linear_model.LogisticRegression")(solver="newton-cg", tol=1e-10, **options)


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["equal", "weighted"])
def test_baselines_match_draw_for_draw(weights):
    def lesson(find):
        text = FRAME.assign(a="text", b=np.nan)
        for strategy in "prior", "most_frequent", "stratified", "uniform", "constant":
            model = find("dummy.DummyClassifier")(strategy=strategy, constant="oak", random_state=1)
            model.fit(text, NAMES, weights)
            yield from (model.predict(text), model.predict_proba(text), model.class_prior_)
        for strategy in "mean", "median", "quantile", "constant":
            for target, constant in (X[:, 0], 2.0), (X[:, :2], [1.0, 2.0]):
                options = {"strategy": strategy, "quantile": 0.3, "constant": constant}
                model = find("dummy.DummyRegressor")(**options).fit(text, target, weights)
                yield from (model.predict(text), model.constant_, model.score(text, target))

    assert_same(lesson)


@pytest.mark.parametrize("name", ["OneVsRestClassifier", "OneVsOneClassifier"])
@pytest.mark.parametrize("labels", [NAMES, y == 1], ids=["three", "two"])
def test_reductions_match(name, labels):
    def lesson(find):
        svm = find("svm.LinearSVC")(tol=1e-10)
        for inner in logistic(find), svm, find("naive_bayes.GaussianNB")():
            model = find(f"multiclass.{name}")(inner).fit(FRAME[["a", "b"]], labels)
            yield from (len(model.estimators_), model.feature_names_in_)
            for method in "predict", "predict_proba", "decision_function":
                yield hasattr(model, method) and getattr(model, method)(FRAME[["a", "b"]])

    assert_same(lesson)


@pytest.mark.filterwarnings("ignore")  # the oracle's, about the constant column
def test_f_tests_and_the_selectors_that_use_them_match():
    table = np.column_stack([RAW, RAW[:, 6], np.ones(len(X))])

    def lesson(find):
        for name, target in ("f_classif", NAMES), ("f_regression", X[:, 0] + X[::-1, 1]):
            test = find(f"feature_selection.{name}")
            F, p = test(table, target)
            yield from (F, np.log(p))
            for k in 1, 4, "all":
                yield find("feature_selection.SelectKBest")(test, k=k).fit_transform(table, target)
            for share in 10, 50, 100:
                model = find("feature_selection.SelectPercentile")(test, percentile=share)
                model.fit(FRAME, target)
                yield from (model.get_feature_names_out(), model.get_support(indices=True))
                yield model.inverse_transform(model.transform(FRAME))
        yield from find("feature_selection.f_regression")(RAW, X[:, 0], center=False)

    assert_same(lesson)


@pytest.mark.parametrize(("d1", "d2"), [(1, 1), (1, 10**6), (2, 30), (9, 500), (5000, 10**5)])
def test_p_values_are_the_tail_of_the_f_distribution(d1, d2):
    F = np.r_[np.logspace(-8, 2.5, 60), np.linspace(0.9, 3.2, 60)]
    assert_allclose(p_value(F, d1, d2), stats.f.sf(F, d1, d2), rtol=1e-7, atol=1e-250)


def test_selectors_that_ask_a_model_match():
    def lesson(find):
        from_model, rfe = find("feature_selection.SelectFromModel"), find("feature_selection.RFE")
        limited = {"threshold": -np.inf, "max_features": 3}
        for options in {}, {"threshold": "1.2*median", "norm_order": 2}, limited:
            model = from_model(logistic(find), **options).fit(X, y)
            yield from (model.threshold_, model.transform(X))
        lasso = find("linear_model.Lasso")(0.05).fit(X, y)
        yield from_model(lasso, prefit=True).transform(X)
        yield from_model(lasso, prefit=True).get_support()
        for options in {}, {"n_features_to_select": 2, "step": 3}, {"step": 0.2}:
            model = rfe(logistic(find), **options).fit(FRAME, NAMES)
            yield from (model.ranking_, model.predict_proba(FRAME), model.score(FRAME, NAMES))
        scaled = find("pipeline.make_pipeline")(
            find("preprocessing.StandardScaler")(), find("linear_model.Ridge")()
        )
        yield rfe(scaled, importance_getter="named_steps.ridge.coef_").fit(RAW, y).ranking_

    assert_same(lesson)


@pytest.mark.parametrize("table", [X, FRAME], ids=["array", "frame"])
def test_permutation_importance_matches_draw_for_draw(table):
    def lesson(find):
        model, measure = logistic(find).fit(table, y), find("inspection.permutation_importance")
        yield measure(model, table, y, n_repeats=2, random_state=3).importances
        options = {"scoring": ["accuracy", "neg_log_loss"], "sample_weight": WEIGHTS}
        result = measure(model, table, y, n_repeats=2, random_state=0, **options)["neg_log_loss"]
        yield from (result.importances_mean, result.importances_std)

    before = table.copy()
    assert_same(lesson)
    assert_array_equal(table, before)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: DummyClassifier(strategy="constant", constant=7).fit(X, y), "0 or 1 or 2"),
        (lambda: DummyRegressor(strategy="quantile").fit(X, y), "needs quantile="),
        (lambda: OneVsRestClassifier(Ridge()).fit(X, y), "decision_function or predict_proba"),
        (lambda: RFE(KNeighborsClassifier()).fit(X, y), "neither coef_ nor"),
        (lambda: SelectFromModel(Ridge(), prefit=True).transform(X), "not fitted"),
        (lambda: SelectFromModel(Ridge().fit(X, y), prefit=True).transform(X[:, :2]), "2 features"),
        (lambda: SelectKBest(k=1).fit(X, X[:, 0]), "continuous"),
        (lambda: permutation_importance(Ridge().fit(X, y), X, y, n_repeats=0), "n_repeats must"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
