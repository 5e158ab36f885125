"""When Newton's method may stop.

The bowl that matches F says how much is left to gain: half of the descent −∇F·s. Unlike the size of
the gradient, that does not depend on the units of the columns, so it is what we compare with `tol`.

The bowl can be wrong, though. A row with a huge value has a huge curvature, which fades as the row
is fitted. Until then the bowl looks narrow and promises little, but that row's score keeps moving.
So on such data we are cautious, and also wait for the scores to come to rest.
"""

from scratchml.numerics.newton.objective import Objective, Point
from scratchml.numerics.newton.step import MOST_EXACT_WEIGHTS

CAUTIOUS_STEPS = 50  # the scores of a class that a plane separates never come to rest


class StoppingRule:
    def __init__(self, F: Objective, start: Point, tol: float) -> None:
        self.design, self.n_weights, self.first_value = F.design, start.u.size, abs(start.value)
        # About what a gradient of `tol` in every weight would offer, but never a coarse answer.
        self.share_left = min(10 * self.n_weights * tol * tol, 1e-3)
        # With no penalty and classes that a plane separates, F falls for ever towards 0. There, and
        # for tol = 0, we stop where rounding takes over.
        self.rounding = (1e-11 if start.u.itemsize == 4 else 1e-15) * self.first_value

    def is_met(self, before: Point, after: Point, descent: float, n_iter: int) -> bool:
        """Whether the step just taken, which promised this `descent`, may be the last."""
        is_wild = self.design.n_wild_columns > 0
        if abs(after.value if is_wild else descent) <= self.rounding:
            return True
        if descent > max(self.share_left * abs(after.value), self.rounding):
            return False
        return not self.is_cautious(n_iter) or _is_at_rest(before, after, is_wild)

    def is_cautious(self, n_iter: int) -> bool:
        """Always with outliers. A small model can afford it on any data that is not well scaled."""
        is_cheap = self.n_weights <= MOST_EXACT_WEIGHTS and n_iter <= CAUTIOUS_STEPS
        return self.design.n_wild_columns > 0 or (is_cheap and not self.design.is_well_scaled)

    def excuses_a_stall(self, descent: float) -> bool:
        """Whether a step that found nothing lower promised so little that rounding can hide it."""
        return abs(descent) <= 1e-9 * self.first_value


def _is_at_rest(before: Point, after: Point, is_wild: bool) -> bool:
    """Whether no row has both moved and changed its slope by much.

    A wild row may be leaving an SVM's margin by a hair, so there any move above rounding counts.
    """
    has_moved = abs(after.scores - before.scores) > (1e-13 if is_wild else 0.5)
    return not (has_moved & (abs(after.slope - before.slope) > 0.3 * abs(before.slope))).any()
