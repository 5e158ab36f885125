"""Every estimator, for the tests of what all of them promise."""

import importlib

import numpy as np

from scratchml.base import is_classifier, is_regressor

# With options that keep the tests quick, and keep gradient descent stable on unscaled data.
ESTIMATORS = {
    "neighbors.KNeighborsClassifier": {},
    "neighbors.KNeighborsRegressor": {},
    "linear_model.LinearRegression": {},
    "linear_model.Ridge": {},
    "linear_model.Lasso": {},
    "linear_model.ElasticNet": {},
    "linear_model.LogisticRegression": {},
    "linear_model.SGDClassifier": {},
    "linear_model.SGDRegressor": {"eta0": 1e-5},
    "linear_model.GDRegressor": {"learning_rate": 1e-5, "max_iter": 20},
    "linear_model.SoftmaxRegression": {"learning_rate": 1e-4, "max_iter": 20},
    "tree.DecisionTreeClassifier": {},
    "tree.DecisionTreeRegressor": {},
    "svm.LinearSVC": {},
    "svm.LinearSVR": {},
    "svm.SVC": {},
    "svm.SVR": {},
    "neural_network.MLPClassifier": {"hidden_layer_sizes": (20,), "max_iter": 20},
    "neural_network.MLPRegressor": {"hidden_layer_sizes": (20,), "max_iter": 20},
    "decomposition.PCA": {},
    "preprocessing.StandardScaler": {},
    "preprocessing.MinMaxScaler": {},
    "preprocessing.PolynomialFeatures": {},
    "preprocessing.OneHotEncoder": {"handle_unknown": "ignore", "sparse_output": False},
}

RNG = np.random.default_rng(0)
X = RNG.integers(0, 9, (40, 3)).astype(np.float64)
LABELS = np.array(["ash", "elm", "oak"])[(X + RNG.normal(0, 2, X.shape)).argmax(axis=1)]
NUMBERS = X @ [1, -2, 0.5] + RNG.normal(size=40)


def build(path):
    module, name = path.split(".")
    return getattr(importlib.import_module(f"scratchml.{module}"), name)(**ESTIMATORS[path])


def seeded(path):
    model = build(path)
    return model.set_params(random_state=0) if "random_state" in model.get_params() else model


def targets_for(model):
    return LABELS if is_classifier(model) else NUMBERS if is_regressor(model) else None


def answers(model, table):
    """The most detailed thing that the model says about each row."""
    for method in ("predict_proba", "decision_function", "predict", "transform"):
        if hasattr(model, method):
            return getattr(model, method)(table)
    raise AssertionError(model)
