"""How good a clustering is: by the data alone, or against known classes."""

from typing import Any

import numpy as np

from scratchml.backend import array_module, move, to_host
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.distances import METRICS, pairwise
from scratchml.validation import (
    as_features,
    as_labels,
    check_magnitude,
    check_random_state,
    encode_labels,
)
from scratchml.validation.parameters import one_of, whole


def silhouette_samples(X: Any, labels: Any, *, metric: str = "euclidean") -> np.ndarray:
    """For each row, from −1 to 1, how much closer it is to its own cluster than to the next.

    >>> silhouette_samples([[0], [1], [9], [11]], [0, 0, 1, 1]).round(2)
    array([0.9 , 0.89, 0.76, 0.81])
    """
    one_of(*METRICS).check("metric", metric)
    table = as_features(X)
    check_magnitude(table, X)
    xp, n = array_module(table), len(table)
    clusters, codes = encode_labels(labels, n)
    if not 1 < len(clusters) < n:
        raise ValueError(f"A silhouette needs 2 to {n - 1} clusters, not {len(clusters)}.")

    # The total distance from each row to each cluster. With the rows in the order of their
    # clusters, each cluster is one run of a row of distances.
    sizes = np.bincount(codes)
    ordered = table.take(move(codes.argsort(kind="stable"), xp), axis=0)
    starts, totals = move(sizes.cumsum() - sizes, xp), np.empty((n, len(clusters)))
    for block in row_blocks(n, 8 * n, xp, 16 * MIB + 2 * table.nbytes):
        distances = pairwise(table[block], ordered, metric)
        totals[block] = to_host(xp.add.reduceat(distances, starts, axis=1))

    # a = the mean distance to the rest of its own cluster, b = that to the nearest other cluster
    own = np.arange(n), codes
    a = totals[own] / np.maximum(sizes[codes] - 1, 1)
    totals[own] = np.inf
    b = (totals / sizes).min(axis=1)

    # s = (b − a) / max(a, b), and 0 for a row that is alone in its cluster
    return np.divide(b - a, np.maximum(a, b), out=np.zeros(n), where=(sizes[codes] > 1) & (a != b))


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: str = "euclidean",
    sample_size: int | None = None,
    random_state: Any = None,
) -> float:
    """The mean silhouette. Higher is better. It costs O(n²), so `sample_size` can draw fewer."""
    if sample_size is not None:
        whole(1).check("sample_size", sample_size)
        X = to_host(as_features(X))
        rows = check_random_state(random_state).permutation(len(X))[:sample_size]
        X, labels = X[rows], encode_labels(labels, len(X))[1][rows]
    return float(silhouette_samples(X, labels, metric=metric).mean())


def adjusted_rand_score(labels_true: Any, labels_pred: Any) -> float:
    """How well two clusterings agree on which pairs of rows belong together: 1 fully, 0 by chance.

    >>> adjusted_rand_score(["a", "a", "b", "b"], [1, 1, 0, 0])
    1.0
    """
    n = len(as_labels(labels_true))
    first, second = (encode_labels(y, n)[1].astype(np.int64) for y in (labels_true, labels_pred))
    both, a, b = map(_pairs_together, (first * n + second, first, second))
    if a == b == both:
        return 1.0

    # ARI = (index − expected index) / (largest index − expected index)
    expected = a * b / (n * (n - 1) // 2)
    return (both - expected) / ((a + b) / 2 - expected)


def _pairs_together(codes: np.ndarray) -> int:
    return sum(size * (size - 1) // 2 for size in np.unique(codes, return_counts=True)[1].tolist())
