"""`explain`: redo one prediction slowly, and keep each step as a term of a sum."""

from typing import Any

import numpy as np

from scratchml.backend import to_host, use_backend
from scratchml.base import check_is_fitted
from scratchml.linear_model.base import LinearModel
from scratchml.neighbors.estimators import KNeighbors
from scratchml.neural_network import MLPClassifier, MLPRegressor
from scratchml.pipeline import Pipeline
from scratchml.svm import SVC, SVR
from scratchml.teach import workings
from scratchml.teach.explanation import Explanation
from scratchml.tree.estimators import DecisionTree
from scratchml.validation import as_features, column_names

_WORKINGS: list[tuple[Any, Any]] = [
    (KNeighbors, workings.neighbours),
    (LinearModel, workings.linear_score),
    (DecisionTree, workings.tree_path),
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
    if not hasattr(model, "predict"):
        raise _unknown(model)
    check_is_fitted(model)
    with use_backend("numpy"):  # one row is no work for a GPU
        table = _one_row(row, model)
        prediction = np.ravel(model.predict(table))[output]
        names = column_names(table) if feature_names is None else list(feature_names)
        if names is not None and len(names) != np.shape(table)[1]:
            raise ValueError(f"The row has {np.shape(table)[1]} features but {len(names)} names.")
        model, table, names, steps = _unwrapped(model, table, names)
        x = as_features(table)[0]
        names = [f"x{i}" for i in range(len(x))] if names is None else list(names)

        working = next((f for kind, f in _WORKINGS if isinstance(model, kind)), None)
        if working is None:
            raise _unknown(model)
        classes = getattr(model, "classes_", None)
        choice = output if classes is None else int(classes.searchsorted(prediction))
        explanation = working(model, workings.Row(table, x, names), choice)

    explanation.model = type(model).__name__
    explanation.prediction = prediction.item() if isinstance(prediction, np.generic) else prediction
    if steps:
        explanation.notes.append(f"Values are as the model sees them, after {' and '.join(steps)}.")
    return explanation


def _one_row(row: Any, model: Any) -> Any:
    """A table of one row, which has the model's column names if it was fitted with any."""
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


def _unwrapped(model: Any, table: Any, names: Any) -> tuple[Any, Any, Any, list[str]]:
    """The final estimator, the row and names that reach it, and the steps on the way."""
    steps = []
    while isinstance(model, Pipeline) or hasattr(model, "best_estimator_"):
        if not isinstance(model, Pipeline):
            model = model.best_estimator_
            continue
        *transformers, model = model._active_steps()
        for step in transformers:
            table = step.transform(table)
            given = None if hasattr(step, "feature_names_in_") else names
            can_name = hasattr(step, "get_feature_names_out")
            names = step.get_feature_names_out(given) if can_name else None
            steps.append(type(step).__name__)
    return model, table, names, steps


def _unknown(model: Any) -> TypeError:
    return TypeError(
        f"Cannot explain a {type(model).__name__}. explain knows scratchml's neighbours, linear "
        "models, trees, SVMs and MLP estimators. For an nn.Module, try diagnose."
    )
