"""LinearRegression and Ridge on ordinary data, and what all four squared-error models share."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model as oracle

from scratchml.backend import to_active, to_host
from scratchml.linear_model import ElasticNet, Lasso, LinearRegression, Ridge
from scratchml.numerics.gram import gram_by_blocks
from tests.helpers import peak_memory_below
from tests.reference.least_squares import gram_by_rows

pytestmark = pytest.mark.usefixtures("each_path")

MODELS = [LinearRegression, Ridge, Lasso, ElasticNet]
SEEDS = st.integers(0, 10**6)


def make_data(n, d, outputs=(), seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(2, 3, (n, d))
    return X, X @ rng.normal(size=(d, *outputs)) + rng.normal(5, 1, (n, *outputs))


def assert_same_fit(ours, theirs, X, tolerance=1e-9):
    for name in ("coef_", "intercept_"):
        assert np.shape(getattr(ours, name)) == np.shape(getattr(theirs, name))
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=tolerance, rtol=0)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=10 * tolerance, rtol=0, strict=True)


@pytest.mark.parametrize("offset", [0, 1e3])
def test_gram_matrix_matches_its_loop_version(offset):
    X, weights = make_data(300, 4)[0] + offset, np.arange(300) % 4 / 2
    gram = gram_by_blocks(to_active(X), None, to_active(weights))
    mean, matrix = gram_by_rows(X, weights)
    assert_allclose(to_host(gram.mean), mean, rtol=1e-13)
    assert_allclose(to_host(gram.matrix), matrix, atol=1e-10)


@pytest.mark.parametrize("model", [LinearRegression, Ridge])
@pytest.mark.parametrize("shape", [(60, 5), (12, 12), (8, 30), (1, 3)])
@pytest.mark.parametrize("outputs", [(), (1,), (3,)])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("weighted", [False, True])
def test_matches_the_oracle(model, shape, outputs, fit_intercept, weighted):
    X, y = make_data(*shape, outputs)
    weights = np.arange(1, len(X) + 1) % 4 * 0.7 if weighted else None
    ours = model(fit_intercept=fit_intercept).fit(X, y, weights)
    theirs = getattr(oracle, model.__name__)(fit_intercept=fit_intercept).fit(X, y, weights)
    assert_same_fit(ours, theirs, X)
    if model is LinearRegression and len(X) > 1:
        assert ours.rank_ == theirs.rank_
        assert_allclose(ours.singular_, theirs.singular_, atol=1e-9, strict=True)


def test_a_table_of_many_blocks_matches_the_oracle():
    X, y = make_data(20_000, 30)
    X += 50
    assert_same_fit(Ridge().fit(X, y), oracle.Ridge(solver="svd").fit(X, y), X)


@pytest.mark.parametrize("tol", [1e-2, 1e-6, 1e-9, 0])
def test_a_tolerance_that_is_given_drops_directions_as_the_oracle_does(tol):
    X, y = make_data(50, 3)
    X *= [1, 1e-3, 1e-7]
    ours, theirs = LinearRegression(tol=tol).fit(X, y), oracle.LinearRegression(tol=tol).fit(X, y)
    assert ours.rank_ == theirs.rank_
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-7)
    assert LinearRegression().fit(X, y).rank_ == 3


def test_weights_that_were_set_by_hand_predict():
    model = LinearRegression()
    model.coef_, model.intercept_ = [2, 3], 1
    assert model.predict([[1, 1]]).tolist() == [6]
    with pytest.raises(ValueError, match="3 features, but coef_ has 2"):
        model.predict([[1, 1, 1]])


def test_ridge_takes_one_alpha_per_output():
    X, y = make_data(40, 4, (3,))
    alphas = np.array([0.0, 2.0, 300.0])
    assert_same_fit(Ridge(alphas).fit(X, y), oracle.Ridge(alphas).fit(X, y), X)
    with pytest.raises(ValueError, match="2 penalties but y has 3"):
        Ridge([1, 2]).fit(X, y)


@pytest.mark.parametrize("solver", ["svd", "cholesky", "lsqr", "sparse_cg", "sag", "saga"])
def test_every_ridge_solver_gives_the_one_answer(solver):
    X, y = make_data(40, 4)
    assert_array_equal(Ridge(solver=solver).fit(X, y).coef_, Ridge().fit(X, y).coef_)


@pytest.mark.parametrize("outputs", [(), (2,)])
def test_positive_weights_match_the_oracle(outputs):
    X, y = make_data(50, 8, outputs)
    ours = LinearRegression(positive=True).fit(X, y)
    assert_same_fit(ours, oracle.LinearRegression(positive=True).fit(X, y), X)
    assert (ours.coef_ == 0).any()
    theirs = oracle.Ridge(20, positive=True, tol=1e-12).fit(X, y)
    assert_same_fit(Ridge(20, positive=True).fit(X, y), theirs, X, tolerance=1e-4)


@pytest.mark.parametrize("model", MODELS)
def test_the_form_of_the_input_does_not_matter(model):
    X, y = make_data(40, 3)
    X = np.clip(20 * X + 90, 0, 255).round()
    expected = model().fit(X, y).coef_
    frozen = X.copy()
    frozen.flags.writeable = False
    for form in (X.astype(np.uint8), X.tolist(), np.asfortranarray(X), pd.DataFrame(X), frozen):
        assert_allclose(model().fit(form, y).coef_, expected, rtol=1e-12)
    shuffled_index = pd.Series(y, index=np.arange(40)[::-1])
    assert_allclose(model().fit(X, shuffled_index).coef_, expected, rtol=1e-12)
    narrow = model().fit(X.astype(np.float32), y).coef_
    assert_allclose(narrow, expected.astype(np.float32), rtol=1e-6, strict=True)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("shape", [(40, 3), (10, 300)])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_fit_leaves_its_inputs_untouched(model, shape, fit_intercept):
    X, y = make_data(*shape)
    X[:, 1] = X[:, 0]
    arrays = [to_active(array.copy()) for array in (X, y, np.abs(y))]
    model(fit_intercept=fit_intercept).fit(*arrays).predict(arrays[0])
    for after, before in zip(arrays, (X, y, np.abs(y))):
        assert_array_equal(to_host(after), before)


@pytest.mark.parametrize("model", MODELS)
def test_a_failed_fit_leaves_the_earlier_model_whole(model):
    X, y = make_data(30, 3)
    fitted = model().fit(X, y)
    expected = fitted.predict(X)
    with pytest.raises(ValueError, match="NaN"):
        fitted.fit(X[:, :2], y * np.nan)
    assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(X), expected)


@pytest.mark.parametrize(
    "model", [Ridge(-1), Ridge([1, -1]), Ridge(solver="qr"), Lasso(-1), ElasticNet(l1_ratio=2)]
)
def test_a_bad_option_is_refused(model):
    with pytest.raises(ValueError, match="(alpha|solver|l1_ratio) must be"):
        model.fit(*make_data(10, 2))


def test_columns_in_a_new_order_are_refused():
    frame = pd.DataFrame({"rooms": [1.0, 2, 3, 5], "age": [40.0, 3, 17, 8]})
    model = LinearRegression().fit(frame, [5.0, 9, 11, 20])
    with pytest.raises(ValueError, match="order"):
        model.predict(frame[["age", "rooms"]])


@given(SEEDS, st.sampled_from(MODELS), st.sampled_from([(30, 4), (9, 14)]))
def test_whole_weights_act_as_repeated_rows(seed, model, shape):
    X, y = make_data(*shape, seed=seed)
    counts = np.random.default_rng(seed).permutation(len(X)) % 4
    repeated = model().fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_same_fit(model().fit(X, y, counts), repeated, X)


@given(SEEDS, st.sampled_from(MODELS), st.sampled_from([(30, 4), (9, 14), (20, 250)]))
def test_shifting_and_shuffling_rows_keeps_the_slopes(seed, model, shape):
    X, y = (array.round() for array in make_data(*shape, seed=seed))
    order = np.random.default_rng(seed).permutation(len(X))
    moved = model().fit(X[order] + 2.0**30, y[order] - 2.0**40)
    assert_allclose(moved.coef_, model().fit(X, y).coef_, atol=1e-9)


@given(SEEDS, st.integers(-130, 130))
def test_changing_the_unit_of_a_column_changes_only_its_slope(seed, power):
    X, y = make_data(30, 3, seed=seed)
    units = np.array([1, 10.0**power, 1])
    expected = LinearRegression().fit(X, y).coef_
    assert_allclose(LinearRegression().fit(X * units, y).coef_ * units, expected, atol=1e-11)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("each_path", ["auto"], indirect=True)
def test_wide_data_needs_no_feature_covariance(model):
    X, y = make_data(20, 10_000)
    with peak_memory_below(15):
        assert model().fit(X, y).score(X, y) > 0.9


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("each_path", ["auto"], indirect=True)
def test_a_tall_table_is_not_copied(model, on_cpu):
    X, y = make_data(50_000, 50)
    X += 100
    with peak_memory_below(8):
        assert model().fit(X, y).score(X, y) > 0.8


@pytest.mark.parametrize("model", MODELS)
def test_waits_for_the_device_do_not_grow_with_the_table(model, counting):
    X, y = map(to_active, make_data(3000, 60))
    with counting() as counts:
        model().fit(X, y)
    assert len(counts.syncs) <= 14
    assert not counts.uploads
