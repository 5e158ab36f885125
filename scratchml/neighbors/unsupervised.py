"""The search alone, with no targets."""

from typing import Any, Self

import numpy as np

from scratchml.backend import to_active, to_host
from scratchml.base import all_or_nothing, check_is_fitted
from scratchml.neighbors.base import KNeighbors
from scratchml.validation import check_magnitude, require_memory
from scratchml.validation.parameters import NON_NEGATIVE


class NearestNeighbors(KNeighbors):
    """Finds the training rows that are nearest to a query: k of them, or all within a radius.

    >>> search = NearestNeighbors(radius=3).fit([[10], [12], [30]])
    >>> search.radius_neighbors([[11], [29]], return_distance=False)
    array([array([0, 1]), array([2])], dtype=object)

    Options:
        n_neighbors: How many rows `kneighbors` finds.
        radius: How far `radius_neighbors` looks.

    Learns:
        n_samples_fit_: The number of training rows. It only keeps a copy of them.
    """

    _rules = {name: rule for name, rule in KNeighbors._rules.items() if name != "weights"}
    _rules["radius"] = NON_NEGATIVE

    def __init__(
        self,
        *,
        n_neighbors: int = 5,
        radius: float = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: str = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        self._remember_rows(X)
        return self

    def radius_neighbors(
        self,
        X: Any = None,
        radius: float | None = None,
        return_distance: bool = True,
        sort_results: bool = False,
    ) -> Any:
        """For each row of X, an array of distances and one of row numbers, on the host.

        They are in the order of the training rows or, with `sort_results`, nearest first. Without
        `X`, the queries are the training rows, and none is its own neighbour.
        """
        check_is_fitted(self)
        radius = self.radius if radius is None else radius
        NON_NEGATIVE.check("radius", radius)
        Q = to_active(self._fit_X) if X is None else self._features(X, precision="any")
        check_magnitude(Q, X, tiny=False)

        distances, rows = np.empty(len(Q), object), np.empty(len(Q), object)
        distances.fill(np.zeros(0))
        rows.fill(np.zeros(0, np.intp))
        n_pairs = 0
        for pairs in self._search().within(Q, radius):
            query, row, distance = map(to_host, pairs)
            n_pairs += len(row)
            require_memory(32 * n_pairs, "The neighbourhoods", "Lower the radius (eps).")
            if X is None:
                query, row, distance = (part[query != row] for part in (query, row, distance))
            if sort_results:
                order = np.lexsort([distance, query])
                row, distance = row[order], distance[order]

            # The pairs of one query are a run.
            starts = np.flatnonzero(np.diff(query, prepend=-1)).tolist()
            for i, a, b in zip(query[starts].tolist(), starts, [*starts[1:], None]):
                distances[i], rows[i] = distance[a:b], row[a:b]
        return (distances, rows) if return_distance else rows
