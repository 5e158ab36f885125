"""The workloads are right. How fast they run is for the benchmark itself to say."""

import inspect
import math

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.svm import LinearSVC

import scratchml
from benchmarks import data, quality
from benchmarks.networks import MLP
from benchmarks.suites import GPU, SWEEP, TARGETS, WORKLOADS, select
from benchmarks.suites.scaling import SCALING
from benchmarks.workload import Quality, Setting
from tests.estimators import ESTIMATORS

TINY = 1e-4


@pytest.fixture(autouse=True)
def without_the_real_images(monkeypatch):
    monkeypatch.setattr(data, "fashion_images", lambda train: None)


def is_checked(name):
    """The real tables need a package of their own, and the wide ones are slow at any scale."""
    return not name.startswith(("real/", "unseen/")) and "-wide" not in name


def quality_of(workload, library="scratchml", device="cpu"):
    task = workload.build(Setting(library, device, TINY))
    task.reset()
    result = task.run()
    return task.quality(result) if task.quality else Quality("none", 0, 0, 0)


@pytest.mark.filterwarnings("ignore::scratchml.exceptions.ConvergenceWarning")
def test_every_workload_of_the_back_end_runs_and_has_a_finite_quality():
    if scratchml.get_backend() == "cupy":
        workloads, device = [each for each in GPU if "larger" not in each.name], "cuda"
    else:
        workloads, device = [each for each in WORKLOADS.values() if is_checked(each.name)], "cpu"
    for workload in workloads:
        assert math.isfinite(quality_of(workload, device=device).value), workload.name


@pytest.mark.parametrize(
    "name", ["knn-12", "linear-regression", "tiny-mlp", "Conv2d/small", "GDRegressor/fit-small"]
)
def test_both_libraries_do_the_same_job(name, on_cpu):
    workload = WORKLOADS[name]
    peer = quality_of(workload, workload.peer.library)
    assert quality_of(workload).value == pytest.approx(peer.value, rel=1e-4)


def test_the_sweep_has_every_estimator():
    public = {path.split(".")[1] for path in ESTIMATORS}
    assert public <= {each.name.split("/")[0] for each in SWEEP}
    assert public - {"OneHotEncoder"} <= {each.name.split("/")[1] for each in SCALING}


def test_the_sweep_has_every_metric():
    metrics = {
        name for name in scratchml.metrics.__all__ if name.islower() and "scorer" not in name
    }
    assert metrics <= {each.name.split("/")[0] for each in SWEEP}


def test_the_sweep_has_every_layer():
    classes = dict(inspect.getmembers(scratchml.nn, inspect.isclass))
    without_work = (
        "Identity Module ModuleList ModuleDict Parameter DataParallel RNNBase RNNCellBase"
    )
    inside_others = "LazyLinear Embedding Transformer TransformerEncoder TransformerDecoder"
    assert set(classes) - {*without_work.split(), *inside_others.split()} <= {
        each.name.split("/")[0] for each in SWEEP
    }


def test_names_choose_by_suite_then_exactly_then_by_start_then_by_part():
    def names(*words):
        return [each.name for each in select(list(words))]

    assert select([]) == TARGETS + SWEEP
    assert names("mlp", "mlp") == ["mlp"]
    assert all(name.startswith("SVC/") for name in names("SVC/"))
    assert names("-tall") == ["linear-svc-tall", "kmeans-tall"]
    assert "svc-fashion-full" not in names("svc-fashion")
    with pytest.raises(LookupError, match="--list"):
        names("no-such-workload")


def test_the_logistic_objective_is_the_penalised_log_loss():
    split = data.Table(200, 4, classes=3)(Setting("sklearn"))
    model = LogisticRegression(C=2).fit(split.X, split.y)
    loss = log_loss(split.y, model.predict_proba(split.X), normalize=False)
    expected = 2 * loss + np.sum(model.coef_**2) / 2
    assert quality.logistic_objective(model, split).value == pytest.approx(expected)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("attribute", ["coef_", "intercept_"])
def test_the_hinge_objective_is_lowest_at_the_oracles_solution(classes, attribute):
    split = data.Table(200, 4, classes)(Setting("sklearn"))
    model = LinearSVC(C=0.1, tol=1e-12).fit(split.X, split.y)
    lowest, solution = (
        quality.squared_hinge_objective(model, split).value,
        getattr(model, attribute),
    )
    for factor in (0.999, 1.001):
        setattr(model, attribute, factor * solution)
        assert quality.squared_hinge_objective(model, split).value > lowest


def test_an_mlps_operations_are_counted_from_its_products():
    forward, weight_gradients, hidden_gradient = 2 * (12 + 8), 2 * (12 + 8), 2 * 8
    assert MLP((3, 4, 2)).flops_per_row == forward + weight_gradients + hidden_gradient
