"""The headline workloads, each with the ratio that it is meant to reach."""

import subprocess
import sys

from benchmarks import quality
from benchmarks.data import Fashion, Table, wine
from benchmarks.estimators import (
    Fit,
    FitAndPredict,
    FitAndScore,
    Use,
    distance_flops,
    gram_flops,
)
from benchmarks.networks import MLP, Train, course_cnn
from benchmarks.workload import NUMPY, TORCH, Setting, Task, Workload

KNN = "neighbors.KNeighborsClassifier"
LOGISTIC = "linear_model.LogisticRegression"
TREE = "tree.DecisionTreeClassifier"
FOREST = "ensemble.RandomForestClassifier"
KMEANS, MIXTURE = "cluster.KMeans", "mixture.GaussianMixture"
SEED = {"random_state": 0}
FASHION_MLP = MLP((784, 256, 128, 64, 10))


def import_time(setting: Setting) -> Task:
    clock = "time.perf_counter()"
    program = f"import time; start = {clock}; import {setting.library}; print({clock} - start)"
    command = [sys.executable, "-c", program]
    return Task(lambda: float(subprocess.check_output(command)), times_itself=True)


TARGETS = [
    Workload(
        "knn-fashion",
        "KNN, 60,000 images, 2,000 queries",
        FitAndPredict(KNN, Fashion(), flops=distance_flops),
        target=3,
    ),
    Workload(
        "knn-12",
        "KNN, 50,000 × 12, 5,000 queries",
        FitAndPredict(KNN, Table(50_000, 12, classes=2, test_rows=5_000)),
        target=8,
    ),
    Workload(
        "knn-3",
        "KNN, 100,000 × 3, 10,000 queries",
        FitAndPredict(KNN, Table(100_000, 3, classes=2, test_rows=10_000)),
        target=1.5,
    ),
    Workload(
        "linear-regression",
        "LinearRegression, 500,000 × 100",
        Fit(
            "linear_model.LinearRegression",
            Table(500_000, 100),
            judge=quality.squared_error,
            flops=gram_flops,
        ),
        target=10,
    ),
    Workload(
        "logistic-fashion",
        "LogisticRegression, 10,000 images",
        Fit(LOGISTIC, Fashion(10_000), {"max_iter": 10_000}, quality.logistic_objective),
        target=10,
    ),
    Workload(
        "pca-fashion",
        "PCA(50), 60,000 images",
        Fit(
            "decomposition.PCA", Fashion(), {"n_components": 50}, quality.variance_kept, gram_flops
        ),
        target=1.2,
    ),
    Workload(
        "linear-svc-fashion",
        "LinearSVC, 10,000 images",
        Fit("svm.LinearSVC", Fashion(10_000), judge=quality.squared_hinge_objective),
        target=6,
    ),
    Workload(
        "linear-svc-tall",
        "LinearSVC, 200,000 × 50",
        Fit("svm.LinearSVC", Table(200_000, 50, classes=2), judge=quality.squared_hinge_objective),
        target=2,
    ),
    Workload(
        "svc-table", "SVC fit, 20,000 × 10", Fit("svm.SVC", Table(20_000, 10, classes=2)), target=4
    ),
    Workload(
        "svc-fashion-fit", "SVC fit, 10,000 images", Fit("svm.SVC", Fashion(10_000)), target=3
    ),
    Workload(
        "svc-fashion-predict",
        "SVC predict, 2,000 images",
        Use("svm.SVC", Fashion(10_000)),
        target=20,
    ),
    Workload(
        "tree-classify",
        "Classification tree, 100,000 × 20",
        Fit(TREE, Table(100_000, 20, classes=2, test_rows=50_000), {"random_state": 0}),
        target=6,
    ),
    Workload(
        "tree-regress",
        "Regression tree, 100,000 × 20",
        Fit(
            "tree.DecisionTreeRegressor", Table(100_000, 20, test_rows=50_000), {"random_state": 0}
        ),
        target=4,
    ),
    Workload(
        "tree-fashion",
        "Tree of depth 10, 60,000 images",
        Fit(TREE, Fashion(test_rows=10_000), {"max_depth": 10, "random_state": 0}),
        target=3,
    ),
    Workload(
        "forest",
        "Random forest, 10,000 × 20",
        Fit(FOREST, Table(10_000, 20, 2, 10_000), SEED),
        target=3,
    ),
    Workload(
        "boosting",
        "Gradient boosting, 10,000 × 20",
        Fit("ensemble.GradientBoostingRegressor", Table(10_000, 20), SEED),
        target=4,
    ),
    Workload(
        "hist-boosting",
        "Histogram boosting, 100,000 × 20",
        Fit("ensemble.HistGradientBoostingRegressor", Table(100_000, 20, None, 20_000), SEED),
        target=0.7,
    ),
    Workload(
        "kmeans-fashion",
        "k-means, 20,000 images",
        Fit(KMEANS, Fashion(20_000), {"n_clusters": 10, **SEED}, quality.judge_for(KMEANS)),
        target=1.5,
    ),
    Workload(
        "kmeans-tall",
        "k-means, 200,000 × 10",
        Fit(KMEANS, Table(200_000, 10), SEED, quality.judge_for(KMEANS)),
        target=0.7,
    ),
    Workload(
        "mixture",
        "Gaussian mixture, 50,000 × 10",
        Fit(MIXTURE, Table(50_000, 10), {"n_components": 5, **SEED}, quality.judge_for(MIXTURE)),
        target=5,
    ),
    Workload("wine-knn", "Wine, fit and score: KNN", FitAndScore(KNN, wine), target=2),
    Workload(
        "wine-logistic", "Wine, fit and score: logistic", FitAndScore(LOGISTIC, wine), target=2
    ),
    Workload(
        "wine-tree",
        "Wine, fit and score: tree",
        FitAndScore(TREE, wine, {"random_state": 0}),
        target=1,
    ),
    Workload("wine-svc", "Wine, fit and score: SVC", FitAndScore("svm.SVC", wine), target=1),
    Workload(
        "mlp",
        "MLP 784-256-128-64-10, an epoch",
        Train(FASHION_MLP, Fashion(dtype="float32")),
        TORCH,
        target=2.2,
    ),
    Workload(
        "cnn",
        "CNN, a step on 128 images",
        Train(course_cnn, Fashion(32 * 128, dtype="float32"), (1, 28, 28), per_step=True),
        TORCH,
        target=2,
    ),
    Workload(
        "tiny-mlp",
        "MLP 13-96-2, 2,450 steps",
        Train(
            MLP((13, 96, 2)),
            Table(104, 13, classes=2),
            batch_size=16,
            epochs=350,
            optimizer="SGD",
            options={"lr": 0.01},
        ),
        TORCH,
        target=2,
    ),
    Workload("import", "Importing the package, against NumPy alone", import_time, NUMPY, 0.5),
]

# scikit-learn needs minutes for these, so they run only when asked for by name.
SVC_FASHION_FULL = Workload(
    "svc-fashion-full",
    "SVC(C=10), fit on 60,000 standardised images and score 10,000",
    FitAndScore("svm.SVC", Fashion(60_000, 10_000, standardised=True), {"C": 10, "gamma": "auto"}),
    target=4,
)
FOREST_FASHION_FULL = Workload(
    "forest-fashion-full",
    "A forest of 100 entropy trees of depth 100, on 60,000 images",
    Fit(
        FOREST,
        Fashion(60_000, 10_000, "float32"),
        {"criterion": "entropy", "max_depth": 100, **SEED},
    ),
    target=3,
)
