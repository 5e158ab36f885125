"""PCA and TruncatedSVD. `fit` runs pca.py and keeps the first axes, as the rows of `components_`.

z = (x − mean)·componentsᵀ          x ≈ z·components + mean
"""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, returned_like, to_active, to_host
from scratchml.base import all_or_nothing, check_is_fitted
from scratchml.base.names import input_names
from scratchml.decomposition.fast.covariance import large_axes
from scratchml.decomposition.pca import count_axes, principal_axes
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.moments import centred, column_moments
from scratchml.paths import is_large
from scratchml.preprocessing.base import Preprocessor
from scratchml.validation import as_features, check_magnitude, column_label
from scratchml.validation.parameters import (
    BOOLEAN,
    NON_NEGATIVE,
    NONE,
    SEED,
    between,
    is_whole,
    one_of,
    whole,
)


class Projection(Preprocessor):
    """Finding the axes, and moving rows on to them."""

    n_components: Any

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        input_names(self, input_features)
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{k}" for k in range(len(self.components_))], dtype=object)

    @np.errstate(all="ignore")  # overflow is checked for
    def _fit_axes(self, table: Array, source: Any, centre: bool) -> tuple[Array, Array, float]:
        """Store the axes. Return the mean, the variance along each axis, and the total variance."""
        (n, d), wanted = table.shape, self._wanted(*table.shape)
        if is_large(n * d * (min(n, d) + 20), threshold=1e7):
            mean, axes, total = large_axes(table, wanted, centre)
            if not 1e-250 < total < 1e290:
                check_magnitude(table, source)
        else:
            check_magnitude(table, source)
            mean, A = centred(table) if centre else (np.zeros(d), table.astype(np.float64))
            axes = principal_axes(A)
            total = float(axes.variances.sum())

        variances, V = map(to_host, axes)
        k = count_axes(variances, wanted)
        variances = np.where(variances > 1e-28 * total, variances, 0)[:k]  # the rest is rounding
        if (variances[: n - centre] < 1e-26 * total).any():  # n centred rows span only n − 1 axes
            check_nothing_is_lost(table, source, total)
        dtype = np.float32 if table.dtype == np.float32 else np.float64
        self.singular_values_ = np.sqrt(variances * max(1, n - 1)).astype(dtype)
        if not total < float(np.finfo(dtype).max):
            raise ValueError(f"The variance of X overflows {dtype.__name__}. Use a larger unit.")

        # An axis may point either way. Like scikit-learn, we make its largest entry positive.
        signs = np.sign(V[abs(V[:, :k]).argmax(axis=0), np.arange(k)])
        self.components_ = (V[:, :k] * signs).T.astype(dtype, order="C")
        return to_host(mean), variances, total

    def _wanted(self, n_rows: int, n_columns: int) -> int | float:
        most = min(n_rows, n_columns)
        if self.n_components is None:
            return most
        if self.n_components > most:
            raise ValueError(
                f"n_components={self.n_components} is more than this table has: with {n_rows} "
                f"sample(s) and {n_columns} feature(s), ask for at most {most}."
            )
        return int(self.n_components) if is_whole(self.n_components) else float(self.n_components)

    def _coordinates(self, X: Any) -> Array:
        """Check a table that is given to `inverse_transform`."""
        check_is_fitted(self)
        Z = as_features(X, "float")
        self._check_width(Z.shape[1], len(self.components_))
        return Z


