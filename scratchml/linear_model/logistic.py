"""Logistic regression: linear scores, turned into probabilities that make the labels likeliest.

    two classes     p = sigmoid(x·w + b)
    more            p = softmax(Wx + b)

    minimise   C · Σᵢ sᵢ·(−log p(yᵢ))  +  (1 − ρ)·½‖w‖²  +  ρ·‖w‖₁

where sᵢ is the row's weight and ρ is `l1_ratio`. The objective is convex, so it has one lowest
value, and Newton's method reaches it in about ten steps. That method needs three things from a row,
as functions of its scores z. This file supplies them, and numerics/newton/smooth.py is the loop:

    loss   −log p(y)        slope   p − y        curvature   p·(1 − p),  or  diag(p) − p·pᵀ

with y as 0 or 1, or one-hot. The loop version is in tests/reference/logistic.py.

For n rows, d columns and k classes: O(n·d²) once, then O(n·d·k) for each of about a hundred
products with the table. Memory: one copy of X, in float32 where that is safe.
"""

import math
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, returned_like, to_active, to_host
from scratchml.base import all_or_nothing
from scratchml.exceptions import InvalidParameterError
from scratchml.linear_model.base import LinearClassifier
from scratchml.numerics import losses
from scratchml.numerics.activations import log_softmax, softmax
from scratchml.numerics.newton.columns import Intercept
from scratchml.numerics.newton.design import Design, make_design
from scratchml.numerics.newton.fitting import counted_rows, warn_if_unconverged
from scratchml.numerics.newton.hessian import OneScoreHessian, SoftmaxHessian
from scratchml.numerics.newton.l1 import minimise_with_l1
from scratchml.numerics.newton.objective import Objective, Point
from scratchml.numerics.newton.sentinels import tame_sentinels, untamed_weights
from scratchml.numerics.newton.smooth import minimise_smooth
from scratchml.progress import progress_bar
from scratchml.validation import as_sample_weight, encode_labels, weight_of_classes
from scratchml.validation import parameters as rules


def logistic_objective(design: Design, codes: Array, n_classes: int, cost: Array) -> Objective:
    """The formula above, for Newton's method. `codes` number the classes, and `cost` is C·sᵢ."""
    xp, dtype = array_module(codes), design.table.dtype
    cost = cost.astype(dtype, copy=False)
    if n_classes == 2:
        signs = (2 * codes[None] - 1).astype(dtype)
        return Objective(design, signs, cost, losses.logistic, _sigmoid_hessian)
    one_hot = (xp.arange(n_classes)[:, None] == codes).astype(dtype)
    return Objective(design, one_hot, cost, _softmax_loss, _softmax_hessian)


def _softmax_loss(z: Array, y: Array) -> tuple[Array, Array]:
    loss, slope = losses.cross_entropy(z, y, axis=0)
    # The true class's slope is p − 1, which rounds away as p nears 1. But the slopes sum to zero.
    return loss, slope - y * slope.sum(axis=0)


def _sigmoid_hessian(F: Objective, point: Point) -> OneScoreHessian:
    wrong = abs(point.slope[0])  # the probability given to the wrong class
    return OneScoreHessian(F.design, F.cost * wrong * (1 - wrong))


def _softmax_hessian(F: Objective, point: Point) -> SoftmaxHessian:
    return SoftmaxHessian(F.design, F.cost, abs(point.slope + F.y))  # the slope is p − y


