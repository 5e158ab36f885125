"""When Newton's method may stop.

The bowl that matches F says how much is left to gain: half of the descent −∇F·s. Unlike the size of
the gradient, that does not depend on the units of the columns, so it is what we compare with `tol`.

An outlier can make the bowl lie. Its row has a huge curvature, which fades as the row is fitted.
Until then the bowl looks narrow and promises little. So with outliers (outliers.py) we also wait
until every row has come to rest.
"""

from scratchml.numerics.newton.objective import Objective, Point


class StoppingRule:
    def __init__(self, F: Objective, start: Point, tol: float) -> None:
        self.has_outliers, self.first_value = F.design.n_wild_columns > 0, abs(start.value)
        # About what a gradient of `tol` in every weight would offer, but never a coarse answer.
        self.share_left = min(10 * start.u.size * tol * tol, 1e-3)
        if F.needs_care():
            self.share_left /= 1000
        # With no penalty and classes that a plane separates, F falls for ever towards 0. There, and
        # for tol = 0, we stop where rounding takes over.
        self.rounding = (1e-11 if start.u.itemsize == 4 else 1e-15) * self.first_value

    def is_met(self, before: Point, after: Point, descent: float) -> bool:
        """Whether the step just taken, which promised this `descent`, may be the last."""
        if abs(after.value) <= self.rounding:
            return True
        if descent > max(self.share_left * abs(after.value), self.rounding):
            return False
        return not self.has_outliers or _is_at_rest(before, after)

    def excuses_a_stall(self, descent: float) -> bool:
        """Whether a step that found nothing lower promised so little that rounding can hide it."""
        return abs(descent) <= 1e-9 * self.first_value


def _is_at_rest(before: Point, after: Point) -> bool:
    """Whether no row's slope changed by much, unless by mere rounding of its score."""
    has_changed = abs(after.slope - before.slope) > 0.3 * abs(before.slope)
    return not (has_changed & (abs(after.scores - before.scores) > 1e-13)).any()
