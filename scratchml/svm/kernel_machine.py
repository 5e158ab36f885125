"""What SVC and SVR share: the kernel, the call of the solver, and prediction.

    f(x) = Σᵢ αᵢ yᵢ k(xᵢ, x) + b

Only the rows whose α is not 0, the *support vectors*, are kept. With the linear kernel the sum
collapses to w·x + b, where w = Σᵢ αᵢ yᵢ xᵢ.
"""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.base import BaseEstimator, check_is_fitted
from scratchml.exceptions import ConvergenceWarning
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.kernels import Kernel
from scratchml.numerics.moments import typical_row
from scratchml.paths import is_large
from scratchml.progress import progress_bar
from scratchml.svm.fast.rbf_product import kernel_blocks, prepare
from scratchml.svm.fast.repeats import converge_on_distinct_rows
from scratchml.svm.format_1 import poly_features
from scratchml.svm.smo import State, intercept
from scratchml.svm.stopping import Limits, check_errors, converge
from scratchml.validation import as_numbers, as_sample_weight, check_magnitude, column_label
from scratchml.validation import parameters as rules

LARGE = 1200  # multipliers α. With more, fast/ takes over.


class Machine(NamedTuple):
    dual_coef: np.ndarray  # αy
    b: float
    violation: float
    n_steps: int


