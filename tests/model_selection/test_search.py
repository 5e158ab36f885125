import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.stats
import sklearn.linear_model
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection as oracle
from sklearn.naive_bayes import GaussianNB

from scratchml import model_selection as ours
from scratchml.base import is_classifier, is_regressor
from scratchml.exceptions import FitFailedWarning, NotFittedError
from scratchml.linear_model import Ridge
from scratchml.model_selection import GridSearchCV, ParameterGrid, ParameterSampler
from scratchml.pipeline import Pipeline

rng = np.random.default_rng(2)
X = rng.normal(size=(48, 3))
QUANTITY = X[:, 0] + rng.normal(size=48)
LABELS = np.where(QUANTITY > 0.3, "yes", "no")
SMOOTHING = {"var_smoothing": [1e-9, 1e-8, 1, 100]}  # the first two tie


def assert_same_search(search, expected):
    assert list(search.cv_results_) == list(expected.cv_results_)
    for key, column in expected.cv_results_.items():
        mine = search.cv_results_[key]
        assert type(mine) is type(column)
        if key.startswith("param"):
            assert repr(mine) == repr(column)
        elif not key.endswith("time"):
            assert_allclose(mine, column, rtol=1e-9, atol=1e-12, strict=True)
    for name in ("best_index_", "best_params_", "best_estimator_", "n_splits_", "multimetric_"):
        assert repr(getattr(search, name, None)) == repr(getattr(expected, name, None))
    assert_allclose(getattr(search, "best_score_", 0), getattr(expected, "best_score_", 0))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scoring": "neg_log_loss", "return_train_score": True},
        {"scoring": ["accuracy", "roc_auc"], "refit": "roc_auc", "return_train_score": True},
        {"scoring": {"mine": "f1_macro"}, "refit": False},
        {"scoring": lambda model, X, y: {"a": model.score(X, y), "b": 1}, "refit": "a"},
        {"refit": lambda results: 2},
        {"refit": False},
    ],
)
def test_grid_search_is_the_oracles(options):
    search, expected = (
        library.GridSearchCV(GaussianNB(), SMOOTHING, cv=2, **options).fit(X, LABELS)
        for library in (ours, oracle)
    )
    assert_same_search(search, expected)
    assert hasattr(search, "predict") == hasattr(expected, "predict")
    if search.refit:
        assert_allclose(search.score(X, LABELS), expected.score(X, LABELS))
        assert_array_equal(search.predict_proba(X), expected.predict_proba(X))


def test_our_model_and_theirs_give_one_result_in_either_search():
    grids = [
        {"alpha": [0.1, 10], "fit_intercept": [True, False]},
        {"solver": ["svd"], "alpha": [3]},
        {},
    ]
    weights = rng.random(48)
    expected, *others = (
        library.GridSearchCV(model, grids, cv=2).fit(X, QUANTITY, sample_weight=weights)
        for library in (oracle, ours)
        for model in (sklearn.linear_model.Ridge(), Ridge())
    )
    for search in others:
        assert_same_search(search, expected)
        assert_allclose(search.predict(X), expected.predict(X))


def test_nested_options_are_listed_in_the_oracles_order():
    model = Pipeline([("line", Ridge())])
    search, expected = GridSearchCV(model, {}), oracle.GridSearchCV(model, {})
    assert list(search.get_params()) == list(expected.get_params())


def test_groups_reach_the_splitter_of_a_search():
    search, expected = (
        library.GridSearchCV(GaussianNB(), SMOOTHING, cv=library.GroupKFold(2)).fit(
            X, LABELS, groups=np.arange(48) % 5
        )
        for library in (ours, oracle)
    )
    assert_same_search(search, expected)


def test_random_search_is_the_oracles():
    space = {"alpha": scipy.stats.loguniform(0.01, 100), "fit_intercept": [True, False]}
    search, expected = (
        library.RandomizedSearchCV(Ridge(), space, n_iter=4, cv=2, random_state=7).fit(X, QUANTITY)
        for library in (ours, oracle)
    )
    assert_same_search(search, expected)


@pytest.mark.parametrize("n_iter", [1, 3, 4, 150, 296, 297, 299, 300])
def test_lists_are_sampled_as_the_oracle_samples_them(n_iter):
    spaces = [{"b": range(20), "a": np.arange(10.0)}, {"c": list(range(100))}]
    drawn = list(ParameterSampler(spaces, n_iter, random_state=n_iter))
    assert repr(drawn) == repr(list(oracle.ParameterSampler(spaces, n_iter, random_state=n_iter)))


