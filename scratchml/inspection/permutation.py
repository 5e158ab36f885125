"""Permutation importance (Breiman, 2001): shuffle one column, and see how far the score falls.

Shuffling keeps the column's values, but breaks their tie to y. Measure on rows that the model was
not fitted on. Two columns that repeat each other can both look unimportant.
"""

from typing import Any

import numpy as np

from scratchml.backend import array_module, move
from scratchml.base.bunch import Bunch
from scratchml.metrics.scorers import apply_scorer, is_several, scorers_for
from scratchml.parallel import Workers
from scratchml.validation import check_random_state
from scratchml.validation.arrays import as_mixed_array
from scratchml.validation.parameters import whole


def permutation_importance(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    n_repeats: int = 5,
    n_jobs: int | None = None,
    random_state: Any = None,
    sample_weight: Any = None,
) -> Any:
    """`importances` (columns, repeats), with their `importances_mean` and `importances_std`.

    With several scores in `scoring`, a dict of such results.

    >>> from scratchml.linear_model import LinearRegression
    >>> X, y = [[1, 0], [2, 1], [3, 1], [4, 0]], [2, 4, 6, 8]
    >>> result = permutation_importance(LinearRegression().fit(X, y), X, y, random_state=0)
    >>> result.importances_mean > 0.01
    array([ True, False])
    """
    whole(1).check("n_repeats", n_repeats)
    scorers = scorers_for(estimator, scoring)
    table = as_mixed_array(X)
    if table.ndim != 2:
        raise ValueError(f"X must be a 2-D table with one row per sample, not {table.shape}.")

    def scores(table: Any) -> list[float]:
        predictions: dict[str, Any] = {}
        arguments = estimator, table, y, sample_weight, predictions
        return [float(apply_scorer(scorer, *arguments)) for scorer in scorers.values()]

    # importance = score − score with the column shuffled
    baseline = scores(table)
    seed = check_random_state(random_state).randint(2**31, dtype=np.int64)  # for every column
    columns = [(j,) for j in range(table.shape[1])]
    shuffled = Workers(n_jobs).run(shuffled_scores, (scores, table, n_repeats, seed), columns)
    falls = np.moveaxis(np.subtract(baseline, shuffled), 2, 0)  # (scorers, columns, repeats)

    results = {
        name: Bunch(importances_mean=fall.mean(1), importances_std=fall.std(1), importances=fall)
        for name, fall in zip(scorers, falls)
    }
    return results if is_several(scoring) else results["score"]


def shuffled_scores(scores: Any, X: Any, n_repeats: int, seed: int, j: int) -> list[Any]:
    """The scores after each of several shuffles of column j."""
    X, order = X.copy(), np.arange(len(X))
    random, results = np.random.RandomState(seed), []
    for _ in range(n_repeats):
        random.shuffle(order)
        if hasattr(X, "iloc"):
            X.isetitem(j, X.iloc[order, j].set_axis(X.index))
        else:
            X[:, j] = X[move(order, array_module(X)), j]
        results.append(scores(X))
    return results
