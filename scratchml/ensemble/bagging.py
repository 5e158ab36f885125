"""Bagging, or bootstrap aggregating (Breiman, 1996), and random forests (Breiman, 2001).

1. Resample: draw n rows from the n training rows, with replacement.
2. Fit a model to them. Do both many times.
3. Average the models' predictions.

Each step is a function here, and estimators/averaging.py has the loop that joins them.

The mean of B models, each of variance σ² and with correlation ρ, has variance ρσ² + (1 − ρ)σ²/B.
More models shrink the second term. A *random forest* also shrinks ρ: each split of each tree may
use only a few features, drawn at random. *Extra trees* (Geurts, Ernst and Wehenkel, 2006) draw the
thresholds too. Both are in tree/draws.py.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, to_active
from scratchml.ensemble.members import takes_weights
from scratchml.tree.growing import Grower, Job
from scratchml.tree.structure import Tree


class Sampler(NamedTuple):
    """Draws `size` of the numbers below n, with chances p if they are not equal."""

    n: int
    size: int
    replace: bool = True
    p: Any = None

    def resample(self, rng: "np.random.RandomState") -> np.ndarray:
        """
        >>> Sampler(n=5, size=5).resample(np.random.RandomState(0)).tolist()
        [4, 0, 3, 3, 3]
        """
        if self.size == self.n and not self.replace:
            return np.arange(self.n)
        return rng.choice(self.n, self.size, self.replace, self.p).astype(np.intp, copy=False)


def fit_to_sample(model: Any, X: np.ndarray, y: np.ndarray, rows: np.ndarray) -> Any:
    """Fit any model to the rows that were drawn. A row drawn twice has a weight of 2."""
    if takes_weights(model):
        model.fit(X, y, sample_weight=np.bincount(rows, minlength=len(X)).astype(float))
    else:
        model.fit(X[rows], y[rows])
    return model


def grow_forest(grower: Grower, y: Array, weights: Iterable[Any], seeds: list[int]) -> list[Tree]:
    """The same for trees, which grow together: one for each sample's weights, with its own seed."""
    return grower.grow([Job(y, to_active(w), seed) for w, seed in zip(weights, seeds)])


def average(predictions: Iterable[Array]) -> Array:
    """f(x) = (1/B)·Σ f_b(x). For classes, each f_b gives probabilities."""
    total, B = 0, 0
    for prediction in predictions:
        total, B = total + prediction, B + 1
    return total / B


def out_of_bag(
    predict: Callable[[int, np.ndarray], np.ndarray], samples: Iterable[np.ndarray], shape: Any
) -> np.ndarray:
    """Each row's average over the models that never saw it: a test that needs no test set.

    A sample misses a row with chance (1 − 1/n)ⁿ ≈ 37%. A row that none missed gets NaN.
    """
    total, count = np.zeros(shape), np.zeros((shape[0], 1))
    for b, rows in enumerate(samples):
        (unseen,) = (np.bincount(rows, minlength=len(total)) == 0).nonzero()
        if len(unseen):
            total[unseen] += predict(b, unseen)
            count[unseen] += 1
    return total / np.where(count > 0, count, np.nan)
