"""t-SNE's options and their checks. `fit` runs tsne.py."""

import itertools
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_active, to_host
from scratchml.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
    all_or_nothing,
)
from scratchml.decomposition import PCA
from scratchml.manifold.fast.forces import Forces
from scratchml.manifold.tsne import Divergence, conditional_probabilities, descend
from scratchml.neighbors import NearestNeighbors
from scratchml.numerics.distances import METRICS
from scratchml.paths import is_large
from scratchml.progress import progress_bar
from scratchml.validation import as_features, check_magnitude, check_random_state
from scratchml.validation.parameters import ARRAY, NONE, POSITIVE, SEED, VERBOSE, one_of, whole


class TSNE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A map on which similar rows lie together. Its cluster sizes and gaps mean little.

    Options:
        n_components: The dimensions of the map.
        perplexity: About how many neighbours each row attends to. Try 5 to 50.
        early_exaggeration: How tightly clusters are drawn together at first.
        learning_rate: The length of a step. "auto" grows with the number of rows.
        max_iter: The number of steps. Raise it if the map has not settled.
        metric: The distance between rows: "euclidean", "manhattan", "chebyshev" or "cosine".
        init: The first map: "pca", "random", or an array.
        method: "barnes_hut" keeps each row's 3 × perplexity nearest neighbours, and "exact" keeps
            all. The gradient is exact either way.
        metric_params: Not supported, and must be None.
        n_iter_without_progress, min_grad_norm, angle, n_jobs: Accepted and not used.

    Learns:
        embedding_: The map, (rows, n_components). New rows cannot be placed on it.
        kl_divergence_: How far the map's neighbour probabilities are from the data's.
    """

    _rules = {
        "n_components": whole(1),
        "perplexity": POSITIVE,
        "early_exaggeration": POSITIVE,
        "learning_rate": POSITIVE | one_of("auto"),
        "max_iter": whole(250),
        "metric": one_of(*METRICS),
        "metric_params": NONE,
        "init": one_of("pca", "random") | ARRAY,
        "verbose": VERBOSE,
        "random_state": SEED,
        "method": one_of("barnes_hut", "exact"),
    }

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float = 30.0,
        early_exaggeration: float = 12.0,
        learning_rate: float | str = "auto",
        max_iter: int = 1000,
        n_iter_without_progress: int = 300,
        min_grad_norm: float = 1e-7,
        metric: str = "euclidean",
        metric_params: None = None,
        init: Any = "pca",
        verbose: int = 0,
        random_state: Any = None,
        method: str = "barnes_hut",
        angle: float = 0.5,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.early_exaggeration = early_exaggeration
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.n_iter_without_progress = n_iter_without_progress
        self.min_grad_norm = min_grad_norm
        self.metric = metric
        self.metric_params = metric_params
        self.init = init
        self.verbose = verbose
        self.random_state = random_state
        self.method = method
        self.angle = angle
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        table = self._fit_features(X)
        check_magnitude(table, X)
        n = len(table)
        if n <= max(self.perplexity, 1):
            raise ValueError(f"perplexity must be below the number of rows (n_samples={n}).")

        k = n - 1 if self.method == "exact" else min(n - 1, int(3 * self.perplexity + 1))
        search = NearestNeighbors(n_neighbors=k, metric=self.metric).fit(table)
        distances, neighbours = map(to_active, search.kneighbors())
        conditional = conditional_probabilities(distances**2, self.perplexity)
        divergence = (Forces if is_large(n, threshold=200) else Divergence)(conditional, neighbours)

        automatic = max(n / self.early_exaggeration / 4, 50)
        self.learning_rate_ = automatic if self.learning_rate == "auto" else self.learning_rate
        Y, rate = self._start(table), float(self.learning_rate_)
        maps = descend(divergence.gradient, Y, rate, self.early_exaggeration)
        with progress_bar(self.max_iter, "t-SNE", self.verbose) as bar:
            for Y in itertools.islice(maps, self.max_iter):  # noqa: B007
                bar.update()
        self.embedding_ = to_host(Y).astype(np.float32)
        self.kl_divergence_ = divergence.value(Y)
        self.n_iter_ = self.max_iter - 1  # scikit-learn counts the steps from 0
        self._n_features_out = self.n_components
        return self

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Array:
        """Fit, and return the map."""
        return returned_like(self.fit(X, **fit_params).embedding_, X)

    def _start(self, X: Array) -> Array:
        """The first map. Its points lie close together, so that they can pass each other."""
        shape = len(X), self.n_components
        if not isinstance(self.init, str):
            Y = as_features(self.init, name="init")
            if Y.shape != shape:
                raise ValueError(f"init needs shape {shape}, not {Y.shape}.")
            return Y
        if self.init == "random":
            return to_active(1e-4 * check_random_state(self.random_state).standard_normal(shape))
        Y = PCA(self.n_components).set_output(transform="default").fit_transform(X)
        return 1e-4 * Y / (float(Y[:, 0].std()) or 1)
