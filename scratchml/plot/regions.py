"""Which class a model predicts at each point of a plane."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scratchml.backend import to_host
from scratchml.base import check_is_fitted, is_classifier
from scratchml.decomposition import PCA
from scratchml.pipeline import Pipeline
from scratchml.plot.style import axes, colour, legend, literal, marker
from scratchml.svm import SVC, LinearSVC
from scratchml.validation import as_features, as_labels, check_same_rows, column_names


def decision_regions(
    model: Any,
    X: Any,
    y: Any,
    *,
    ax: Any = None,
    feature_names: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
    resolution: int = 300,
    support_vectors: bool = True,
) -> Any:
    """A fitted classifier's regions, under the rows X. An SVM also shows its margins and vectors.

    With more than two features, the plane is that of the first two principal components. The
    regions are a slice through the model, so a row that lies off the plane can be drawn on another
    class's colour and still be predicted correctly.
    """
    check_is_fitted(model)
    if not is_classifier(model):
        raise TypeError(f"Decision regions need a classifier, not {type(model).__name__}.")
    table, labels, classes = to_host(as_features(X)), as_labels(y), model.classes_
    check_same_rows(len(table), labels, "y")
    flatten, lift, names = _plane(
        table, column_names(X) if feature_names is None else feature_names
    )
    points = flatten(table)

    low, high = points.min(axis=0), points.max(axis=0)
    border = 0.08 * np.where(high > low, high - low, 1)
    across, up = np.meshgrid(*np.linspace(low - border, high + border, resolution).T)
    mesh = lift(np.column_stack([across.ravel(), up.ravel()]))
    mesh = _named_like(mesh, X) if hasattr(model, "feature_names_in_") else mesh
    codes = classes.searchsorted(model.predict(mesh)).reshape(across.shape)

    from matplotlib.colors import to_rgba_array

    ax = axes(ax)
    tints = to_rgba_array([colour(i) for i in range(len(classes))], alpha=0.25)
    extent = across[0, 0], across[0, -1], up[0, 0], up[-1, 0]
    ax.imshow(tints[codes], extent=extent, origin="lower", aspect="auto", interpolation="nearest")
    for code in np.unique(codes)[1:]:
        ax.contour(across, up, codes == code, [0.5], colors="0.35", linewidths=0.6)

    size = 30 if len(points) < 400 else 12
    handles = [
        ax.scatter(
            *points[labels == label].T,
            size,
            colour(i),
            marker=marker(i),
            edgecolors="0.15",
            linewidths=0.3,
        )
        for i, label in enumerate(classes)
    ]
    texts = list(classes if class_names is None else class_names)

    last = model[-1] if isinstance(model, Pipeline) else model
    if isinstance(last, SVC | LinearSVC) and len(classes) == 2:
        scores = model.decision_function(mesh).reshape(across.shape)
        ax.contour(across, up, scores, [-1, 1], colors="0.2", linestyles="--", linewidths=1)
        handles += ax.plot([], [], "--", color="0.2", linewidth=1)
        texts.append("margin")
    if (
        support_vectors
        and isinstance(last, SVC)
        and (last is model or len(table) == last.shape_fit_[0])
    ):
        vectors = flatten(last.support_vectors_ if last is model else table[last.support_])
        handles.append(ax.scatter(*vectors.T, 4 * size, "none", edgecolors="k", linewidths=0.8))
        texts.append("support vector")

    legend(ax, handles, texts, ncols=1 + len(texts) // 7)
    ax.set(xlim=extent[:2], ylim=extent[2:], xlabel=literal(names[0]), ylabel=literal(names[1]))
    return ax


def _plane(table: np.ndarray, names: Any) -> tuple[Callable, Callable, Sequence[str]]:
    """The maps from features to the plane and back, and the names of the plane's axes."""
    if table.shape[1] < 2:
        raise ValueError("Decision regions need at least two features. Plot predict(X) against X.")
    if table.shape[1] == 2:
        return np.asarray, np.asarray, ["feature 0", "feature 1"] if names is None else names
    pca = PCA(2).fit(table)
    return pca.transform, pca.inverse_transform, ["principal component 1", "principal component 2"]


def _named_like(mesh: np.ndarray, X: Any) -> Any:
    return mesh if column_names(X) is None else type(X)(mesh, columns=X.columns)
