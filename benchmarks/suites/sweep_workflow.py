"""Metrics, splitters, searches and pipelines: the calls around a model."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks import quality
from benchmarks.data import Split, Table
from benchmarks.workload import Builder, Setting, Task, Workload

# ---- Metrics: what each compares, and its options

MACRO = {"average": "macro"}
METRICS = {
    "accuracy_score": ("classes", {}),
    "balanced_accuracy_score": ("classes", {}),
    "precision_score": ("classes", MACRO),
    "recall_score": ("classes", MACRO),
    "f1_score": ("words", MACRO),
    "fbeta_score": ("classes", {"beta": 2, **MACRO}),
    "precision_recall_fscore_support": ("classes", {}),
    "confusion_matrix": ("classes", {}),
    "classification_report": ("classes", {}),
    "log_loss": ("probabilities", {}),
    "roc_curve": ("probabilities", {}),
    "roc_auc_score": ("probabilities", {}),
    "precision_recall_curve": ("probabilities", {}),
    "average_precision_score": ("probabilities", {}),
    "auc": ("curve", {}),
    "mean_absolute_error": ("numbers", {}),
    "mean_squared_error": ("numbers", {}),
    "root_mean_squared_error": ("numbers", {}),
    "r2_score": ("numbers", {}),
    "median_absolute_error": ("numbers", {}),
    "mean_absolute_percentage_error": ("numbers", {}),
    "mean_squared_log_error": ("numbers", {}),
    "root_mean_squared_log_error": ("numbers", {}),
    "matthews_corrcoef": ("classes", {}),
    "adjusted_rand_score": ("classes", {}),
}


def _truth_and_guess(kind: str, rows: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    truth = rng.random(rows)
    guess = 0.8 * truth + 0.2 * rng.random(rows)
    if kind == "numbers":
        return truth, guess
    if kind == "curve":
        return np.sort(truth), guess
    if kind == "probabilities":
        return (truth > 0.5).astype(int), guess
    names = np.array(list("abcdefghij")) if kind == "words" else np.arange(10)
    return names[(10 * truth).astype(int)], names[(10 * guess).astype(int)]


def _metric(name: str, rows: int) -> Builder:
    def build(setting: Setting) -> Task:
        kind, options = METRICS[name]
        metric = setting.find(f"metrics.{name}")
        truth, guess = _truth_and_guess(kind, setting.rows(rows))
        return Task(lambda: metric(truth, guess, **options), _size_of_first)

    return build


def _size_of_first(result: Any) -> Any:
    first = result[0] if isinstance(result, tuple) else result
    return quality.magnitude(len(first) if isinstance(first, str) else first)


# ---- Splitting and searching. Each takes `find` and the data, and returns numbers to compare.

Find = Callable[[str], Any]


def train_test_split(find: Find, data: Split) -> Any:
    split = find("model_selection.train_test_split")
    return split(data.X, data.y, stratify=data.y, random_state=0)[1]


def splitter(name: str, **options: Any) -> Callable[[Find, Split], Any]:
    def split(find: Find, data: Split) -> Any:
        folds = find(f"model_selection.{name}")(5, random_state=0, **options)
        return list(folds.split(data.X, data.y))[0][1]

    return split


def _scaled_logistic(find: Find) -> Any:
    steps = find("preprocessing.StandardScaler")(), find("linear_model.LogisticRegression")()
    return find("pipeline.make_pipeline")(*steps)


def pipeline(find: Find, data: Split) -> Any:
    return _scaled_logistic(find).fit(data.X, data.y).score(data.X_test, data.y_test)


def cross_val_score(find: Find, data: Split) -> Any:
    return find("model_selection.cross_val_score")(_scaled_logistic(find), data.X, data.y)


def cross_validate(find: Find, data: Split) -> Any:
    ridge, validate = find("linear_model.Ridge")(), find("model_selection.cross_validate")
    return validate(ridge, data.X, data.y, return_train_score=True)["test_score"]


def learning_curve(find: Find, data: Split) -> Any:
    return find("model_selection.learning_curve")(find("linear_model.Ridge")(), data.X, data.y)[2]


def cross_val_predict(find: Find, data: Split) -> Any:
    return find("model_selection.cross_val_predict")(find("linear_model.Ridge")(), data.X, data.y)


def validation_curve(find: Find, data: Split) -> Any:
    ridge, curve = find("linear_model.Ridge")(), find("model_selection.validation_curve")
    return curve(ridge, data.X, data.y, param_name="alpha", param_range=[0.1, 10, 1000])[1]


def grid_search(find: Find, data: Split) -> Any:
    model, grid = find("neighbors.KNeighborsClassifier")(), {"n_neighbors": [1, 5, 15]}
    return find("model_selection.GridSearchCV")(model, grid).fit(data.X, data.y).best_score_


def random_search(find: Find, data: Split) -> Any:
    choices = {"C": [0.1, 1, 10], "gamma": [0.01, 0.03, 0.1]}
    search = find("model_selection.RandomizedSearchCV")
    return (
        search(find("svm.SVC")(), choices, n_iter=3, random_state=0).fit(data.X, data.y).best_score_
    )


def on_rows(name: str, with_labels: bool = False) -> Callable[[Find, Split], Any]:
    return lambda find, data: find(f"metrics.{name}")(data.X, *[data.y] * with_labels)


CALLS = {  # name: (function, rows of the large table)
    "train_test_split": (train_test_split, 200_000),
    "KFold": (splitter("KFold", shuffle=True), 200_000),
    "StratifiedKFold": (splitter("StratifiedKFold", shuffle=True), 200_000),
    "ShuffleSplit": (splitter("ShuffleSplit"), 200_000),
    "StratifiedShuffleSplit": (splitter("StratifiedShuffleSplit"), 200_000),
    "Pipeline": (pipeline, 100_000),
    "cross_val_score": (cross_val_score, 20_000),
    "cross_validate": (cross_validate, 50_000),
    "learning_curve": (learning_curve, 20_000),
    "cross_val_predict": (cross_val_predict, 50_000),
    "validation_curve": (validation_curve, 20_000),
    "pairwise_distances": (on_rows("pairwise_distances"), 3_000),
    "euclidean_distances": (on_rows("euclidean_distances"), 3_000),
    "silhouette_score": (on_rows("silhouette_score", with_labels=True), 3_000),
    "silhouette_samples": (on_rows("silhouette_samples", with_labels=True), 3_000),
    "GridSearchCV": (grid_search, 3_000),
    "RandomizedSearchCV": (random_search, 1_000),
}


def _call(function: Callable[[Find, Split], Any], table: Table) -> Builder:
    def build(setting: Setting) -> Task:
        data = table(setting)
        return Task(lambda: function(setting.find, data), quality.magnitude)

    return build


def _rows() -> Iterator[Workload]:
    for name in METRICS:
        for case, rows in (("small", 150), ("large", 200_000)):
            yield Workload(f"{name}/{case}", f"{rows:,} rows", _metric(name, rows))
    for name, (function, many) in CALLS.items():
        for case, rows, columns in (("small", 150, 5), ("large", many, 20)):
            table = Table(rows, columns, classes=2)
            yield Workload(f"{name}/{case}", f"{rows:,} × {columns}", _call(function, table))


WORKFLOW_ROWS = list(_rows())
