"""Cross-validation: fit once per split, and score each fit on the rows that it did not see.

    for train, test in splits:
        clone(model).fit(X[train], y[train]).score(X[test], y[test])

One held-out set gives one noisy score. With k folds every row is tested once, and the spread of
the k scores shows how noisy they are. The cost is k fits. Each turn of the loop is a trial
(trials.py), so that turns can run in parallel and a failed one can be reported.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from scratchml.backend import returned_like, to_host
from scratchml.base import clone
from scratchml.metrics.scorers import RESPONSES
from scratchml.model_selection.rows import count_rows, take_rows
from scratchml.model_selection.scoring import is_several, scorers_for
from scratchml.model_selection.splitter import Split
from scratchml.model_selection.trials import Experiment, Trial, fit_on_rows, make_splits
from scratchml.parallel import Workers


def cross_validate(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    scoring: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: dict[str, Any] | None = None,
    pre_dispatch: int | str = "2*n_jobs",
    return_train_score: bool = False,
    return_estimator: bool = False,
    return_indices: bool = False,
    error_score: Any = np.nan,
) -> dict[str, Any]:
    """The times and scores of each split: 5 folds by default, stratified for a classifier.

    `params` go to `fit`.

    >>> from scratchml.linear_model import LinearRegression
    >>> X, y = [[0], [1], [2], [3]], [1, 3, 5, 7]
    >>> list(cross_validate(LinearRegression(), X, y, cv=2, scoring=["r2"]))
    ['fit_time', 'score_time', 'test_r2']
    """
    scorers = scorers_for(estimator, scoring)
    experiment = Experiment(
        estimator, scorers, error_score, params or {}, return_train_score, return_estimator
    )
    splits: Iterable[Split] = make_splits(cv, estimator, X, y, groups)
    if return_indices:
        splits = list(splits)  # otherwise only one split at a time is in memory
    trials = (Trial({}, *split) for split in splits)
    outcomes = experiment.run(X, y, trials, Workers(n_jobs, pre_dispatch, verbose))

    results: dict[str, Any] = {
        "fit_time": np.array([outcome.fit_time for outcome in outcomes]),
        "score_time": np.array([outcome.score_time for outcome in outcomes]),
    }
    if return_estimator:
        results["estimator"] = [outcome.model for outcome in outcomes]
    if return_indices:
        results["indices"] = dict(zip(["train", "test"], zip(*splits)))
    for name in experiment.score_names(outcomes):
        for side in experiment.sides:
            results[f"{side}_{name}"] = experiment.column(outcomes, side, name)
    return results


def cross_val_score(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    scoring: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: dict[str, Any] | None = None,
    pre_dispatch: int | str = "2*n_jobs",
    error_score: Any = np.nan,
) -> np.ndarray:
    """The test score of each split.

    >>> from scratchml.linear_model import LinearRegression
    >>> cross_val_score(LinearRegression(), [[0], [1], [2], [3]], [1, 3, 5, 7], cv=2).round(6)
    array([1., 1.])
    """
    if is_several(scoring):
        raise ValueError("cross_val_score takes one scoring. For several, use cross_validate.")
    return cross_validate(
        estimator,
        X,
        y,
        groups=groups,
        scoring=scoring,
        cv=cv,
        n_jobs=n_jobs,
        verbose=verbose,
        params=params,
        pre_dispatch=pre_dispatch,
        error_score=error_score,
    )["test_score"]


def cross_val_predict(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: dict[str, Any] | None = None,
    pre_dispatch: int | str = "2*n_jobs",
    method: str = "predict",
) -> Any:
    """For each row, the prediction of the model that was fitted without it.

    >>> from scratchml.neighbors import KNeighborsRegressor
    >>> cross_val_predict(KNeighborsRegressor(1), [[0], [1], [5], [6]], [10, 20, 30, 40], cv=4)
    array([20., 10., 40., 30.])
    """
    RESPONSES.check("method", method)
    splits = list(make_splits(cv, estimator, X, y, groups))
    tested = np.concatenate([test for _, test in splits])
    if not np.array_equal(np.sort(tested), np.arange(count_rows(X))):
        raise ValueError("cross_val_predict needs each row to be tested exactly once. Use KFold.")
    shared = estimator, X, y, params or {}, method
    predictions, classes = zip(
        *Workers(n_jobs, pre_dispatch, verbose).run(_predict_fold, shared, splits)
    )
    if method != "predict" and not all(np.array_equal(classes[0], each) for each in classes):
        raise ValueError(
            f"A training fold lacks a class, so the folds' columns of {method} do not match. "
            "Use StratifiedKFold, and drop or merge any class that has only one row."
        )
    return returned_like(np.concatenate(predictions)[tested.argsort()], X)


def _predict_fold(
    estimator: Any,
    X: Any,
    y: Any,
    params: dict[str, Any],
    method: str,
    train: np.ndarray,
    test: np.ndarray,
) -> tuple[np.ndarray, Any]:
    model = clone(estimator)
    fit_on_rows(model.fit, X, y, train, params)
    return to_host(getattr(model, method)(take_rows(X, test))), getattr(model, "classes_", None)
