"""The same scikit-learn model goes through both libraries, so every score must be the same."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection as oracle
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from scratchml import model_selection as ours
from scratchml.base import BaseEstimator, RegressorMixin
from scratchml.exceptions import FitFailedWarning
from scratchml.model_selection import cross_val_score, cross_validate, learning_curve
from tests.helpers import peak_memory_below

rng = np.random.default_rng(1)
X = rng.normal(size=(48, 3))
QUANTITY = X[:, 0] + rng.normal(size=48)
LABELS = np.where(QUANTITY > 0.3, "yes", "no")
WEIGHTS = rng.random(48)


class Mean(RegressorMixin, BaseEstimator):
    """A student's own model. It refuses data that holds the target `refused`."""

    predictions = 0

    def __init__(self, refused=None):
        self.refused = refused

    def fit(self, X, y):
        if self.refused in list(y):
            raise ArithmeticError("not that one")
        self.mean_ = np.mean(y)
        return self

    def predict(self, X):
        Mean.predictions += 1
        return np.full(len(X), self.mean_)


@pytest.mark.parametrize(
    ("model", "data", "options"),
    [
        (GaussianNB(), (X, LABELS), {}),
        (GaussianNB(), (X.tolist(), LABELS.tolist()), {"cv": 3, "scoring": "roc_auc"}),
        (GaussianNB(), (pd.DataFrame(X), pd.Series(LABELS, rng.permutation(48))), {"cv": 2}),
        (Ridge(), (X, QUANTITY), {"scoring": "neg_root_mean_squared_error"}),
        (Ridge(), (X, QUANTITY), {"params": {"sample_weight": WEIGHTS.tolist()}}),
        (Ridge(), (X, QUANTITY), {"cv": ours.ShuffleSplit(2, random_state=0)}),
        (Ridge(), (X, QUANTITY), {"cv": oracle.GroupKFold(2), "groups": np.arange(48) % 5}),
        (
            Ridge(),
            (X, QUANTITY),
            {"cv": [(list(range(30)), [40, 41]), (WEIGHTS > 0.5, X[:, 0] > 0)]},
        ),
        (Ridge(), (X, QUANTITY), {"scoring": lambda model, X, y: model.coef_[0]}),
        (Ridge(), (X, QUANTITY), {"cv": ours.LeaveOneGroupOut(), "groups": LABELS}),
        (SVC(kernel="precomputed"), (X @ X.T, LABELS), {"cv": 2}),
        (PCA(2), (X,), {"cv": 2}),
    ],
)
def test_scores_are_the_oracles(model, data, options):
    expected = oracle.cross_val_score(model, *data, **options)
    assert_array_equal(cross_val_score(model, *data, **options), expected, strict=True)


@pytest.mark.parametrize(
    "scoring",
    [
        None,
        ["f1_macro", "neg_log_loss"],
        {"right": "accuracy", "rows": lambda model, X, y: len(y)},
        lambda model, X, y: {"rows": len(y), "right": model.score(X, y)},
    ],
)
def test_cross_validate_returns_the_oracles_keys_and_values(scoring):
    options = {"return_train_score": True, "return_estimator": True, "return_indices": True}
    results, expected = (
        library.cross_validate(GaussianNB(), X, LABELS, cv=2, scoring=scoring, **options)
        for library in (ours, oracle)
    )
    assert list(results) == list(expected)
    for key in list(expected)[4:]:
        assert_allclose(results[key], expected[key], rtol=1e-13, strict=True)
    assert_array_equal(results["indices"]["test"], expected["indices"]["test"])
    assert_array_equal(results["estimator"][1].theta_, expected["estimator"][1].theta_)


def test_several_scores_share_one_prediction_and_the_model_stays_unfitted():
    model, Mean.predictions = Mean(), 0
    cross_validate(model, X, QUANTITY, cv=3, scoring=["r2", "neg_mean_absolute_error"])
    assert Mean.predictions == 3
    assert not hasattr(model, "mean_")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"train_sizes": [20, 9], "shuffle": True, "random_state": 3, "scoring": "neg_log_loss"},
        {"train_sizes": [0.5, 1], "exploit_incremental_learning": True},
        {"train_sizes": [0.5], "params": {"sample_weight": WEIGHTS}, "return_times": True},
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning:sklearn")
def test_learning_curve_is_the_oracles(options):
    curve, expected = (
        library.learning_curve(GaussianNB(), X, LABELS, cv=2, **options)
        for library in (ours, oracle)
    )
    assert [part.shape for part in curve] == [part.shape for part in expected]
    for part, same in zip(curve[:3], expected):
        assert_allclose(part, same, rtol=1e-13, strict=True)


