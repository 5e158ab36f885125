"""Many classes from a machine that knows two: train one for each pair of classes, and vote.

The k·(k − 1)/2 pairs are in the order (0, 1), (0, 2), ..., (k − 2, k − 1), and a positive score
is a vote for the first of the two. A row of class c takes part in k − 1 of them, so all the
coefficients fit in one table of shape (k − 1, rows): line o holds a row's coefficient against the
o-th of the other classes. A support vector's kernel values are then computed once for all pairs.
"""

import functools

import numpy as np

from scratchml.backend import Array, array_module


@functools.lru_cache(maxsize=8)
def class_pairs(n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The first and the second class of each pair."""
    first, second = np.triu_indices(n_classes, 1)
    return first, second


def pair_sums(dual_coef: Array, counts: np.ndarray, values: Array) -> Array:
    """Σᵢ βᵢ·values[i] for each pair. The support vectors are sorted by class, `counts` of each."""
    xp = array_module(values)
    n_classes = len(counts)
    sums = xp.empty((n_classes, n_classes - 1, values.shape[1]))  # (class, opponent, columns)
    start = 0
    for c, stop in enumerate(counts.cumsum().tolist()):
        sums[c] = dual_coef[:, start:stop] @ values[start:stop]
        start = stop
    first, second = class_pairs(n_classes)
    return sums[first, second - 1] + sums[second, first]  # (pairs, columns)


def class_totals(for_first: Array, for_second: Array, n_classes: int) -> Array:
    """Add up what each pair gives to its two classes: (pairs, rows) twice → (classes, rows)."""
    xp = array_module(for_first)
    totals = xp.zeros((n_classes, for_first.shape[1]))
    start = 0
    for c in range(n_classes - 1):
        pairs = slice(start, start + n_classes - 1 - c)  # c against each later class
        totals[c] += for_first[pairs].sum(axis=0)
        totals[c + 1 :] += for_second[pairs]
        start = pairs.stop
    return totals


def votes(scores: Array, n_classes: int) -> Array:
    """How many of its pairs each class wins."""
    wins = scores > 0
    return class_totals(wins, ~wins, n_classes)


def votes_with_confidence(scores: Array, n_classes: int) -> Array:
    """The votes, plus each class's total score squeezed into (−⅓, ⅓): it can only break ties."""
    confidence = class_totals(scores, -scores, n_classes)
    wins = scores >= 0
    return class_totals(wins, ~wins, n_classes) + confidence / (3 * (abs(confidence) + 1))
