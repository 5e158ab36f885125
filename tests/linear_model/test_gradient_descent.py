import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression, Ridge

from scratchml.exceptions import ConvergenceWarning, DivergenceError
from scratchml.linear_model import GDRegressor, SoftmaxRegression
from tests.reference.descent import cross_entropy_gradient, gradient_descent, squared_error_gradient

RNG = np.random.default_rng(0)
X = RNG.normal(size=(50, 3))
TARGETS = X @ RNG.normal(size=(3, 3)) + RNG.normal(2, 1, (50, 3))
Y, LABELS = TARGETS[:, 0], TARGETS.argmax(axis=1)
ONE_HOT = np.eye(3)[LABELS]
both_models = pytest.mark.parametrize(
    ("Model", "y"), [(GDRegressor, Y), (SoftmaxRegression, LABELS)]
)


@pytest.mark.parametrize("batch_size", [None, 1, 16, 500])
@pytest.mark.parametrize("alpha", [0, 0.3])
@pytest.mark.parametrize(
    ("Model", "y", "gradient"),
    [
        (GDRegressor, TARGETS[:, :1], squared_error_gradient),
        (GDRegressor, TARGETS, squared_error_gradient),
        (SoftmaxRegression, ONE_HOT, cross_entropy_gradient),
    ],
)
def test_every_step_matches_the_loop(Model, y, gradient, alpha, batch_size):
    size, random = batch_size or 50, np.random.RandomState(7)
    orders = [random.permutation(50) for _ in range(3)]
    batches = [order[start : start + size] for order in orders for start in range(0, 50, size)]
    W, b = gradient_descent(X, y, gradient, batches, 0.05, alpha)

    model = Model(0.05, max_iter=3, tol=None, batch_size=batch_size, alpha=alpha, random_state=7)
    model.fit(X, y)
    assert_allclose(model.coef_, W, atol=1e-13, strict=True)
    assert_allclose(model.intercept_, b, atol=1e-13, strict=True)
    assert model.n_iter_ == len(model.loss_curve_) == 3


def test_regression_reaches_the_ridge_solution_and_spares_the_intercept():
    model, exact = GDRegressor(alpha=0.4, tol=1e-10).fit(X, Y), Ridge(alpha=0.4 * 50 / 2).fit(X, Y)
    assert_allclose(model.coef_, exact.coef_, atol=1e-9, strict=True)
    assert_allclose(model.predict(X), exact.predict(X), atol=1e-8, strict=True)
    objective = np.mean((exact.predict(X) - Y) ** 2) + 0.2 * exact.coef_ @ exact.coef_
    assert_allclose([model.loss_curve_[0], model.loss_], [np.mean(Y**2), objective])


def test_softmax_reaches_the_optimum_of_logistic_regression():
    model = SoftmaxRegression(1.0, alpha=0.1, tol=1e-8).fit(X, LABELS)
    exact = LogisticRegression(C=1 / (0.1 * 50), tol=1e-10).fit(X, LABELS)
    assert_allclose(model.predict_proba(X), exact.predict_proba(X), atol=1e-6)
    assert_allclose(model.predict_log_proba(X), exact.predict_log_proba(X), atol=1e-5)
    assert_allclose(model.loss_curve_[0], np.log(3))
    assert (np.diff(model.loss_curve_) <= 1e-15).all()


def test_it_stops_at_the_first_epoch_whose_gradient_is_within_tol():
    def steepest(model):
        return np.abs(2 / 50 * (model.predict(X) - Y) @ np.c_[X, np.ones(50)]).max()

    model = GDRegressor().fit(X, Y)
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        earlier = GDRegressor(max_iter=model.n_iter_ - 1).fit(X, Y)
    assert steepest(model) <= 1e-4 < steepest(earlier)


def test_one_hot_rows_and_labels_of_any_kind_give_one_model():
    names = np.array(["ash", "elm", "oak"])
    by_rows = SoftmaxRegression(max_iter=20, tol=0).fit(X, ONE_HOT.astype(int).tolist())
    by_name = SoftmaxRegression(max_iter=20, tol=0)
    by_name.fit(X, pd.Series(names[LABELS], index=RNG.permutation(50)))
    assert_array_equal(by_name.coef_, by_rows.coef_)
    assert_array_equal(by_name.predict(X), names[by_rows.predict(X)])
    assert by_rows.score(X, ONE_HOT) == by_rows.score(X, LABELS) == by_name.score(X, names[LABELS])


@pytest.mark.parametrize("row", [[1, 1, 0], [0, 0, 0], [2, -1, 0]])
def test_rows_that_are_not_one_hot_are_refused(row):
    with pytest.raises(ValueError, match="row 49 is not one-hot"):
        SoftmaxRegression().fit(X, np.vstack([ONE_HOT[:-1], row]))


def test_two_classes_have_one_decision_score():
    model = SoftmaxRegression(max_iter=20, tol=0).fit(X, LABELS == 1)
    assert_allclose(1 / (1 + np.exp(-model.decision_function(X))), model.predict_proba(X)[:, 1])


