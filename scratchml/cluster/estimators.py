"""The clustering estimators: options and their checks. `fit` runs the algorithm and stores."""

import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, move, returned_like, to_active, to_host
from scratchml.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
    all_or_nothing,
)
from scratchml.cluster import agglomerative, kmeans
from scratchml.cluster.dbscan import grow_clusters
from scratchml.cluster.fast import waves
from scratchml.cluster.fast.hamerly import Hamerly
from scratchml.exceptions import ConvergenceWarning
from scratchml.neighbors import NearestNeighbors
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.distances import METRICS, pairwise, squared_distances
from scratchml.numerics.fast.products import Products
from scratchml.numerics.moments import column_moments
from scratchml.paths import is_large
from scratchml.progress import progress_bar
from scratchml.validation import (
    as_features,
    as_sample_weight,
    check_magnitude,
    check_random_state,
    require_memory,
)
from scratchml.validation.parameters import (
    ARRAY,
    BOOLEAN,
    NON_NEGATIVE,
    NONE,
    POSITIVE,
    SEED,
    VERBOSE,
    one_of,
    whole,
)


class KMeans(ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, BaseEstimator):
    """k centres, each the mean of the rows that are nearest to it.

    >>> model = KMeans(n_clusters=2, random_state=0).fit([[1], [3], [10], [12]])
    >>> model.cluster_centers_.ravel(), model.inertia_
    (array([11.,  2.]), 4.0)

    Options:
        n_clusters: k. The inertia always falls as it rises, so look for where the fall slows
            down (the elbow), or for the best `silhouette_score`.
        init: Where the centres start: "k-means++", "random" rows, or an array of k centres.
        n_init: How many starts to try. Raise it if the result changes with the seed. "auto" is
            10 for "random", and otherwise 1.
        max_iter: The most rounds from one start.
        tol: Stop once the centres' squared moves add up to this share of a feature's variance.
        copy_x, algorithm: Accepted and not used.

    Learns:
        cluster_centers_: The centres, (k, features).
        labels_: Each training row's cluster.
        inertia_: The sum of squared distances from the rows to their centres.
        n_iter_: The number of rounds from the best start.
    """

    _rules = {
        "n_clusters": whole(1),
        "init": one_of("k-means++", "random") | ARRAY,
        "n_init": whole(1) | one_of("auto"),
        "max_iter": whole(1),
        "tol": NON_NEGATIVE,
        "verbose": VERBOSE,
        "random_state": SEED,
        "copy_x": BOOLEAN,
        "algorithm": one_of("lloyd", "elkan"),
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        table = self._fit_features(X, "float")
        check_magnitude(table, X)
        check_cluster_count(self.n_clusters, len(table))
        mean, variance, _ = column_moments(table)
        centred = table - mean  # the same clusters, with less rounding error
        w = weights_or_ones(sample_weight, table)

        is_fast = is_large(len(table) * self.n_clusters * (table.shape[1] + 10), threshold=3e5)
        fast = Hamerly(centred, w) if is_fast else None

        # Run Lloyd's algorithm from each start, and keep the result with the lowest inertia.
        self.inertia_ = np.inf
        for start in self._starts(centred, mean, w, is_fast):
            rounds = fast.lloyd(start) if fast else kmeans.lloyd(centred, start, w)
            n_iter, centres, labels = self._converge(rounds, start, self.tol * variance.mean())
            inertia = inertia_of(centred, centres, labels, w)
            if inertia < self.inertia_ * (1 - 1e-12):  # not the same clusters in another order
                self.cluster_centers_ = to_host(centres + mean).astype(table.dtype)
                self.labels_ = to_host(labels).astype(np.int32)
                self.inertia_, self.n_iter_ = inertia, n_iter

        if (found := np.count_nonzero(np.bincount(self.labels_))) < self.n_clusters:
            message = f"X has only {found} distinct clusters, as rows repeat. Lower n_clusters."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self

    def _starts(self, X: Array, mean: Array, w: Array, is_fast: bool) -> Iterator[Array]:
        """The starting centres of each try, for rows X from which `mean` has been taken."""
        random, k = check_random_state(self.random_state), self.n_clusters
        if not isinstance(self.init, str):
            centres = as_features(self.init, name="init")
            if centres.shape != (k, X.shape[1]):
                raise ValueError(f"init needs shape {(k, X.shape[1])}, not {centres.shape}.")
            yield centres - mean
        elif self.init == "random":
            for _ in range(10 if self.n_init == "auto" else int(self.n_init)):
                rows = random.choice(len(X), k, replace=False, p=to_host(w / w.sum()))
                yield X[move(rows, array_module(X))]
        else:
            distances_from = Products(X, is_centred=True).squared_distances if is_fast else None
            for _ in range(1 if self.n_init == "auto" else int(self.n_init)):
                yield kmeans.plus_plus(X, k, w, random, distances_from)

    def _converge(
        self, rounds: Iterator[kmeans.Round], centres: Array, tol: float
    ) -> tuple[int, Array, Array]:
        """The number of rounds, and the centres and labels at their end."""
        with progress_bar(None, "k-means", self.verbose) as bar:
            for n_iter, after in enumerate(rounds, start=1):
                moved, centres = ((after.centres - centres) ** 2).sum(), after.centres
                bar.update()
                if moved <= tol or n_iter == self.max_iter:
                    break
        return n_iter, centres, next(rounds).labels  # assigned to the final centres

    def transform(self, X: Any) -> Array:
        """The distance from each row to each centre: (rows, k)."""
        table = self._features(X, "float")
        check_magnitude(table, X, tiny=False)
        distances = squared_distances(table, to_active(self.cluster_centers_)) ** 0.5
        return returned_like(distances.astype(table.dtype, copy=False), X)

    def predict(self, X: Any) -> Array:
        """The number of each row's nearest centre."""
        return returned_like(self._assigned(X)[2].astype(np.int32), X)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The inertia of X, negated so that higher is better."""
        table, centres, labels = self._assigned(X)
        return -inertia_of(table, centres, labels, weights_or_ones(sample_weight, table))

    def _assigned(self, X: Any) -> tuple[Array, Array, Array]:
        table = self._features(X, "float")
        check_magnitude(table, X, tiny=False)
        centres = to_active(self.cluster_centers_).astype(np.float64)
        return table, centres, kmeans.assign(table, centres)

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)


class DBSCAN(ClusterMixin, BaseEstimator):
    """Clusters of any shape, found by density. Rows in no dense region get the label -1.

    >>> DBSCAN(eps=1.5, min_samples=2).fit_predict([[1], [2], [3], [10], [11], [50]])
    array([ 0,  0,  0,  1,  1, -1])

    Options:
        eps: ε, the radius of a neighbourhood. Raise it for fewer, larger clusters and less noise.
        min_samples: The rows that a core point needs within ε. Raise it to call more rows noise.
        metric, p: The distance, as in KNeighborsClassifier. Scale the features first.
        metric_params: Not supported, and must be None.
        algorithm, leaf_size, n_jobs: Accepted and not used.

    Learns:
        labels_: Each row's cluster, or -1.
        core_sample_indices_: The row numbers of the core points.
        components_: The core points themselves.
    """

    _rules = {"eps": POSITIVE, "min_samples": whole(1), "p": POSITIVE | NONE}

    def __init__(
        self,
        eps: float = 0.5,
        *,
        min_samples: int = 5,
        metric: str = "euclidean",
        metric_params: dict[str, Any] | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.metric = metric
        self.metric_params = metric_params
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.p = p
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        table = self._fit_features(X)
        check_magnitude(table, X)
        search = NearestNeighbors(
            radius=self.eps, metric=self.metric, p=self.p or 2, metric_params=self.metric_params
        ).fit(table)
        if sample_weight is None and self._is_dense(table, search):
            host, p = to_host(table), METRICS.get(self.metric) or self.p or 2
            is_core = waves.core_points(host, self.eps, self.min_samples, p)
            *_, self.labels_ = waves.grow_clusters(host, is_core, self.eps, p)
        else:
            neighbourhoods = search.radius_neighbors(table, return_distance=False)
            if sample_weight is None:
                sizes = [len(rows) for rows in neighbourhoods]
            else:
                w = to_host(as_sample_weight(sample_weight, len(table)))
                sizes = [w[rows].sum() for rows in neighbourhoods]
            is_core = np.array(sizes) >= self.min_samples
            *_, self.labels_ = grow_clusters(neighbourhoods, is_core)
        self.core_sample_indices_ = np.flatnonzero(is_core)
        self.components_ = to_host(table)[is_core]
        return self

    def _is_dense(self, X: Array, search: NearestNeighbors) -> bool:
        """Whether fast/ can take this work, and a sample of the neighbourhoods is large."""
        if self.metric == "cosine" or self.min_samples > len(X) or not is_large(len(X), 2000):
            return False
        sample = search.radius_neighbors(X[:: 1 + len(X) // 50], return_distance=False)
        return is_large(sum(map(len, sample)) / len(sample), max(100, 4 * self.min_samples))


class AgglomerativeClustering(ClusterMixin, BaseEstimator):
    """A tree of merges (a dendrogram), cut into clusters. It holds all n × n distances.

    >>> AgglomerativeClustering(n_clusters=2).fit_predict([[1], [2], [4], [10], [11]])
    array([0, 0, 0, 1, 1])

    Options:
        n_clusters: Where to cut the tree. None if `distance_threshold` is given.
        distance_threshold: Or make no merge at this distance or more. Lower it for more clusters.
        linkage: The distance between clusters. "ward" and "complete" favour round clusters of
            like size, "single" follows chains of rows, and "average" lies between.
        metric: The distance between rows: "euclidean", "manhattan", "chebyshev" or "cosine".
        connectivity: Not supported, and must be None.
        memory, compute_full_tree, compute_distances: Accepted and not used.

    Learns:
        labels_: Each row's cluster.
        children_: The two nodes of each merge. The rows are 0 to n − 1, and merge t makes n + t.
        distances_: The distance at which each merge was made.
    """

    _rules = {
        "n_clusters": whole(1) | NONE,
        "metric": one_of(*METRICS),
        "connectivity": NONE,
        "linkage": one_of(*agglomerative.LINKAGES),
        "distance_threshold": NON_NEGATIVE | NONE,
    }

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: str = "euclidean",
        memory: Any = None,
        connectivity: None = None,
        compute_full_tree: bool | str = "auto",
        linkage: str = "ward",
        distance_threshold: float | None = None,
        compute_distances: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.memory = memory
        self.connectivity = connectivity
        self.compute_full_tree = compute_full_tree
        self.linkage = linkage
        self.distance_threshold = distance_threshold
        self.compute_distances = compute_distances

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise ValueError("Give one of n_clusters and distance_threshold, and the other None.")
        if self.linkage == "ward" and METRICS[self.metric] != 2:
            raise ValueError("Ward linkage needs the Euclidean metric. Try linkage='average'.")
        table = self._fit_features(X)
        n = len(table)
        check_magnitude(table, X)
        check_cluster_count(self.n_clusters or 1, n)
        require_memory(8 * n * n, f"The distances between {n} rows", "Use KMeans, or fewer rows.")

        D = to_host(pairwise(table, table, self.metric))
        merges = list(agglomerative.merges(D, self.linkage))
        self.children_ = np.array([merge.children for merge in merges], np.intp).reshape(-1, 2)
        self.distances_ = np.array([merge.distance for merge in merges])
        # Each merge that is too far to be made leaves one more cluster.
        threshold = self.distance_threshold
        self.n_clusters_ = self.n_clusters or 1 + int((self.distances_ >= threshold).sum())
        self.labels_ = agglomerative.cut(self.children_, self.n_clusters_)
        self.n_leaves_, self.n_connected_components_ = n, 1
        return self


def inertia_of(X: Array, centres: Array, labels: Array, w: Array) -> float:
    """A block of rows at a time, to bound the memory in use."""
    blocks = row_blocks(len(X), 8 * X.shape[1], array_module(X), MIB // 4)
    return sum(kmeans.inertia(X[b], centres, labels[b], w[b]) for b in blocks)


def weights_or_ones(sample_weight: Any, X: Array) -> Array:
    w = as_sample_weight(sample_weight, len(X))
    return array_module(X).ones(len(X)) if w is None else w


def check_cluster_count(n_clusters: int, n_rows: int) -> None:
    if n_clusters > n_rows:
        raise ValueError(
            f"n_clusters is {n_clusters}, but X has too few rows (n_samples={n_rows}). Lower it."
        )
