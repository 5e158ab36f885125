import os

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import scratchml
from scratchml.base.output import config_context, get_config
from scratchml.linear_model import Ridge
from scratchml.model_selection import GridSearchCV, cross_val_score

rng = np.random.default_rng(3)
X = rng.normal(size=(40, 3))
Y = X[:, 0] + rng.normal(size=40)


def search_that_reports_its_workers(**options):
    scoring = {  # lambdas travel by value, so a worker need not import this file
        "r2": "r2",
        "process": lambda model, X, y: os.getpid(),
        "on_cpu": lambda model, X, y: scratchml.get_backend() == "numpy",
        "plain": lambda model, X, y: scratchml.paths.get_path() == "plain",
        "framed": lambda model, X, y: get_config()["transform_output"] == "pandas",
    }
    return GridSearchCV(Ridge(), {"alpha": [30, 1]}, scoring=scoring, refit="r2", cv=2, **options)


def assert_ran_elsewhere_with_the_same_scores(search):
    alone = search_that_reports_its_workers(n_jobs=1).fit(X, Y).cv_results_
    assert os.getpid() not in search.cv_results_["split0_test_process"]
    assert_allclose(search.cv_results_["mean_test_r2"], alone["mean_test_r2"], rtol=1e-12)


@pytest.mark.parametrize("joblib_backend", ["loky", "threading"])
def test_workers_use_the_settings_that_were_in_force(joblib_backend):
    for backend in {"numpy", scratchml.get_backend()}:
        with scratchml.use_backend(backend), joblib.parallel_config(backend=joblib_backend):
            search = search_that_reports_its_workers(n_jobs=2)
            with scratchml.use_path("plain"), config_context(transform_output="pandas"):
                search.fit(X, Y)
        assert_array_equal([search.cv_results_[f"mean_test_{s}"] for s in ("plain", "framed")], 1)
        assert_array_equal(search.cv_results_["mean_test_on_cpu"], backend == "numpy")


def test_processes_give_the_scores_of_one_process():
    assert_ran_elsewhere_with_the_same_scores(search_that_reports_its_workers(n_jobs=2).fit(X, Y))


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_device_arrays_reach_the_workers(cupy, n_jobs):
    scores = cross_val_score(Ridge(), cupy.asarray(X), cupy.asarray(Y), n_jobs=n_jobs)
    assert_allclose(scores, cross_val_score(Ridge(), X, Y), rtol=1e-12)


def test_a_search_spreads_over_a_dask_cluster(tmp_path, capsys):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        # Even with no dashboard the scheduler serves HTTP, by default on a fixed port.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    )
    with cluster, distributed.Client(cluster) as client:
        worker_ids = list(client.run(os.getpid).values())
        with joblib.parallel_config(backend="dask"), scratchml.use_backend("numpy"):
            search = search_that_reports_its_workers(verbose=1).fit(X, Y)
    assert_ran_elsewhere_with_the_same_scores(search)
    assert_array_equal(search.cv_results_["mean_test_process"], worker_ids * 2)
    assert_array_equal(search.cv_results_["mean_test_on_cpu"], 1)
    assert "4/4" in capsys.readouterr().err
