"""A decision tree by its definition: at each node, try every cut of every feature in turn."""

from itertools import pairwise

import numpy as np


def gini(y, w):
    return 1 - sum((w[y == label].sum() / w.sum()) ** 2 for label in set(y))


def entropy(y, w):
    shares = [w[y == label].sum() / w.sum() for label in set(y)]
    return -sum(p * np.log2(p) for p in shares)


def squared_error(y, w):
    return np.average((y - np.average(y, weights=w)) ** 2, weights=w)


def best_split(X, y, w, impurity, min_leaf=1):
    """(feature, threshold), or None. A later cut must be better by more than rounding to win."""
    best, least = None, np.inf
    for feature, column in enumerate(X.T):
        for low, high in pairwise(np.unique(column)):
            left, right = column <= low, column > low
            if min(left.sum(), right.sum()) < min_leaf:
                continue
            remaining = sum(w[side].sum() * impurity(y[side], w[side]) for side in (left, right))
            if remaining < least - 1e-11:
                best, least = (feature, (low + high) / 2), remaining
    return best


def grow(X, y, w, impurity, max_depth=np.inf, min_leaf=1):
    """The nodes as (feature, threshold, rows), depth first. A leaf has −2 for the first two."""
    split = best_split(X, y, w, impurity, min_leaf) if max_depth and len(set(y)) > 1 else None
    if split is None:
        return [(-2, -2.0, len(y))]
    nodes, left = [(*split, len(y))], X[:, split[0]] <= split[1]
    for side in (left, ~left):
        nodes += grow(X[side], y[side], w[side], impurity, max_depth - 1, min_leaf)
    return nodes
