"""Principal component analysis: describing each row by a few numbers instead of many.

    z = (x − mean)·Cᵀ          x ≈ z·C + mean

The rows of C are the k perpendicular directions along which the data varies most, and no other k
directions rebuild the rows with less squared error. eigenvectors.py finds them.
"""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, returned_like, to_active, to_host
from scratchml.base import all_or_nothing, check_is_fitted
from scratchml.decomposition.eigenvectors import Axes
from scratchml.decomposition.principal_axes import principal_axes
from scratchml.numerics.gram import shifted_blocks
from scratchml.preprocessing.base import Preprocessor
from scratchml.preprocessing.base import float_type
from scratchml.validation import as_features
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


class PCA(Preprocessor):
    """Keep `n_components` axes: a count, a share of the variance such as 0.95, or None for all.

    `whiten` scales each output to a variance of 1. The axes are always exact, so `svd_solver` and
    the options that tune its approximate routes change nothing.

    >>> pca = PCA(1).fit([[0, 0], [3, 4], [6, 8]])
    >>> pca.components_, pca.transform([[6, 8]])
    (array([[0.6, 0.8]]), array([[5.]]))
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
    components_: np.ndarray
    singular_values_: np.ndarray
    explained_variance_ratio_: np.ndarray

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
        axes = principal_axes(table, self._wanted(*table.shape))

        self.n_samples_, self.n_components_ = len(table), len(axes.squares)
        dtype, mean = float_type(table), to_host(axes.mean)
        self.mean_ = mean.astype(dtype)
        self._mean_remainder = (mean - self.mean_).astype(dtype)  # what float32 rounded away
        self.components_ = _with_fixed_signs(to_host(axes.directions).T).astype(dtype, order="C")
        self._store_variances(axes, dtype, dropped=min(table.shape) - self.n_components_)
        return self

    def transform(self, X: Any) -> Array:
        """The coordinates of each row along the axes."""
        table = self._features(X, "any", order="K")
        xp = array_module(table)
        mean, axes = to_active(self.mean_), to_active(self.components_)
        dtype = np.promote_types(float_type(table), mean.dtype)
        # Centring Z is cheaper than centring X, but far from the origin it would cancel digits.
        far = np.abs(self.mean_).max() > 10 * self._spreads().min(initial=np.inf)
        Z = xp.empty((len(table), self.n_components_), dtype=dtype)
        for rows, block in shifted_blocks(table, mean if far else None, None, dtype):
            Z[rows] = (axes @ block.T).T
        Z -= axes @ to_active(self._mean_remainder + (0 if far else self.mean_))
        if self.whiten:
            Z /= to_active(self._spreads())
        return returned_like(Z, X)

    def inverse_transform(self, X: Any) -> Array:
        """The rows that have these coordinates. What lay along the dropped axes is gone."""
        check_is_fitted(self)
        Z = as_features(X, "float")
        self._check_width(Z.shape[1], self.n_components_)
        axes = self.components_ * self._spreads()[:, None] if self.whiten else self.components_
        rows = Z @ to_active(axes)
        rows += to_active(self.mean_)
        return returned_like(rows, X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        self._input_names(input_features)
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{k}" for k in range(self.n_components_)], dtype=object)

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

    @np.errstate(over="ignore")  # a spread can be in range when its square is not
    def _store_variances(self, axes: Axes, dtype: type, dropped: int) -> None:
        """The variance along each axis, and as `noise_variance_` its mean over those `dropped`."""
        self.singular_values_ = (np.sqrt(axes.squares) * axes.unit).astype(dtype)
        if not np.isfinite(self.singular_values_).all():
            raise ValueError(f"The spread of X overflows {dtype.__name__}. Use a larger unit.")
        left_over = max(0, axes.total - axes.squares.sum()) / max(1, dropped)
        variances = np.append(axes.squares, left_over) / max(1, self.n_samples_ - 1)
        variances = (variances * axes.unit * axes.unit).astype(dtype)
        self.explained_variance_ = variances[:-1]
        self.explained_variance_ratio_ = (axes.squares / (axes.total or 1)).astype(dtype)
        self.noise_variance_ = variances[-1] if dropped else 0.0

    def _spreads(self) -> np.ndarray:
        """The standard deviation along each axis, or 1 where there is none to divide by."""
        spreads = self.singular_values_ / max(1, self.n_samples_ - 1) ** 0.5
        return np.where(spreads > 0, spreads, 1)


def _with_fixed_signs(axes: np.ndarray) -> np.ndarray:
    """An axis may point either way. Like scikit-learn, we make its largest entry positive."""
    largest = axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]
    return axes * np.sign(largest)[:, None]
