"""How far to walk in a given direction: to near the bottom of φ(t) = F(u + t·s).

Scores are linear in u: along a step s they are z + t·As. So after one product, As, each length t
can be tried in O(n), without another look at the table. That makes a careful search affordable.
"""

from typing import NamedTuple

from scratchml.backend import Array, array_module
from scratchml.numerics.newton.objective import Objective, Point, inner

MOST_TRIALS = 100
LONGEST_STEP = 4.0


class Trial(NamedTuple):
    t: float
    slope: float  # φ′(t)


def line_search(F: Objective, start: Point, step: Array, descent: float) -> Point:
    """The point near the bottom, or `start` itself if none is lower. `descent` is −φ′(0).

    F is convex, so φ′ rises with t, and the bottom lies between the last trial that sloped down
    and the last that sloped up. Newton's own t = 1 goes first, and near the minimum it is right.
    """
    if not descent > 1e-40 * abs(start.value):  # nothing but rounding is left
        return start
    score_step = step @ F.design.table.T
    costed_step, ridged_step = F.cost * score_step, F.design.ridge * step
    best, down, up, t = start, Trial(0.0, -descent), None, 1.0
    for trial in range(MOST_TRIALS):
        u, scores = start.u + t * step, start.scores + t * score_step
        loss_slopes, value = F.slope_and_value(u, scores)
        slope = inner(loss_slopes, costed_step) + inner(u, ridged_step)
        value, slope = _to_floats(value, slope)
        point = Point(u, scores, loss_slopes, value)
        is_lower = slope <= 0 or point.value <= start.value + 1e-6 * abs(start.value)
        if (abs(slope) <= 0.1 * descent and is_lower) or (slope < 0 and t == LONGEST_STEP):
            return point

        if slope < 0:
            best, down = point, Trial(t, slope)
        else:
            up = Trial(t, slope)
        if up is None:  # extend the straight line through φ′(0) and φ′(t) to zero
            t = min(t * descent / max(descent + slope, 1e-9 * descent), LONGEST_STEP)
        elif up.t - down.t > 1e-9 * up.t:
            # Where the straight line through both slopes is zero. That creeps if φ has a corner,
            # so every other trial halves the interval instead.
            share = 0.5 if trial % 2 else down.slope / (down.slope - up.slope)
            t = down.t + (up.t - down.t) * min(max(share, 0.01), 0.99)
        else:
            break
    return best


def _to_floats(*numbers: Array) -> list[float]:
    """Several 0-d arrays, for the price of one wait on a GPU."""
    return array_module(numbers[0]).concatenate([number[None] for number in numbers]).tolist()
