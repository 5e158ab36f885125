"""Support vector regression: the flattest function that stays within ε of the targets.

With a prediction f(x) = w·φ(x) + b, where φ(x)·φ(z) = k(x, z), we minimise

    ½‖w‖² + C · Σᵢ max(0, |yᵢ − f(xᵢ)| − ε)

The best w is a mix of the rows, w = Σᵢ βᵢ φ(xᵢ). Give each row two coefficients, and this is the
problem of dual.py: one in [0, C] pulls f up towards yᵢ − ε, and one in [−C, 0] pulls it down
towards yᵢ + ε. Their sum is βᵢ, which is 0 for a row inside the tube. The loop version is
tests/reference/kernel_svm.py.
"""

from functools import partial
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import RegressorMixin, all_or_nothing
from scratchml.numerics.kernels import Points, typical_row
from scratchml.svm.dual import Dual, Settings, Solution, Solver
from scratchml.svm.kernel_machine import KernelMachine, skip_one_draw
from scratchml.validation import as_targets
from scratchml.validation import parameters as rules


def fit_tube(
    y: np.ndarray,
    costs: np.ndarray,
    epsilon: float,
    solve: Solver,
    points: Points,
    settings: Settings,
) -> Solution:
    """One β for each row, whose error beyond ε is charged at its entry of `costs`."""
    level = typical_row(y)  # b absorbs it, and the residuals keep their digits
    target = np.concatenate([y - level - epsilon, y - level + epsilon])
    solution = solve(points, Dual.at_zero(target, np.concatenate([costs, -costs])), settings)
    beta = solution.beta.reshape(2, -1).sum(axis=0)
    return solution._replace(beta=beta, intercept=solution.intercept + level)


class SVR(RegressorMixin, KernelMachine):
    """A support vector regressor with a linear, polynomial, rbf or sigmoid kernel.

    >>> model = SVR(kernel="linear", C=10, epsilon=0.5).fit([[0], [1], [2]], [0, 2, 4])
    >>> model.predict([[0], [2]]).round(3).tolist(), model.support_.tolist()
    ([0.5, 3.5], [0, 2])
    """

    _rules = KernelMachine._rules | {"epsilon": rules.NON_NEGATIVE}

    def __init__(
        self,
        *,
        kernel: str = "rbf",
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
        X = self._fit_features(X)
        y = to_host(as_targets(y, len(X)))
        costs = self._costs(np.ones(len(X)), sample_weight)
        skip_one_draw(None)

        solution = self._solve(X, partial(fit_tube, y, costs, self.epsilon), y.std())

        support = solution.beta.nonzero()[0]
        self.n_support_ = np.array([len(support)], dtype=np.int32)
        self.n_iter_ = solution.updates
        self.dual_coef_ = solution.beta[None, support]
        self.intercept_ = np.array([solution.intercept])
        self._keep_support(X, support, solution.w)
        self._check_convergence(solution)
        return self

    def predict(self, X: Any) -> Array:
        return returned_like(self._scores(self._features(X), lambda scores: scores[0]), X)
