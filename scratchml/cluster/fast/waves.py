"""DBSCAN for dense clusters, without listing the neighbourhoods, which would hold many pairs.

Two searches for nearest neighbours give the same answer:

- A row is a core point if its `min_samples`-th nearest row lies within ε.
- A cluster grows in waves (a breadth-first search). A row joins it if the nearest core point of
  the last wave lies within ε. Only unlabelled rows near that wave's bounding box are asked.
"""

from collections.abc import Iterator

import numpy as np

from scratchml.cluster.dbscan import NOISE
from scratchml.neighbors.fast.index import Index
from scratchml.numerics.distances import minkowski


def core_points(X: np.ndarray, eps: float, min_samples: int, p: float) -> np.ndarray:
    distances, _ = Index(X, p, max_k=min_samples).nearest(X, min_samples)
    return distances[:, -1] <= eps


def grow_clusters(X: np.ndarray, is_core: np.ndarray, eps: float, p: float) -> Iterator[np.ndarray]:
    """What `dbscan.grow_clusters` yields, for the Minkowski distance of power p."""
    labels, cluster, columns = np.full(len(X), NOISE), 0, np.ascontiguousarray(X.T)
    yield labels
    for seed in np.flatnonzero(is_core).tolist():
        if labels[seed] != NOISE:
            continue
        labels[seed], wave = cluster, X[[seed]]
        while len(wave):
            near = np.flatnonzero(labels == NOISE)
            for column, low, high in zip(columns, wave.min(axis=0), wave.max(axis=0)):
                x = column.take(near)
                near = near[(low - x <= eps) & (x - high <= eps)]
            new = near[distance_to(wave, X[near], p) <= eps]
            labels[new] = cluster
            wave = X[new[is_core[new]]]
        cluster += 1
        yield labels


def distance_to(wave: np.ndarray, Q: np.ndarray, p: float) -> np.ndarray:
    """From each row of Q to the nearest row of the wave."""
    if len(wave) * len(Q) < 20_000:  # too few pairs to pay for an index
        return minkowski(Q[:, None], wave, p).min(axis=1)
    return Index(wave, p, max_k=1).nearest(Q, 1)[0][:, 0]
