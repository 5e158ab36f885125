"""The Nyström method (Williams and Seeger, 2001): features that let a linear model use a kernel.

Draw m rows as *landmarks* L, and let K be their m × m kernel matrix. The features

    φ(x) = k(x, L)·K^(−1/2)

have dot products φ(x)·φ(z) ≈ k(x, z), exactly so for landmarks. A kernel machine compares all n²
pairs of rows, and this compares only n·m.
"""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_active, to_host
from scratchml.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
    all_or_nothing,
)
from scratchml.manual import public_names
from scratchml.numerics.kernels import Kernel
from scratchml.validation import check_magnitude, check_random_state, require_memory
from scratchml.validation.parameters import FINITE, NON_NEGATIVE, NONE, SEED, one_of, whole

__all__ = ["Nystroem"]
__dir__ = public_names(globals())


class Nystroem(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """New features whose dot products approximate a kernel. Scale the old ones first.

    >>> phi = Nystroem("poly", degree=2, coef0=0, n_components=2).fit_transform([[1], [2]])
    >>> (phi @ phi.T).round(6)
    array([[ 1.,  4.],
           [ 4., 16.]])

    Options:
        kernel: "rbf", "poly", "sigmoid" or "linear".
        gamma: The kernel's γ, by default 1 / features. Raise it, and a landmark reaches less far.
        coef0, degree: The constant in "poly" and "sigmoid" (1), and the power in "poly" (3).
        n_components: m, at most the number of rows. More landmarks come closer to the kernel.
        kernel_params: Not supported, and must be None.
        n_jobs: Accepted and not used.

    Learns:
        components_, component_indices_: The landmarks, and their row numbers.
        normalization_: K^(-1/2).
    """

    _rules = {
        "kernel": one_of("rbf", "poly", "polynomial", "sigmoid", "linear"),
        "gamma": NON_NEGATIVE | NONE,
        "coef0": FINITE | NONE,
        "degree": whole(1) | NONE,
        "kernel_params": NONE,
        "n_components": whole(1),
        "random_state": SEED,
    }

    def __init__(
        self,
        kernel: str = "rbf",
        *,
        gamma: float | None = None,
        coef0: float | None = None,
        degree: int | None = None,
        kernel_params: None = None,
        n_components: int = 100,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.coef0 = coef0
        self.degree = degree
        self.kernel_params = kernel_params
        self.n_components = n_components
        self.random_state = random_state
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        table = to_host(self._fit_features(X, upload=False))
        check_magnitude(table, X)
        rows = check_random_state(self.random_state).permutation(len(table))[: self.n_components]
        self.component_indices_, self.components_ = rows, table[rows]

        # If K = U·diag(s)·Vᵀ, then K^(−1/2) = U·diag(1/√s)·Vᵀ
        U, s, Vt = np.linalg.svd(to_host(self._similarities(to_active(self.components_))))
        self.normalization_ = U / np.sqrt(np.maximum(s, 1e-12)) @ Vt  # an s can be 0
        return self

    def transform(self, X: Any) -> Array:
        # φ(x) = k(x, L)·K^(−1/2)
        phi = self._similarities(self._features(X)) @ to_active(self.normalization_).T
        return returned_like(phi, X)

    @np.errstate(all="ignore")  # overflow is checked for
    def _similarities(self, X: Array) -> Array:
        """k(x, l) for each row x and landmark l."""
        L = to_active(self.components_)
        require_memory(24 * len(X) * len(L), "The kernel's values", "Lower n_components.")
        gamma = 1 / L.shape[1] if self.gamma is None else self.gamma
        coef0 = 1 if self.coef0 is None else self.coef0
        K = Kernel(self.kernel.replace("polynomial", "poly"), gamma, self.degree or 3, coef0)(X, L)
        if not abs(K).max() < np.inf:
            raise ValueError("The kernel overflows on X. Scale the features with StandardScaler.")
        return K

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)
