"""Newton's method with an L1 penalty, which has a corner wherever a weight is zero.

    minimise  F(u) + Σⱼ lassoⱼ·|uⱼ|

Replace F by its bowl as usual, but keep the corners exact. What remains is a lasso problem, which
l1_step.py solves, and the step goes towards its answer. This is "proximal Newton".

Most weights are zero and stay there, so each step looks only at those in use and at the outsiders
that the gradient pulls hardest. The loop version is `proximal_gradient` in
tests/reference/logistic.py.
"""

from collections.abc import Callable

import numpy as np

from scratchml.backend import array_module, to_host
from scratchml.numerics.newton.l1_step import LassoBowl, lasso_step
from scratchml.numerics.newton.objective import Objective, Point, Solution
from scratchml.numerics.newton.stopping import StoppingRule


def minimise_with_l1(
    F: Objective,
    point: Point,
    tol: float,
    max_iter: int,
    on_step: Callable[[], None] = lambda: None,
) -> Solution:
    """Descend from `point` until two steps in a row find little to gain."""
    lasso = np.tile(to_host(F.design.lasso), len(point.u))
    rule, was_met, anchor = StoppingRule(F, point, tol), False, _anchor(F)
    for n_iter in range(1, max_iter + 1):
        u, gradient = to_host(point.u).ravel(), to_host(F.gradient(point)).ravel()
        chosen = _working_set(u, excess=abs(gradient) - lasso)
        chosen = chosen[chosen != anchor]
        if u[chosen].all() and (was_met or not len(chosen)):
            return Solution(point, max(n_iter - 1, 1), converged=True)  # no outsider wants in

        bowl = LassoBowl(F.hessian(F, point), gradient, u, lasso)
        step, is_accurate = lasso_step(bowl, chosen, point.value)
        descent = float(lasso @ (abs(u) - abs(u + step)) - gradient @ step)
        before, point = point, _backtrack(F, point, step, descent)
        on_step()

        with_penalty = point._replace(value=point.value + float(lasso @ abs(u + step)))
        is_met = is_accurate and rule.is_met(before, with_penalty, descent)
        if (is_met and was_met) or point is before:
            return Solution(point, n_iter, converged=is_met or rule.excuses_a_stall(descent))
        was_met = is_met
    return Solution(point, max_iter, converged=was_met)


def _anchor(F: Objective) -> int | None:
    """A weight to hold still: under a softmax, the intercept of the largest class.

    Otherwise all the intercepts could drift together, which changes no probability.
    """
    if len(F.y) == 1:
        return None
    return (int((F.y @ F.cost).argmax()) + 1) * len(F.design.ridge) - 1


def _working_set(u: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """The weights in use, and as many again of the zeros whose pull most exceeds the penalty."""
    used, outsiders = np.flatnonzero(u), np.flatnonzero((u == 0) & (excess > 0))
    strongest_first = outsiders[np.argsort(-excess[outsiders], kind="stable")]
    return np.concatenate([used, strongest_first[: max(64, len(used))]])


def _backtrack(F: Objective, start: Point, step: np.ndarray, descent: float) -> Point:
    """Halve the step until the objective falls by a fair share of what was promised."""
    step = array_module(start.u).asarray(step.reshape(start.u.shape))
    score_step = step @ F.design.table.T
    length = 1.0
    while length > 1e-20:
        point = F.at(start.u + length * step, start.scores + length * score_step)
        corners = float((F.design.lasso * (abs(point.u) - abs(start.u))).sum())
        if point.value + corners <= start.value * (1 + 1e-14) - 0.01 * length * descent:
            return point
        length /= 2
    return start
