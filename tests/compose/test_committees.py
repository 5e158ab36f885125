"""The same scikit-learn members sit on both libraries' committees."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble as oracle
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from scratchml.ensemble import stacking, voting
from tests.estimators import LABELS, NUMBERS, X

TREE = DecisionTreeClassifier(max_depth=2, random_state=0)
SOFT = [("bayes", GaussianNB()), ("gone", "drop"), ("tree", TREE)]
ANY = [*SOFT, ("ridge", RidgeClassifier())]
LINES = [("line", LinearRegression()), ("flat", Ridge(300))]


@pytest.mark.parametrize("weights", [None, np.linspace(1, 2, 40)])
@pytest.mark.parametrize(
    ("name", "members", "y", "options"),
    [
        ("VotingClassifier", ANY, LABELS, {}),
        ("VotingClassifier", ANY, LABELS, {"weights": [1, 9, 2, 1]}),
        ("VotingClassifier", SOFT, LABELS, {"voting": "soft", "weights": [1, 9, 2]}),
        ("VotingRegressor", LINES, NUMBERS, {"weights": [1, 3]}),
        ("StackingClassifier", ANY, LABELS, {"cv": 2, "final_estimator": GaussianNB()}),
        ("StackingClassifier", SOFT, LABELS == "oak", {"final_estimator": RidgeClassifier()}),
        ("StackingRegressor", LINES, NUMBERS, {"cv": 3}),
        ("StackingRegressor", LINES, NUMBERS, {"final_estimator": Ridge(), "passthrough": True}),
    ],
)  # fmt: skip
def test_a_committee_matches_the_oracle(name, members, y, options, weights):
    ours, theirs = (
        getattr(module, name)(members, **options).fit(X, y, sample_weight=weights)
        for module in (voting if "Voting" in name else stacking, oracle)
    )
    assert ours.predict(X).tolist() == pytest.approx(theirs.predict(X).tolist())
    for method in ("predict_proba", "decision_function", "transform"):
        assert hasattr(ours, method) == hasattr(theirs, method)
        if hasattr(ours, method):
            assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), strict=True)
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())
    assert list(ours.get_params()) == list(theirs.get_params())
    assert ours.named_estimators_[members[0][0]] is ours.estimators_[0] is not members[0][1]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (voting.VotingClassifier(LINES), "'line' is a regressor"),
        (voting.VotingClassifier([GaussianNB()]), "name, estimator"),
        (voting.VotingClassifier([("gone", "drop")]), "at least one"),
        (voting.VotingClassifier(SOFT, weights=[1, 2]), "needs 3 numbers"),
        (stacking.StackingClassifier(ANY, stack_method="predict_proba"), "'ridge' has no"),
    ],
)
def test_a_bad_committee_is_named_and_stays_unfitted(model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(X, LABELS)
    assert not hasattr(model, "classes_")
