"""Newton's method with an L1 penalty, which has a corner wherever a weight is zero.

    minimise  F(u) + Σⱼ lassoⱼ·|uⱼ|

Replace F by its bowl as usual, but keep the corners exact. What remains is a lasso problem, which
coordinate_descent.py solves, and the step goes towards its answer. This is "proximal Newton".

Most weights are zero and stay there, so each step looks only at those in use and at the outsiders
that the gradient pulls hardest. For m of them it costs O(n·m² + m³). That small problem is solved
on the host. The loop version is `proximal_gradient` in tests/reference/logistic.py.
"""

from collections.abc import Callable

import numpy as np

from scratchml.backend import array_module, to_host
from scratchml.numerics.coordinate_descent import minimise_l1_quadratic
from scratchml.numerics.newton.objective import Objective, Point, Solution
from scratchml.numerics.newton.smooth import is_settled, may_be_wild


def minimise_sparse(
    F: Objective,
    point: Point,
    tol: float,
    max_iter: int,
    on_step: Callable[[], None] = lambda: None,
) -> Solution:
    """Descend from `point` until little is left to gain."""
    xp = array_module(point.u)
    lasso = np.tile(to_host(F.design.lasso), len(point.u))
    first_value, was_settled = point.value, False
    for n_iter in range(1, max_iter + 1):
        u, gradient = to_host(point.u).ravel(), to_host(F.gradient(point)).ravel()
        chosen = _working_set(u, excess=abs(gradient) - lasso)
        if len(chosen) == np.count_nonzero(u) and (was_settled or not len(chosen)):
            return Solution(point, max(n_iter - 1, 1), True)  # and no outsider wants to come in

        H = to_host(F.hessian(F, point).matrix(xp.asarray(chosen)))
        now, target = u[chosen], u.copy()
        target[chosen] = minimise_l1_quadratic(H, H @ now - gradient[chosen], lasso[chosen], now).w
        descent = float(gradient @ (u - target) + lasso @ (abs(u) - abs(target)))
        before, point = point, _backtrack(F, point, target - u, descent)
        on_step()

        total = point._replace(value=point.value + float(lasso @ abs(u)))
        settled = is_settled(before, total, descent, first_value, tol, may_be_wild(F))
        if point is before or (settled and was_settled):
            return Solution(point, n_iter, True)
        was_settled = settled
    return Solution(point, max_iter, was_settled)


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
