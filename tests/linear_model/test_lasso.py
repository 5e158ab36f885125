"""Lasso, ElasticNet and the L1 solver beneath them."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model as oracle

from scratchml.backend import to_active
from scratchml.exceptions import ConvergenceWarning
from scratchml.linear_model import ElasticNet, Lasso, LinearRegression
from scratchml.linear_model.lasso.coordinate_descent import Penalty, coordinate_descent
from scratchml.linear_model.lasso.solving import minimise_l1_quadratic

pytestmark = [
    pytest.mark.usefixtures("each_path"),
    pytest.mark.filterwarnings("error::scratchml.exceptions.ConvergenceWarning"),
]


def make_data(n, d, outputs=(), correlation=0.5, seed=0):
    rng = np.random.default_rng(seed)
    X = 1 + rng.normal(size=(n, d)) + correlation * rng.normal(size=(n, 1))
    return X, X[:, :5] @ rng.normal(0, 2, (min(d, 5), *outputs)) + rng.normal(size=(n, *outputs))


def objective(model, X, y):
    w, share = model.coef_, model.l1_ratio
    penalty = share * np.abs(w).sum() + (1 - share) * (w @ w) / 2
    return ((model.predict(X) - y) ** 2).mean() / 2 + model.alpha * penalty


def assert_optimal(model, X, y):
    """The KKT conditions: a correlation equals the L1 penalty if in use, or else is within it."""
    w, l1 = model.coef_, model.alpha * model.l1_ratio
    c = (X - X.mean(axis=0)).T @ (y - model.predict(X)) / len(y) - (model.alpha - l1) * w
    assert_allclose(c[w != 0], l1 * np.sign(w[w != 0]), rtol=1e-5)
    assert np.abs(c).max() <= l1 * (1 + 1e-5)


@pytest.mark.parametrize("shape", [(60, 8), (15, 40), (40, 320)])
@pytest.mark.parametrize("l1_ratio", [1.0, 0.4])
@pytest.mark.parametrize("options", [{}, {"fit_intercept": False}, {"positive": True}])
@pytest.mark.parametrize("weighted", [False, True])
def test_matches_the_oracle_at_a_tight_tolerance(shape, l1_ratio, options, weighted):
    X, y = make_data(*shape)
    weights = np.arange(len(X)) % 4 * 0.7 if weighted else None
    ours = ElasticNet(0.2, l1_ratio=l1_ratio, **options).fit(X, y, weights)
    theirs = oracle.ElasticNet(0.2, l1_ratio=l1_ratio, tol=1e-13, max_iter=10**5, **options)
    theirs.fit(X, y, weights)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-8)
    assert_array_equal(ours.coef_ == 0, theirs.coef_ == 0)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-8)
    assert 0 <= ours.dual_gap_ < 1e-9


@pytest.mark.parametrize("d", [6, 230])
@pytest.mark.parametrize("outputs", [(), (1,), (3,)])
def test_attributes_have_the_oracles_shapes(d, outputs):
    X, y = make_data(40, d, outputs)
    ours, theirs = Lasso(0.3).fit(X, y), oracle.Lasso(0.3, tol=1e-13, max_iter=10**5).fit(X, y)
    for name in ("coef_", "intercept_", "dual_gap_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-8, strict=True)
    assert type(ours.n_iter_) is type(theirs.n_iter_)
    assert ours.predict(X).shape == theirs.predict(X).shape


@pytest.mark.filterwarnings("ignore:Objective did not converge")
def test_each_sweep_is_the_oracles():
    X, y = make_data(40, 7, correlation=2)
    states = coordinate_descent(to_active(X), to_active(y), Penalty(40 * 0.01))
    assert not next(states).w.any()
    for sweeps, (w, residual) in zip([1, 2, 3], states):
        theirs = oracle.Lasso(0.01, fit_intercept=False, max_iter=sweeps).fit(X, y)
        assert_allclose(w, theirs.coef_, atol=1e-12)
        assert_allclose(residual, y - X @ w, atol=1e-12)


@pytest.mark.parametrize("shape", [(100, 30), (30, 400), (430, 410)])
@pytest.mark.parametrize("alpha", [1e-4, 0.05])
@pytest.mark.parametrize("each_path", ["auto"], indirect=True)
def test_ends_at_least_as_low_as_the_oracle_on_correlated_columns(shape, alpha):
    X, y = make_data(*shape, correlation=10)
    with warnings.catch_warnings(action="ignore"):
        theirs = oracle.Lasso(alpha).fit(X, y)
    ours = Lasso(alpha).fit(X, y)
    assert objective(ours, X, y) <= objective(theirs, X, y)
    assert_optimal(ours, X, y)


@given(
    st.integers(0, 10**6),
    st.integers(3, 40),
    st.sampled_from([4, 30, 240]),
    st.sampled_from([1e-4, 0.01, 0.3]),
    st.sampled_from([0.1, 1.0]),
)
def test_is_optimal_with_repeated_dummy_and_unscaled_columns(seed, n, d, alpha, l1_ratio):
    X, y = make_data(n, d, correlation=3, seed=seed)
    X = np.column_stack([X * 10.0 ** (np.arange(d) % 4 - 1), X[:, :2], np.eye(3)[np.arange(n) % 3]])
    assert_optimal(ElasticNet(alpha, l1_ratio=l1_ratio).fit(X, y), X, y)


@pytest.mark.parametrize("options", [{}, {"positive": True}])
@pytest.mark.parametrize("each_path", ["auto"], indirect=True)
def test_more_columns_in_use_than_rows_matches_the_oracle(options):
    X, y = make_data(30, 1500, correlation=0)
    ours = ElasticNet(0.2, l1_ratio=0.02, **options).fit(X, y)
    theirs = oracle.ElasticNet(0.2, l1_ratio=0.02, tol=1e-12, max_iter=10**5, **options).fit(X, y)
    assert np.count_nonzero(ours.coef_) > 300
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-9)


@pytest.mark.parametrize("alpha", [0.3, 1.0, 1e3])
@pytest.mark.parametrize("positive", [False, True])
def test_zero_weights_print_with_the_oracles_signs(alpha, positive):
    X, y = make_data(80, 12)
    theirs = oracle.Lasso(alpha, positive=positive, tol=1e-10).fit(X, y)
    ours = Lasso(alpha, positive=positive).fit(X, y)
    assert str(ours.coef_.round(3)) == str(theirs.coef_.round(3))


def test_a_strong_penalty_leaves_only_the_mean():
    X, y = make_data(30, 4)
    model = Lasso(1e3).fit(X, y)
    assert_array_equal(np.signbit(model.coef_) | (model.coef_ != 0), False)
    assert_allclose(model.intercept_, y.mean())


def test_without_an_l1_part_it_is_ridge_or_least_squares():
    X, y = make_data(30, 4)
    ridge = oracle.Ridge(30 * 0.2).fit(X, y)
    assert_allclose(ElasticNet(0.2, l1_ratio=0).fit(X, y).coef_, ridge.coef_)
    assert_allclose(Lasso(0).fit(X, y).coef_, LinearRegression().fit(X, y).coef_)


@pytest.mark.parametrize("d", [100, 400])
def test_stopping_short_warns_and_bounds_the_shortfall(d):
    X, y = make_data(60, d, correlation=3)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        short = Lasso(0.001, max_iter=1).fit(X, y)
    shortfall = objective(short, X, y) - objective(Lasso(0.001).fit(X, y), X, y)
    assert short.n_iter_ == 1
    assert 0 < shortfall <= short.dual_gap_


@pytest.mark.parametrize("d", [80, 400])
def test_a_warm_start_reaches_the_same_answer_sooner(d):
    X, y = make_data(60, d)
    model = Lasso(0.0201, warm_start=True).fit(X, y)
    earlier, saved = model.coef_, model.coef_.copy()
    cold = Lasso(0.02).fit(X, y)
    assert_allclose(model.set_params(alpha=0.02).fit(X, y).coef_, cold.coef_, atol=1e-9)
    assert model.n_iter_ < cold.n_iter_
    assert_array_equal(earlier, saved)


def test_the_solver_spares_a_coordinate_whose_penalty_is_zero():
    H, c = np.array([[2.0, 1.0], [1.0, 2.0]]), np.array([-1.0, 0.5])
    solution = minimise_l1_quadratic(H, c, np.array([0.0, 5.0]), start=np.array([3.0, 3.0]))
    assert_allclose(solution.w, [-0.5, 0])


def test_a_wide_fit_waits_a_few_times(counting):
    X, y = map(to_active, make_data(60, 1000))
    with counting() as counts:
        Lasso(0.05).fit(X, y)
    assert len(counts.syncs) <= 10