class KernelMachine(BaseEstimator):
    """A support vector machine with a kernel.

    Options:
        C: The cost of a row on the wrong side of the margin. Lower it for more regularization and
            a smoother model, and raise it to follow the training rows closely.
        kernel: "rbf", "linear", "poly" or "sigmoid". Or your own function of two tables, which
            returns k(x, z) for all pairs of their rows. With "precomputed", X is that matrix,
            with a column for each training row.
        gamma: The kernel's γ. Raise it, and each support vector reaches less far. "scale" is
            1 / (features × the variance of X), and "auto" is 1 / features.
        degree: The power of the "poly" kernel.
        coef0: The constant in the "poly" and "sigmoid" kernels.
        tol: Training stops once the KKT conditions are violated by less than this.
        max_iter: The most SMO steps for one machine. -1 is no limit.
        cache_size: Megabytes for rows of the kernel matrix. More speeds up large, wide data.
        shrinking: Accepted and not used.
    """

    _rules = {
        "C": rules.between(0, math.inf, "(]"),
        "kernel": rules.one_of("linear", "poly", "rbf", "sigmoid", "precomputed") | rules.CALLABLE,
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
    kernel: Any
    degree: int
    gamma: str | float
    coef0: float
    tol: float
    cache_size: float
    verbose: int
    max_iter: int
    dual_coef_: np.ndarray
    intercept_: np.ndarray
    _fit_X: np.ndarray | None  # all training rows, for a kernel function of the user's
    _poly_axes: np.ndarray | None  # see format_1.py

    # ---- Fitting

    def _solve(
        self,
        kernel: Any,
        X: Array,
        y: Array,
        C: Array,
        target: Array,
        limits: Limits,
        end: tuple[State, int] | None = None,
    ) -> Machine:
        """One machine, whose scores aim for `target`. In SVR each row of X has two α."""
        if end:  # fast/lockstep.py has been there already
            state, n_steps = end
        elif is_large(len(y), LARGE):
            n_bytes = self.cache_size * MIB
            state, n_steps = converge_on_distinct_rows(kernel, X, y, C, target, limits, n_bytes)
        else:
            K = np.tile(to_host(kernel(X, X)), (len(y) // len(X),) * 2)
            state, n_steps = converge(K, y, C, np.zeros(len(y)), -target, limits)
            check_errors(state.E, K @ (state.alpha * y) - target, limits)
        b = intercept(state, C)
        if not math.isfinite(b):  # a class of zero weight loses everywhere
            b = math.copysign(1, b)
        return Machine(state.alpha * y, b, state.violation, n_steps)

    def _kernel_and_rows(self, X: Array) -> tuple[Any, Array]:
        """Settle the kernel. Returns it as a function of two tables, and the table to give it."""
        self._fit_X = to_host(X).copy() if callable(self.kernel) else None
        if callable(self.kernel) or self.kernel == "precomputed":
            self._kernel, K = Kernel("precomputed"), self._given_kernel(X)
            if K.shape[0] != K.shape[1] or abs(K - K.T).max() > 1e-5 * abs(K).max():
                raise ValueError(
                    f"The kernel matrix, of shape {K.shape}, is not square and symmetric. It must "
                    "hold k(x, z) = k(z, x) for all pairs of training rows."
                )
            return lambda A, B: K[A, B.T], array_module(K).arange(len(K))[:, None]  # row numbers
        if self.kernel == "linear":  # as Σ αy = 0, moving the origin into the data changes only b
            self._kernel = Kernel("linear")
            return self._kernel, X - typical_row(X)
        if self.gamma == "scale":  # which makes γ‖x − z‖² about 2 for two random rows
            variance = float(X.var() * (X.min() < X.max()))  # exactly 0 for a constant table
            gamma = 1 / (X.shape[1] * variance) if variance else 1.0
        else:
            gamma = 1 / X.shape[1] if self.gamma == "auto" else float(self.gamma)
        self._kernel = Kernel(self.kernel, gamma, int(self.degree), float(self.coef0))
        return prepare(self._kernel, X)[:2] if is_large(len(X), LARGE) else (self._kernel, X)

    def _given_kernel(self, X: Array) -> Array:
        """The user's own kernel, between the rows of X and all training rows."""
        if self._fit_X is None:
            return X
        K = as_numbers(self.kernel(to_host(X), self._fit_X), "The result of the kernel function")
        if K.shape != (len(X), len(self._fit_X)):
            raise ValueError(
                "The kernel function must return a value for each pair of rows, as X @ Z.T does: "
                f"shape {len(X), len(self._fit_X)}, but it returned shape {K.shape}."
            )
        return move(K, array_module(X))

    def _costs(self, weights: np.ndarray, sample_weight: Any) -> np.ndarray:
        """Each row's own C."""
        if sample_weight is not None:
            weights = weights * to_host(as_sample_weight(sample_weight, len(weights)))
        return np.where(weights > 0, self.C * weights, 0.0)  # C may be ∞

    @contextmanager
    def _checked_run(self, X: Array, source: Any, y_spread: float = 1.0) -> Iterator[Limits]:
        """The solver's limits. If it runs out of digits, the error names the likely column."""
        check_magnitude(X, source)
        name, max_iter = type(self).__name__, self.max_iter if self.max_iter >= 0 else math.inf
        try:
            with progress_bar(None, f"{name} pair updates", self.verbose) as bar:
                yield Limits(self.tol, max_iter, max(self.tol, y_spread / 100), bar.update)
        except FloatingPointError:
            sizes = to_host(abs(X if self.kernel == "poly" else X - typical_row(X)).max(axis=0))
            raise ValueError(
                f"{name} cannot find the optimum: C times the kernel's values overflows the digits "
                f"of a float64. The largest feature is {column_label(source, sizes.argmax())}, of "
                f"size {sizes.max():.3g}. Scale the features with StandardScaler, or lower C."
            ) from None

    def _keep_support(self, X: Array, support: np.ndarray) -> None:
        """Store what prediction needs, beside the `dual_coef_` and `intercept_` already set."""
        self.support_, self.shape_fit_ = support.astype(np.int32), X.shape
        self.support_vectors_ = np.empty((0, 0))
        if self.kernel != "precomputed":
            self.support_vectors_ = to_host(X[support])
        self._weights = self._poly_axes = None
        if self.kernel == "linear":
            origin = to_host(typical_row(X))
            self._weights = self._combine(self.dual_coef_, self.support_vectors_ - origin)
            self.intercept_ = self.intercept_ - self._weights @ origin

    def _check_convergence(self, machines: list[Machine]) -> None:
        unfinished = [m.n_steps for m in machines if max(m.violation, 1e-16) >= self.tol]
        self.fit_status_ = int(bool(unfinished))
        if not unfinished:
            return
        if self.max_iter in unfinished:
            reason = f"in max_iter={self.max_iter} pair updates. Raise max_iter"
        else:
            reason = f"because rounding errors are larger than tol={self.tol}. Raise tol, lower C"
        name = type(self).__name__
        message = f"{name} did not converge {reason}, or scale the features with StandardScaler."
        warnings.warn(message, ConvergenceWarning, stacklevel=5)

    # ---- Predicting

    @np.errstate(all="ignore")
    def _scores(self, X: Array, finish: Callable[[Array], Array]) -> Array:
        """f(x), a block at a time. `finish` turns (machines, rows) into an answer for each row."""
        xp = array_module(X)
        b, answers = move(self.intercept_, xp)[:, None], []
        if self._kernel.name == "precomputed":
            X = self._given_kernel(X)
        with progress_bar(len(X), f"{type(self).__name__} predictions") as bar:
            for rows in row_blocks(len(X), 8 * (4 * len(b) + X.shape[1]), xp, MIB * X.shape[1]):
                f = self._sums(X[rows]) + b
                if not xp.isfinite(f).all():
                    raise ValueError("The kernel overflows on X. Scale it as the training rows.")
                answers.append(finish(f))
                bar.update(f.shape[1])
        return xp.concatenate(answers)

    def _sums(self, X: Array) -> Array:
        """Σᵢ αᵢ yᵢ k(xᵢ, x), of shape (machines, rows)."""
        xp = array_module(X)
        if self._poly_axes is not None:
            X = poly_features(X, self._poly_axes, self._kernel.degree)
        if self._weights is not None:
            return move(self._weights, xp) @ X.T
        kernel, dual_coef = self._kernel, move(self.dual_coef_, xp)
        if kernel.name == "precomputed" or len(self.support_) == 0:
            return self._combine(dual_coef, X[:, self.support_].T)
        Z = move(self.support_vectors_, xp)
        blocks = row_blocks(len(X), 8 * len(Z), xp)  # to bound the memory in use
        if is_large(len(X) * len(Z), LARGE**2):
            kernel, Z, augment = prepare(kernel, Z)
            X, blocks = augment(X), kernel_blocks(len(X), Z)
        return xp.hstack([self._combine(dual_coef, kernel(X[rows], Z).T) for rows in blocks])

    def _combine(self, dual_coef: Array, values: Array) -> Array:
        """Σᵢ αᵢyᵢ·values[i] for each machine: (support vectors, columns) → (machines, columns)."""
        return dual_coef @ values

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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"  # a split must cut columns too
        return tags
