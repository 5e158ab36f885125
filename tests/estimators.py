"""Every estimator, for the tests of what all of them promise."""

import copy
import importlib
import pkgutil

import numpy as np

from scratchml.base import is_classifier, is_regressor
from tests import listed

LISTED = {
    entry.path: entry
    for module in pkgutil.iter_modules(listed.__path__)
    for entry in importlib.import_module(f"tests.listed.{module.name}").LISTED
}
ESTIMATORS = list(LISTED)

RNG = np.random.default_rng(0)
X = RNG.integers(0, 9, (40, 3)).astype(np.float64)
LABELS = np.array(["ash", "elm", "oak"])[(X + RNG.normal(0, 2, X.shape)).argmax(axis=1)]
NUMBERS = X @ [1, -2, 0.5] + RNG.normal(size=40)


def build(path):
    module, name = path.split(".")
    cls = getattr(importlib.import_module(f"scratchml.{module}"), name)
    return cls(**copy.deepcopy(LISTED[path].options))


def seeded(path):
    model = build(path)
    return model.set_params(random_state=0) if "random_state" in model.get_params() else model


def targets_for(model):
    if getattr(model, "_needs_y", False):  # a selector
        return LABELS
    return LABELS if is_classifier(model) else NUMBERS if is_regressor(model) else None


def answers(model, table):
    """The most detailed thing that the model says about each row."""
    for method in ("predict_proba", "decision_function", "predict", "transform"):
        if hasattr(model, method):
            return getattr(model, method)(table)
    if hasattr(model, "kneighbors"):
        return model.kneighbors(table)[0]
    return model.labels_ if hasattr(model, "labels_") else model.embedding_  # of the training rows
