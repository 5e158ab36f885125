"""Linear and poly kernels whose values are too large for float64: the road through primal.py."""

import pickle
from decimal import Decimal, localcontext

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scratchml.exceptions import ConvergenceWarning
from scratchml.svm import SVC, SVR

pytestmark = pytest.mark.filterwarnings("error::scratchml.exceptions.ConvergenceWarning")

POLY = {"kernel": "poly"}
CASES = {
    "seconds": ([1e7, 1, 1], [1.6e9, 0, 0], {"kernel": "linear"}),
    "nanoseconds": ([1, 1, 1e16], [0, 0, 1.6e18], {"kernel": "linear"}),
    "all sizes": ([1e-3, 1e11, 50], 0, {"kernel": "linear"}),
    "huge C": (1, 0, {"kernel": "linear", "C": 1e15}),
    "poly at 1e3": (1, 1e3, POLY),
    "poly at 1e7": (1, 1e7, POLY),
    "poly with coef0": (1, 1e4, POLY | {"coef0": 1.0, "degree": 2}),
    "poly on unscaled columns": ([1, 30, 2e3], [3, 90, 6e3], POLY | {"gamma": "auto"}),
}


def table(n_rows=40, n_features=3):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_features))
    return X, X[:, :3].sum(axis=1) + rng.normal(size=n_rows)


def exact_optimum(model, X, target):
    """β and f(X) in 200 digits, given only which of the model's β are at 0, at ±C or between."""
    exactly = np.vectorize(Decimal, otypes=[object])
    with localcontext(prec=200):
        K = exactly(X) @ exactly(X).T
        if model.kernel == "poly":
            K = (Decimal(model._gamma) * K + Decimal(model.coef0)) ** model.degree
        beta = np.zeros(len(X))
        beta[model.support_] = model.dual_coef_[0]
        free = np.flatnonzero((beta != 0) & (abs(beta) < model.C))
        beta[free] = 0
        beta = exactly(beta)

        # f = target on the free rows and Σβ = 0, by Gauss-Jordan elimination.
        system = exactly(np.ones((len(free) + 1, len(free) + 2)))
        system[:-1, :-2], system[-1, -2] = K[np.ix_(free, free)], Decimal(0)
        system[:, -1] = [*(exactly(target) - K @ beta)[free], -beta.sum()]
        for k in range(len(system)):
            best = k + abs(system[k:, k]).argmax()
            system[[k, best]] = system[[best, k]]
            pivot = system[k] / system[k, k]
            system -= system[:, k, None] * pivot
            system[k] = pivot
        beta[free] = system[:-1, -1]
        return beta.astype(float), (K @ beta + system[-1, -1]).astype(float)


@pytest.mark.parametrize("case", CASES)
def test_svc_is_the_exact_optimum(case):
    (scale, shift, options), (X, y) = CASES[case], table()
    X, y = X * scale + shift, np.sign(y)
    model = SVC(**options).fit(X, y)
    beta, f = exact_optimum(model, X, y)
    assert 0 <= (y * beta).min() <= (y * beta).max() <= model.C
    assert (y * f)[y * beta < model.C].min() > 1 - 1e-9
    assert (y * f)[beta != 0].max() < 1 + 1e-9
    assert_allclose(model.decision_function(X), f, atol=1e-4, rtol=1e-4)
    assert_allclose(model.dual_coef_[0], beta[model.support_], atol=1e-4 * abs(beta).max())


@pytest.mark.parametrize("case", CASES)
def test_svr_is_the_exact_optimum(case):
    (scale, shift, options), (X, y) = CASES[case], table()
    X = X * scale + shift
    model = SVR(**options).fit(X, y)
    side = np.sign(y - model.predict(X))
    beta, f = exact_optimum(model, X, y - 0.1 * side)
    assert 0 <= (side * beta).min() <= (side * beta).max() <= model.C
    assert abs(y - f)[abs(beta) < model.C].max() < 0.1 + 1e-9
    assert (side * (y - f))[beta != 0].min() > 0.1 - 1e-9
    assert_allclose(pickle.loads(pickle.dumps(model)).predict(X), f, atol=1e-4)


@pytest.mark.parametrize("shape", [(60, 3), (700, 3), (12, 30)], ids=str)
def test_many_classes_and_weights_with_a_timestamp(shape):
    X, y = table(*shape)
    y, weights = y.argsort().argsort() * 4 // len(y), np.arange(len(y)) % 5
    mild, wild = X.copy(), X.copy()
    mild[:, 0], wild[:, 0] = 3e3 * X[:, 0], 1.6e9 + 1e8 * X[:, 0]  # both all but unpenalised
    model = SVC(kernel="linear", tol=1e-4, class_weight={1: 0})
    expected = model.fit(mild, y, weights).predict(mild)
    assert_array_equal(model.fit(wild, y, weights).predict(wild), expected)


@pytest.mark.parametrize("n_features", [3, 60])
def test_a_few_dates_with_most_rows_on_one_of_them(n_features):
    X, y = table(40, n_features)
    mild, wild, date = X.copy(), X.copy(), (X[:, 0] / 2).round()
    mild[:, 0], wild[:, 0] = 1e3 * date, 1.6e18 + 1e16 * date
    expected = SVR(kernel="linear", tol=1e-5).fit(mild, y).predict(mild)
    assert_allclose(SVR(kernel="linear").fit(wild, y).predict(wild), expected, atol=1e-3)


def test_start_end_and_duration_in_nanoseconds():
    X, y = table()
    start, duration = 1.6e18 + 1e16 * X[:, 0], 1e13 * X[:, 1]
    plain = np.column_stack([start, duration, X[:, 2]])
    redundant = np.column_stack([plain, start + duration, start])
    expected = SVR(kernel="linear").fit(plain, y).predict(plain)
    assert_allclose(SVR(kernel="linear").fit(redundant, y).predict(redundant), expected, atol=1e-6)


@pytest.mark.parametrize("sentinel", [1e9, 1e14])
def test_a_row_of_sentinels_on_the_wrong_side_only_turns_w_away_from_it(sentinel):
    X, y = table()
    y[0], fits = -1, []
    for X[0] in (1e4, sentinel):
        fits.append(SVC(kernel="linear", tol=1e-5).fit(X, y > 0).coef_)
    assert_allclose(*fits, atol=2e-3)


def test_max_iter_still_warns():
    X, y = table()
    with pytest.warns(ConvergenceWarning, match="max_iter=5"):
        SVR(kernel="linear", max_iter=5).fit(X * [1e9, 1, 1], y)


@pytest.mark.parametrize(
    ("n_features", "shift", "options"),
    [(3, 1e8, {"coef0": 1.0}), (3, 1e4, {"coef0": -1.0}), (30, 1e8, {"degree": 6})],
)
def test_a_poly_fit_that_float64_cannot_hold_is_refused(n_features, shift, options):
    X, y = table(80, n_features)
    with pytest.raises(ValueError, match="StandardScaler"):
        SVR(kernel="poly", **options).fit(X + shift, y)


def test_poly_has_no_coef_even_when_it_holds_weights():
    X, y = table()
    assert not hasattr(SVR(kernel="poly").fit(X + 1e3, y), "coef_")
