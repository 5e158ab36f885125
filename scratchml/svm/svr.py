"""Support vector regression (Vapnik, 1995): the flattest function within ε of the targets t.

    minimize  ½‖w‖² + C · Σᵢ max(0, |tᵢ − f(xᵢ)| − ε)

This is the classifier's problem with each row taken twice. The copy with y = +1 asks for
f(xᵢ) ≥ tᵢ − ε, and the copy with y = −1 for f(xᵢ) ≤ tᵢ + ε. So smo.py solves it, with errors E that
are measured from those two edges of the *tube*. A row inside the tube ends with both α = 0.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import RegressorMixin, all_or_nothing
from scratchml.numerics.moments import typical_row
from scratchml.svm.kernel_machine import KernelMachine
from scratchml.validation import as_targets, check_magnitude, check_random_state
from scratchml.validation import parameters as rules


class SVR(RegressorMixin, KernelMachine):
    """A support vector regressor, whose curve a kernel can bend. Scale X and y first.

    >>> model = SVR(kernel="linear", C=10, epsilon=0.5).fit([[0], [1], [2]], [0, 2, 4])
    >>> model.predict([[0], [2]]).round(3).tolist(), model.support_.tolist()
    ([0.5, 3.5], [0, 2])

    Options:
        C: The cost of each unit of error beyond ε. Lower it for more regularization and a flatter
            curve, and raise it to follow the training rows closely.
        epsilon: ε, in the units of y. Smaller errors are free. Raise it for fewer support vectors.

    Learns:
        support_, support_vectors_: The training rows on or outside the tube, by number and value.
        dual_coef_: Their weights in the sum over kernels, α − α*.
        intercept_: b.
        coef_: w, with the linear kernel only.
    """

    _rules = KernelMachine._rules | {"epsilon": rules.NON_NEGATIVE}

    def __init__(
        self,
        *,
        kernel: str | Callable[[Array, Array], Array] = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: int = False,
        max_iter: int = -1,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.C = C
        self.epsilon = epsilon
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter

    @all_or_nothing
    @np.errstate(all="ignore")
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = self._fit_features(X)
        t = to_host(as_targets(y, len(table)))
        check_magnitude(t, y, "y", tiny=False)
        C = np.tile(self._costs(np.ones(len(t)), sample_weight), 2)
        check_random_state(None).randint(2**31 - 1)  # as scikit-learn does, so later draws match

        level = typical_row(t)  # b absorbs it, and the errors keep their digits
        signs = np.repeat([1.0, -1.0], len(t))
        edges = np.tile(t - level, 2) - signs * self.epsilon
        with self._checked_run(table, X, y_spread=np.median(abs(t - level))) as limits:
            kernel, points = self._kernel_and_rows(table)
            machine = self._solve(kernel, points, signs, C, edges, limits)

        dual_coef = machine.dual_coef.reshape(2, -1).sum(axis=0)
        support = np.flatnonzero(dual_coef)
        self.n_support_, self.n_iter_ = np.array([len(support)], dtype=np.int32), machine.n_steps
        self.dual_coef_, self.intercept_ = dual_coef[None, support], np.array([machine.b + level])
        self._keep_support(table, support)
        self._check_convergence([machine])
        return self

    def predict(self, X: Any) -> Array:
        return returned_like(self._scores(self._features(X), lambda scores: scores[0]), X)
