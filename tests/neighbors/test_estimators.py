"""The two estimators, against scikit-learn and the loop versions."""

import copy
import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.neighbors as oracle
from numpy.testing import assert_allclose, assert_array_equal

from scratchml import use_backend
from scratchml.exceptions import InvalidParameterError, NotFittedError
from scratchml.neighbors import KNeighborsClassifier, KNeighborsRegressor
from tests.reference import neighbors as reference

pytestmark = pytest.mark.usefixtures("each_path")

OPTIONS = [
    {},
    {"n_neighbors": 1},
    {"n_neighbors": 40},
    {"weights": None},
    {"weights": "distance"},
    {"weights": np.reciprocal},
    {"p": 1},
    {"p": 3},
    {"p": np.inf},
    {"metric": "euclidean", "p": 1},
    {"metric": "manhattan"},
    {"metric": "chebyshev"},
    {"metric": "cosine", "weights": "distance"},
    {"algorithm": "ball_tree", "leaf_size": 5, "n_jobs": 1},
]


def table(n_rows=60, n_columns=3, n_queries=20):
    rng = np.random.default_rng(n_rows)
    X, queries = np.split(rng.normal(size=(n_rows + n_queries, n_columns)), [n_rows])
    return X, rng.integers(0, 3, n_rows) * 7, queries


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize(
    "shape", [(60, 4, 20), (2500, 2, 60), (700, 20, 40), (50, 120, 10)], ids=str
)
def test_classifier_matches_scikit_learn(options, shape):
    X, y, queries = table(*shape)
    ours = KNeighborsClassifier(**options).fit(X, y)
    theirs = oracle.KNeighborsClassifier(**options).fit(X, y)
    (distance, row), expected = ours.kneighbors(queries), theirs.kneighbors(queries)
    assert_allclose(distance, expected[0], rtol=1e-9, atol=1e-15, strict=True)
    assert_array_equal(row, expected[1], strict=True)
    assert_array_equal(ours.predict(queries), theirs.predict(queries), strict=True)
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries), atol=1e-6)
    assert ours.effective_metric_ == theirs.effective_metric_
    assert ours.effective_metric_params_ == theirs.effective_metric_params_


@pytest.mark.parametrize("options", OPTIONS[:6], ids=str)
@pytest.mark.parametrize("outputs", [(), (1,), (3,)])
def test_regressor_matches_scikit_learn(options, outputs):
    X, _, queries = table()
    y = np.random.default_rng(0).normal(size=(len(X), *outputs))
    expected = oracle.KNeighborsRegressor(**options).fit(X, y).predict(queries)
    assert_allclose(
        KNeighborsRegressor(**options).fit(X, y).predict(queries), expected, strict=True
    )


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_tied_distances_and_votes_follow_the_loop_version(weights):
    rng = np.random.default_rng(1)
    X, y, queries = rng.integers(0, 6, (40, 2)), rng.integers(0, 3, 40), rng.integers(0, 6, (30, 2))
    by_distance = weights == "distance"
    labels = KNeighborsClassifier(4, weights=weights).fit(X, y).predict(queries)
    assert labels.tolist() == [reference.classify(X, y, query, 4, by_distance) for query in queries]
    values = KNeighborsRegressor(4, weights=weights).fit(X, y).predict(queries)
    assert_allclose(values, [reference.regress(X, y, query, 4, by_distance) for query in queries])


@pytest.mark.parametrize("model", [KNeighborsClassifier, KNeighborsRegressor])
def test_signature_and_fitted_attributes_are_the_oracles(model):
    X, y, _ = table()
    ours, theirs = model().fit(X, y), getattr(oracle, model.__name__)().fit(X, y)
    assert list(inspect.signature(model).parameters) == list(
        inspect.signature(type(theirs)).parameters
    )
    assert ours.get_params() == theirs.get_params()
    for name in ["_fit_X", "_y", *(name for name in vars(theirs) if name.endswith("_"))]:
        assert_array_equal(getattr(ours, name), getattr(theirs, name))


@pytest.mark.parametrize("shape", [(30, 3), (900, 2), (500, 12)])
def test_without_queries_each_training_row_is_left_out(shape):
    X, y, _ = table(*shape)
    ours, theirs = KNeighborsClassifier().fit(X, y), oracle.KNeighborsClassifier().fit(X, y)
    assert_allclose(ours.kneighbors()[0], theirs.kneighbors()[0])
    assert_array_equal(ours.kneighbors(None, 2, False), theirs.kneighbors(None, 2, False))
    assert ours.score(None, y) == theirs.score(None, y)


def test_a_copy_of_a_training_row_is_its_neighbour_but_the_row_itself_is_not():
    row = KNeighborsRegressor(2).fit(np.ones((4, 1)), np.zeros(4)).kneighbors(return_distance=False)
    assert row.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1]]


def test_n_neighbors_may_change_after_fit():
    X = np.arange(600)[:, None] % 3
    model = KNeighborsRegressor(1).fit(X, np.arange(600))
    for k in (1, 2, 50, 3, 200):
        model.n_neighbors = k
        assert model.predict([[0]]).tolist() == [3 * (k - 1) / 2]


