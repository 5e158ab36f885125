"""Newton's method: jump to the bottom of the bowl that matches F's slope and curvature, and repeat.

    s = −H⁻¹·∇F,        u ← u + t·s

Gradient descent crawls along a thin valley, where Newton's step is the same in any coordinates.
Near the minimum each step doubles the number of right digits, and ten steps are usually enough.

The bowl also says how much is left to gain: half of the descent −∇F·s. Unlike the size of the
gradient, that does not depend on the units of the columns, which makes it a safe rule for stopping.
The loop version is `newton_by_rows` in tests/reference/logistic.py.
"""

from collections.abc import Callable

from scratchml.numerics.newton.hessian import inner, newton_step
from scratchml.numerics.newton.objective import Objective, Point, Solution, line_search


def minimise_smooth(
    F: Objective,
    point: Point,
    tol: float,
    max_iter: int,
    on_step: Callable[[], None],
    n_iter: int = 0,
) -> Solution:
    """Descend from `point` until little is left to gain. `n_iter` steps were taken before."""
    first_value, most_products = point.value, 6 + 3 * n_iter
    while n_iter < max_iter:
        n_iter += 1
        gradient = F.gradient(point)
        # Far from the minimum the bowl is a poor likeness, and a rough step is as good as any.
        step, was_easy = newton_step(F.hessian(F, point), gradient, most_products)
        most_products += 0 if was_easy else 3
        descent = -float(inner(gradient, step))
        if descent <= 1e-24 * abs(point.value):  # nothing but rounding is left
            return Solution(point, n_iter, True)
        point, length = line_search(F, point, step, descent)
        on_step()
        # If F went on falling well past the bowl's bottom, then the bowl's word is not taken.
        if descent <= negligible(point, first_value, tol if length < 1.5 else 0):
            return Solution(point, n_iter, True)
        if length == 0:
            return Solution(point, n_iter, descent <= 1e-9 * abs(first_value))
    return Solution(point, n_iter, False)


def negligible(point: Point, first_value: float, tol: float) -> float:
    """A descent after which we stop: about what a gradient of `tol` in each weight would offer.

    With no penalty and classes that a plane separates, F falls for ever towards 0. There, and for
    tol = 0, we stop where rounding takes over.
    """
    rounding = 1e-11 if point.u.itemsize == 4 else 1e-15
    return 10 * point.u.size * tol * tol * abs(point.value) + rounding * abs(first_value)
