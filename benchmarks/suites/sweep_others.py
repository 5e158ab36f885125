"""The estimators that sweep_estimators.py leaves out, each fitted on a small and a large table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks import quality
from benchmarks.data import Split, Table
from benchmarks.workload import Setting, Task, Workload

Find = Callable[[str], Any]
CLASSES, NUMBERS = 3, None


@dataclass(frozen=True)
class Other:
    """Times `fit`, or a transformer's `fit_transform`. `inner` makes options that are models."""

    path: str
    data: Table
    options: dict[str, Any]
    inner: Callable[[Find], dict[str, Any]]

    def __call__(self, setting: Setting) -> Task:
        data, kind = self.data(setting), setting.find(self.path)
        if "Multinomial" in self.path:
            data = data._replace(X=abs(data.X), X_test=abs(data.X_test))
        if "Ordinal" in self.path or "Label" in self.path:
            codes = data.X.round().clip(-1, 1)[:, 0 if "Label" in self.path else slice(None)]
            data = Split(codes, None, codes[:150], None)
        arguments = (data.X,) if data.y is None else (data.X, data.y)

        def fit() -> Any:
            model = kind(**self.options, **self.inner(setting.find))
            if "random_state" in model.get_params():
                model.set_params(random_state=0)
            transforms = hasattr(model, "transform") and not hasattr(model, "predict")
            (model.fit_transform if transforms else model.fit)(*arguments)
            return model

        return Task(fit, lambda model: quality.judge_for(self.path)(model, data))


def _ridge(find: Find, option: str = "estimator") -> dict[str, Any]:
    return {option: find("linear_model.Ridge")()}


def _logistic(find: Find) -> dict[str, Any]:
    return {"estimator": find("linear_model.LogisticRegression")()}


def _members(*paths: str) -> Callable[[Find], dict[str, Any]]:
    return lambda find: {"estimators": [(path.split(".")[1], find(path)()) for path in paths]}


def _columns(find: Find) -> dict[str, Any]:
    scaled = ("scaled", find("preprocessing.StandardScaler")(), [0, 1, 2])
    return {"transformers": [scaled], "remainder": "passthrough"}


TEN = {"n_estimators": 10}
CLASSIFIERS = _members("linear_model.LogisticRegression", "naive_bayes.GaussianNB")
REGRESSORS = _members("linear_model.Ridge", "neighbors.KNeighborsRegressor")

# The model, its kind of target, the rows of its large table, and then options or inner models.
MODELS: list[tuple[Any, ...]] = [
    *(
        (f"ensemble.{name}{kind}", target, rows, options)
        for kind, target in [("Classifier", CLASSES), ("Regressor", NUMBERS)]
        for name, rows, options in [
            ("RandomForest", 3_000, TEN),
            ("ExtraTrees", 5_000, TEN),
            ("Bagging", 2_000, TEN),
            ("AdaBoost", 5_000, TEN),
            ("GradientBoosting", 3_000, TEN),
            ("HistGradientBoosting", 10_000, {"max_iter": 10}),
        ]
    ),
    ("ensemble.VotingClassifier", CLASSES, 20_000, CLASSIFIERS),
    ("ensemble.VotingRegressor", NUMBERS, 20_000, REGRESSORS),
    ("ensemble.StackingClassifier", CLASSES, 10_000, CLASSIFIERS),
    ("ensemble.StackingRegressor", NUMBERS, 5_000, REGRESSORS),
    ("cluster.KMeans", NUMBERS, 20_000),
    ("cluster.DBSCAN", NUMBERS, 5_000, {"eps": 2.5}),
    ("cluster.AgglomerativeClustering", NUMBERS, 2_000),
    ("mixture.GaussianMixture", NUMBERS, 10_000, {"n_components": 3}),
    ("manifold.TSNE", NUMBERS, 600, {"max_iter": 300}),
    ("decomposition.TruncatedSVD", NUMBERS, 50_000),
    ("neighbors.NearestNeighbors", NUMBERS, 20_000),
    ("naive_bayes.GaussianNB", CLASSES, 100_000),
    ("naive_bayes.MultinomialNB", CLASSES, 100_000),
    ("naive_bayes.BernoulliNB", CLASSES, 100_000),
    ("discriminant_analysis.LinearDiscriminantAnalysis", CLASSES, 50_000),
    ("discriminant_analysis.QuadraticDiscriminantAnalysis", CLASSES, 50_000),
    ("linear_model.Perceptron", CLASSES, 5_000, {"max_iter": 5, "tol": None}),
    ("linear_model.RidgeCV", NUMBERS, 50_000),
    ("linear_model.LassoCV", NUMBERS, 20_000),
    ("linear_model.ElasticNetCV", NUMBERS, 20_000),
    ("dummy.DummyClassifier", CLASSES, 100_000),
    ("dummy.DummyRegressor", NUMBERS, 100_000),
    ("multiclass.OneVsRestClassifier", CLASSES, 20_000, _logistic),
    ("multiclass.OneVsOneClassifier", CLASSES, 20_000, _logistic),
    ("feature_selection.SelectKBest", CLASSES, 100_000, {"k": 3}),
    ("feature_selection.SelectPercentile", CLASSES, 100_000, {"percentile": 50}),
    ("feature_selection.SelectFromModel", NUMBERS, 100_000, _ridge),
    ("feature_selection.RFE", NUMBERS, 20_000, _ridge),
    ("compose.ColumnTransformer", NUMBERS, 100_000, _columns),
    ("compose.TransformedTargetRegressor", NUMBERS, 100_000, lambda f: _ridge(f, "regressor")),
    ("impute.SimpleImputer", NUMBERS, 100_000),
    ("kernel_approximation.Nystroem", NUMBERS, 20_000),
    ("preprocessing.Binarizer", NUMBERS, 100_000),
    ("preprocessing.FunctionTransformer", NUMBERS, 100_000, {"func": np.sin}),
    ("preprocessing.KBinsDiscretizer", NUMBERS, 20_000, {"encode": "ordinal"}),
    ("preprocessing.LabelBinarizer", NUMBERS, 100_000),
    ("preprocessing.OrdinalEncoder", NUMBERS, 20_000),
    ("preprocessing.RobustScaler", NUMBERS, 100_000),
    ("preprocessing.SplineTransformer", NUMBERS, 10_000),
]


def _build(path: str, classes: int | None, rows: int, more: Any = None, columns: int = 20) -> Other:
    options, inner = ({}, more) if callable(more) else (more or {}, lambda find: {})
    return Other(path, Table(rows, columns, classes, test_rows=2_000), options, inner)


LARGE = {path.split(".")[1]: _build(path, *rest) for path, *rest in MODELS}
SMALL = {path.split(".")[1]: _build(path, y, 150, *more, columns=5) for path, y, _, *more in MODELS}
OTHER_ROWS = [
    Workload(f"{name}/fit-{case}", f"{build.data.rows:,} × {build.data.columns}", build)
    for case, builds in [("small", SMALL), ("large", LARGE)]
    for name, build in builds.items()
]
