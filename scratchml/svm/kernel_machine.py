"""What SVC and SVR share: the kernel's options, and prediction from the support vectors.

    f(x) = Σᵢ βᵢ k(zᵢ, x) + b

Only the rows zᵢ whose βᵢ is not 0, the support vectors, are kept. Predicting m rows from s of them
costs O(m·s·d), a block of rows at a time. With the linear kernel the sum collapses to w·x + b,
where w = Σᵢ βᵢ zᵢ, and costs O(m·d). A poly model that primal.py had to fit predicts from w too.
"""

import math
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.base import BaseEstimator, check_is_fitted
from scratchml.exceptions import ConvergenceWarning
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.kernels import (
    FEW_FEATURES,
    Kernel,
    Points,
    finite,
    kernel_blocks,
    kernel_matrix,
    prepare,
    typical_row,
)
from scratchml.progress import progress_bar
from scratchml.svm.dual import Settings, Solution, Solver, TooFewDigits
from scratchml.svm.features import can_write_out, poly_axes, poly_features
from scratchml.svm.primal import solve_primal
from scratchml.svm.working_set import solve_dual
from scratchml.validation import as_sample_weight, check_random_state
from scratchml.validation import parameters as rules


class KernelMachine(BaseEstimator):
    _rules = {
        "C": rules.between(0, math.inf, "(]"),
        "kernel": rules.one_of("linear", "poly", "rbf", "sigmoid"),
        "degree": rules.whole(0),
        "gamma": rules.one_of("scale", "auto") | rules.NON_NEGATIVE,
        "coef0": rules.FINITE,
        "tol": rules.POSITIVE,
        "shrinking": rules.BOOLEAN,
        "cache_size": rules.POSITIVE,
        "verbose": rules.VERBOSE,
        "max_iter": rules.whole(-1),
    }
    C: float
    kernel: str
    degree: int
    gamma: str | float
    coef0: float
    tol: float
    cache_size: float
    verbose: int
    max_iter: int
    dual_coef_: np.ndarray
    intercept_: np.ndarray
    _kernel: Kernel
    _weights: np.ndarray | None  # w, of shape (machines, features), if φ is written out
    _poly_axes: np.ndarray | None  # what φ needs, if it is the poly kernel's

    def _combine(self, dual_coef: Array, values: Array) -> Array:
        """Σᵢ βᵢ·values[i] for each machine: (support vectors, columns) → (machines, columns)."""
        return dual_coef @ values

    # ---- Fitting

    def _kernel_for(self, X: Array) -> Kernel:
        """The kernel, with γ worked out. "scale" makes γ‖x − z‖² about 2 for two random rows."""
        if self.kernel == "linear":
            return Kernel("linear")
        if self.gamma == "scale":
            variance = float(X.var())
            gamma = 1 / (X.shape[1] * variance) if variance != 0 else math.inf
            if gamma == math.inf and X.min() == X.max():
                gamma = 1.0  # every row is the same, so any value would do
            if not 0 < gamma < math.inf:
                raise ValueError(
                    "The variance of X is out of float64's range, so gamma='scale' has no value. "
                    "Multiply X by a constant that brings it nearer to 1."
                )
        else:
            gamma = 1 / X.shape[1] if self.gamma == "auto" else float(self.gamma)
        return Kernel(self.kernel, gamma, int(self.degree), float(self.coef0))

    def _costs(self, weights: np.ndarray, sample_weight: Any) -> np.ndarray:
        """Each row's own C."""
        if sample_weight is not None:
            weights = weights * to_host(as_sample_weight(sample_weight, len(weights)))
        return np.where(weights > 0, self.C * weights, 0.0)  # C may be ∞

    def _solve(
        self, X: Array, fit: Callable[[Solver, Points, Settings], Solution], y_spread: float = 1.0
    ) -> Solution:
        """Run `fit` with SMO, or failing that with the method that needs no K (primal.py)."""
        self._kernel = kernel = self._kernel_for(X)
        self._poly_axes = None
        has_features = kernel.name == "linear" or can_write_out(kernel, *X.shape)
        # With a second method to turn to we can be fussy. Without, only a wrong model is refused.
        most_blur = max(self.tol, 1e-6) / 10 if has_features else max(self.tol, y_spread / 100)
        limit = self.max_iter if self.max_iter >= 0 else 2**31 - 1
        with progress_bar(None, f"{type(self).__name__} pair updates", self.verbose) as bar:
            settings = Settings(self.tol, limit, most_blur, self.cache_size * MIB, bar.update)
            try:
                return fit(solve_dual, prepare(X, kernel), settings)
            except TooFewDigits:
                if not has_features:
                    raise
            if kernel.name == "poly":
                self._poly_axes = poly_axes(X, kernel)
            return fit(solve_primal, prepare(self._written_out(X), Kernel("linear")), settings)

    def _keep_support(self, X: Array, support: np.ndarray, w: np.ndarray | None) -> None:
        """Store what prediction needs, beside the `dual_coef_` and `intercept_` already set."""
        self.support_ = support.astype(np.int32)
        self.support_vectors_ = to_host(X[move(support, array_module(X))])
        self.shape_fit_ = X.shape
        self._prepared: dict[ModuleType, Points] = {}
        self._weights = None
        if w is not None or self.kernel == "linear":
            # The solver saw φ(x) − origin. As Σβ = 0 that leaves w as it is, and changes only b.
            origin = to_host(typical_row(self._written_out(X)))
            if w is None:
                w = self._combine(self.dual_coef_, self.support_vectors_ - origin)
            self._weights = np.atleast_2d(w)
            self.intercept_ = self.intercept_ - self._weights @ origin

    def _written_out(self, X: Array) -> Array:
        """φ(x), for a model that holds w."""
        if self._poly_axes is None:
            return X
        return poly_features(X, self._poly_axes, self._kernel.degree)

    def _check_convergence(self, solution: Solution) -> None:
        unfinished = np.greater_equal(solution.gap, self.tol)
        self.fit_status_ = int(unfinished.any())
        if not self.fit_status_:
            return
        if np.any(unfinished & (solution.updates == self.max_iter)):
            reason = f"in max_iter={self.max_iter} pair updates. Raise max_iter"
        else:
            reason = f"because rounding errors are larger than tol={self.tol}. Raise tol, lower C"
        name = type(self).__name__
        message = f"{name} did not converge {reason}, or scale the features with StandardScaler."
        warnings.warn(message, ConvergenceWarning, stacklevel=5)

    # ---- Predicting

    @property
    def coef_(self) -> np.ndarray:
        """The weights w of a linear kernel: one row for each machine."""
        check_is_fitted(self)
        if self._weights is None or self._kernel.name != "linear":
            raise AttributeError("coef_ exists only with kernel='linear'. See dual_coef_ instead.")
        return self._weights.copy()

    @property
    def _gamma(self) -> float:
        """What gamma="scale" came to, under the name by which lessons look it up."""
        return self._kernel.gamma

    @np.errstate(all="ignore")
    def _scores(self, X: Array, finish: Callable[[Array], Array]) -> Array:
        """f(x) a block at a time. `finish` turns (machines, rows) into an answer for each row."""
        xp = array_module(X)
        intercept = move(self.intercept_, xp)[:, None]
        weights = move(self.dual_coef_ if self._weights is None else self._weights, xp)
        width = X.shape[1] if self._weights is None else weights.shape[1]
        row_bytes = 8 * (4 * len(intercept) + width)
        budget = 2 * MIB if X.shape[1] <= FEW_FEATURES else 16 * MIB  # see `kernel_blocks`
        answers = []
        with progress_bar(len(X), f"{type(self).__name__} predictions") as bar:
            for rows in row_blocks(len(X), row_bytes, xp, budget):
                part = X[rows]
                if self._weights is None:
                    sums = self._kernel_sums(part, weights)
                else:
                    sums = weights @ self._written_out(part).T
                answers.append(finish(finite(sums) + intercept))
                bar.update(len(part))
        return xp.concatenate(answers)

    def _kernel_sums(self, X: Array, dual_coef: Array) -> Array:
        """Σᵢ βᵢ k(zᵢ, x), of shape (machines, rows)."""
        xp = array_module(X)
        sums = xp.zeros((len(self.intercept_), len(X)))
        if len(self.support_) == 0:
            return sums
        prepared = vars(self).setdefault("_prepared", {})
        if xp not in prepared:
            prepared[xp] = prepare(move(self.support_vectors_, xp), self._kernel)
        vectors = prepared[xp]
        queries = vectors.alike(X)
        for rows in kernel_blocks(len(X), vectors):
            sums[:, rows] = self._combine(dual_coef, kernel_matrix(queries.take(rows), vectors).T)
        return sums

    def __getstate__(self) -> dict[str, Any]:
        """Everything but the prepared support vectors, which the next prediction makes again."""
        return {name: value for name, value in vars(self).items() if name != "_prepared"}


def skip_one_draw(random_state: Any) -> None:
    """Draw a number and drop it, as scikit-learn does, so a seeded lesson's later draws match."""
    if not rules.is_whole(random_state):
        check_random_state(random_state).randint(2**31 - 1)
