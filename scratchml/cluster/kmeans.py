"""k-means: choose k centres μ so that every row lies close to one of them.

The objective is the *inertia*, J = Σᵢ wᵢ·‖xᵢ − μ of its cluster‖². Each weight wᵢ is 1, unless a
`sample_weight` was given. Lloyd's algorithm (1957) repeats two steps, and neither can raise J:

1. Assign each row to its nearest centre.
2. Move each centre to the mean of its rows.

It ends in a local minimum, so the start matters. A round costs O(n·k·d).
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.numerics.distances import squared_distances


class Round(NamedTuple):
    labels: Array  # each row's cluster, after step 1
    centres: Array  # after step 2


def lloyd(X: Array, centres: Array, w: Array | None = None) -> Iterator[Round]:
    """Each round from the given centres. It never ends: the caller stops it once they stay put.

    >>> next(lloyd(np.array([[1.0], [3.0], [10.0]]), centres=np.array([[0.0], [9.0]]))).centres
    array([[ 2.],
           [10.]])
    """
    w = array_module(X).ones(len(X)) if w is None else w
    while True:
        labels = assign(X, centres)
        centres = means(X, labels, w, centres)
        yield Round(labels, centres)


def assign(X: Array, centres: Array) -> Array:
    """Step 1: each row's cluster cᵢ."""
    # cᵢ = argminⱼ ‖xᵢ − μⱼ‖²
    return squared_distances(X, centres).argmin(axis=1)


def means(X: Array, labels: Array, w: Array, centres: Array) -> Array:
    """Step 2: the new centres. One that has no rows stays where it was."""
    xp = array_module(X)

    # members[j, i] = wᵢ if row i is in cluster j, and otherwise 0
    members = w * (labels == xp.arange(len(centres))[:, None])
    if not members.any(axis=1).all():
        refill_empty_clusters(members, w, squared_errors(X, centres, labels))

    # μⱼ = Σ wᵢ·xᵢ / Σ wᵢ, over the rows of cluster j
    sums, sizes = members @ X, members.sum(axis=1, keepdims=True)
    return xp.where(sizes > 0, sums / xp.where(sizes > 0, sizes, 1), centres)


def inertia(X: Array, centres: Array, labels: Array, w: Array) -> float:
    # J = Σᵢ wᵢ·‖xᵢ − μ of its cluster‖²
    return float(w @ squared_errors(X, centres, labels))


def squared_errors(X: Array, centres: Array, labels: Array) -> Array:
    return ((X - centres[labels]) ** 2).sum(axis=1)


def plus_plus(
    X: Array,
    k: int,
    w: Array,
    random: np.random.RandomState,
    distances_from: Callable[[Array], Array] | None = None,
) -> Array:
    """k-means++ (Arthur and Vassilvitskii, 2007): k rows that lie far apart, to start from.

    Each is drawn with a probability proportional to D², its squared distance to the nearest centre
    so far. This is the greedy form, which draws 2 + ln k candidates and keeps the best.
    For large data, the caller passes a quicker `distances_from(rows)` to every row of X.
    """
    xp = array_module(X)
    distances_from = distances_from or (lambda rows: squared_distances(rows, X))
    chosen = [int(random.choice(len(X), p=to_host(w / w.sum())))]
    D2 = distances_from(X[chosen])[0]
    while len(chosen) < k:
        # P(row i) = wᵢ·Dᵢ² / Σ w·D². Lay these end to end, and see where a uniform draw lands.
        cumulative = (w * D2).cumsum()
        draws = move(random.uniform(size=2 + int(math.log(k))), xp) * cumulative[-1]
        candidates = xp.searchsorted(cumulative, draws).clip(0, len(X) - 1)

        # The best candidate is the one that leaves the lowest inertia, Σ w·D².
        D2_with = xp.minimum(D2, distances_from(X[candidates]))  # (candidates, rows)
        best = int((D2_with @ w).argmin())
        chosen.append(int(candidates[best]))
        D2 = D2_with[best]
    return X[chosen]


def refill_empty_clusters(members: Array, w: Array, errors: Array) -> None:
    """A rare case. Each empty cluster takes over one of the rows farthest from their centres."""
    xp = array_module(members)
    errors = errors * (w > 0)
    empty = xp.flatnonzero(~members.any(axis=1)).tolist()
    for cluster, row in zip(empty, xp.argsort(-errors, kind="stable")[: len(empty)].tolist()):
        if errors[row] > 0:
            members[:, row] = w[row] * (xp.arange(len(members)) == cluster)
