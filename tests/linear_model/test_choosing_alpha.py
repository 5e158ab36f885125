"""RidgeCV, LassoCV and ElasticNetCV."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model as oracle

from scratchml import linear_model
from scratchml.linear_model import LassoCV, Ridge, RidgeCV
from scratchml.linear_model.lasso.coordinate_descent import Penalty
from scratchml.linear_model.lasso.path import regularization_path
from scratchml.linear_model.lasso.solving import solve_elastic_net


def make_data(n, d, outputs=()):
    rng = np.random.default_rng(0)
    X = rng.normal(2, 1, (n, d))
    return X, X[:, :3] @ rng.normal(size=(3, *outputs)) + rng.normal(5, 1, (n, *outputs))


def assert_matches(name, options, data, attributes, **tight):
    ours = getattr(linear_model, name)(**options).fit(*data)
    theirs = getattr(oracle, name)(**options, **tight).fit(*data)
    for attribute in ["alpha_", "coef_", "intercept_", *attributes]:
        assert np.shape(getattr(ours, attribute)) == np.shape(getattr(theirs, attribute))
        assert_allclose(getattr(ours, attribute), getattr(theirs, attribute), atol=1e-7)


@pytest.mark.parametrize("shape", [(40, 5, ()), (12, 30, ()), (40, 5, (2,))])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"fit_intercept": False}, {"scoring": "r2"}, {"alpha_per_target": True}]
)
def test_leave_one_out_matches_the_oracle(shape, weighted, options):
    data = *make_data(*shape), 0.5 + np.arange(shape[0]) % 3 if weighted else None
    options = options | {"alphas": np.logspace(-2, 2, 9), "store_cv_results": True}
    assert_matches("RidgeCV", options, data, ["best_score_", "cv_results_"])


@pytest.mark.parametrize("d", [4, 30])
def test_leave_one_out_is_leaving_each_row_out(d):
    X, y = make_data(12, d)
    X = X * 10.0 ** (np.arange(d) % 4) + 1e5
    fits = [Ridge(1e-6).fit(np.delete(X, i, 0), np.delete(y, i)) for i in range(12)]
    errors = [fit.predict(X)[i] - y[i] for i, fit in enumerate(fits)]
    found = RidgeCV([1e-6], store_cv_results=True).fit(X, y).cv_results_
    assert_allclose(found[:, 0], np.square(errors), rtol=1e-6)


def test_ridge_with_folds_matches_the_oracle():
    assert_matches("RidgeCV", {"cv": 3}, make_data(40, 5), ["best_score_"])


@pytest.mark.parametrize(
    ("name", "options", "weighted"),
    [
        ("LassoCV", {"alphas": 12}, False),
        ("LassoCV", {"alphas": 6, "positive": True, "cv": 3}, True),
        ("LassoCV", {"alphas": [0.1, 1, 0.01], "fit_intercept": False}, False),
        ("ElasticNetCV", {"alphas": 6, "l1_ratio": [0.2, 1], "eps": 0.01}, True),
    ],
)
def test_the_path_matches_the_oracle(name, options, weighted, each_path):
    data = *make_data(50, 8), 0.5 + np.arange(50) % 3 if weighted else None
    assert_matches(name, options, data, ["alphas_", "mse_path_"], tol=1e-13, max_iter=10**5)


@pytest.mark.parametrize(
    "model", [RidgeCV([0, 1]), RidgeCV([]), LassoCV(alphas=0), LassoCV(alphas=[-1.0])]
)
def test_bad_alphas_are_refused(model):
    with pytest.raises(ValueError, match="alphas"):
        model.fit(*make_data(20, 3))


@pytest.mark.parametrize("ratio", [1, 0.5])
@pytest.mark.parametrize("positive", [False, True])
def test_each_point_of_the_path_is_the_fit_for_its_penalty(ratio, positive):
    X, y = make_data(40, 6)
    X, y = (X - 2) * [1, 10, 0.1, 1, 1, 100], y - y.mean()
    penalties = [Penalty.of(strength, ratio, positive) for strength in np.geomspace(500, 0.01, 60)]
    alone = [solve_elastic_net(X, y, penalty).w for penalty in penalties]
    assert_allclose(regularization_path(X, y, penalties, False, 1000), alone, atol=1e-9)