class LogisticRegression(LinearClassifier):
    """A linear classifier that gives probabilities. A smaller `C` is a stronger penalty.

    Choose the penalty with `l1_ratio` (0 is L2, 1 is L1) and `C=np.inf` (none), or by name with
    `penalty`. Every `solver` is served by Newton's method, whose steps `max_iter` counts. With two
    classes, "liblinear" keeps its habit of penalising the intercept too.

    >>> model = LogisticRegression().fit([[1], [2], [3], [4]], ["fail", "fail", "pass", "pass"])
    >>> model.predict_proba([[2.5], [4]]).round(2)
    array([[0.5 , 0.5 ],
           [0.19, 0.81]])
    """

    _rules = {
        "penalty": rules.one_of("l2", "l1", "elasticnet", None, "none", "deprecated"),
        "C": rules.between(0, math.inf, "(]"),
        "l1_ratio": rules.between(0, 1) | rules.NONE,
        "dual": rules.BOOLEAN,
        "tol": rules.NON_NEGATIVE,
        "fit_intercept": rules.BOOLEAN,
        "intercept_scaling": rules.POSITIVE,
        "class_weight": rules.CLASS_WEIGHT,
        "random_state": rules.SEED,
        "solver": rules.one_of("lbfgs", "liblinear", "newton-cg", "newton-cholesky", "sag", "saga"),
        "max_iter": rules.whole(0),
        "verbose": rules.VERBOSE,
        "warm_start": rules.BOOLEAN,
        "n_jobs": rules.INTEGER | rules.NONE,
    }

    def __init__(
        self,
        penalty: str | None = "deprecated",
        *,
        C: float = 1.0,
        l1_ratio: float | None = 0.0,
        dual: bool = False,
        tol: float = 1e-4,
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: Any = None,
        random_state: Any = None,
        solver: str = "lbfgs",
        max_iter: int = 100,
        verbose: int = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty = penalty
        self.C = C
        self.l1_ratio = l1_ratio
        self.dual = dual
        self.tol = tol
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.random_state = random_state
        self.solver = solver
        self.max_iter = max_iter
        self.verbose = verbose
        self.warm_start = warm_start
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X = self._fit_features(X, "any")
        classes, codes = encode_labels(y, len(X), min_classes=2)
        weights = as_sample_weight(sample_weight, len(X))
        C, l2, l1 = self._penalties()
        cost = to_active(C * weight_of_classes(self.class_weight, classes, codes, weights)[codes])
        X, codes, cost = counted_rows(X, to_active(codes), cost, weights)
        tamed, sentinels = tame_sentinels(X)

        intercept = self._intercept(len(classes), l2 + l1)
        design = make_design(
            tamed,
            intercept,
            cost,
            l2=l2,
            l1=l1,
            allow_float32=self.tol >= 1e-5,
            few_steps=len(classes) == 2,
        )
        F = logistic_objective(design, codes, len(classes), cost)
        minimise = minimise_with_l1 if l1 else minimise_smooth
        with progress_bar(None, "LogisticRegression", self.verbose) as bar:
            solution = minimise(F, self._start(F), self.tol, self.max_iter, bar.update)
        warn_if_unconverged(self, [solution])

        coef, bias = map(to_host, design.coordinates.to_model(solution.point.u))
        if len(classes) > 2:  # only their differences matter, so make them sum to zero
            bias = bias - bias.sum() / len(bias)
        if sentinels:
            coef = untamed_weights(sentinels, coef, bias, F.loss, F.y, is_softmax=len(classes) > 2)
        # A wild value multiplies the rounding of its weights, which then need all their digits.
        is_narrow = tamed.dtype == np.float32 and not (intercept.penalised or design.n_wild_columns)
        dtype = np.float32 if is_narrow else np.float64
        self.classes_ = classes
        self.coef_, self.intercept_ = coef.astype(dtype), bias.astype(dtype)
        self.n_iter_ = np.array([solution.n_iter], dtype=np.int32)
        return self

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class, in the order of `classes_`."""
        return returned_like(softmax(self._class_scores(X), axis=0).T.copy(), X)

    def predict_log_proba(self, X: Any) -> Array:
        """log `predict_proba`, finite even where the probability rounds to zero."""
        return returned_like(log_softmax(self._class_scores(X), axis=0).T.copy(), X)

    def _class_scores(self, X: Any) -> Array:
        """One row of scores per class. sigmoid(z) is the softmax of the pair (0, z)."""
        scores = self._scores(X).T
        xp = array_module(scores)
        return (
            xp.concatenate([xp.zeros_like(scores), scores]) if len(scores) == 1 else scores.copy()
        )

    def _penalties(self) -> tuple[float, float, float]:
        """The weights of the loss, of ½‖w‖² and of ‖w‖₁."""
        if self.penalty in (None, "none") or math.isinf(self.C):
            return 1.0, 0.0, 0.0
        if self.penalty == "elasticnet" and self.l1_ratio is None:
            raise InvalidParameterError("penalty='elasticnet' needs an l1_ratio between 0 and 1.")
        ratio = {"l2": 0.0, "l1": 1.0}.get(str(self.penalty), float(self.l1_ratio or 0))
        return float(self.C), 1 - ratio, ratio

    def _intercept(self, n_classes: int, penalty: float) -> Intercept:
        if self.fit_intercept and self.solver == "liblinear" and n_classes == 2 and penalty:
            return Intercept(float(self.intercept_scaling), penalised=True)
        return Intercept(float(self.fit_intercept), penalised=False)

    def _start(self, F: Objective) -> Point:
        """Zero, or with `warm_start` the last fit's answer if it suits this data better."""
        zero = F.at_zero()
        shape = (len(F.y), self.n_features_in_)
        if not (self.warm_start and hasattr(self, "coef_") and self.coef_.shape == shape):
            return zero
        coef = self.coef_.astype(np.float64)
        u = F.design.coordinates.from_model(to_active(coef), to_active(self.intercept_))
        warm = F.at(u.astype(zero.u.dtype))
        return warm if warm.value < zero.value else zero
