"""Agglomerative clustering: start with a cluster per row, and keep merging the two closest.

The *linkage* says how far apart two clusters are. When clusters a and b merge, its distance to
another cluster c follows from the old distances alone (Lance and Williams, 1967). So a table of all
distances is enough: O(n²) in memory, and about that in time. Each merge depends on the last, so
this runs on the host.
"""

import heapq
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

# d(a ∪ b, c), from the distances ac, bc and ab, and the clusters' sizes na, nb and nc
LINKAGES: dict[str, Callable[..., np.ndarray]] = {
    "single": lambda ac, bc, ab, na, nb, nc: np.minimum(ac, bc),  # the closest pair of rows
    "complete": lambda ac, bc, ab, na, nb, nc: np.maximum(ac, bc),  # the farthest pair
    "average": lambda ac, bc, ab, na, nb, nc: (na * ac + nb * bc) / (na + nb),  # over all pairs
    "ward": lambda ac, bc, ab, na, nb, nc: np.sqrt(  # √(2 × the inertia that the merge would add)
        ((na + nc) * ac**2 + (nb + nc) * bc**2 - nc * ab**2) / (na + nb + nc)
    ),
}


class Merge(NamedTuple):
    """Nodes 0 to n − 1 are the rows, and merge t makes node n + t."""

    children: list[int]
    distance: float


def merges(D: np.ndarray, linkage: str) -> Iterator[Merge]:
    """The n − 1 merges, closest first, from the table D of distances. It overwrites D."""
    n = len(D)
    rows, node, size = np.arange(n), list(range(n)), np.ones(n)
    np.fill_diagonal(D, np.inf)
    nearest = D.argmin(axis=1)  # of each cluster, which saves searching the whole table
    distance = D[rows, nearest]
    for t in range(n - 1):
        a = int(distance.argmin())
        b = int(nearest[a])
        yield Merge(sorted([node[a], node[b]]), float(D[a, b]))

        # The merged cluster takes a's place, and b is moved infinitely far away.
        merged = LINKAGES[linkage](D[a], D[b], D[a, b], size[a], size[b], size)
        merged[[a, b]] = np.inf
        D[a] = D[:, a] = merged
        D[b] = D[:, b] = distance[b] = np.inf
        node[a], size[a], nearest[b] = n + t, size[a] + size[b], -1

        # A merge brings no cluster closer, so only those that were nearest to a or b look again.
        nearest[(nearest == b) | (rows == a)] = a
        stale = np.flatnonzero((nearest == a) & (merged > distance))
        nearest[stale] = D[stale].argmin(axis=1)
        distance[stale] = D[stale, nearest[stale]]


def cut(children: np.ndarray, n_clusters: int) -> np.ndarray:
    """Each row's cluster, when the last n_clusters − 1 merges are undone."""
    n = len(children) + 1
    tops = [-(2 * n - 2)]  # a heap of negated nodes, so that the latest merge comes first
    for first, second in children[::-1][: n_clusters - 1].tolist():
        heapq.heappush(tops, -first)
        heapq.heappushpop(tops, -second)

    labels = np.zeros(2 * n - 1, np.intp)
    labels[np.negative(tops)] = range(n_clusters)
    for t in reversed(range(n - n_clusters)):  # each node hands its label down
        labels[children[t]] = labels[n + t]
    return labels[:n]
