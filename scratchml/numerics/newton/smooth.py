"""Newton's method: jump to the bottom of the bowl that matches F's slope and curvature, and repeat.

    s = −H⁻¹·∇F,        u ← u + t·s

Gradient descent crawls along a thin valley, where Newton's step is the same in any coordinates.
Near the minimum each step doubles the number of right digits, and ten steps are usually enough.

The bowl also says how much is left to gain: half of the descent −∇F·s. Unlike the size of the
gradient, that does not depend on the units of the columns, which makes it a safe rule for stopping.
The loop version is `newton_by_rows` in tests/reference/logistic.py.
"""

from collections.abc import Callable

from scratchml.numerics.newton.objective import Objective, Point, Solution, inner, line_search
from scratchml.numerics.newton.step import conjugate_gradients, price_of_solving, solve_exactly


def minimise_smooth(
    F: Objective,
    point: Point,
    tol: float,
    max_iter: int,
    on_step: Callable[[], None] = lambda: None,
    n_iter: int = 0,
) -> Solution:
    """Descend from `point` until little is left to gain. `n_iter` steps were taken before."""
    first_value = point.value
    # Far from the minimum a rough step is as good as any, so the effort on each starts small.
    most_products, insist_on_exact = 4 + 3 * n_iter, False
    while n_iter < max_iter:
        n_iter += 1
        gradient, H = F.gradient(point), F.hessian(F, point)
        is_exact = insist_on_exact or price_of_solving(H, len(gradient)) <= most_products
        if is_exact:
            step = solve_exactly(H, -gradient)
        else:
            step, was_enough = conjugate_gradients(H, -gradient, point.value, most_products)
            most_products += 0 if was_enough else 3

        before, descent = point, -float(inner(gradient, step))
        if descent > 1e-24 * abs(point.value):  # otherwise nothing but rounding is left
            point = line_search(F, point, step, descent)
        on_step()

        # The wait for wild scores has a limit: a class that a plane separates never stops moving.
        is_wary = may_be_wild(F) and n_iter <= 50
        if is_settled(before, point, descent, first_value, tol, is_wary):
            if is_exact or not is_wary:
                return Solution(point, n_iter, True)
            insist_on_exact = True  # a rough step can miss a thin valley altogether
        elif point is before:
            return Solution(point, n_iter, descent <= 1e-9 * abs(first_value))
    return Solution(point, n_iter, False)


def is_settled(
    before: Point, after: Point, descent: float, first_value: float, tol: float, is_wary: bool
) -> bool:
    """Whether the step just taken, with this `descent`, may be the last."""
    # With no penalty and classes that a plane separates, F falls for ever towards 0. There, and
    # for tol = 0, we stop where rounding takes over.
    if descent <= (1e-11 if after.u.itemsize == 4 else 1e-15) * abs(first_value):
        return True
    # About what a gradient of `tol` in every weight would offer, but never a coarse answer.
    if descent > min(10 * after.u.size * tol * tol, 1e-3) * abs(after.value):
        return False
    # A wild value, such as 999999 for "missing", gives its row a huge curvature that fades as the
    # row is fitted. Until then the bowl looks narrow and promises little, but that score moves.
    return not is_wary or bool(abs(after.scores - before.scores).max() < 0.5)


def may_be_wild(F: Objective) -> bool:
    """Whether to suspect the data. Only a small model can afford the extra steps."""
    return not F.design.is_tame and len(F.y) * len(F.design.ridge) <= 1000
