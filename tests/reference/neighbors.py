"""k nearest neighbours, one pair of rows at a time: what scratchml/neighbors/ must return."""

import math


def distance(a, b, p=2):
    gaps = [abs(float(x) - float(y)) for x, y in zip(a, b)]
    if p == math.inf:
        return max(gaps)
    return sum(gap**p for gap in gaps) ** (1 / p)


def nearest(points, query, k, p=2):
    """The (distance, row number) of the k nearest rows. On a tie the lower row number wins."""
    return sorted((distance(point, query, p), row) for row, point in enumerate(points))[:k]


def weights_of(neighbours, by_distance):
    if not by_distance:
        return [1.0 for _ in neighbours]
    if neighbours[0][0] == 0:  # exact matches alone decide
        return [float(gap == 0) for gap, _ in neighbours]
    return [1 / gap for gap, _ in neighbours]


def classify(points, labels, query, k, by_distance=False):
    neighbours = nearest(points, query, k)
    votes = dict.fromkeys(sorted(labels), 0.0)
    for (_, row), weight in zip(neighbours, weights_of(neighbours, by_distance)):
        votes[labels[row]] += weight
    return max(votes, key=votes.get)  # on a tie, the first class


def regress(points, targets, query, k, by_distance=False):
    neighbours = nearest(points, query, k)
    weights = weights_of(neighbours, by_distance)
    return sum(weight * targets[row] for (_, row), weight in zip(neighbours, weights)) / sum(
        weights
    )
