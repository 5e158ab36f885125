"""k nearest neighbours (Cover and Hart, 1967). There is no training: the rows X are the model.

To predict for a query q:

1. Measure the distance from q to every training row.
2. Keep the k nearest rows.
3. Let them vote on the class, or average their targets.

For n rows of d features, a query costs O(n·d) to measure and O(n log n) to sort.
"""

from scratchml.backend import Array, array_module
from scratchml.numerics.distances import minkowski


def nearest(X: Array, Q: Array, k: int, p: float = 2) -> tuple[Array, Array]:
    """For each query in Q, the distances to its k nearest rows of X, and their row numbers.

    >>> import numpy as np
    >>> nearest(np.array([[10], [12], [30]]), np.array([[14]]), k=2)
    (array([[2., 4.]]), array([[1, 0]]))
    """
    xp = array_module(X)  # NumPy, or CuPy on a GPU

    # distance(q, x) = (Σⱼ |qⱼ − xⱼ|ᵖ)^(1/p). The new axis pairs every query with every row.
    distances = minkowski(Q[:, None], X, p)  # (queries, rows)

    # The sort is stable, so of two rows at the same distance the earlier is the nearer.
    neighbours = xp.argsort(distances, axis=1, kind="stable")[:, :k]  # (queries, k)
    return xp.take_along_axis(distances, neighbours, axis=1), neighbours


def within(X: Array, Q: Array, radius: float, p: float = 2) -> tuple[Array, Array, Array]:
    """A variant: each (query, row) pair that is at most `radius` apart, and its distance."""
    distances = minkowski(Q[:, None], X, p)
    query, row = (distances <= radius).nonzero()
    return query, row, distances[query, row]


def vote(y: Array, w: Array, n_classes: int) -> Array:
    """Each class's share of the vote, from the neighbours' classes y and weights w (queries, k)."""
    xp = array_module(y)

    # P(class c) = Σ wᵢ over the neighbours of class c / Σ wᵢ over all k. A plain vote has wᵢ = 1.
    votes = xp.zeros((len(y), n_classes))
    xp.add.at(votes, (xp.arange(len(y))[:, None], y), w)  # votes[query, yᵢ] += wᵢ
    return votes / votes.sum(axis=1, keepdims=True)


def average(y: Array, w: Array) -> Array:
    """The weighted mean of the neighbours' targets y: (queries, k) or (queries, k, outputs)."""
    if y.ndim == 3:
        w = w[:, :, None]

    # ŷ = Σᵢ wᵢ·yᵢ / Σᵢ wᵢ
    return (w * y).sum(axis=1) / w.sum(axis=1)


def inverse_distance(distances: Array) -> Array:
    """Weights that give nearer neighbours more say. If some match exactly, they alone decide."""
    xp = array_module(distances)
    is_match = distances == 0

    # wᵢ = 1 / distanceᵢ
    w = 1 / xp.where(is_match, 1, distances)
    return xp.where(is_match.any(axis=1, keepdims=True), is_match, w)
