"""scikit-learn's own conformance checks, run on every estimator.

The checks expect scikit-learn's tag and exception classes and its wording, so `adapted` swaps in
ours. Where a check matches a message, it still has to see the right exception.
"""

import warnings

import pytest
import sklearn.utils
from sklearn.utils import estimator_checks
from sklearn.utils._testing import raises

from scratchml import exceptions
from scratchml.linear_model import LogisticRegression, Ridge
from scratchml.model_selection import GridSearchCV, RandomizedSearchCV
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import LabelEncoder, StandardScaler
from tests.estimators import ESTIMATORS, LISTED, build
from tests.listed import EXEMPT, WEIGHTS, Listed

# The checks that ask for a good score get options that can reach one.
NEED_A_GOOD_FIT = {"check_classifiers_train", "check_regressors_train", "check_classifiers_classes"}
# These two look for scikit-learn's own sentence. test_bad_input.py checks the behaviour.
WORDING = dict.fromkeys(["check_supervised_y_2d", "check_requires_y_none"], "the message's wording")
PIPELINE = dict.fromkeys(
    ["check_dont_overwrite_parameters", "check_estimators_overwrite_params"], EXEMPT
)


def real_tags(plain):
    """scikit-learn's dataclasses from our plain objects."""
    fields = dict(vars(plain))
    for part in ("input", "target", "transformer", "classifier", "regressor"):
        if fields[f"{part}_tags"] is not None:
            tag_class = getattr(sklearn.utils, f"{part.title()}Tags")
            fields[f"{part}_tags"] = tag_class(**vars(fields[f"{part}_tags"]))
    return sklearn.utils.Tags(**fields)


@pytest.fixture
def adapted(monkeypatch):
    for name in ("NotFittedError", "DataConversionWarning"):
        ours, theirs = getattr(exceptions, name), getattr(estimator_checks, name)
        monkeypatch.setattr(estimator_checks, name, ours if "Warning" in name else (ours, theirs))
    monkeypatch.setattr(
        estimator_checks, "raises", lambda kind, match=None, **options: raises(kind, "", **options)
    )

    def adapt(estimator):
        plain_tags = type(estimator).__sklearn_tags__
        monkeypatch.setattr(
            type(estimator), "__sklearn_tags__", lambda self: real_tags(plain_tags(self))
        )
        return estimator

    return adapt


def failures_of(estimator, good_fit):
    failures = {}
    for instance, check in estimator_checks.estimator_checks_generator(estimator):
        check_name = estimator_checks._check_name(check)
        if check_name in NEED_A_GOOD_FIT:
            instance = sklearn.clone(instance).set_params(**good_fit)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                check(instance)
        except estimator_checks.SkipTest:
            pass
        except Exception as error:
            failures[check_name] = f"{error!r}, from {error.__cause__!r}"[:500]
    return failures


WRAPPERS = {
    "Pipeline": make_pipeline(StandardScaler(), LogisticRegression()),
    "GridSearchCV": GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=2, error_score="raise"),
    "RandomizedSearchCV": RandomizedSearchCV(
        Ridge(), {"alpha": [0.1, 1, 2]}, n_iter=2, cv=2, error_score="raise"
    ),
}


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit", "ignore:Can't test estimator")
@pytest.mark.parametrize("path", [*ESTIMATORS, *WRAPPERS, "LabelEncoder"])
def test_estimator_passes_every_check_but_those_listed(path, adapted):
    estimator = build(path) if path in ESTIMATORS else WRAPPERS.get(path) or LabelEncoder()
    entry = LISTED.get(path) or Listed(path, fails=PIPELINE if path == "Pipeline" else {})
    failures = failures_of(adapted(estimator), entry.good_fit)
    expected = WORDING | entry.fails
    if WEIGHTS in expected:
        expected[WEIGHTS.replace("dense", "sparse")] = expected[WEIGHTS]
    unexpected = [f"{check}: {why}" for check, why in failures.items() if check not in expected]
    assert not unexpected, "\n".join(unexpected)
