"""Every estimator and transformer, through the calls that users make, on data of many shapes.

The sizes differ by model, so that the peer needs at most about a tenth of a second a call.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from benchmarks import quality
from benchmarks.data import Split, Table
from benchmarks.estimators import Fit, FitAndPredict, FitTransform, PartialFit, Use
from benchmarks.networks import gradient_descent
from benchmarks.workload import TORCH, Setting, Workload

CLASSES, NUMBERS = 2, None


class Model(NamedTuple):
    path: str
    classes: int | None
    rows: int  # of the large table
    options: dict[str, Any] = {}
    variant: str = ""

    @property
    def judge(self) -> Any:
        return quality.judge_for(self.path)


SEED = {"random_state": 0}
SGD = {"max_iter": 5, "tol": None, **SEED}
MLP = {"max_iter": 10, **SEED}
L1 = {"l1_ratio": 1, "C": 0.1, "solver": "liblinear", **SEED}

MODELS = [
    Model("neighbors.KNeighborsClassifier", CLASSES, 20_000),
    Model("neighbors.KNeighborsRegressor", NUMBERS, 20_000, {"weights": "distance"}),
    Model("linear_model.LinearRegression", NUMBERS, 100_000),
    Model("linear_model.Ridge", NUMBERS, 100_000),
    Model("linear_model.Lasso", NUMBERS, 100_000, {"alpha": 0.05}),
    Model("linear_model.ElasticNet", NUMBERS, 100_000, {"alpha": 0.1}),
    Model("linear_model.LogisticRegression", CLASSES, 100_000),
    Model("linear_model.SGDClassifier", CLASSES, 50_000, SGD),
    Model("linear_model.SGDRegressor", NUMBERS, 50_000, SGD),
    Model("tree.DecisionTreeClassifier", CLASSES, 5_000, SEED),
    Model("tree.DecisionTreeRegressor", NUMBERS, 5_000, SEED),
    Model("svm.LinearSVC", CLASSES, 50_000, SEED),
    Model("svm.LinearSVR", NUMBERS, 5_000, SEED),
    Model("svm.SVC", CLASSES, 3_000),
    Model("svm.SVR", NUMBERS, 2_000),
    Model("neural_network.MLPClassifier", CLASSES, 5_000, MLP),
    Model("neural_network.MLPRegressor", NUMBERS, 5_000, MLP),
]

# Options that lead to another algorithm. These are only fitted, small and large.
VARIANTS = [
    Model("neighbors.KNeighborsClassifier", CLASSES, 5_000, {"p": 1}, "manhattan"),
    Model("linear_model.LogisticRegression", CLASSES, 50_000, L1, "l1"),
    Model("tree.DecisionTreeClassifier", CLASSES, 20_000, {"max_depth": 3, **SEED}, "shallow"),
    Model("tree.DecisionTreeClassifier", CLASSES, 5_000, {"max_leaf_nodes": 50, **SEED}, "leaves"),
    Model("svm.LinearSVC", CLASSES, 10_000, {"loss": "hinge", **SEED}, "hinge"),
    Model("svm.SVC", CLASSES, 2_000, {"kernel": "linear"}, "linear"),
    Model("svm.SVC", CLASSES, 2_000, {"kernel": "poly"}, "poly"),
]

TRANSFORMERS = [
    Model("decomposition.PCA", NUMBERS, 100_000, {"n_components": 5, **SEED}),
    Model("preprocessing.StandardScaler", NUMBERS, 100_000),
    Model("preprocessing.MinMaxScaler", NUMBERS, 100_000),
    Model("preprocessing.PolynomialFeatures", NUMBERS, 10_000),
]


def _tables(model: Model) -> dict[str, Table]:
    large = Table(model.rows, 20, model.classes, test_rows=1_000)
    tables = {"small": replace(large, rows=150, columns=5, test_rows=200), "large": large}
    if model.variant:
        return tables
    tables["float32"] = replace(large, dtype="float32")
    tables["dataframe"] = replace(large, rows=model.rows // 5, as_frame=True)
    if "Polynomial" not in model.path:  # which would make half a million columns
        tables["wide"] = replace(large, rows=200, columns=1_000, test_rows=500)
    if model.classes:
        tables["20-classes"] = replace(large, rows=min(model.rows // 2, 5_000), classes=20)
    return tables


def _row(model: Model, case: str, build: Fit) -> Workload:
    table = build.data
    name = "-".join(filter(None, [model.variant, case]))
    title = f"{table.rows:,} × {table.columns:,}"
    if isinstance(build, Use | FitAndPredict):
        title += ", 1 query" if "one" in case else f", {table.test_rows:,} queries"
    return Workload(f"{model.path.split('.')[-1]}/{name}", title, build)


def _fits(model: Model, kind: type[Fit], verb: str) -> Iterator[Workload]:
    for case, table in _tables(model).items():
        yield _row(model, f"{verb}-{case}", kind(model.path, table, model.options, model.judge))


def _uses(model: Model, method: str, many: int) -> Iterator[Workload]:
    table = Table(min(model.rows, 2_000), 20, model.classes, test_rows=1_000)
    use = Use(model.path, table, model.options, model.judge, method=method)
    yield _row(model, f"{method}-one", replace(use, one_row=True))
    yield _row(model, f"{method}-many", replace(use, data=replace(table, test_rows=many)))


def _model_rows() -> Iterator[Workload]:
    for model in MODELS + VARIANTS:
        lazy = "Neighbors" in model.path
        yield from _fits(model, FitAndPredict if lazy else Fit, "fit-predict" if lazy else "fit")
        if not model.variant:
            costly = lazy or model.path in ("svm.SVC", "svm.SVR")
            yield from _uses(model, "predict", many=2_000 if costly else 50_000)
    for path in ("linear_model.LogisticRegression", "tree.DecisionTreeClassifier"):
        yield from _uses(Model(path, 5, 2_000, SEED), "predict_proba", many=50_000)
    yield from _uses(Model("neighbors.KNeighborsClassifier", 5, 2_000), "kneighbors", many=2_000)
    yield from _uses(Model("svm.SVC", 5, 2_000), "decision_function", many=2_000)
    for model in TRANSFORMERS:
        yield from _fits(model, FitTransform, "fit_transform")
        yield from _uses(model, "transform", many=model.rows)


def _encoder_rows() -> Iterator[Workload]:
    for path, shape, options in (
        ("preprocessing.LabelEncoder", (), {}),
        ("preprocessing.OneHotEncoder", (4,), {"sparse_output": False}),
    ):
        for rows in (150, 50_000):
            for dtype in ("int64", "str"):

                def codes(setting: Setting, rows=rows, shape=shape, dtype=dtype) -> Split:
                    X = np.random.default_rng(0).integers(0, 10, (setting.rows(rows), *shape))
                    return Split(X.astype(dtype), None, X[:150].astype(dtype), None)

                name = f"{path.split('.')[-1]}/{dtype}-{'small' if rows == 150 else 'large'}"
                yield Workload(name, f"{rows:,} rows", FitTransform(path, codes, options))


def _partial_fit_rows() -> Iterator[Workload]:
    for name, classes in (("SGDClassifier", 3), ("SGDRegressor", NUMBERS)):
        build = PartialFit(f"linear_model.{name}", Table(3_200, 20, classes), {"shuffle": False})
        yield Workload(f"{name}/partial_fit", "3,200 × 20, 32 rows a call", build)


def _descent_rows() -> Iterator[Workload]:
    """scikit-learn has no plain gradient descent, so the peer is the usual loop in PyTorch."""
    for name, classes in (("GDRegressor", NUMBERS), ("SoftmaxRegression", 5)):
        for case, rows, epochs, batch_size in (
            ("small", 150, 200, None),
            ("large", 20_000, 50, None),
            ("mini-batch", 10_000, 2, 32),
        ):
            build = gradient_descent(name, Table(rows, 20, classes), epochs, batch_size)
            yield Workload(f"{name}/fit-{case}", f"{rows:,} × 20, {epochs} epochs", build, TORCH)


ESTIMATOR_ROWS = [*_model_rows(), *_partial_fit_rows(), *_encoder_rows(), *_descent_rows()]
