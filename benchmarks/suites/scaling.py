"""Each model at a usual size and at ten times that, against the cost that its module states.

A cost is written as a function of the rows, n, since nothing else changes between the two runs.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from benchmarks.data import Fashion, Table
from benchmarks.estimators import Fit, FitAndPredict, FitTransform
from benchmarks.networks import MLP, Train, course_cnn
from benchmarks.suites.sweep_estimators import L1, SEED, SGD
from benchmarks.suites.sweep_others import LARGE
from benchmarks.workload import Builder, Workload

GROWTH = 10

COSTS: dict[str, Callable[[int], float]] = {
    "n": lambda n: n,
    "n log n": lambda n: n * math.log(n),
    "n log² n": lambda n: n * math.log(n) ** 2,  # a sort for each of about log n levels
    "n²": lambda n: n**2,
}


class Claim(NamedTuple):
    name: str
    build: Builder
    time: str = "n"
    memory: str = "n"

    @property
    def workload(self) -> Workload:
        return Workload(
            f"scaling/{self.name}", f"{self.rows:,} rows, and ten times that", self.build
        )

    @property
    def rows(self) -> int:
        return self.build.data.rows


def _claim(
    path: str, table: Table, time: str = "n", kind: type[Fit] = Fit, **options: Any
) -> Claim:
    return Claim(path.split(".")[-1], kind(path, table, options), time)


# A pass over a table is all that some models do. Even a float32 copy of the smaller table is
# beyond the processor's cache, so the growth is not just the step from cache to memory.
NUMBERS, CLASSES = Table(500_000, 20), Table(500_000, 20, classes=3)
EPOCHS = {"max_iter": 20, "tol": 0}
KNN = "neighbors.KNeighborsClassifier"

CLAIMS = [
    # KNN's queries grow with its rows, so comparing every pair costs n².
    _claim(KNN, Table(10_000, 50, 3, 2_000), "n²", FitAndPredict),
    _claim(
        "neighbors.KNeighborsRegressor", Table(50_000, 3, None, 10_000), "n log n", FitAndPredict
    ),
    _claim("linear_model.LinearRegression", NUMBERS),
    _claim("linear_model.Ridge", NUMBERS),
    _claim("linear_model.Lasso", NUMBERS, alpha=0.05),
    _claim("linear_model.ElasticNet", NUMBERS, alpha=0.1),
    _claim("linear_model.LogisticRegression", CLASSES),
    _claim("linear_model.LogisticRegression", Table(50_000, 20, 2), **L1)._replace(
        name="LogisticRegression-l1"
    ),
    _claim("linear_model.GDRegressor", NUMBERS, **EPOCHS),
    _claim("linear_model.SoftmaxRegression", CLASSES, **EPOCHS),
    _claim("linear_model.SGDClassifier", Table(20_000, 20, 2), **SGD),
    _claim("linear_model.SGDRegressor", Table(20_000, 20), **SGD),
    _claim("tree.DecisionTreeClassifier", Table(20_000, 20, 3), "n log² n"),
    _claim("tree.DecisionTreeRegressor", Table(20_000, 20), "n log² n"),
    _claim("svm.LinearSVC", CLASSES),
    _claim("svm.LinearSVR", Table(20_000, 20)),
    _claim("svm.SVC", Table(3_000, 10, 2), "n²"),
    _claim("svm.SVR", Table(2_000, 10), "n²"),
    _claim("neural_network.MLPClassifier", Table(10_000, 20, 3), max_iter=5, **SEED),
    _claim("neural_network.MLPRegressor", Table(10_000, 20), max_iter=5, **SEED),
    _claim("decomposition.PCA", Table(50_000, 50), n_components=5),
    _claim("preprocessing.StandardScaler", NUMBERS, kind=FitTransform),
    _claim("preprocessing.MinMaxScaler", NUMBERS, kind=FitTransform),
    _claim("preprocessing.PolynomialFeatures", Table(100_000, 10), kind=FitTransform),
    Claim("MLP-epoch", Train(MLP((784, 256, 128, 64, 10)), Fashion(6_000, 150, "float32"))),
    Claim("CNN-epoch", Train(course_cnn, Fashion(1_280, 150, "float32"), (1, 28, 28))),
]

GROWS_AS = {
    **dict.fromkeys(["Forest", "Trees", "Bagging", "Boost"], "n log² n"),
    **dict.fromkeys(["DBSCAN", "Agglomerative", "TSNE", "StackingRegressor"], "n²"),
    **dict.fromkeys(["Robust", "KBins", "Encoder", "Label"], "n log n"),
}
for name, build in LARGE.items():
    time = next((cost for word, cost in GROWS_AS.items() if word in name), "n")
    CLAIMS.append(Claim(name, build, time, "n²" if "Agglomerative" in name else "n"))

SCALING = [claim.workload for claim in CLAIMS]