def test_many_folds_are_not_all_held_in_memory():
    rows = np.arange(20_000.0)
    cross_val_score(Mean(), X, QUANTITY)  # joblib's import is not what is measured
    with peak_memory_below(4):  # 100 splits of 20,000 row numbers are 16 MB
        assert len(cross_val_score(Mean(), rows[:, None], rows, cv=100)) == 100


def test_a_failed_fit_scores_nan_and_says_why():
    with pytest.warns(FitFailedWarning, match=r"2 of 3 fits failed(.|\n)*not that one"):
        scores = cross_val_score(Mean(refused=QUANTITY[0]), X, QUANTITY, cv=3)
    assert np.isnan(scores).tolist() == [False, True, True]
    with pytest.raises(ArithmeticError):
        cross_val_score(Mean(refused=QUANTITY[0]), X, QUANTITY, error_score="raise")
    with pytest.raises(ValueError, match=r"All 5 fits failed(.|\n)*not that one"):
        cross_val_score(Mean(refused=0), X, np.zeros(48))


def test_a_failed_score_spares_the_others():
    with pytest.warns(UserWarning, match="continuous"):
        results = cross_validate(Mean(), X, QUANTITY, scoring=["accuracy", "r2"], error_score=-7)
    assert_array_equal(results["test_accuracy"], -7)
    assert_array_equal(results["test_r2"], cross_val_score(Mean(), X, QUANTITY))


@pytest.mark.parametrize(
    ("function", "options", "cause"),
    [
        (cross_val_score, {"scoring": ["r2"]}, "cross_validate"),
        (cross_val_score, {"scoring": "mse"}, "not a scoring"),
        (cross_val_score, {"scoring": lambda y_true, y_pred: 0}, "make_scorer"),
        (cross_val_score, {"scoring": lambda model, X, y: y}, "one number"),
        (cross_val_score, {"cv": 0.2}, "cv must be"),
        (cross_val_score, {"cv": iter([])}, "only once"),
        (cross_val_score, {"error_score": "skip"}, "error_score"),
        (cross_val_score, {"groups": [1, 2]}, "inconsistent"),
        (learning_curve, {"train_sizes": [10, 100]}, "train_sizes"),
        (learning_curve, {"exploit_incremental_learning": True}, "partial_fit"),
    ],
)
def test_a_bad_option_names_its_cause(function, options, cause):
    with pytest.raises(ValueError, match=cause):
        function(Mean(), X, QUANTITY, **options)


@pytest.mark.parametrize(
    ("model", "y", "options"),
    [
        (GaussianNB(), LABELS, {}),
        (GaussianNB(), LABELS, {"method": "predict_proba", "cv": 3}),
        (Ridge(), QUANTITY, {"params": {"sample_weight": WEIGHTS}}),
        (Ridge(), X, {"cv": oracle.KFold(4, shuffle=True, random_state=0)}),
    ],
)
def test_cross_val_predict_matches_scikit_learn(model, y, options):
    expected = oracle.cross_val_predict(model, X, y, **options)
    assert_array_equal(ours.cross_val_predict(model, X, y, **options), expected, strict=True)


def test_cross_val_predict_refuses_folds_whose_predictions_do_not_line_up():
    with pytest.raises(ValueError, match="exactly once"):
        ours.cross_val_predict(Ridge(), X, QUANTITY, cv=ours.ShuffleSplit(random_state=0))
    with pytest.raises(ValueError, match="lacks a class"):
        options = {"cv": ours.KFold(3), "method": "decision_function"}
        ours.cross_val_predict(LogisticRegression(), X, np.arange(48) // 16, **options)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:sklearn")
@pytest.mark.parametrize("method", ["predict_proba", "predict_log_proba", "decision_function"])
def test_cross_val_predict_rules_out_a_class_that_a_fold_lacks(method):
    y = np.array(list("dacb")).repeat(12)  # each fold has three columns, for different classes
    options = {"cv": oracle.KFold(4), "method": method}
    with pytest.warns(UserWarning, match="lacks a class"):
        found = ours.cross_val_predict(LogisticRegression(), X, y, **options)
    assert_allclose(found, oracle.cross_val_predict(LogisticRegression(), X, y, **options))


@pytest.mark.parametrize("options", [{}, {"cv": 3, "scoring": "neg_mean_absolute_error"}])
def test_validation_curve_matches_scikit_learn(options):
    options = {"param_name": "alpha", "param_range": np.logspace(-1, 2, 4), **options}
    expected = oracle.validation_curve(Ridge(), X, QUANTITY, **options)
    assert_allclose(ours.validation_curve(Ridge(), X, QUANTITY, **options), expected, strict=True)
