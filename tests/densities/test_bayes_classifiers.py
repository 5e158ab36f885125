"""Naive Bayes and the discriminants."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import discriminant_analysis, naive_bayes

from scratchml.datasets import load_breast_cancer, load_iris, load_wine
from scratchml.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from scratchml.discriminant_analysis import QuadraticDiscriminantAnalysis as QDA
from scratchml.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB

X, y = load_wine(return_X_y=True)
PRIORS = [0.2, 0.1, 0.7]
NAIVE = [GaussianNB(), MultinomialNB(), BernoulliNB(binarize=2.5)]


def assert_matches(ours, X, y, *weights, skip=()):
    name = type(ours).__name__
    oracle = getattr(naive_bayes if "NB" in name else discriminant_analysis, name)
    theirs = oracle(**ours.get_params()).fit(X, y, *weights)
    ours.fit(X, y, *weights)
    for name, value in vars(theirs).items():
        if name.endswith("_") and name not in skip:
            assert_allclose(getattr(ours, name), value, rtol=1e-6, atol=1e-9, err_msg=name)
    for method in ("predict_proba", "predict_joint_log_proba", "decision_function", "transform"):
        if hasattr(theirs, method) and method not in skip:
            assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-6)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    return theirs


@pytest.mark.parametrize("weights", [None, np.arange(len(X)) % 4 / 2])
@pytest.mark.parametrize(
    "model",
    [
        *NAIVE,
        GaussianNB(priors=PRIORS, var_smoothing=1e-3),
        MultinomialNB(alpha=np.arange(1.0, 14), fit_prior=False),
        BernoulliNB(alpha=0.1, binarize=2, class_prior=PRIORS),
    ],
)
def test_naive_bayes_matches_the_oracle(model, weights):
    assert_matches(model, X, y, weights)


@pytest.mark.parametrize("model", NAIVE)
def test_learning_in_parts_is_learning_at_once(model):
    options = model.get_params() | ({"var_smoothing": 1e-18} if type(model) is GaussianNB else {})
    parts = type(model)(**options)
    with pytest.raises(ValueError, match="classes="):
        parts.partial_fit(X, y)
    for rows in np.array_split(np.arange(len(X)), 4):  # sorted by class
        parts.partial_fit(X[rows], y[rows], classes=[2, 1, 0])
    with pytest.raises(ValueError, match="label 3"):
        parts.partial_fit(X, y + 1)
    whole = type(model)(**options).fit(X, y)
    assert_allclose(parts.predict_log_proba(X), whole.predict_log_proba(X), atol=1e-8)


@pytest.mark.parametrize("model", [MultinomialNB(alpha=0), BernoulliNB(alpha=0)])
def test_without_smoothing_an_unseen_word_rules_a_class_out(model):
    assert_allclose(
        model.fit([[1, 0], [1, 1]], [0, 1]).predict_proba([[1, 1]]), [[0, 1]], atol=1e-9
    )


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_the_linear_discriminant_matches_the_oracle_signs_and_all(load):
    assert_matches(LDA(store_covariance=True), *load(return_X_y=True))


@pytest.mark.parametrize(
    "options", [{"priors": PRIORS}, {"shrinkage": 0.3}, {"shrinkage": "auto"}, {"solver": "eigen"}]
)
def test_the_other_solvers_give_the_oracles_scores(options):
    skip = ("transform", "scalings_")
    assert_matches(LDA(**{"solver": "lsqr"} | options), X, y, skip=skip)


@pytest.mark.parametrize("rows", [np.s_[:], np.s_[::18]])
def test_the_linear_discriminant_bears_collinear_constant_and_surplus_columns(rows):
    table = np.column_stack([X, X[:, 0] - X[:, 1], np.zeros(len(X))])
    assert_matches(LDA(priors=PRIORS, n_components=1), table[rows], y[rows])


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("options", [{}, {"reg_param": 0.2}, {"solver": "eigen", "shrinkage": 0.1}])
def test_the_quadratic_discriminant_matches_the_oracle(n_classes, options):
    model = QDA(store_covariance=True, **options)
    theirs = assert_matches(model, X, y % n_classes, skip=["rotations_"])
    assert_allclose(np.abs(model.rotations_), np.abs(theirs.rotations_), atol=1e-6)


@pytest.mark.parametrize("model", [LDA(), QDA()])
def test_discriminants_do_not_depend_on_units_or_origin(model):
    table, labels = load_breast_cancer(return_X_y=True)
    expected = model.fit((table - table.mean(axis=0)) / table.std(axis=0), labels)
    expected = expected.decision_function((table - table.mean(axis=0)) / table.std(axis=0))
    found = model.fit(table + 1e3, labels).decision_function(table + 1e3)
    assert_allclose(found, expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(
    ("model", "table", "message"),
    [
        (QDA(), X * (np.arange(13) != 4), "class 0 is not full rank: column 4 is constant"),
        (QDA(), X[:, [0, 1, 0]], "collinear.*reg_param"),
        (LDA(n_components=3), X, "at most 2"),
        (LDA(priors=[0.5, 0.5]), X, "each of the 3 classes"),
        (GaussianNB(var_smoothing=0), X * (np.arange(13) != 4), "column 4 has no variance"),
        (MultinomialNB(), X - 1, "Negative values.*column 7"),
        (BernoulliNB(binarize=None), X, "binarize"),
    ],
)
def test_what_cannot_be_fitted_is_named(model, table, message):
    with pytest.raises(ValueError, match=message):
        model.fit(table, y)