def test_a_second_fit_forgets_the_first():
    X, y, queries = table(900, 2, 200)
    model = KNeighborsClassifier().fit(X, y)
    model.predict(queries)
    expected = KNeighborsClassifier().fit(-X, y).predict(queries)
    assert_array_equal(model.fit(-X, y).predict(queries), expected)


@pytest.mark.parametrize("shape", [(60, 3), (3000, 3, 50), (3000, 784, 2)])
def test_editing_the_training_set_after_fit_changes_nothing(shape):
    X, y, queries = table(*shape)
    expected = KNeighborsRegressor().fit(X.copy(), y.copy()).predict(queries)
    y = y.astype(float)
    model = KNeighborsRegressor().fit(X, y)
    X -= 3
    y[:] = 0
    assert_array_equal(model.predict(queries), expected)


def test_the_saved_state_is_the_options_and_the_training_set():
    X, y, queries = table()
    model = KNeighborsClassifier().fit(X, y)
    model.predict(queries)
    fitted = model.__getstate__().keys() - model.get_params().keys()
    assert fitted <= vars(oracle.KNeighborsClassifier().fit(X, y)).keys()


def test_a_failed_fit_leaves_the_model_whole():
    X, y, queries = table()
    model = KNeighborsClassifier().fit(X, y)
    before = model.predict(queries)
    with pytest.raises(ValueError, match="rows"):
        model.fit(-X, y[1:])
    assert_array_equal(model.predict(queries), before)


def test_the_search_index_is_not_saved_and_the_model_moves_between_back_ends():
    X, y, queries = table(2000, 2, 100)
    model = KNeighborsClassifier().fit(X, y)
    size = len(pickle.dumps(model))
    expected = model.predict(queries)
    assert len(pickle.dumps(model)) == size
    with use_backend("numpy"):
        for twin in (model, copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
            assert_array_equal(twin.predict(queries), expected)


@pytest.mark.parametrize("shape", [(60, 3), (3000, 3, 50), (900, 20, 50)])
def test_one_query_gets_the_answer_that_it_gets_in_a_batch(shape):
    X, y, queries = table(*shape)
    model = KNeighborsRegressor(weights="distance").fit(X, y)
    assert_array_equal([model.predict([query])[0] for query in queries], model.predict(queries))


def test_cosine_distance_of_zero_rows_and_of_any_magnitude():
    X = np.array([[0, 0], [1e150, 0], [1e-300, 1e-300], [-2, 0]])
    model = KNeighborsRegressor(4, metric="cosine").fit(X, np.zeros(4))
    distance, row = model.kneighbors([[5, 0], [0, 0]])
    assert_allclose(distance, [[0, 1 - 0.5**0.5, 1, 2], [1, 1, 1, 1]])
    assert row.tolist() == [[1, 2, 0, 3], [0, 1, 2, 3]]


def test_data_frames_and_a_series_with_a_shuffled_index_are_read_by_position():
    X, y, queries = table()
    names = pd.Series(y.astype(str), index=np.arange(len(y))[::-1])
    model = KNeighborsClassifier().fit(pd.DataFrame(X, columns=list("abc")), names)
    expected = KNeighborsClassifier().fit(X, y.astype(str)).predict(queries)
    assert_array_equal(model.predict(pd.DataFrame(queries, columns=list("abc"))), expected)
    with pytest.raises(ValueError, match="order"):
        model.predict(pd.DataFrame(queries, columns=list("cba")))


@pytest.mark.parametrize(
    "options",
    [
        {"n_neighbors": 0},
        {"n_neighbors": 2.5},
        {"weights": "near"},
        {"p": 0},
        {"metric": "hamming"},
        {"metric_params": {"w": [1, 2, 3]}},
    ],
    ids=str,
)
def test_an_unsupported_option_is_named(options):
    with pytest.raises(InvalidParameterError, match=f"{next(iter(options))} must be"):
        KNeighborsClassifier(**options).fit(*table()[:2])


def test_bad_requests_name_their_cause():
    X, y, queries = table()
    with pytest.raises(NotFittedError):
        KNeighborsClassifier().kneighbors()
    model = KNeighborsClassifier(60).fit(X, y)
    with pytest.raises(ValueError, match="only 60 training rows"):
        model.kneighbors(queries, 61)
    with pytest.raises(ValueError, match="only 59 training rows"):
        model.kneighbors()
    with pytest.raises(InvalidParameterError, match="n_neighbors"):
        model.set_params(n_neighbors=-1).predict(queries)
    with pytest.raises(MemoryError, match="GB"):
        KNeighborsRegressor(10**6 - 1).fit(np.zeros((10**6, 1)), np.zeros(10**6)).kneighbors()


@pytest.mark.parametrize(
    ("weights", "message"),
    [(np.zeros_like, "add up to zero"), (np.sum, "shape"), (lambda d: d * np.nan, "NaN")],
)
def test_a_faulty_weights_function_is_reported(weights, message):
    X, y, queries = table()
    with pytest.raises(ValueError, match=message):
        KNeighborsRegressor(weights=weights).fit(X, y).predict(queries)
