"""Linear regression with an L1 penalty, which sets the weights of weak features to exactly zero.

    Σᵢ sᵢ (xᵢ·w + b − yᵢ)² / (2 Σᵢ sᵢ)  +  α·ρ·‖w‖₁  +  ½ α·(1 − ρ)·‖w‖²          ρ = l1_ratio

The error here is a mean, where `Ridge` has a sum, so their α are not on the same scale. The method
is in numerics/coordinate_descent.py, and solve.py applies it to a table.
"""

import warnings
from typing import Any, Self

import numpy as np

from scratchml.base import all_or_nothing
from scratchml.exceptions import ConvergenceWarning
from scratchml.linear_model.lasso.solve import SparseFit, solve_elastic_net
from scratchml.linear_model.least_squares import SquaredErrorModel
from scratchml.numerics.coordinate_descent import Penalty
from scratchml.numerics.least_squares.normal_equations import solve_least_squares
from scratchml.validation.parameters import (
    BOOLEAN,
    NON_NEGATIVE,
    SEED,
    between,
    instance_of,
    one_of,
    whole,
)


class ElasticNet(SquaredErrorModel):
    """Least squares with a blend of the L1 and L2 penalties.

    The solver finishes on the exact minimum, which meets any `tol`, and `max_iter` limits its
    rounds. `precompute`, `selection` and `random_state` only pick a route, and change nothing.

    >>> ElasticNet(alpha=2).fit([[-1, 0], [1, 0]], [-4, 4]).coef_
    array([1.5, 0. ])
    """

    _rules = {
        "alpha": NON_NEGATIVE,
        "l1_ratio": between(0, 1),
        "fit_intercept": BOOLEAN,
        "precompute": BOOLEAN | instance_of(np.ndarray, "a Gram matrix"),
        "max_iter": whole(1),
        "copy_X": BOOLEAN,
        "tol": NON_NEGATIVE,
        "warm_start": BOOLEAN,
        "positive": BOOLEAN,
        "random_state": SEED,
        "selection": one_of("cyclic", "random"),
    }

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        l1_ratio: float = 0.5,
        fit_intercept: bool = True,
        precompute: Any = False,
        max_iter: int = 1000,
        copy_X: bool = True,
        tol: float = 1e-4,
        warm_start: bool = False,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
    ) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.precompute = precompute
        self.max_iter = max_iter
        self.copy_X = copy_X
        self.tol = tol
        self.warm_start = warm_start
        self.positive = positive
        self.random_state = random_state
        self.selection = selection

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None, check_input: bool = True) -> Self:
        """Fit the model. The input is checked whatever `check_input` says."""
        X, Y, weights, _ = problem = self._problem(X, y, sample_weight)
        outputs = Y.shape[1]
        total = len(X) if weights is None else float(weights.sum())
        strength, share = total * float(self.alpha), float(self.l1_ratio)
        penalty = Penalty(strength * share, strength * (1 - share), self.positive)

        if penalty.l1 == 0 and not self.positive:  # this is ridge, which has a closed form
            ridge = solve_least_squares(X, Y, weights, penalty.l2, self.fit_intercept)
            fit = SparseFit(ridge.coef, ridge.mean, [1] * outputs, np.zeros(outputs), True)
        else:
            start = self._start((outputs, X.shape[1]))
            fit = solve_elastic_net(
                X, Y, weights, penalty, self.fit_intercept, start, self.max_iter
            )
        if not fit.converged:
            message = (
                f"{type(self).__name__} did not converge in {self.max_iter} rounds. "
                "Raise max_iter, or raise alpha."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

        self._store(problem, fit.coef, fit.mean, flat=outputs == 1)
        with np.errstate(over="ignore"):  # the gap is in squared units of y
            gaps = (fit.gap / total).astype(self.coef_.dtype)
        self.n_iter_ = fit.n_iter[0] if outputs == 1 else fit.n_iter
        self.dual_gap_ = gaps[0] if outputs == 1 else gaps
        return self

    def _start(self, shape: tuple[int, int]) -> np.ndarray | None:
        """The previous answer, if `warm_start` asks for it and it has this shape."""
        if not (self.warm_start and hasattr(self, "coef_")):
            return None
        previous = np.atleast_2d(self.coef_).astype(np.float64)
        return previous if previous.shape == shape else None


class Lasso(ElasticNet):
    """Least squares with the L1 penalty alone: `ElasticNet` with `l1_ratio=1`.

    >>> Lasso(alpha=1).fit([[-1, 0], [1, 0]], [-4, 4]).coef_
    array([3., 0.])
    """

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        fit_intercept: bool = True,
        precompute: Any = False,
        copy_X: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-4,
        warm_start: bool = False,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
    ) -> None:
        super().__init__(
            alpha,
            l1_ratio=1.0,
            fit_intercept=fit_intercept,
            precompute=precompute,
            max_iter=max_iter,
            copy_X=copy_X,
            tol=tol,
            warm_start=warm_start,
            positive=positive,
            random_state=random_state,
            selection=selection,
        )
