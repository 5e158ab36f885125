"""k-means: choose k centres μ so that every row lies close to one of them.

The objective is the *inertia*, Σᵢ wᵢ·‖xᵢ − μ of its cluster‖². Lloyd's algorithm (1957) repeats two
steps, neither of which can raise it:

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


def lloyd(X: Array, centres: Array, w: Array) -> Iterator[Round]:
    """Each round from the given centres, for rows X with weights w. The caller stops it."""
    while True:
        labels = assign(X, centres)
        centres = means(X, labels, w, centres)
        yield Round(labels, centres)


def assign(X: Array, centres: Array) -> Array:
    # cᵢ = argminⱼ ‖xᵢ − μⱼ‖²
    return squared_distances(X, centres).argmin(axis=1)


def means(X: Array, labels: Array, w: Array, centres: Array) -> Array:
    """The new centres. An empty cluster first takes over the row that is worst served."""
    xp = array_module(X)
    members = w * (labels == xp.arange(len(centres))[:, None])  # (clusters, rows)
    if empty := xp.flatnonzero(members.sum(axis=1) == 0).tolist():
        errors = squared_errors(X, centres, labels) * (w > 0)
        for cluster, row in zip(empty, xp.argsort(-errors, kind="stable")[: len(empty)].tolist()):
            if errors[row] > 0:
                members[:, row] = w[row] * (xp.arange(len(centres)) == cluster)

    # μⱼ = Σ wᵢ·xᵢ / Σ wᵢ, over the rows of cluster j
    sizes = members.sum(axis=1, keepdims=True)
    return xp.where(sizes > 0, members @ X / xp.where(sizes > 0, sizes, 1), centres)


def squared_errors(X: Array, centres: Array, labels: Array) -> Array:
    """‖xᵢ − μ of its cluster‖² for each row. Their weighted sum is the inertia."""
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
    so far. This is the greedy form, which draws a few candidates and keeps the best.
    """
    xp = array_module(X)
    distances_from = distances_from or (lambda rows: squared_distances(rows, X))
    chosen = [int(random.choice(len(X), p=to_host(w / w.sum())))]
    D2 = distances_from(X[chosen])[0]
    while len(chosen) < k:
        # P(row i) = wᵢ·Dᵢ² / Σ w·D²
        cumulative = (w * D2).cumsum()
        draws = move(random.uniform(size=2 + int(math.log(k))), xp) * cumulative[-1]
        candidates = xp.searchsorted(cumulative, draws).clip(0, len(X) - 1)

        D2_with = xp.minimum(D2, distances_from(X[candidates]))  # (candidates, rows)
        best = int((D2_with @ w).argmin())
        chosen.append(int(candidates[best]))
        D2 = D2_with[best]
    return X[chosen]
