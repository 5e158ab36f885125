"""What the classifier and the regressor share: options, training rows and neighbours' weights.

The weights are all 1, or 1/distance, or what the user's function makes of the distances.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, get_backend, returned_like, to_active, to_host
from scratchml.base import BaseEstimator, check_is_fitted
from scratchml.neighbors.cosine import CosineSearch
from scratchml.neighbors.search import Search
from scratchml.neighbors.training_rows import check_unedited, keep_rows
from scratchml.validation import as_numbers, require_memory
from scratchml.validation.parameters import CALLABLE, INTEGER, NONE, Rule, between, one_of, whole

POWERS = {"euclidean": 2, "l2": 2, "manhattan": 1, "l1": 1, "cityblock": 1, "chebyshev": math.inf}
METRIC_NAMES = {2: "euclidean", 1: "manhattan", math.inf: "chebyshev"}


class KNeighbors(BaseEstimator):
    """The training rows and the search among them.

    `algorithm`, `leaf_size` and `n_jobs` cannot change the answer. They are accepted and not used.
    """

    _rules = {
        "n_neighbors": whole(1),
        "weights": one_of("uniform", "distance", None) | CALLABLE,
        "algorithm": one_of("auto", "brute", "kd_tree", "ball_tree"),
        "leaf_size": whole(1),
        "p": between(0, math.inf, "(]"),
        "metric": one_of("minkowski", "cosine", *POWERS),
        "metric_params": Rule("None", lambda value: value is None or value == {}),
        "n_jobs": INTEGER | NONE,
    }
    _sampled_rows: np.ndarray | None = None  # only while `_fit_X` may be the caller's own array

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
        distance, row = self._neighbours(X, n_neighbors)
        if return_distance:
            return returned_like(distance, X), returned_like(row, X)
        return returned_like(row, X)

    def _remember_rows(self, X: Any) -> None:
        table = to_host(self._fit_features(X, precision="any"))
        self._fit_X, self._sampled_rows = keep_rows(table)
        self.n_samples_fit_ = len(self._fit_X)
        self.effective_metric_ = self.metric
        if self.metric == "minkowski":
            self.effective_metric_ = METRIC_NAMES.get(self.p, "minkowski")
        is_general = self.effective_metric_ == "minkowski"
        self.effective_metric_params_: dict[str, Any] = (
            {"p": self.p, "w": None} if is_general else {}
        )
        self._searches: dict[str, Search] = {}  # for each back end, built by its first query

    def __getstate__(self) -> dict[str, Any]:
        """What is saved: the options and the training set, and nothing derived from them."""
        if hasattr(self, "_fit_X"):
            check_unedited(self._fit_X, self._sampled_rows)
        derived = ("_searches", "_sampled_rows")
        return {name: value for name, value in vars(self).items() if name not in derived}

    def _neighbours(self, X: Any, n_neighbors: int | None = None) -> tuple[Array, Array]:
        if X is None:
            check_is_fitted(self)
            k = self._checked_k(n_neighbors, self.n_samples_fit_, self.n_samples_fit_ - 1)
            return without_self(*self._search(k + 1).nearest(to_active(self._fit_X), k + 1))
        queries = self._features(X, precision="any")
        k = self._checked_k(n_neighbors, len(queries), self.n_samples_fit_)
        return self._search(k).nearest(queries, k)

    def _neighbour_rows(self, X: Any) -> Array:
        """`_neighbours` without the distances, which can be quicker."""
        if X is None:
            return self._neighbours(None)[1]
        queries = self._features(X, precision="any")
        k = self._checked_k(None, len(queries), self.n_samples_fit_)
        return self._search(k).nearest_rows(queries, k)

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

    def _search(self, k: int) -> Search:
        check_unedited(self._fit_X, self._sampled_rows)
        searches = vars(self).setdefault("_searches", {})  # a loaded model has none yet
        search = searches.get(get_backend())
        if search is None or search.max_k < k:
            points, metric = to_active(self._fit_X), self.effective_metric_
            if metric == "cosine":
                search = CosineSearch(points, max_k=2 * k)
            else:
                p = POWERS.get(metric) or self.effective_metric_params_["p"]
                search = Search(points, float(p), max_k=2 * k)
            searches[get_backend()] = search
        return search

    def _weighted_neighbours(self, X: Any) -> tuple[np.ndarray, np.ndarray | None]:
        """The neighbours' row numbers and weights, both (queries, k). None means equal weights."""
        self._rules["weights"].check("weights", self.weights)
        if self.weights in ("uniform", None):
            return to_host(self._neighbour_rows(X)), None
        distance, row = map(to_host, self._neighbours(X))
        if callable(self.weights):
            return row, custom_weights(self.weights, distance)
        return row, inverse_distance(distance)


def inverse_distance(distance: np.ndarray) -> np.ndarray:
    """1/distance, scaled so that the nearest row has weight 1. Exact matches leave the rest 0."""
    nearest = distance[:, :1]
    return np.divide(nearest, distance, out=np.ones_like(distance), where=distance > nearest)


def custom_weights(function: Callable[[Array], Array], distance: np.ndarray) -> np.ndarray:
    weights = to_host(as_numbers(function(distance), "The result of the weights function"))
    if weights.shape != distance.shape:
        raise ValueError(
            f"The weights function must return one weight per distance, shape {distance.shape}, "
            f"but it returned shape {weights.shape}."
        )
    unweighted = np.flatnonzero(weights.sum(axis=1) == 0)
    if len(unweighted):
        raise ValueError(
            f"The weights of the neighbours of row {unweighted[0]} add up to zero, so it has no "
            "prediction. Use a weights function that falls off more slowly."
        )
    return weights


def without_self(distance: Array, row: Array) -> tuple[Array, Array]:
    """Drop each training row from its own list, or the last entry if earlier copies fill it."""
    xp = array_module(row)
    is_self = row == xp.arange(len(row))[:, None]
    past_self = is_self.cumsum(axis=1)[:, :-1] > 0
    return (
        xp.where(past_self, distance[:, 1:], distance[:, :-1]),
        xp.where(past_self, row[:, 1:], row[:, :-1]),
    )
