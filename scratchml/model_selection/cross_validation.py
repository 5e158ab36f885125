"""Cross-validation: fit once per split, and score each fit on the rows that it did not see.

One held-out set gives one noisy score. With k folds every row is tested once, and the spread of
the k scores shows how noisy they are. The cost is k fits.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from scratchml.model_selection.parallel import Workers
from scratchml.model_selection.scoring import is_several, scorers_for
from scratchml.model_selection.splitter import Split
from scratchml.model_selection.trials import Experiment, Trial, make_splits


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