def test_distributions_are_sampled_as_the_oracle_samples_them():
    spaces = [{"n": scipy.stats.randint(1, 50), "k": ["x", "y"]}, {"c": scipy.stats.uniform()}]
    drawn = list(ParameterSampler(spaces, 12, random_state=0))
    assert repr(drawn) == repr(list(oracle.ParameterSampler(spaces, 12, random_state=0)))


def test_a_huge_grid_is_sampled_without_being_built():
    space = {name: range(100) for name in "abcdefgh"}
    assert len(ParameterGrid(space)) == 10**16
    assert len(list(ParameterSampler(space, 5))) == 5


def test_asking_for_more_than_a_grid_holds_tries_each_once():
    with pytest.warns(UserWarning, match="only 2 combinations"):
        assert list(ParameterSampler({"a": [1, 2]}, 5)) == [{"a": 1}, {"a": 2}]


def test_failed_candidates_rank_last():
    with pytest.warns(FitFailedWarning, match="alpha"), pytest.warns(match="non-finite"):
        search = GridSearchCV(Ridge(), {"alpha": [-1, 1, -2, 900]}, cv=2).fit(X, QUANTITY)
    assert search.cv_results_["rank_test_score"].tolist() == [3, 1, 3, 2]
    assert search.best_params_ == {"alpha": 1}


def test_estimators_in_a_grid_are_left_unfitted():
    choices = [Ridge(900), Ridge(1)]
    search = GridSearchCV(Pipeline([("model", None)]), {"model": choices}, scoring="r2")
    assert search.fit(X, QUANTITY).best_params_["model"] is choices[1]
    assert not hasattr(choices[1], "coef_")


def test_search_acts_as_its_best_model():
    frame = pd.DataFrame(X, columns=list("abc"))
    search = GridSearchCV(GaussianNB(), SMOOTHING, cv=2)
    assert is_classifier(search) and not is_regressor(search)
    assert not hasattr(search, "decision_function") and not hasattr(search, "classes_")
    with pytest.raises(NotFittedError):
        search.predict(frame)
    search = pickle.loads(pickle.dumps(search.fit(frame, LABELS)))
    assert search.classes_.tolist() == ["no", "yes"]
    assert search.feature_names_in_.tolist() == ["a", "b", "c"]
    assert_array_equal(search.predict(frame), search.best_estimator_.predict(frame))
    assert len(pd.DataFrame(search.cv_results_)) == 4


def test_nested_cross_validation_in_either_library():
    expected, *others = (
        outer.cross_val_score(inner.GridSearchCV(GaussianNB(), SMOOTHING, cv=2), X, LABELS, cv=2)
        for outer, inner in [(oracle, oracle), (ours, ours), (oracle, ours), (ours, oracle)]
    )
    assert_array_equal(others, [expected] * 3)


def test_a_failed_search_leaves_the_earlier_one_whole():
    search = GridSearchCV(Ridge(), {"alpha": [1, 9]}).fit(X, QUANTITY)
    before = search.predict(X)
    with pytest.raises(ValueError, match="number of a candidate"):
        search.set_params(refit=lambda results: 5).fit(X, -QUANTITY)
    assert_array_equal(search.predict(X), before)


def test_a_new_search_keeps_nothing_of_the_earlier_one():
    search = GridSearchCV(Ridge(), {"alpha": [1, 9]}).fit(X, QUANTITY)
    assert not hasattr(search.set_params(refit=False).fit(X, QUANTITY), "best_estimator_")


def test_verbose_prints_the_oracles_line_and_draws_a_bar(capsys):
    oracle.GridSearchCV(Ridge(), {"alpha": [1, 9]}, cv=3, verbose=1).fit(X, QUANTITY)
    expected = capsys.readouterr().out
    GridSearchCV(Ridge(), {"alpha": [1, 9]}, cv=3, verbose=1).fit(X, QUANTITY)
    printed = capsys.readouterr()
    assert printed.out == expected
    assert "6/6" in printed.err


@pytest.mark.parametrize(
    ("grid", "options", "cause"),
    [
        ({"alfa": [1]}, {}, "Invalid parameter 'alfa'"),
        ({"alpha": 1}, {}, "brackets"),
        ({"solver": "svd"}, {}, "brackets"),
        ({"alpha": scipy.stats.uniform()}, {}, "RandomizedSearchCV"),
        ({"alpha": []}, {}, "empty"),
        ({"alpha": [1]}, {"scoring": ["r2", "neg_mean_squared_error"]}, "refit"),
        ({"alpha": [1]}, {"n_jobs": "all"}, "n_jobs"),
    ],
)
def test_a_bad_search_names_its_cause(grid, options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        GridSearchCV(Ridge(), grid, **options).fit(X, QUANTITY)
