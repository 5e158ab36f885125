"""`explain`: redo one prediction slowly, and keep each step as a term of a sum."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from scratchml.backend import to_host, use_backend
from scratchml.base import BaseEstimator, check_is_fitted
from scratchml.base.stages import stages
from scratchml.cluster import KMeans
from scratchml.compose import TransformedTargetRegressor
from scratchml.discriminant_analysis import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from scratchml.dummy.baselines import Baseline
from scratchml.ensemble import AdaBoostClassifier, AdaBoostRegressor
from scratchml.ensemble.estimators.additive import Additive
from scratchml.ensemble.estimators.averaging import Averaging
from scratchml.ensemble.stacking import Stacking
from scratchml.ensemble.voting import Voting
from scratchml.feature_selection import RFE
from scratchml.linear_model.base import LinearModel
from scratchml.mixture import GaussianMixture
from scratchml.multiclass import OneVsOneClassifier, OneVsRestClassifier
from scratchml.naive_bayes.estimators import NaiveBayes
from scratchml.neighbors.base import KNeighbors
from scratchml.neural_network import MLPClassifier, MLPRegressor
from scratchml.svm import SVC, SVR
from scratchml.teach.explaining import committees, densities, ensembles, trees, workings
from scratchml.teach.explaining.explanation import Explanation
from scratchml.tree.base import DecisionTree
from scratchml.validation import as_features, column_names
from scratchml.validation.parameters import one_of

_WORKINGS: list[tuple[Any, Any]] = [
    (KNeighbors, workings.neighbours),
    (KMeans, workings.nearest_centre),
    (NaiveBayes, densities.naive_bayes),
    (LinearDiscriminantAnalysis, densities.linear_discriminant),
    (QuadraticDiscriminantAnalysis, densities.quadratic_discriminant),
    (GaussianMixture, densities.mixture_component),
    (Averaging, ensembles.averaged),
    (Additive, ensembles.boosted),
    (AdaBoostClassifier, ensembles.adaboost_vote),
    (AdaBoostRegressor, ensembles.adaboost_median),
    (Voting, committees.voting),
    (Stacking, committees.stacking),
    (TransformedTargetRegressor, committees.transformed_target),
    (Baseline, workings.baseline),
    (OneVsRestClassifier, committees.one_vs_rest),
    (OneVsOneClassifier, committees.one_vs_one),
    (RFE, committees.on_kept_columns),
    (LinearModel, workings.linear_score),
    (DecisionTree, trees.tree_path),
    (SVC | SVR, workings.support_vectors),
    (MLPClassifier | MLPRegressor, workings.hidden_units),
]


def explain(model: Any, row: Any, *, feature_names: Any = None, output: int = 0) -> Explanation:
    """Why a fitted model, pipeline or search predicts what it does for one row.

    `output` picks the target of a regressor that has several.

    >>> from scratchml.linear_model import LinearRegression
    >>> model = LinearRegression().fit([[0, 0], [1, 0], [0, 1]], [1, 3, -3])
    >>> explain(model, [5, 1], feature_names=["rooms", "age"])
    LinearRegression predicts 7
      rooms: 2 × 5         +10
      age: -4 × 1           -4
      intercept             +1
      = prediction           7
    """
    *transformers, final = stages(model)
    if isinstance(model, BaseEstimator):
        check_is_fitted(model)
    working = working_of(final)

    with use_backend("numpy"):  # one row is no work for a GPU
        table = _one_row(row, model)
        answers = np.ravel(model.predict(table)).tolist()
        one_of(*range(len(answers))).check("output", output)
        classes = getattr(final, "classes_", None)
        choice = output if classes is None else classes.tolist().index(answers[0])
        explanation = working(final, _transformed(table, feature_names, transformers), choice)

    explanation.model, explanation.prediction = type(final).__name__, answers[output]
    if transformers:
        steps = " and ".join(type(step).__name__ for step in transformers)
        explanation.notes.append(f"Values are as the model sees them, after {steps}.")
    return explanation


def working_of(model: Any) -> Any:
    for kind, working in _WORKINGS:
        if isinstance(model, kind):
            return working
    raise TypeError(
        f"Cannot explain a {type(model).__name__}. explain knows scratchml's own predictors, alone "
        "or in a pipeline or a refitted search. For an nn.Module, try diagnose."
    )


def _one_row(row: Any, model: Any) -> Any:
    """A table of one row, which has the model's column names if it was fitted with any."""
    if isinstance(row, Mapping):
        return _NamedRow(np.array([list(row.values())], dtype=object), np.array(list(row), object))
    if hasattr(row, "to_frame"):
        row = row.to_frame().T.infer_objects()
    if not hasattr(row, "columns"):
        is_mixed = isinstance(row, list | tuple) and np.asarray(row).dtype.kind == "U"
        row = np.atleast_2d(np.array(row, dtype=object) if is_mixed else to_host(row))
    if np.ndim(row) != 2 or len(row) != 1:
        raise ValueError(f"explain takes one row, but got shape {np.shape(row)}. Pass X[i].")
    names = getattr(model, "feature_names_in_", None)
    if names is None or column_names(row) is not None or len(names) != np.shape(row)[1]:
        return row
    return _NamedRow(np.asarray(row), names)


class _NamedRow:
    """As much of a DataFrame as an estimator looks at."""

    def __init__(self, values: np.ndarray, columns: np.ndarray) -> None:
        self.values, self.columns, self.shape = values, columns, values.shape

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.array(self.values, dtype)


def _transformed(table: Any, names: Any, transformers: list[Any]) -> workings.Row:
    """The row as it reaches the final estimator, with a name for each feature."""
    names = column_names(table) if names is None else list(names)
    if names is not None and len(names) != np.shape(table)[1]:
        raise ValueError(f"The row has {np.shape(table)[1]} features but {len(names)} names.")
    for step in transformers:
        table = step.transform(table)
        if hasattr(step, "get_feature_names_out"):
            renamed = copy.copy(step)  # it would insist on the names that it was fitted with
            vars(renamed).pop("feature_names_in_", None)
            names = renamed.get_feature_names_out(names)
        else:
            names = None
    x = as_features(table, allow_nan=True)[0]
    names = [f"x{i}" for i in range(len(x))] if names is None else list(names)
    return workings.Row(table, x, names)
