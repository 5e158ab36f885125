import pickle

import numpy as np
import pytest
import sklearn.metrics
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from scratchml import metrics

rng = np.random.default_rng(3)
X = rng.normal(size=(60, 2))
QUANTITY = X[:, 0] + rng.normal(size=60)
TWO, THREE = np.digitize(QUANTITY, [0]), np.digitize(QUANTITY, [-0.5, 0.5])


def problem_for(name):
    if name == "r2" or name.endswith("error"):
        return LinearRegression(), QUANTITY + 9
    if name.endswith("samples"):
        return KNeighborsClassifier(3), np.column_stack([TWO, 1 - TWO])
    binary = name in ("precision", "recall", "f1", "roc_auc", "average_precision")
    return GaussianNB(), TWO if binary else THREE


@pytest.mark.parametrize("name", metrics.get_scorer_names())
def test_named_scorer_scores_and_prints_as_the_oracles(name):
    model, y = problem_for(name)
    ours, theirs = metrics.get_scorer(name), sklearn.metrics.get_scorer(name)
    model.fit(X, y)
    assert_allclose(pickle.loads(pickle.dumps(ours))(model, X, y), theirs(model, X, y), rtol=1e-13)
    assert repr(ours) == repr(theirs)


@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
@pytest.mark.parametrize("positive", ["no", "yes"])
def test_scorer_asks_for_the_positive_class(method, positive):
    y = np.array(["no", "yes"])[TWO]
    model = LogisticRegression().fit(X, y)
    ours, theirs = (
        library.make_scorer(
            library.average_precision_score, response_method=method, pos_label=positive
        )
        for library in (metrics, sklearn.metrics)
    )
    assert_allclose(ours(model, X, y), theirs(model, X, y), rtol=1e-13)


def test_own_loss_is_negated_and_gets_its_options():
    def worst_error(truth, guess, power):
        return np.abs(truth - guess).max() ** power

    model = LinearRegression().fit(X, QUANTITY)
    scorer = metrics.make_scorer(worst_error, greater_is_better=False, power=2)
    assert scorer(model, X, QUANTITY) == -worst_error(QUANTITY, model.predict(X), 2)


def test_unknown_name_suggests_the_nearest():
    with pytest.raises(ValueError, match="Did you mean 'neg_mean_squared_error'"):
        metrics.get_scorer("mean_squared_error")


def test_missing_method_is_named():
    with pytest.raises(AttributeError, match="needs predict_proba"):
        metrics.get_scorer("neg_log_loss")(LinearRegression().fit(X, TWO), X, TWO)


def test_using_a_scorer_adds_nothing_to_what_is_saved_of_it():
    scorer = metrics.make_scorer(metrics.average_precision_score, response_method="predict_proba")
    scorer(GaussianNB().fit(X, TWO), X, TWO)
    assert list(vars(scorer)) == ["metric", "response_method", "greater_is_better", "options"]
