"""DBSCAN (Ester, Kriegel, Sander and Xu, 1996): clusters are the dense regions of the data.

A row's *neighbourhood* is every row within a distance ε, itself included. A row with at least
`min_samples` of them is a *core point*. A cluster starts at a core point and takes in its
neighbourhood, then that of each core point among those, and so on. Rows that no cluster reaches are
*noise*. Each step depends on the last, so this runs on the host.
"""

from collections.abc import Iterator, Sequence

import numpy as np

NOISE = -1


def grow_clusters(
    neighbourhoods: Sequence[np.ndarray], is_core: np.ndarray
) -> Iterator[np.ndarray]:
    """The rows' labels at the start and after each cluster, as one array that is edited."""
    labels, cluster = np.full(len(is_core), NOISE), 0
    yield labels
    for seed in np.flatnonzero(is_core).tolist():
        if labels[seed] != NOISE:
            continue
        labels[seed], frontier = cluster, [seed]
        while frontier:
            reached = neighbourhoods[frontier.pop()]
            new = reached[labels[reached] == NOISE]
            if len(new):
                labels[new] = cluster
                frontier += new[is_core[new]].tolist()  # a border point leads no further
        cluster += 1
        yield labels
