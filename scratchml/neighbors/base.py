"""What the neighbour estimators share: their options, the training rows, and `kneighbors`."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, get_backend, returned_like, to_active, to_host
from scratchml.base import BaseEstimator, check_is_fitted
from scratchml.neighbors.knn import inverse_distance
from scratchml.neighbors.search import CosineSearch, Search
from scratchml.numerics.distances import METRICS
from scratchml.validation import as_numbers, check_magnitude, require_memory
from scratchml.validation.parameters import CALLABLE, INTEGER, NONE, Rule, between, one_of, whole

METRIC_NAMES = {2: "euclidean", 1: "manhattan", math.inf: "chebyshev"}


class KNeighbors(BaseEstimator):
    """The training rows, and the search among them.

    Options:
        n_neighbors: k. Raise it for a smoother model, and lower it to follow the data closely.
        weights: "uniform" gives the k neighbours an equal say, and "distance" gives the nearer
            ones more. Or a function from distances to weights.
        p: The power in the Minkowski distance: 2 is Euclidean, and 1 is Manhattan.
        metric: "minkowski", "euclidean", "manhattan", "chebyshev" or "cosine". A feature with
            large values dominates any of them, so scale the features first.
        algorithm, leaf_size, metric_params, n_jobs: Accepted and not used.
    """

    _rules = {
        "n_neighbors": whole(1),
        "weights": one_of("uniform", "distance", None) | CALLABLE,
        "algorithm": one_of("auto", "brute", "kd_tree", "ball_tree"),
        "leaf_size": whole(1),
        "p": between(0, math.inf, "(]"),
        "metric": one_of("minkowski", *METRICS),
        "metric_params": Rule("None", lambda value: value is None or value == {}),
        "n_jobs": INTEGER | NONE,
    }

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: str | Callable[[Array], Array] | None = "uniform",
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float = 2,
        metric: str = "minkowski",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.p = p
        self.metric = metric
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The distances to each row's neighbours and their row numbers, nearest first.

        Without `X`, the neighbours of each training row among the other training rows.
        """
        check_is_fitted(self)
        search, n = self._search(), self.n_samples_fit_
        if X is None:
            k = self._checked_k(n_neighbors, n_queries=n, n_available=n - 1)
            distances, neighbours = without_self(*search.nearest(to_active(self._fit_X), k + 1))
        else:
            Q = self._features(X, precision="any")
            check_magnitude(Q, X, tiny=False)
            distances, neighbours = search.nearest(Q, self._checked_k(n_neighbors, len(Q), n))
        neighbours = returned_like(neighbours, X)
        return (returned_like(distances, X), neighbours) if return_distance else neighbours

    def _weighted_neighbours(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The neighbours' row numbers and their weights, both (queries, k), on the host."""
        self._rules["weights"].check("weights", self.weights)
        distances, neighbours = map(to_host, self.kneighbors(X))
        if callable(self.weights):
            return neighbours, checked_weights(self.weights(distances), distances.shape)
        if self.weights == "distance":
            return neighbours, inverse_distance(distances)
        return neighbours, np.ones(distances.shape)

    def _remember_rows(self, X: Any) -> None:
        table = self._fit_features(X, precision="any", upload=False)
        check_magnitude(table, X)
        self._fit_X = to_host(table).copy()  # so that a later edit of X cannot change the model
        self._searches: dict[str, Search] = {}  # for each back end, built by its first query
        self.n_samples_fit_ = len(table)
        self.effective_metric_ = self.metric
        if self.metric == "minkowski":
            self.effective_metric_ = METRIC_NAMES.get(self.p, "minkowski")
        is_general = self.effective_metric_ == "minkowski"
        self.effective_metric_params_: Any = {"p": self.p, "w": None} if is_general else {}

    def _search(self) -> Search:
        if not hasattr(self, "_searches"):  # a loaded model
            check_magnitude(self._fit_X)
            self._searches = {}
        if get_backend() not in self._searches:
            X, metric = to_active(self._fit_X), self.effective_metric_
            p = METRICS.get(metric) or self.effective_metric_params_.get("p")
            self._searches[get_backend()] = CosineSearch(X) if p is None else Search(X, float(p))
        return self._searches[get_backend()]

    def __getstate__(self) -> dict[str, Any]:
        """What is saved: the options and the training set, and nothing derived from them."""
        return {name: value for name, value in vars(self).items() if name != "_searches"}

    def _checked_k(self, n_neighbors: int | None, n_queries: int, n_available: int) -> int:
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        self._rules["n_neighbors"].check("n_neighbors", k)  # it may have changed since `fit`
        if k > n_available:
            raise ValueError(
                f"n_neighbors is {k}, but there are only {n_available} training rows to choose "
                f"from (n_samples_fit_ = {self.n_samples_fit_}). Lower it, or fit on more rows."
            )
        what = f"Finding {k} neighbours for each of {n_queries} rows"
        require_memory(16 * int(k) * n_queries, what, "Pass fewer rows at a time.")
        return int(k)


def without_self(distances: Array, neighbours: Array) -> tuple[Array, Array]:
    """Drop each training row from its own list, or the last entry if earlier copies fill it."""
    xp = array_module(neighbours)
    is_self = neighbours == xp.arange(len(neighbours))[:, None]
    past_self = is_self.cumsum(axis=1)[:, :-1] > 0
    return (
        xp.where(past_self, distances[:, 1:], distances[:, :-1]),
        xp.where(past_self, neighbours[:, 1:], neighbours[:, :-1]),
    )


def checked_weights(result: Any, shape: tuple[int, ...]) -> np.ndarray:
    """What the user's weights function returned, as an array."""
    weights = to_host(as_numbers(result, "The result of the weights function"))
    if weights.shape != shape:
        raise ValueError(
            f"The weights function must return one weight per distance, shape {shape}, "
            f"but it returned shape {weights.shape}."
        )
    unweighted = np.flatnonzero(weights.sum(axis=1) == 0)
    if len(unweighted):
        raise ValueError(
            f"The weights of the neighbours of row {unweighted[0]} add up to zero, so it has no "
            "prediction. Use a weights function that falls off more slowly."
        )
    return weights
