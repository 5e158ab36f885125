"""One-vs-one: many classes from a machine that knows two. Each pair of classes has a machine.

The k·(k − 1)/2 pairs are in the order (0, 1), (0, 2), ..., with y = +1 for the first class of the
two. A row takes part in k − 1 of them, so all the αy fit in one table of shape (k − 1, rows), whose
line o holds each row's αy against the o-th of the other classes. That is `dual_coef_`.
"""

from collections.abc import Iterator

import numpy as np

from scratchml.backend import Array, array_module


def pair_problems(codes: np.ndarray, k: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each pair: its rows, their labels y = ±1, and their lines in the table."""
    members = [np.flatnonzero(codes == code) for code in range(k)]
    for first, second in zip(*np.triu_indices(k, 1)):
        # Last row first: SMO then breaks ties as scikit-learn does, and prints the same digits.
        rows = np.concatenate([members[first], members[second]])[::-1]
        y = np.where(codes[rows] == first, 1.0, -1.0)
        yield rows, y, np.where(y > 0, second - 1, first)


def pair_sums(dual_coef: Array, counts: np.ndarray, values: Array) -> Array:
    """Σᵢ αᵢyᵢ·values[i] for each pair. Support vectors are sorted by class, `counts` of each."""
    stops = counts.cumsum().tolist()
    by_class = [dual_coef[:, a:z] @ values[a:z] for a, z in zip([0, *stops], stops)]
    sums = array_module(values).stack(by_class)  # (class, opponent, columns)
    first, second = np.triu_indices(len(counts), 1)
    return sums[first, second - 1] + sums[second, first]  # (pairs, columns)


def votes(scores: Array, k: int) -> Array:
    """How many of its pairs each class wins: (pairs, rows) → (classes, rows).

    >>> votes(np.array([[0.4], [-2.0], [-0.1]]), k=3).ravel().tolist()
    [1, 0, 2]
    """
    return pair_table(scores > 0, scores <= 0, k).sum(axis=1)


def votes_with_confidence(scores: Array, k: int) -> Array:
    """The votes, plus each class's total score squeezed into (−⅓, ⅓), so it only breaks ties."""
    confidence = pair_table(scores, -scores, k).sum(axis=1)
    wins = pair_table(scores >= 0, scores < 0, k).sum(axis=1)
    return wins + confidence / (3 * (abs(confidence) + 1))


def pair_table(for_first: Array, for_second: Array, k: int) -> Array:
    """What each class got against each other class: (class, opponent, rows)."""
    first, second = np.triu_indices(k, 1)
    table = array_module(for_first).zeros((k, k, for_first.shape[1]), dtype=for_first.dtype)
    table[first, second], table[second, first] = for_first, for_second
    return table
