"""Linear support vector machines: a plane that keeps the rows out of a margin, or inside a tube.

    minimise   C · Σᵢ sᵢ·loss(zᵢ, yᵢ)  +  ½‖w‖²  +  ½(b / intercept_scaling)²,      z = Xw + b

    LinearSVC, y = ±1      hinge = max(0, 1 − y·z),  or its square
    LinearSVR              ε-insensitive = max(0, |y − z| − ε),  or its square

The intercept is treated as the weight of one more, constant column, and so is penalised too.

A squared loss is a parabola for the rows that violate the margin, and zero for the rest. If we knew
which rows those were, one least-squares solve would finish the job. Newton's method
(numerics/newton/) guesses them, solves, and guesses again, and its steps look at those rows alone.
The plain losses have a corner, which linear_hinge.py deals with.

O(n·d²) once, then O(n·d) for each of some dozens of products per class. Memory: one copy of X.
The loop versions are in tests/reference/linear_svm.py.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, Self

from scratchml.backend import Array, array_module, to_active, to_host
from scratchml.base import all_or_nothing
from scratchml.exceptions import InvalidParameterError
from scratchml.linear_model.base import LinearClassifier, LinearRegressor
from scratchml.numerics.losses import Loss, squared_epsilon_insensitive, squared_hinge
from scratchml.numerics.newton.columns import Intercept
from scratchml.numerics.newton.design import Design, make_design
from scratchml.numerics.newton.fitting import counted_rows, warn_if_unconverged
from scratchml.numerics.newton.hessian import OneScoreHessian
from scratchml.numerics.newton.l1 import minimise_with_l1
from scratchml.numerics.newton.objective import Objective, Point, Solution
from scratchml.numerics.newton.sentinels import Sentinels, tame_sentinels, untamed_weights
from scratchml.progress import progress_bar
from scratchml.svm.linear_hinge import minimise_by_multipliers, stretch_past_rounding
from scratchml.svm.linear_stages import minimise_in_stages
from scratchml.validation import as_sample_weight, as_targets, encode_labels, weight_of_classes
from scratchml.validation import parameters as rules

STRICTER = 0.3  # scikit-learn ends closer to the minimum for an SVM's `tol` than for others'

SHARED_RULES = {
    "tol": rules.POSITIVE,
    "C": rules.POSITIVE,
    "fit_intercept": rules.BOOLEAN,
    "intercept_scaling": rules.POSITIVE,
    "dual": rules.BOOLEAN | rules.one_of("auto"),
    "verbose": rules.VERBOSE,
    "random_state": rules.SEED,
    "max_iter": rules.whole(0),
}


def _parabola_hessian(F: Objective, point: Point) -> OneScoreHessian:
    return OneScoreHessian(F.design, 2 * F.cost * (point.slope[0] != 0))


class LinearSVC(LinearClassifier):
    """A linear classifier with a wide margin. With three classes or more, each faces all the rest.

    `max_iter` counts Newton steps per class. `dual` and `random_state` make no difference.

    >>> model = LinearSVC(C=100).fit([[-3], [-1], [1], [4]], ["no", "no", "yes", "yes"])
    >>> model.decision_function([[-1], [1]]).round(2)  # the nearest rows sit on the margin
    array([-1.,  1.])
    """

    _rules = SHARED_RULES | {
        "penalty": rules.one_of("l2", "l1"),
        "loss": rules.one_of("squared_hinge", "hinge"),
        "multi_class": rules.one_of("ovr"),
        "class_weight": rules.CLASS_WEIGHT,
    }

    def __init__(
        self,
        penalty: str = "l2",
        loss: str = "squared_hinge",
        *,
        dual: bool | str = "auto",
        tol: float = 1e-4,
        C: float = 1.0,
        multi_class: str = "ovr",
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: Any = None,
        verbose: int = 0,
        random_state: Any = None,
        max_iter: int = 1000,
    ) -> None:
        self.penalty = penalty
        self.loss = loss
        self.dual = dual
        self.tol = tol
        self.C = C
        self.multi_class = multi_class
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.verbose = verbose
        self.random_state = random_state
        self.max_iter = max_iter

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if self.penalty == "l1" and self.loss == "hinge":
            raise InvalidParameterError("penalty='l1' needs loss='squared_hinge', not 'hinge'.")
        X = self._fit_features(X, "any")
        classes, codes = encode_labels(y, len(X), min_classes=2)
        weights = as_sample_weight(sample_weight, len(X))
        class_weights = weight_of_classes(self.class_weight, classes, codes, weights).tolist()
        X, codes, cost = counted_rows(X, to_active(codes), self.C, weights)
        X, sentinels = tame_sentinels(X)

        l1 = float(self.penalty == "l1")
        design = _design(self, X, cost, l1, self.loss == "squared_hinge" and self.tol >= 1e-5)
        # A class's weight counts only where it is the one: "the rest" weigh 1, unless they are
        # the other class of two.
        ones, rest = ([1], class_weights[0]) if len(classes) == 2 else (range(len(classes)), 1.0)
        with progress_bar(len(ones), "LinearSVC", self.verbose) as bar:
            solutions = []
            for one in ones:
                is_one = codes == one
                own_cost = cost * array_module(X).where(is_one, class_weights[one], rest)
                solutions.append(self._separate(design, is_one, own_cost))
                bar.update()

        warn_if_unconverged(self, solutions)
        self.classes_ = classes
        _store(self, design, solutions)
        if sentinels:
            signs = 2.0 * (to_active(list(ones))[:, None] == codes) - 1
            _untame(self, sentinels, squared_hinge, signs)
        if self.loss == "hinge":
            stretch = stretch_past_rounding(X, self.coef_)
            self.coef_ = stretch[:, None] * self.coef_
            self.intercept_ = stretch * self.intercept_ if self.fit_intercept else 0.0
        return self

    def _separate(self, design: Design, is_one: Array, cost: Array) -> Solution:
        dtype = design.table.dtype
        y, cost = (2 * is_one[None] - 1).astype(dtype), cost.astype(dtype, copy=False)
        solution = self._minimise(design, y, cost)
        # With huge features and separable classes the penalty is lost in the loss's rounding. But
        # once the margin is hard a larger C changes nothing, so a smaller one gives the same plane.
        u, total = solution.point.u, float(cost.sum())
        if self.penalty == "l2" and solution.point.value < 1e-11 * total:
            penalty = float((design.ridge * u * u).sum()) / 2
            return self._minimise(design, y, cost * (1e9 * penalty / total))
        return solution

    def _minimise(self, design: Design, y: Array, cost: Array) -> Solution:
        if self.loss == "hinge":
            bounds = y.clip(None, 0), y.clip(0, None)
            return minimise_by_multipliers(design, y, cost, bounds, 0, self.tol, self.max_iter)
        F = Objective(design, y, cost, squared_hinge, _parabola_hessian)
        if self.penalty == "l1":
            return minimise_with_l1(F, F.at_zero(), STRICTER * self.tol, self.max_iter)
        return minimise_in_stages(F, STRICTER * self.tol, self.max_iter)


class LinearSVR(LinearRegressor):
    """A linear regression that ignores errors up to `epsilon`, and is not swayed by outliers.

    `max_iter` counts Newton steps. `dual` and `random_state` make no difference.

    >>> LinearSVR(C=100).fit([[0], [1], [2], [3], [4]], [1, 3, 500, 7, 9]).coef_.round(3)
    array([2.])
    """

    _rules = SHARED_RULES | {
        "epsilon": rules.NON_NEGATIVE,
        "loss": rules.one_of("epsilon_insensitive", "squared_epsilon_insensitive"),
    }

    def __init__(
        self,
        *,
        epsilon: float = 0.0,
        tol: float = 1e-4,
        C: float = 1.0,
        loss: str = "epsilon_insensitive",
        fit_intercept: bool = True,
        intercept_scaling: float = 1.0,
        dual: bool | str = "auto",
        verbose: int = 0,
        random_state: Any = None,
        max_iter: int = 1000,
    ) -> None:
        self.epsilon = epsilon
        self.tol = tol
        self.C = C
        self.loss = loss
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.dual = dual
        self.verbose = verbose
        self.random_state = random_state
        self.max_iter = max_iter

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X = self._fit_features(X, "any")
        y, weights = as_targets(y, len(X)), as_sample_weight(sample_weight, len(X))
        X, y, cost = counted_rows(X, y, self.C, weights)
        X, sentinels = tame_sentinels(X)

        design = _design(self, X, cost, l1=0, allow_float32=False)  # y may need all its digits
        with progress_bar(None, "LinearSVR", self.verbose) as bar:
            solution = self._regress(design, y[None], cost, bar.update)
        warn_if_unconverged(self, [solution])
        _store(self, design, [solution])
        if sentinels:
            _untame(
                self,
                sentinels,
                functools.partial(squared_epsilon_insensitive, epsilon=self.epsilon),
                y[None],
            )
        self.coef_ = self.coef_[0]
        return self

    def _regress(
        self, design: Design, y: Array, cost: Array, on_step: Callable[[], None]
    ) -> Solution:
        epsilon, tol = float(self.epsilon), self.tol
        if self.loss == "epsilon_insensitive":
            # The tolerance is relative to the objective, which an outlier must not inflate.
            sizes = abs(y[0])
            tol *= math.sqrt(float(array_module(y).median(sizes)) / (float(sizes.mean()) or 1))
            return minimise_by_multipliers(
                design, y, cost, (-1, 1), epsilon, tol, self.max_iter, on_step
            )
        if abs(y).max() > 1e145:
            raise ValueError("y holds values so large that their squares overflow. Scale it first.")
        loss = functools.partial(squared_epsilon_insensitive, epsilon=epsilon)
        F = Objective(design, y, cost, loss, _parabola_hessian)
        return minimise_in_stages(F, STRICTER * tol, self.max_iter, on_step)


def _design(model: Any, X: Array, cost: Array, l1: float, allow_float32: bool) -> Design:
    intercept = Intercept(
        float(model.intercept_scaling) if model.fit_intercept else 0.0,
        penalised=bool(model.fit_intercept),
    )
    return make_design(X, intercept, cost, l2=1 - l1, l1=l1, allow_float32=allow_float32)


def _store(model: Any, design: Design, solutions: list[Solution]) -> None:
    u = array_module(design.table).concatenate([solution.point.u for solution in solutions])
    model.coef_, intercept = (to_host(part).copy() for part in design.coordinates.to_model(u))
    model.intercept_ = intercept if model.fit_intercept else 0.0
    model.n_iter_ = max(solution.n_iter for solution in solutions)


def _untame(model: Any, sentinels: Sentinels, loss: Loss, y: Array) -> None:
    model.coef_ = untamed_weights(
        sentinels, model.coef_, model.intercept_, loss, y, is_softmax=False
    )
