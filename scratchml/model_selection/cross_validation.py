"""Cross-validation: fit once per split, and score each fit on the rows that it did not see.

    for train, test in splits:
        clone(model).fit(X[train], y[train]).score(X[test], y[test])

One held-out set gives one noisy score. With k folds every row is tested once, and the spread of
the k scores shows how noisy they are. The cost is k fits. Each turn of the loop is a trial
(trials.py), so that turns can run in parallel and a failed one can be reported.
"""

import warnings
from typing import Any

import numpy as np

from scratchml.backend import returned_like, to_host
from scratchml.base import clone
from scratchml.metrics.scorers import RESPONSES, is_several, scorers_for
from scratchml.model_selection.folds import make_splits
from scratchml.model_selection.trials import Experiment, fit_on_rows, usable_columns
from scratchml.parallel import Workers
from scratchml.validation.categories import find_codes
from scratchml.validation.labels import distinct
from scratchml.validation.rows import count_rows, take_rows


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

    `groups` goes to the splitter, and `params` to `fit`. A fit that fails scores `error_score`.

    >>> from scratchml.linear_model import LinearRegression
    >>> X, y = [[0], [1], [2], [3]], [1, 3, 5, 7]
    >>> list(cross_validate(LinearRegression(), X, y, cv=2, scoring=["r2"]))
    ['fit_time', 'score_time', 'test_r2']
    """
    scorers = scorers_for(estimator, scoring)
    experiment = Experiment(
        estimator, scorers, error_score, params, return_train_score, return_estimator
    )
    splits: Any = make_splits(cv, estimator, X, y, groups)
    if return_indices:
        splits = list(splits)  # otherwise only one split at a time is in memory
    trials: Any = (({}, train, test) for train, test in splits)
    results = experiment.run(X, y, trials, Workers(n_jobs, pre_dispatch, verbose))
    if return_indices:
        scores = {
            key: results.pop(key) for key in list(results) if key.startswith(("test", "train"))
        }
        results |= {"indices": dict(zip(["train", "test"], zip(*splits))), **scores}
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
    experiment = Experiment(estimator, scorers_for(estimator, scoring), error_score, params)
    trials: Any = (({}, train, test) for train, test in make_splits(cv, estimator, X, y, groups))
    results = experiment.run(X, y, trials, Workers(n_jobs, pre_dispatch, verbose))
    return results["test_score"]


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
    workers = Workers(n_jobs, pre_dispatch, verbose)
    folds = workers.run(_predict_fold, (estimator, X, y, params, method), splits)
    predictions, known = zip(*folds)
    if method != "predict" and not all(np.array_equal(known[0], each) for each in known):
        classes = distinct(np.concatenate(known))
        predictions = tuple(_with_every_class(p, own, classes, method) for p, own in folds)
        message = "A training fold lacks a class, which its model therefore rules out."
        warnings.warn(f"{message} Use StratifiedKFold, or merge rare classes.", stacklevel=2)
    return returned_like(np.concatenate(predictions)[tested.argsort()], X)


def _predict_fold(
    estimator: Any, X: Any, y: Any, params: Any, method: str, train: Any, test: Any
) -> tuple[np.ndarray, Any]:
    model, X = clone(estimator), usable_columns(estimator, X, train)
    fit_on_rows(model.fit, X, y, train, params)
    return to_host(getattr(model, method)(take_rows(X, test))), getattr(model, "classes_", None)


def _with_every_class(scores: Any, known: Any, classes: np.ndarray, method: str) -> np.ndarray:
    """A column for each class. One that the model never saw gets the least score there is."""
    if scores.shape[1:] != known.shape:
        raise ValueError(
            f"A training fold lacks a class, so the folds' columns of {method} do not match. "
            "Use predict_proba, or drop or merge any class that has only one row."
        )
    least = 0 if method == "predict_proba" else np.finfo(scores.dtype).min
    table = np.full((len(scores), len(classes)), least, scores.dtype)
    table[:, find_codes(known, classes)] = scores
    return table
