"""Newton's method: jump to the bottom of the bowl that matches F's slope and curvature, and repeat.

    s = −H⁻¹·∇F,        u ← u + t·s

Gradient descent crawls along a thin valley, where Newton's step is the same in any coordinates.
Near the minimum each step doubles the number of right digits, and ten steps are usually enough.
The loop version is `newton_by_rows` in tests/reference/logistic.py.
"""

from collections.abc import Callable

from scratchml.numerics.newton.line_search import line_search
from scratchml.numerics.newton.objective import Objective, Point, Solution, inner
from scratchml.numerics.newton.step import StepSolver
from scratchml.numerics.newton.stopping import StoppingRule


def minimise_smooth(
    F: Objective,
    point: Point,
    tol: float,
    max_iter: int,
    on_step: Callable[[], None] = lambda: None,
    n_iter: int = 0,
) -> Solution:
    """Descend from `point` until little is left to gain. `n_iter` steps were taken before."""
    solver, rule = StepSolver(F, n_iter), StoppingRule(F, point, tol)
    while n_iter < max_iter:
        gradient = F.gradient(point)
        step = solver.solve(F.hessian(F, point), -gradient, point.value)
        descent = -float(inner(gradient, step))
        before, point = point, line_search(F, point, step, descent)
        n_iter += 1
        on_step()

        if rule.is_met(before, point, descent):
            if solver.is_trusted:
                return Solution(point, n_iter, converged=True)
            solver.be_thorough = True  # and look again
        elif point is before:
            return Solution(point, n_iter, converged=rule.excuses_a_stall(descent))
    return Solution(point, n_iter, converged=False)
