"""Discretization: a number becomes the bin that it falls in.

With a one-hot column for each bin, a linear model can fit any staircase.
"""

import warnings
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, on_gpu, returned_like, to_host
from scratchml.base import all_or_nothing, check_is_fitted
from scratchml.base.names import input_names
from scratchml.preprocessing.base import Preprocessor, float_type
from scratchml.preprocessing.encoder import PER_COLUMN
from scratchml.preprocessing.functions import binarize
from scratchml.preprocessing.one_hot import OneHotArray, one_hot
from scratchml.validation import as_features
from scratchml.validation.parameters import BOOLEAN, FINITE, NONE, Rule, one_of, whole


def bin_edges(x: np.ndarray, k: int, strategy: str, quantile_method: Any) -> np.ndarray:
    """The k + 1 edges of k bins: equally wide, equally full, or halfway between k means."""
    if strategy == "quantile":
        return np.percentile(x, np.linspace(0, 100, k + 1), method=quantile_method)
    edges = np.linspace(x.min(), x.max(), k + 1)
    if strategy == "kmeans":
        from scratchml.cluster import KMeans

        means = KMeans(k, init=midpoints(edges)[:, None], n_init=1).fit(x[:, None]).cluster_centers_
        edges[1:-1] = midpoints(np.sort(means[:, 0]))
    return edges


def midpoints(points: np.ndarray) -> np.ndarray:
    return (points[:-1] + points[1:]) / 2


class KBinsDiscretizer(Preprocessor):
    """Cut each column into bins.

    >>> KBinsDiscretizer(2, encode="ordinal").fit_transform([[1], [2], [3], [50]]).ravel()
    array([0., 0., 1., 1.])

    Options:
        n_bins: How many, for all columns or for each. More keep more detail, and overfit sooner.
        encode: "ordinal" gives the bin's number, and "onehot" or "onehot-dense" a column per bin.
        strategy: "quantile" makes the bins equally full, "uniform" equally wide, and "kmeans"
            puts them around clusters.
        quantile_method: The `method` of `numpy.percentile`.
        subsample, random_state: Accepted and not used: the edges come from all the rows.

    Learns:
        bin_edges_, n_bins_: Each column's edges, and its number of bins. Equal edges are merged.
    """

    _rules = {
        "n_bins": whole(2) | PER_COLUMN,
        "encode": one_of("onehot", "onehot-dense", "ordinal"),
        "strategy": one_of("quantile", "uniform", "kmeans"),
        "dtype": NONE | Rule("np.float32 or np.float64", lambda t: t in (np.float32, np.float64)),
    }

    def __init__(
        self,
        n_bins: Any = 5,
        *,
        encode: str = "onehot",
        strategy: str = "quantile",
        quantile_method: str = "averaged_inverted_cdf",
        dtype: Any = None,
        subsample: int | None = 200_000,
        random_state: Any = None,
    ) -> None:
        self.n_bins = n_bins
        self.encode = encode
        self.strategy = strategy
        self.quantile_method = quantile_method
        self.dtype = dtype
        self.subsample = subsample
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        columns = to_host(self._fit_features(X, upload=False)).T
        asked = self.n_bins if PER_COLUMN.accepts(self.n_bins) else [self.n_bins] * len(columns)
        if len(asked) != len(columns) or not all(map(whole(2).accepts, asked)):
            raise ValueError(f"n_bins needs an integer of 2 or more for {len(columns)} columns.")
        self.bin_edges_ = np.empty(len(columns), dtype=object)
        for j, (x, k) in enumerate(zip(columns, asked)):
            edges = np.array([-np.inf, np.inf])
            if x.min() < x.max():
                edges = np.unique(bin_edges(x, k, self.strategy, self.quantile_method))
            if len(edges) <= k:
                message = f"Repeated values leave {self._label(j)} with {len(edges) - 1} bins."
                warnings.warn(f"{message} Lower n_bins.", stacklevel=3)
            self.bin_edges_[j] = edges
        self.n_bins_ = np.array([len(edges) - 1 for edges in self.bin_edges_])
        return self

    def transform(self, X: Any) -> Array:
        table = to_host(self._features(X, "float"))
        dtype = self.dtype or float_type(table)
        # bin = the number of inner edges at or below x
        bins = [e[1:-1].searchsorted(x, side="right") for e, x in zip(self.bin_edges_, table.T)]
        if self.encode == "ordinal":
            return returned_like(np.column_stack(bins).astype(dtype), X)
        hot = one_hot(bins, [np.arange(k) for k in self.n_bins_], dtype)
        is_like_sparse = self.encode == "onehot" and not on_gpu(X)
        return hot.view(OneHotArray) if is_like_sparse else returned_like(hot, X)

    def inverse_transform(self, X: Any) -> Array:
        """The middle of each bin."""
        check_is_fitted(self)
        table = to_host(as_features(X))
        self._check_width(table.shape[1], len(self.get_feature_names_out()))
        bins = list(table.T.astype(np.intp))
        if self.encode != "ordinal":
            bins = [hot.argmax(axis=1) for hot in np.split(table, self.n_bins_.cumsum()[:-1], 1)]
        with np.errstate(invalid="ignore"):  # the one bin of a constant column has no middle
            middles = [midpoints(edges)[b] for edges, b in zip(self.bin_edges_, bins)]
        return returned_like(np.column_stack(middles), X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names = input_names(self, input_features)
        if self.encode == "ordinal":
            return names
        per_bin = [f"{name}_{b}.0" for name, k in zip(names, self.n_bins_) for b in range(k)]
        return np.array(per_bin, dtype=object)

    def _check_structure(self) -> None:
        if hasattr(self, "n_bins_") and list(self.n_bins_) != [len(e) - 1 for e in self.bin_edges_]:
            raise ValueError("This KBinsDiscretizer is damaged: n_bins_ does not match bin_edges_.")


class Binarizer(Preprocessor):
    """Two bins: 1 above a threshold, and 0 elsewhere.

    >>> Binarizer(threshold=2).fit_transform([[1, 2, 3]])
    array([[0, 0, 1]])

    Options:
        threshold: The greatest value that becomes 0.

    Learns:
        n_features_in_: Only the number of columns, so it works without `fit` too.
    """

    _rules = {"threshold": FINITE, "copy": BOOLEAN}

    def __init__(self, *, threshold: float = 0.0, copy: bool = True) -> None:
        self.threshold = threshold
        self.copy = copy

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit_features(X, "any", upload=False)
        return self

    def transform(self, X: Any) -> Array:
        result = binarize(X, threshold=self.threshold)
        if hasattr(self, "n_features_in_"):
            self._check_columns(X, result.shape[1])
        return result

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
