"""The log prior and the log-likelihood terms add up to the model's own output."""

import numpy as np
import pytest

from scratchml import explain
from scratchml.datasets import load_iris
from scratchml.discriminant_analysis import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from scratchml.mixture import GaussianMixture
from scratchml.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB

X, y = load_iris(return_X_y=True)
CLASSIFIERS = [GaussianNB(), MultinomialNB(), BernoulliNB(binarize=3)]
CLASSIFIERS += [LinearDiscriminantAnalysis(), QuadraticDiscriminantAnalysis()]


@pytest.mark.parametrize("model", CLASSIFIERS)
def test_a_classifiers_terms_add_up(model):
    explanation = explain(model.fit(X, y == 2), X[70])
    assert explanation.total == pytest.approx(np.diff(model.predict_log_proba(X[[70]])).item())
    assert {t.label: t.value for t in explanation.terms}["log prior"] == pytest.approx(np.log(0.5))

    scores = getattr(model.fit(X, y), "predict_joint_log_proba", None) or model.decision_function
    assert explain(model, X[70]).total == pytest.approx(scores(X[[70]]).max())


@pytest.mark.parametrize("kind", ["full", "spherical"])
def test_a_components_terms_add_up(kind):
    model, row = GaussianMixture(3, covariance_type=kind, random_state=0).fit(X), X[[70]]
    expected = np.log(model.predict_proba(row).max()) + model.score(row)
    assert explain(model, row).total == pytest.approx(expected)