@pytest.mark.parametrize("batch_size", [None, 10])
@pytest.mark.parametrize(
    ("scale", "rate", "advice"), [(1, 5, "too long: lower learning_rate"), (1e3, 0.1, "scale the")]
)
def test_divergence_names_the_step_and_the_cure(scale, rate, advice, batch_size):
    model = GDRegressor(rate, batch_size=batch_size, random_state=0)
    with pytest.raises(DivergenceError, match=rf"step \d+.*{advice}") as caught:
        model.fit(X * scale, Y)
    curve = pickle.loads(pickle.dumps(caught.value)).loss_curve
    assert_allclose(curve[0], np.mean(Y**2))
    assert curve[-1] > 1e12 * curve[0]


def test_the_slowest_divergence_is_told_from_the_slowest_convergence():
    x, y = [[-1.0], [1.0]], [1.0, 3.0]  # the error is multiplied by 1 − 2·rate in each step
    with pytest.raises(DivergenceError, match="step 50"):
        GDRegressor(1.0001, max_iter=50).fit(x, y)
    with pytest.warns(ConvergenceWarning):
        GDRegressor(0.9999, max_iter=50).fit(x, y)


@pytest.mark.parametrize(
    ("model", "x", "y"),
    [
        (GDRegressor(), X, Y * 1e200),
        (GDRegressor(), X * 1e200, Y),
        (SoftmaxRegression(), X * 1e200, LABELS),
        (SoftmaxRegression(alpha=30), X, LABELS),
    ],
)
def test_overflow_and_an_overshooting_penalty_are_divergence(model, x, y):
    with pytest.raises(DivergenceError):
        model.fit(x, y)


def test_a_loss_that_climbs_and_recovers_is_fine():
    x = [[1, 2, 1], [1, 3, 2], [1, 3, 4], [1, 5, 5], [1, 7, 5], [1, 2, 5], [1, 6, 6], [1, 7, 7]]
    y = np.eye(3)[[2, 2, 2, 1, 1, 1, 0, 0]]
    model = SoftmaxRegression(1.5, max_iter=1000, tol=None).fit(x, y)
    assert max(model.loss_curve_) > 10 * model.loss_curve_[0]
    assert model.score(x, y) == 1


def test_a_bouncing_loss_warns_and_says_to_scale():
    with pytest.warns(ConvergenceWarning, match="bounces.*scale the features"):
        model = SoftmaxRegression(max_iter=50).fit(X * 1e4, LABELS)
    assert_allclose(model.predict_proba(X * 1e9).sum(axis=1), 1)


def test_rounding_at_the_minimum_and_zero_targets_are_not_divergence():
    assert GDRegressor(0.3, max_iter=300, tol=None).fit(X, X.sum(axis=1)).loss_ < 1e-28
    assert GDRegressor().fit(X, np.zeros(50)).loss_curve_ == [0]


def test_a_diverging_fit_leaves_the_earlier_model_whole():
    model = GDRegressor().fit(X, Y)
    before = model.predict(X)
    with pytest.raises(DivergenceError):
        model.fit(X[:, :2] * 1e3, Y)
    assert_array_equal(model.predict(X), before)


@both_models
def test_narrow_and_read_only_input_gives_the_same_model(Model, y):
    pixels = (np.abs(X) * 80).astype(np.uint8, order="F")
    pixels.setflags(write=False)
    model = Model(1e-6, max_iter=5, tol=None)
    assert_array_equal(model.fit(pixels, y).coef_, model.fit(pixels.tolist(), y).coef_)


@both_models
@given(st.permutations(range(50)))
def test_the_order_of_the_rows_does_not_matter_to_a_full_batch(Model, y, order):
    model = Model(max_iter=4, tol=None)
    assert_allclose(model.fit(X[order], y[order]).coef_, model.fit(X, y).coef_, atol=1e-14)


@both_models
@pytest.mark.parametrize("batch_size", [None, 5])
def test_an_epoch_waits_once_and_uploads_only_its_order(Model, y, batch_size, counting):
    def counted(epochs):
        with counting() as counts:
            Model(0.01, max_iter=epochs, tol=None, batch_size=batch_size).fit(X, y)
        return np.array([len(counts.syncs), len(counts.uploads)])

    assert_array_equal(counted(7) - counted(2), [5, 5 if batch_size else 0])


@pytest.mark.parametrize("batch_size", [None, 5])
def test_on_a_device_float32_stays_and_a_softmax_step_is_few_launches(batch_size, counting):
    def launches(epochs):
        with counting() as counts:
            model.set_params(max_iter=epochs).fit(np.float32(X), LABELS)
        return counts.launches

    model = SoftmaxRegression(tol=None, batch_size=batch_size, random_state=0)
    per_epoch = (launches(7) - launches(2)) / 5
    assert per_epoch <= (13 + 16 * 10 if batch_size else 15)
    narrow = model.coef_
    assert_array_equal(narrow, np.float32(narrow))
    assert_allclose(narrow, model.fit(X, LABELS).coef_, atol=1e-6)
