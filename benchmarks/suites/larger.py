"""Workloads large enough to keep a GPU busy, run beside the headline ones by `--backend cupy`."""

from dataclasses import replace
from typing import Any

from benchmarks.data import Fashion, Table
from benchmarks.networks import MLP
from benchmarks.suites.targets import TARGETS
from benchmarks.workload import Workload


def _like(headline: str, case: str, title: str, **changes: Any) -> Workload:
    usual = next(each for each in TARGETS if each.name == headline)
    return Workload(f"{headline}/{case}", title, replace(usual.build, **changes), usual.peer)


def _larger(headline: str, title: str, data: Any, **changes: Any) -> Workload:
    return _like(headline, "larger", title, data=data, **changes)


LARGER = [
    _larger("knn-fashion", "KNN, 60,000 images, 10,000 queries", Fashion(test_rows=10_000)),
    _larger("knn-12", "KNN, 500,000 × 12, 20,000 queries", Table(500_000, 12, 2, 20_000)),
    _larger("knn-3", "KNN, 1,000,000 × 3, 200,000 queries", Table(1_000_000, 3, 2, 200_000)),
    _larger("linear-regression", "LinearRegression, 500,000 × 400", Table(500_000, 400)),
    _larger("logistic-fashion", "LogisticRegression, 60,000 images", Fashion()),
    _larger("pca-fashion", "PCA(50), 200,000 × 1,000", Table(200_000, 1_000)),
    _larger("linear-svc-fashion", "LinearSVC, 60,000 images", Fashion()),
    _larger("linear-svc-tall", "LinearSVC, 2,000,000 × 50", Table(2_000_000, 50, 2)),
    _larger("svc-table", "SVC fit, 80,000 × 10", Table(80_000, 10, 2)),
    _larger("svc-fashion-fit", "SVC fit, 30,000 images", Fashion(30_000)),
    _larger("svc-fashion-predict", "SVC predict, 10,000 images", Fashion(10_000, 10_000)),
    _larger("tree-classify", "Classification tree, 1,000,000 × 20", Table(1_000_000, 20, 2)),
    _larger("tree-regress", "Regression tree, 1,000,000 × 20", Table(1_000_000, 20)),
    _larger(
        "mlp",
        "MLP 784-2048-2048-10, batches of 2,048, an epoch",
        Fashion(dtype="float32"),
        network=MLP((784, 2048, 2048, 10)),
        batch_size=2_048,
    ),
    _larger(
        "cnn", "CNN, a step on 2,048 images", Fashion(16_384, dtype="float32"), batch_size=2_048
    ),
    _like("mlp", "step", "MLP 784-256-128-64-10, a step, no loader", loader=False, per_step=True),
]
