"""Cross-validation repeated on more and more rows, or on each value of one option.

If the training and the test score meet at a poor value, the model underfits (high bias), and more
rows will not help. If a gap stays between them, it overfits (high variance), and more rows will.
The cost is one fit for each split at each point of the curve.
"""

import warnings
from functools import partial
from typing import Any

import numpy as np

from scratchml.base import clone, is_classifier
from scratchml.metrics.scorers import is_several, scorers_for
from scratchml.model_selection.folds import make_splits
from scratchml.model_selection.trials import Experiment, Outcome
from scratchml.parallel import Workers
from scratchml.validation import as_labels, check_random_state
from scratchml.validation.labels import distinct


def learning_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    train_sizes: Any = (0.1, 0.325, 0.55, 0.775, 1.0),
    cv: Any = None,
    scoring: Any = None,
    exploit_incremental_learning: bool = False,
    n_jobs: int | None = None,
    pre_dispatch: int | str = "all",
    verbose: int = 0,
    shuffle: bool = False,
    random_state: Any = None,
    error_score: Any = np.nan,
    return_times: bool = False,
    params: dict[str, Any] | None = None,
) -> tuple[np.ndarray, ...]:
    """The numbers of rows used, then the training and the test scores, each (sizes, splits).

    `train_sizes` are shares of a training set (floats) or numbers of rows (integers).
    `exploit_incremental_learning` keeps one model per split, and gives `partial_fit` the new rows.

    >>> from scratchml.linear_model import LinearRegression
    >>> X = np.arange(20)[:, None]
    >>> sizes, train, test = learning_curve(LinearRegression(), X, X[:, 0], train_sizes=[0.5, 1.0])
    >>> sizes, test.shape
    (array([ 8, 16]), (2, 5))
    """
    experiment = _experiment(estimator, scoring, error_score, params)
    splits = list(make_splits(cv, estimator, X, y, groups))
    sizes = _numbers_of_rows(train_sizes, available=len(splits[0][0]))
    if verbose:
        print(f"[learning_curve] Training set sizes: {sizes}")
    if shuffle:
        random = check_random_state(random_state)
        splits = [(random.permutation(train), test) for train, test in splits]

    workers = Workers(n_jobs, pre_dispatch, verbose)
    if exploit_incremental_learning:
        if not hasattr(estimator, "partial_fit"):
            raise ValueError("exploit_incremental_learning needs a model that has partial_fit.")
        by_split = workers.run(_growing_trials, (experiment, X, y, sizes), splits)
        results = experiment.table([outcome for grown in by_split for outcome in grown])
    else:
        trials: Any = [({}, train[:n], test) for train, test in splits for n in sizes]
        results = experiment.run(X, y, trials, workers)
    wanted = ["train_score", "test_score"] + (["fit_time", "score_time"] if return_times else [])
    return sizes, *(results[key].reshape(len(splits), len(sizes)).T for key in wanted)


def validation_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    param_name: str,
    param_range: Any,
    groups: Any = None,
    cv: Any = None,
    scoring: Any = None,
    n_jobs: int | None = None,
    pre_dispatch: int | str = "all",
    verbose: int = 0,
    error_score: Any = np.nan,
    params: dict[str, Any] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The training and the test scores for each value of one option, each (values, splits).

    >>> from scratchml.linear_model import Ridge
    >>> X = np.arange(20)[:, None]
    >>> _, test = validation_curve(Ridge(), X, X[:, 0], param_name="alpha", param_range=[0, 10])
    >>> test.mean(axis=1).round(2)
    array([1.  , 0.97])
    """
    experiment = _experiment(estimator, scoring, error_score, params)
    splits = list(make_splits(cv, estimator, X, y, groups))
    trials = [({param_name: value}, *split) for value in param_range for split in splits]
    results = experiment.run(X, y, trials, Workers(n_jobs, pre_dispatch, verbose))
    train, test = results["train_score"], results["test_score"]
    return train.reshape(-1, len(splits)), test.reshape(-1, len(splits))


def _experiment(estimator: Any, scoring: Any, error_score: Any, params: Any) -> Experiment:
    if is_several(scoring):
        raise ValueError("A curve takes one scoring. Make one curve for each.")
    scorers = scorers_for(estimator, scoring)
    return Experiment(estimator, scorers, error_score, params, score_train=True)


def _growing_trials(
    experiment: Experiment, X: Any, y: Any, sizes: np.ndarray, train: np.ndarray, test: np.ndarray
) -> list[Outcome]:
    model, outcomes = clone(experiment.estimator), []
    known = {"classes": distinct(as_labels(y, warn=False))} if is_classifier(model) else {}
    partial_fit = partial(model.partial_fit, **known)
    for seen, size in zip([0, *sizes], sizes):
        outcome = experiment.fit(partial_fit, X, y, train[seen:size])
        outcomes.append(experiment.score(model, X, y, train[:size], test, outcome))
    return outcomes


def _numbers_of_rows(train_sizes: Any, available: int) -> np.ndarray:
    given = np.asarray(train_sizes)
    are_shares = given.dtype.kind == "f"
    is_flat = given.ndim == 1 and given.size > 0 and given.dtype.kind in "fiu"
    if not (is_flat and given.min() > 0 and given.max() <= (1 if are_shares else available)):
        raise ValueError(
            f"train_sizes must be a list of shares in (0, 1], or of whole numbers from 1 to "
            f"{available} (the rows in a training set), not {train_sizes!r}."
        )
    sizes = distinct(np.maximum((given * available).astype(int), 1) if are_shares else given)
    if len(sizes) < len(given):
        message = f"Some train_sizes come to the same number of rows, which leaves {sizes}."
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return sizes
