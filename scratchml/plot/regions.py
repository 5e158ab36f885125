"""Which class a model predicts at each point of a plane."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scratchml.backend import to_host
from scratchml.base import check_is_fitted, is_classifier
from scratchml.base.stages import stages
from scratchml.decomposition import PCA
from scratchml.plot.style import (
    axes,
    check_one_each,
    colour,
    label,
    legend,
    marker,
    size_with_legend,
    with_fonts,
)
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
    texts = list(classes if class_names is None else class_names)
    check_one_each("classes", len(classes), "names", texts)
    names = column_names(X) if feature_names is None else feature_names
    flatten, lift, (x_name, y_name) = _plane(table, names)
    points = flatten(table)

    across, up = np.meshgrid(*np.linspace(*box_around(points), resolution).T)
    mesh = as_fitted(lift(np.column_stack([across.ravel(), up.ravel()])), X, model)
    codes = classes.searchsorted(model.predict(mesh)).reshape(across.shape)

    ax = axes(ax, size_with_legend(texts))
    paint(ax, across, up, codes)
    size, rim = 30 if len(points) < 400 else 12, {"edgecolors": "0.15", "linewidths": 0.3}
    handles = [
        ax.scatter(*points[labels == name].T, size, colour(i), marker=marker(i), **rim)
        for i, name in enumerate(classes)
    ]

    final = stages(model)[-1]
    if isinstance(final, SVC | LinearSVC) and len(classes) == 2:
        scores = model.decision_function(mesh).reshape(across.shape)
        ax.contour(across, up, scores, [-1, 1], colors="0.2", linestyles="--", linewidths=1)
        handles += ax.plot([], [], "--", color="0.2", linewidth=1)
        texts.append("margin")
    vectors = _support_vectors(model, X) if support_vectors and isinstance(final, SVC) else None
    if vectors is not None:
        handles.append(ax.scatter(*flatten(vectors).T, 4 * size, "none", edgecolors="k", lw=0.8))
        texts.append("support vector")

    legend(ax, handles, texts)
    ax.set(xlim=across[0, [0, -1]], ylim=up[[0, -1], 0])
    ax.set(xlabel=label(x_name, 60), ylabel=label(y_name, 50))
    return with_fonts(ax)


def box_around(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lower left and upper right corners of a box that holds the points, with room to spare."""
    low, high = points.min(axis=0), points.max(axis=0)
    border = 0.1 * np.where(high > low, high - low, 1)
    return low - border, high + border


def paint(ax: Any, across: np.ndarray, up: np.ndarray, codes: np.ndarray) -> None:
    """Each region in a pale tint of its class's colour, with a line around it."""
    from matplotlib.colors import to_rgba_array

    tints = to_rgba_array([colour(i) for i in range(codes.max() + 1)], alpha=0.25)
    extent = across[0, 0], across[0, -1], up[0, 0], up[-1, 0]
    ax.imshow(tints[codes], extent=extent, origin="lower", aspect="auto", interpolation="nearest")
    for code in np.unique(codes)[1:]:
        ax.contour(across, up, codes == code, [0.5], colors="0.35", linewidths=0.6)


def _support_vectors(model: Any, X: Any) -> np.ndarray | None:
    """In the units of X. A pipeline keeps them transformed, so there X must be its training set."""
    *transformers, svm = stages(model)
    if not transformers:
        return svm.support_vectors_
    seen = X
    for step in transformers:
        seen = step.transform(seen)
    seen = to_host(seen)
    if seen.shape != svm.shape_fit_ or not np.allclose(
        seen[svm.support_], svm.support_vectors_, atol=1e-5
    ):
        return None
    return to_host(as_features(X))[svm.support_]


def _plane(table: np.ndarray, names: Any) -> tuple[Callable, Callable, Sequence[str]]:
    """The maps from features to the plane and back, and the names of the plane's axes."""
    if table.shape[1] < 2:
        raise ValueError("Decision regions need at least two features. Plot predict(X) against X.")
    if table.shape[1] == 2:
        return np.asarray, np.asarray, ["feature 0", "feature 1"] if names is None else names[:2]
    pca = PCA(2).fit(table)
    return pca.transform, pca.inverse_transform, ["principal component 1", "principal component 2"]


def as_fitted(mesh: np.ndarray, X: Any, model: Any) -> Any:
    """A DataFrame like X, if the model expects named columns."""
    has_names = hasattr(model, "feature_names_in_") and column_names(X) is not None
    return type(X)(mesh, columns=X.columns) if has_names else mesh
