"""GaussianMixture, and the EM beneath it."""

from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn import mixture as oracle

from scratchml.backend import to_active
from scratchml.datasets import load_iris
from scratchml.exceptions import ConvergenceWarning
from scratchml.mixture import GaussianMixture
from scratchml.mixture.em import em, m_step
from scratchml.paths import use_path

X = load_iris().data + np.random.default_rng(0).normal(0, 0.01, (150, 4))  # so that nothing ties
KINDS = ["full", "tied", "diag", "spherical"]
FITTED = "weights_ means_ covariances_ precisions_ precisions_cholesky_ lower_bound_ n_iter_"


def assert_matches(**options):
    ours = GaussianMixture(3, random_state=1, **options).fit(X)
    theirs = oracle.GaussianMixture(3, random_state=1, **options).fit(X)
    for name in FITTED.split():
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-7, strict=True)
    for method in ("predict", "predict_proba", "score_samples", "score", "bic", "aic"):
        assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-7)
    for found, expected in zip(ours.sample(20), theirs.sample(20)):
        assert_allclose(found, expected, atol=1e-6)
    return theirs


@pytest.mark.parametrize("kind", KINDS)
def test_each_covariance_type_matches_the_oracle(kind, each_path):
    fit = assert_matches(covariance_type=kind)
    start = {"means_init": X[::50], "weights_init": [0.2, 0.3, 0.5]}
    assert_matches(covariance_type=kind, precisions_init=fit.precisions_, **start)


@pytest.mark.parametrize("init", ["k-means++", "random", "random_from_data"])
def test_each_start_is_the_oracles(init):
    assert_matches(init_params=init, n_init=3)


@pytest.mark.parametrize("kind", KINDS)
def test_no_round_lowers_the_likelihood(kind):
    table, guess = to_active(X), to_active(np.eye(3)[np.arange(150) % 3].T)
    rounds = islice(em(table, m_step(table, guess, kind, 0), kind, 0), 15)
    assert np.diff([state.log_likelihood for state in rounds]).min() > -1e-12


def test_a_sparse_table_gives_the_same_mixture():
    model = GaussianMixture(3, random_state=0)
    assert_allclose(
        model.fit(csr_array(X)).predict_proba(csr_array(X)), model.fit(X).predict_proba(X)
    )


def test_warm_starts_go_on_and_stopping_short_warns():
    model = GaussianMixture(3, max_iter=2, tol=0, warm_start=True, random_state=0)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model.fit(X).fit(X)
        whole = GaussianMixture(3, max_iter=4, tol=0, random_state=0).fit(X)
    assert_allclose(model.means_, whole.means_)
    assert not model.converged_


@pytest.mark.parametrize("kind", KINDS)
def test_an_offset_changes_nothing(kind):
    model = GaussianMixture(3, covariance_type=kind, random_state=0)
    assert_array_equal(model.fit_predict(X + 1.7e9), model.fit_predict(X))


@pytest.mark.parametrize("kind", ["full", "diag"])
def test_narrow_components_far_apart_keep_their_variances(kind, each_path):
    table = np.vstack([X, X + 1e7])
    model = GaussianMixture(2, covariance_type=kind, reg_covar=0, random_state=0).fit(table)
    expected = np.cov(X.T, bias=True) if kind == "full" else X.var(axis=0)
    assert_allclose(model.covariances_, [expected, expected], rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_components": 151}, "150 sample"),
        ({"means_init": [[0, 0]]}, r"shape \(1, 4\)"),
        ({"weights_init": [2]}, "add up to 1"),
        ({"precisions_init": [-np.eye(4)]}, "positive definite"),
        ({"reg_covar": 0}, "reg_covar"),
        ({"reg_covar": 0, "covariance_type": "diag"}, "reg_covar"),
    ],
)
def test_what_cannot_be_fitted_is_named(options, message, each_path):
    with pytest.raises(ValueError, match=message):
        GaussianMixture(**options).fit(X * [1, 1, 1, 0])


@pytest.mark.parametrize("kind", ["full", "tied"])
def test_many_features_give_the_same_mixture_on_both_paths(kind):
    X = np.random.default_rng(0).normal(size=(600, 130)) + np.arange(600)[:, None] % 2
    fits = []
    for path in "plain", "fast":
        with use_path(path):
            fits.append(GaussianMixture(2, covariance_type=kind, random_state=0).fit(X))
    for name in "means_", "covariances_", "precisions_cholesky_", "lower_bounds_":
        assert_allclose(*(getattr(fit, name) for fit in fits), atol=1e-9)
