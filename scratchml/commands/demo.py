"""Train nine classifiers on one data set, print a table, and draw what each has learnt."""

import time
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from scratchml import datasets, plot
from scratchml.backend import get_backend, synchronize
from scratchml.base import clone
from scratchml.decomposition import PCA
from scratchml.ensemble import GradientBoostingClassifier, RandomForestClassifier
from scratchml.exceptions import ConvergenceWarning
from scratchml.linear_model import LogisticRegression, SoftmaxRegression
from scratchml.model_selection import train_test_split
from scratchml.neighbors import KNeighborsClassifier
from scratchml.neural_network import MLPClassifier
from scratchml.progress import show_progress
from scratchml.svm import SVC, LinearSVC
from scratchml.tree import DecisionTreeClassifier


def demo(data: str, figure: Path, root: Path | None, download: bool) -> None:
    if not figure.parent.is_dir():
        raise FileNotFoundError(f"Cannot save the figure in {figure.parent}: create that folder.")
    X, X_test, y, y_test, names = _digits() if data == "digits" else _fashion(root, download)
    print(f"{data}: {len(X):,} training and {len(X_test):,} test images, on {get_backend()}\n")
    print(f"{'model':<22}{'test accuracy':>14}{'fit (ms)':>11}{'predict (ms)':>15}", flush=True)

    models = _models(epochs=30, rate=1.0) if data == "digits" else _models(epochs=10, rate=0.1)
    accuracies = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the epochs are few on purpose
        for name, model in models.items():
            with nullcontext() if data == "digits" else show_progress():
                _, fitting = _timed(model.fit, X, y)
                accuracies[name], predicting = _timed(model.score, X_test, y_test)
            times = f"{1000 * fitting:>11,.1f}{1000 * predicting:>15,.1f}"
            print(f"{name:<22}{accuracies[name]:>14.4f}{times}", flush=True)
        _draw(models, accuracies, X[:2000], y[:2000], names).savefig(figure, dpi=100)
    print(f"\nSaved {figure}")


def _models(epochs: int, rate: float) -> dict[str, Any]:
    return {
        "nearest neighbours": KNeighborsClassifier(5, weights="distance"),
        "logistic regression": LogisticRegression(max_iter=1000),
        "softmax regression": SoftmaxRegression(rate, 2 * epochs, batch_size=256, random_state=0),
        "decision tree": DecisionTreeClassifier(criterion="entropy", max_depth=10),
        "random forest": RandomForestClassifier(30, random_state=0),
        "gradient boosting": GradientBoostingClassifier(
            n_estimators=20, learning_rate=0.3, max_features="sqrt", random_state=0
        ),
        "linear SVM": LinearSVC(C=0.1),
        "kernel SVM": SVC(C=10),
        "neural network": MLPClassifier(
            (256, 128, 64), batch_size=128, max_iter=epochs, random_state=0
        ),
    }


def _digits() -> tuple[Any, ...]:
    X, y = datasets.load_digits(return_X_y=True)
    return *train_test_split(X / 16, y, random_state=0, stratify=y), list("0123456789")


def _fashion(root: Path | None, download: bool) -> tuple[Any, ...]:
    (X, y), (X_test, y_test) = (
        datasets.load_fashion_mnist(root, train=train, download=download) for train in (True, False)
    )
    X, X_test = (images.reshape(len(images), -1) / np.float32(255) for images in (X, X_test))
    return X, X_test, y, y_test, datasets.FashionMNIST.classes


def _timed(method: Any, *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    result = method(*arguments)
    synchronize()
    return result, time.perf_counter() - start


def _draw(models: dict[str, Any], accuracies: dict[str, float], X: Any, y: Any, names: Any) -> Any:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(14, 6.8), layout="constrained")
    *panels, last = figure.subplots(2, 5).ravel()
    flat = PCA(2, whiten=True).fit_transform(X)
    for ax, (name, model) in zip(panels, models.items()):
        twin = clone(model).fit(flat, y)
        plot.decision_regions(
            twin, flat[:250], y[:250], ax=ax, resolution=220, support_vectors=False
        )
        for drawn in ax.collections:  # a forest has so many borders that they would hide the rows
            drawn.set_linewidth(0.25)
        handles = ax.get_legend().legend_handles
        ax.get_legend().remove()
        ax.set(title=f"{name}: {accuracies[name]:.1%}", xlabel="", ylabel="", xticks=[], yticks=[])

    plot.loss_curves({n: m for n, m in models.items() if hasattr(m, "loss_curve_")}, ax=last)
    last.set(title="training loss", ylabel="")
    last.yaxis.tick_right()
    figure.legend(handles, names, loc="outside lower center", ncols=len(names), markerscale=1.5)
    figure.suptitle(
        "How each model divides the images' first two principal components\n"
        "Each is refitted on those two for its picture. The test accuracies use all the pixels."
    )
    return figure
