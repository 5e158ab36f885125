import itertools
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import sklearn.linear_model
import sklearn.model_selection
import sklearn.pipeline
import sklearn.preprocessing
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.naive_bayes import GaussianNB

import scratchml.linear_model
import scratchml.model_selection
import scratchml.pipeline
import scratchml.preprocessing
from scratchml.base import BaseEstimator, check_is_fitted, clone, is_classifier, is_regressor
from scratchml.exceptions import NotFittedError
from scratchml.linear_model import Ridge
from scratchml.pipeline import Pipeline, make_pipeline
from scratchml.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler

rng = np.random.default_rng(4)
X = rng.normal(3, [1, 20], (40, 2))
Y = X[:, 0] ** 2 + rng.normal(size=40)
LABELS = np.where(Y > 9, "high", "low")


def searched_curve(steps, pipes, searches):
    """A searched pipeline whose three parts each come from the library given."""
    scalers = steps.preprocessing
    model = pipes.pipeline.make_pipeline(
        scalers.PolynomialFeatures(), scalers.StandardScaler(), steps.linear_model.Ridge()
    )
    grid = {"polynomialfeatures__degree": [1, 2], "standardscaler": [scalers.MinMaxScaler(), None]}
    return searches.model_selection.GridSearchCV(model, grid, cv=2).fit(X, Y)


@pytest.fixture(scope="module")
def all_theirs():
    return searched_curve(sklearn, sklearn, sklearn)


@pytest.mark.parametrize(
    "libraries",
    list(itertools.product([scratchml, sklearn], repeat=3))[:-1],
    ids=lambda libraries: "-".join(library.__name__ for library in libraries),
)
def test_steps_pipelines_and_searches_of_both_libraries_mix(libraries, all_theirs):
    search = searched_curve(*libraries)
    assert_allclose(
        search.cv_results_["mean_test_score"], all_theirs.cv_results_["mean_test_score"]
    )
    assert_allclose(search.predict(X), all_theirs.predict(X))
    assert search.n_features_in_ == 2


def test_pipeline_is_its_steps_fitted_in_place_one_after_another():
    scaler, weights = StandardScaler(), rng.random(40)
    model = make_pipeline(scaler, "passthrough", Ridge()).fit(X, Y, ridge__sample_weight=weights)
    by_hand = Ridge().fit(scaler.transform(X), Y, sample_weight=weights)
    assert_allclose(
        pickle.loads(pickle.dumps(model)).predict(X), by_hand.predict(scaler.transform(X))
    )
    assert_allclose(model.score(X, Y, weights), by_hand.score(scaler.transform(X), Y, weights))


@pytest.mark.parametrize("last", [Ridge(), GaussianNB(), MinMaxScaler(), KMeans(), "passthrough"])
def test_pipeline_offers_what_the_oracles_offers(last):
    steps = StandardScaler(), last
    ours, theirs = make_pipeline(*steps), sklearn.pipeline.make_pipeline(*steps)
    for name in ("predict", "predict_proba", "predict_log_proba", "decision_function", "score"):
        assert hasattr(ours, name) == hasattr(theirs, name)
    for name in ("transform", "fit_transform", "inverse_transform", "fit_predict", "classes_"):
        assert hasattr(ours, name) == hasattr(theirs, name)
    assert (is_classifier(ours), is_regressor(ours)) == (is_classifier(last), is_regressor(last))
    assert ours.get_params() == theirs.get_params()


def test_classifier_pipeline_takes_names_from_its_first_step_and_classes_from_its_last():
    frame = pd.DataFrame(X, columns=["a", "b"])
    model = make_pipeline(None, PolynomialFeatures(), GaussianNB()).fit(frame, LABELS)
    assert model.classes_.tolist() == ["high", "low"]
    assert model.feature_names_in_.tolist() == ["a", "b"]
    assert model[:-1].get_feature_names_out().tolist() == ["1", "a", "b", "a^2", "a b", "b^2"]
    assert_array_equal(
        model.predict_proba(frame), model[-1].predict_proba(model[1].transform(frame))
    )


def test_transformers_chain_and_invert():
    scalers = make_pipeline(StandardScaler(), make_pipeline(MinMaxScaler(), None))
    scaled = scalers.fit_transform(X)
    assert_allclose(scalers.transform(X), scaled)
    assert_allclose(scaled, (X - X.min(axis=0)) / np.ptp(X, axis=0), atol=1e-15)
    assert_allclose(scalers.inverse_transform(scaled), X)


