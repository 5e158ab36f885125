"""Prediction with one machine for each pair of classes (see one_vs_one.py).

Each machine gives a score, and a positive one is a vote for the first of its two classes. The
machines share their support vectors, so each kernel value is computed once and serves k − 1 of
them. Beyond the kernel, a row costs O(k·s) for s support vectors, and O(k²) for the votes.
"""

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.svm.one_vs_one import class_pairs


def pair_sums(dual_coef: Array, counts: np.ndarray, values: Array) -> Array:
    """Σᵢ βᵢ·values[i] for each pair. The support vectors are sorted by class, `counts` of each."""
    xp = array_module(values)
    n_classes = len(counts)
    sums = xp.empty((n_classes, n_classes - 1, values.shape[1]))  # (class, opponent, columns)
    start = 0
    for code, stop in enumerate(counts.cumsum().tolist()):
        xp.matmul(dual_coef[:, start:stop], values[start:stop], out=sums[code])
        start = stop
    first, second = class_pairs(n_classes)
    return sums[first, second - 1] + sums[second, first]  # (pairs, columns)


def votes(scores: Array, n_classes: int) -> Array:
    """How many of its pairs each class wins: (pairs, rows) → (classes, rows).

    >>> votes(np.array([[0.4], [-2.0], [-0.1]]), n_classes=3).ravel().tolist()
    [1, 0, 2]
    """
    wins = scores > 0
    return _class_totals(wins, ~wins, n_classes)


def votes_with_confidence(scores: Array, n_classes: int) -> Array:
    """The votes, plus each class's total score squeezed into (−⅓, ⅓), so it only breaks ties."""
    confidence = _class_totals(scores, -scores, n_classes)
    wins = scores >= 0  # here scikit-learn gives a dead heat to the first class
    return _class_totals(wins, ~wins, n_classes) + confidence / (3 * (abs(confidence) + 1))


def _class_totals(for_first: Array, for_second: Array, n_classes: int) -> Array:
    """Fill in a league table with what each class got against each other, and add up its lines."""
    xp = array_module(for_first)
    first, second = class_pairs(n_classes)
    league = xp.zeros((n_classes, n_classes, for_first.shape[1]), dtype=for_first.dtype)
    league[first, second], league[second, first] = for_first, for_second
    return league.sum(axis=1)