class PCA(Projection):
    """Keep the directions in which the data varies most. If units differ, scale the features first.

    >>> pca = PCA(1).fit([[0, 0], [3, 4], [6, 8]])
    >>> pca.components_, pca.transform([[6, 8]])
    (array([[0.6, 0.8]]), array([[5.]]))

    Options:
        n_components: How many axes to keep: a count, a share of the variance such as 0.95, or
            None for all. More axes rebuild the rows better.
        whiten: Scale each output to a variance of 1.
        svd_solver, tol: No effect, since the axes are always exact.
        iterated_power, n_oversamples, power_iteration_normalizer, random_state: Settings of a
            randomized solver, so they have no effect either.

    Learns:
        mean_, components_: The mean of the rows, and the axes, one in each row.
        explained_variance_, explained_variance_ratio_: The variance along each axis, and its share.
        singular_values_: The length of the centred table along each axis.
        noise_variance_: The mean variance along the axes that were dropped.
    """

    _rules = {
        "n_components": whole(0) | between(0, 1, "()") | NONE,
        "copy": BOOLEAN,
        "whiten": BOOLEAN,
        "svd_solver": one_of("auto", "full", "covariance_eigh", "arpack", "randomized"),
        "tol": NON_NEGATIVE,
        "iterated_power": whole(0) | one_of("auto"),
        "n_oversamples": whole(1),
        "power_iteration_normalizer": one_of("auto", "QR", "LU", "none"),
        "random_state": SEED,
    }

    def __init__(
        self,
        n_components: int | float | None = None,
        *,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.copy = copy
        self.whiten = whiten
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        table = self._fit_features(X, "any", order="K")
        mean, variances, total = self._fit_axes(table, X, centre=True)

        self.n_samples_, self.n_components_ = len(table), len(variances)
        dtype, dropped = self.components_.dtype, min(table.shape) - len(variances)
        self.mean_ = mean.astype(dtype)
        self.explained_variance_ = variances.astype(dtype)
        self.explained_variance_ratio_ = (variances / (total or 1)).astype(dtype)
        left_over = max(0, total - variances.sum())
        self.noise_variance_ = dtype.type(left_over / dropped) if dropped else 0.0
        return self

    def transform(self, X: Any) -> Array:
        """The coordinates of each row along the axes."""
        table = self._features(X, "any", order="K")
        xp, mean, V = array_module(table), to_active(self.mean_), to_active(self.components_).T
        if table.dtype != np.float32:
            mean = mean.astype(np.float64)
        blocks = row_blocks(len(table), 8 * len(mean), xp, max(MIB, 4 * V.nbytes))

        # z = (x − mean)·V
        Z = xp.concatenate([(table[rows] - mean) @ V for rows in blocks])
        return returned_like(Z / to_active(self._spreads()) if self.whiten else Z, X)

    def inverse_transform(self, X: Any) -> Array:
        """The rows that have these coordinates. What lay along the dropped axes is gone."""
        Z = self._coordinates(X)
        Z = Z * to_active(self._spreads()) if self.whiten else Z
        return returned_like(Z @ to_active(self.components_) + to_active(self.mean_), X)

    def _spreads(self) -> np.ndarray:
        """The standard deviation along each axis, or 1 where there is none to divide by."""
        spreads = self.singular_values_ / max(1, self.n_samples_ - 1) ** 0.5
        return np.where(spreads > 0, spreads, 1)


class TruncatedSVD(Projection):
    """PCA without centring: the best approximation of X itself that has a given rank.

    >>> TruncatedSVD(1).fit_transform([[3, 4], [6, 8]])
    array([[ 5.],
           [10.]])

    Options:
        n_components: How many axes to keep. More axes rebuild the rows better.
        algorithm, n_iter, n_oversamples, power_iteration_normalizer, random_state, tol: No effect,
            since the axes are always exact.

    Learns:
        components_, singular_values_: The right singular vectors, one in each row, and the values.
        explained_variance_, explained_variance_ratio_: The variance along each axis, and its share.
    """

    _rules = {
        "n_components": whole(1),
        "algorithm": one_of("randomized", "arpack"),
        "n_iter": whole(0),
        "n_oversamples": whole(1),
        "power_iteration_normalizer": PCA._rules["power_iteration_normalizer"],
        "random_state": SEED,
        "tol": NON_NEGATIVE,
    }

    def __init__(
        self,
        n_components: int = 2,
        *,
        algorithm: str = "randomized",
        n_iter: int = 5,
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
        tol: float = 0.0,
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.n_iter = n_iter
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.tol = tol

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        table = self._fit_features(X, "any", order="K")
        self._fit_axes(table, X, centre=False)
        variances = to_host(column_moments(table @ to_active(self.components_).T).variance)
        total, dtype = float(column_moments(table).variance.sum()), self.components_.dtype
        self.explained_variance_ = variances.astype(dtype)
        self.explained_variance_ratio_ = (variances / (total or 1)).astype(dtype)
        return self

    def transform(self, X: Any) -> Array:
        """The coordinates of each row along the axes."""
        table = self._features(X, "float", order="K")
        return returned_like(table @ to_active(self.components_).T, X)

    def inverse_transform(self, X: Any) -> Array:
        """The rows that have these coordinates. What lay along the dropped axes is gone."""
        return returned_like(self._coordinates(X) @ to_active(self.components_), X)


def check_nothing_is_lost(table: Array, source: Any, total: float) -> None:
    """An axis has no variance to speak of. Raise if a huge column has rounded a real one away."""
    mean, variance = map(to_host, column_moments(table)[:2])
    is_real = variance > 1e-26 * mean**2  # more than the rounding errors of a constant
    for lost in np.flatnonzero(is_real & (variance < 1e-26 * total)).tolist():
        raise ValueError(
            f"The variance of {column_label(source, lost)} is lost to rounding, because "
            f"{column_label(source, (variance + mean**2).argmax())} is over 1e13 times larger. "
            "Scale the columns with StandardScaler, or ask for fewer components. If the small "
            "column holds only rounding errors, drop it."
        )
