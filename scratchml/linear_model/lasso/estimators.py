"""Lasso and ElasticNet. `fit` centres the data, and runs coordinate_descent.py.

    Σᵢ (xᵢ·w + b − yᵢ)² / 2n  +  α·ρ·‖w‖₁  +  ½ α·(1 − ρ)·‖w‖²          ρ = l1_ratio

The error here is a mean, where `Ridge` has a sum, so their α are not on the same scale.
"""

from typing import Any, Self

import numpy as np

from scratchml.backend import to_host
from scratchml.base import all_or_nothing
from scratchml.linear_model.lasso.coordinate_descent import Penalty
from scratchml.linear_model.lasso.solving import Solution, solve_elastic_net
from scratchml.linear_model.least_squares.base import SquaredErrorModel
from scratchml.linear_model.least_squares.estimators import best_weights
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
    """Least squares with a blend of L1 and L2 regularization.

    >>> ElasticNet(alpha=2).fit([[-1, 0], [1, 0]], [-4, 4]).coef_
    array([1.5, 0. ])

    Options:
        alpha: α, the strength of the penalty. Raise it to set more weights to zero. The penalty
            treats all weights alike, so scale the features first.
        l1_ratio: The share of L1. 1 is the lasso, which keeps one of several similar features.
            Lower values spread the weight among them, as ridge regression does.
        max_iter: The most sweeps over the features.
        positive: Keep every weight at or above zero.
        tol, precompute, selection, random_state: Accepted and not used: we end on the minimum.

    Learns:
        coef_, intercept_: The weights w, one per feature, and the intercept b.
        n_iter_: The number of sweeps.
        dual_gap_: The objective is at most this far above its minimum.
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
        problem = self._problem(X, y, sample_weight)
        A, Y, n, outputs = problem.A, problem.Y, problem.total, problem.Y.shape[1]
        penalty = Penalty.of(n * self.alpha, self.l1_ratio, self.positive)

        if penalty.l1 == 0 and not self.positive:  # this is ridge, which has a closed form
            W = to_host(best_weights(problem, Y, penalty.l2, self.fit_intercept)[0])
            fits = [Solution(w, n_iter=1, gap=0.0) for w in W.T]
        else:
            fits = [
                solve_elastic_net(A, y, penalty, problem.is_large, start, self.max_iter)
                for y, start in zip(Y.T, self._starts((outputs, A.shape[1])))
            ]

        self._store(problem, np.array([fit.w for fit in fits]).T, flat=outputs == 1)
        gaps: np.ndarray = np.array([fit.gap / n for fit in fits], problem.dtype)
        self.n_iter_ = fits[0].n_iter if outputs == 1 else [fit.n_iter for fit in fits]
        self.dual_gap_ = gaps[0] if outputs == 1 else gaps
        return self

    def _starts(self, shape: tuple[int, int]) -> np.ndarray:
        """The previous answer, if `warm_start` asks for it and it has this shape. Or zeros."""
        previous = np.atleast_2d(getattr(self, "coef_", ()))
        return previous if self.warm_start and previous.shape == shape else np.zeros(shape)


class Lasso(ElasticNet):
    """Least squares with L1 regularization, which sets the weights of weak features to zero.

    >>> Lasso(alpha=1).fit([[-1, 0], [1, 0]], [-4, 4]).coef_
    array([3., 0.])

    Learns:
        coef_, intercept_: The weights w, one per feature, and the intercept b.
        n_iter_: The number of sweeps.
        dual_gap_: The objective is at most this far above its minimum.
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