def test_a_students_transformer_needs_only_fit_and_transform():
    class Double:
        def fit(self, X, y=None):
            return self

        def transform(self, X):
            return 2 * X

    assert_array_equal(make_pipeline(Double(), Double()).fit_transform(X), 4 * X)


def test_steps_are_reached_by_position_name_and_attribute():
    scaler, ridge = StandardScaler(), Ridge()
    model = Pipeline([("scale", scaler), ("fit", ridge)])
    assert model[0] is model["scale"] is model.named_steps.scale is model[:1][0] is scaler
    assert list(model) == [scaler, ridge]
    assert clone(model)[1] is not ridge


def test_set_params_replaces_a_step_and_then_sets_its_options():
    steps = [("scale", StandardScaler()), ("model", GaussianNB())]
    model = Pipeline(steps).set_params(model__alpha=3, model=Ridge(), scale="passthrough")
    assert repr(model.steps) == "[('scale', 'passthrough'), ('model', Ridge(alpha=3))]"
    assert isinstance(steps[1][1], GaussianNB)


@pytest.mark.parametrize("mistake", ["ridge__alfa", "rigde__alpha", "rigde"])
@pytest.mark.parametrize("changes", [{"standardscaler": None}, {"ridge__alpha": 5}])
def test_a_failed_set_params_changes_nothing(changes, mistake):
    model = make_pipeline(StandardScaler(), Ridge())
    before = model.get_params()
    with pytest.raises(ValueError, match="Invalid parameter"):
        model.set_params(**changes, **{mistake: 1})
    assert model.get_params() == before


class Interrupter(BaseEstimator):
    def fit(self, X, y):
        raise KeyboardInterrupt


@pytest.mark.parametrize("library", [scratchml, sklearn])
def test_a_failed_or_interrupted_fit_leaves_the_earlier_model_whole(library):
    inner = library.pipeline.make_pipeline(library.preprocessing.MinMaxScaler())
    model = make_pipeline(library.preprocessing.StandardScaler(), inner, Ridge()).fit(X, Y)
    before = model.predict(X)
    with pytest.raises(ValueError, match="inconsistent"):
        model.fit(X**2, Y[:-1])
    with pytest.raises(KeyboardInterrupt):
        Pipeline([*model.steps[:-1], ("stop", Interrupter())]).fit(X**2, Y)
    assert_array_equal(model.predict(X), before)


def test_pipeline_is_unfitted_until_a_fit_succeeds():
    model = make_pipeline(StandardScaler(), Ridge())
    with pytest.raises(ValueError, match="inconsistent"):
        model.fit(X, Y[:-1])
    for use in (
        check_is_fitted,
        lambda model: model.predict(X),
        lambda model: model[0].transform(X),
    ):
        with pytest.raises(NotFittedError):
            use(model)
    check_is_fitted(model.fit(X, Y))


def test_verbose_prints_the_oracles_lines(capsys):
    printed = []
    for library in (scratchml, sklearn):
        library.pipeline.make_pipeline(StandardScaler(), None, Ridge(), verbose=True).fit(X, Y)
        printed.append(re.sub(r"\d\.\ds", "", capsys.readouterr().out))
    assert printed[0] == printed[1]


@pytest.mark.parametrize(
    ("steps", "params", "cause"),
    [
        ([], {}, "one or more"),
        ([StandardScaler(), Ridge()], {}, "make_pipeline"),
        ([("a", StandardScaler), ("b", Ridge())], {}, "parentheses"),
        ([("a", Ridge()), ("b", Ridge())], {}, "fit and transform"),
        ([("a", StandardScaler()), ("a", Ridge())], {}, "unique"),
        ([("a__b", Ridge())], {}, "Rename"),
        ([("steps", Ridge())], {}, "Rename"),
        ([("a", Ridge())], {"sample_weight": Y}, "a__sample_weight"),
    ],
)
def test_a_bad_pipeline_names_its_cause(steps, params, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        Pipeline(steps).fit(X, Y, **params)


def test_inverse_transform_is_offered_only_if_every_step_has_it():
    scaler, powers = StandardScaler(), PolynomialFeatures()
    assert hasattr(make_pipeline(scaler, "passthrough"), "inverse_transform")
    assert not hasattr(make_pipeline(powers, scaler), "inverse_transform")


def test_options_are_listed_in_the_order_that_a_lesson_prints():
    steps = [
        ("a", StandardScaler()),
        ("b", None),
        ("c", MinMaxScaler()),
    ]
    assert list(Pipeline(steps).get_params()) == list(sklearn.pipeline.Pipeline(steps).get_params())
