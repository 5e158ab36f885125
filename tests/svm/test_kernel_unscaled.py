"""Linear and poly kernels on unscaled data: the optimum, or an error that names the column."""

from decimal import Decimal, localcontext

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from scratchml.datasets import load_breast_cancer, load_wine
from scratchml.svm import SVC, SVR
from scratchml.svm.format_1 import poly_features
from tests.svm.test_kernel_hard_inputs import assert_optimal

pytestmark = pytest.mark.filterwarnings("error::scratchml.exceptions.ConvergenceWarning")

LINEAR, POLY = {"kernel": "linear"}, {"kernel": "poly"}
SOLVED = {
    "prices": ([1, 1e5, 1e-2], [0, 1e6, 0], LINEAR),
    "seconds within an hour": ([1e3, 1, 1], [1.6e9, 0, 0], LINEAR),
    "large C": (1, 0, LINEAR | {"C": 1e9}),
    "poly at 30": (1, 30, POLY),
}
REFUSED = {
    "seconds": ([1, 1e7, 1], [0, 1.6e9, 0], LINEAR),
    "nanoseconds": ([1, 1e16, 1], [0, 1.6e18, 0], LINEAR),
    "huge C": ([1, 3, 1], 0, LINEAR | {"C": 1e15}),
    "poly at 1e4": (1, [1e4, 2e4, 1e4], POLY | {"gamma": 1.0}),
    "poly on unscaled columns": ([1, 2e3, 30], [3, 6e3, 90], POLY | {"gamma": "auto"}),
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


@pytest.mark.parametrize("case", SOLVED)
def test_svc_is_the_exact_optimum(case, each_path):
    (scale, shift, options), (X, y) = SOLVED[case], table()
    X, y = X * scale + shift, np.sign(y)
    model = SVC(**options).fit(X, y)
    beta, f = exact_optimum(model, X, y)
    assert 0 <= (y * beta).min() <= (y * beta).max() <= model.C
    assert (y * f)[y * beta < model.C].min() > 1 - 1e-9
    assert (y * f)[beta != 0].max() < 1 + 1e-9
    assert_allclose(model.decision_function(X), f, atol=1e-4, rtol=1e-4)
    assert_allclose(model.dual_coef_[0], beta[model.support_], atol=1e-4 * abs(beta).max())


@pytest.mark.parametrize("case", SOLVED)
def test_svr_is_the_exact_optimum(case, each_path):
    (scale, shift, options), (X, y) = SOLVED[case], table()
    X = X * scale + shift
    model = SVR(**options).fit(X, y)
    side = np.sign(y - model.predict(X))
    beta, f = exact_optimum(model, X, y - 0.1 * side)
    assert 0 <= (side * beta).min() <= (side * beta).max() <= model.C
    assert abs(y - f)[abs(beta) < model.C].max() < 0.1 + 1e-9
    assert (side * (y - f))[beta != 0].min() > 0.1 - 1e-9
    assert_allclose(model.predict(X), f, atol=1e-4)


@pytest.mark.parametrize("model", [SVC, SVR])
@pytest.mark.parametrize("case", REFUSED)
def test_what_float64_cannot_hold_is_refused_by_column(case, model, each_path):
    (scale, shift, options), (X, y) = REFUSED[case], table()
    frame = pd.DataFrame(X * scale + shift, columns=["age", "when", "size"])
    with pytest.raises(ValueError, match="column 'when'.*StandardScaler, or lower C"):
        model(**options).fit(frame, np.sign(y) if model is SVC else y)


@pytest.mark.parametrize("unit", [30, 1e3, 1e5, 86400e3, 1e12])
def test_classes_that_tie_on_a_huge_column_get_the_right_scores_or_an_error(unit, each_path):
    t, y = np.repeat([0, 1, 1, 2, 3, 30], 8), np.repeat([0, 1], [16, 32])
    other = np.random.RandomState(0).randn(48) + (y - 0.5) * (t == 1)
    X = np.column_stack([1.7e12 + unit * t, other])
    try:
        scores = SVC(kernel="linear").fit(X, y).decision_function(X)
    except ValueError as error:
        assert unit > 1e5 and "column 0" in str(error)
    else:
        assert_allclose(scores[[0, 24, 47]], [-1.78, 4.0, 77.98], rtol=0.01)


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_a_lessons_raw_table_takes_few_steps(load):
    X, y = load(return_X_y=True)
    assert_optimal(SVC(kernel="linear", max_iter=10_000).fit(X, y == 1), X, y == 1)


def test_a_poly_model_that_was_saved_as_weights_still_predicts():
    X, y = table()
    model = SVR(kernel="poly", gamma=1.0).fit(X, y)
    expected, axes = model.predict(X), np.eye(4, 3)
    model._weights = model.dual_coef_ @ poly_features(model.support_vectors_, axes, degree=3)
    model._poly_axes, model.dual_coef_ = axes, 0 * model.dual_coef_
    assert_allclose(model.predict(X), expected, atol=1e-9)
