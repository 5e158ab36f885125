"""How good a fitted model is, worked out here in plain NumPy so that neither side marks itself."""

from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.data import Split
from benchmarks.workload import Quality

TIES = 0.01  # two correct fits can break ties differently, and so score differently
ROUNDING = 1e-4


def of_predictions(predicted: Any, y: Any) -> Quality:
    """Accuracy for classes, and the mean squared error for numbers."""
    predicted, y = np.asarray(predicted), np.asarray(y)
    if y.dtype.kind == "i":
        return Quality("accuracy", float(np.mean(predicted == y)), +1, TIES)
    return Quality("MSE", float(np.mean((predicted - y) ** 2)), -1, TIES)


def magnitude(values: Any) -> Quality:
    """For a result with one right value: its mean size, on which the two sides should agree."""
    return Quality("mean size", float(np.mean(np.abs(np.asarray(values, float)))), 0, 1e-3)


def held_out(model: Any, data: Split) -> Quality:
    if hasattr(model, "predict"):
        return of_predictions(model.predict(data.X_test), data.y_test)
    return magnitude(model.transform(data.X_test))


def on_training_rows(model: Any, data: Split) -> Quality:
    found = of_predictions(model.predict(data.X), data.y)
    return found._replace(name=f"training {found.name}")


def squared_error(model: Any, data: Split) -> Quality:
    residuals = data.X @ model.coef_ + model.intercept_ - data.y
    return Quality("MSE", float(np.mean(residuals**2)), -1, ROUNDING)


def logistic_objective(model: Any, data: Split) -> Quality:
    """C · Σ cross-entropy + ‖W‖² / 2, for three classes or more."""
    scores = data.X @ model.coef_.T + model.intercept_
    losses = np.logaddexp.reduce(scores, axis=1) - scores[np.arange(len(scores)), data.y]
    objective = model.C * losses.sum() + np.sum(model.coef_**2) / 2
    return Quality("objective", float(objective), -1, ROUNDING)


def squared_hinge_objective(model: Any, data: Split) -> Quality:
    """C · Σ max(0, 1 − margin)² + (‖w‖² + b²) / 2, summed over the one-against-rest problems."""
    scores = data.X @ model.coef_.T + model.intercept_
    signs = np.where(data.y[:, None] == model.classes_[-scores.shape[1] :], 1, -1)
    penalty = (np.sum(model.coef_**2) + np.sum(model.intercept_**2)) / 2
    objective = model.C * np.sum(np.maximum(0, 1 - signs * scores) ** 2) + penalty
    return Quality("objective", float(objective), -1, ROUNDING)


def variance_kept(model: Any, data: Split) -> Quality:
    return Quality("variance kept", float(model.explained_variance_ratio_.sum()), +1, ROUNDING)


def judge_for(path: str) -> Callable[[Any, Split], Quality]:
    """The fairest measure for a model: its objective where it has one, or else a score."""
    judges = {
        "Tree": on_training_rows,  # on few rows, the way that ties fall sways a held-out score
        "PCA": variance_kept,
        "TruncatedSVD": variance_kept,
        "KMeans": lambda model, _: Quality("inertia", model.inertia_, -1, ROUNDING),
        "Mixture": lambda model, data: Quality("log-likelihood", model.score(data.X), +1, TIES),
        "TSNE": lambda model, _: Quality("divergence", model.kl_divergence_, -1, 0.1),
        "DBSCAN": lambda model, _: magnitude(model.labels_),
        "Agglomerative": lambda model, _: magnitude(model.labels_),
        "NearestNeighbors": lambda model, data: magnitude(model.kneighbors(data.X_test)[0]),
    }
    return next((judge for word, judge in judges.items() if word in path), held_out)
