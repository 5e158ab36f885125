"""The objective of a linear model, and how far to walk down it in a given direction.

    F(u) = Σᵢ cᵢ·loss(zᵢ, yᵢ) + ½ Σⱼ ridgeⱼ·uⱼ²,        z = Au,        ∇F = Aᵀ(c·slope) + ridge·u

Scores are linear in u: along a step s they are z + t·As. So after one product, As, each length t
can be tried in O(n), without another look at the table. That makes a careful search affordable.

A model with k scores per row keeps them as (k, n), and its weights as (k, p): a sum over the
classes then adds a few long rows, which is many times faster than adding many short ones.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from scratchml.backend import Array, array_module
from scratchml.numerics.losses import Loss
from scratchml.numerics.newton.design import Design
from scratchml.numerics.newton.hessian import Hessian

MOST_TRIALS = 100
LONGEST_STEP = 4.0


class Point(NamedTuple):
    u: Array  # (k, p)
    scores: Array  # (k, n)
    slope: Array  # (k, n): ∂loss/∂z
    value: float


class Solution(NamedTuple):
    point: Point
    n_iter: int
    converged: bool


HessianAt: TypeAlias = Callable[["Objective", Point], Hessian]


class Objective(NamedTuple):
    design: Design
    y: Array  # (k, n)
    cost: Array  # (n,): c, which is C times the row's weight
    loss: Loss
    hessian: HessianAt

    def at(self, u: Array, scores: Array | None = None) -> Point:
        """F at u. Pass the `scores` Au if they are known."""
        if scores is None:
            scores = u @ self.design.table.T
        slope, value = self.slope_and_value(u, scores)
        return Point(u, scores, slope, float(value))

    def slope_and_value(self, u: Array, scores: Array) -> tuple[Array, Array]:
        losses, slope = self.loss(scores, self.y)
        return slope, inner(losses, self.cost) + 0.5 * inner(u, self.design.ridge * u)

    def at_zero(self) -> Point:
        xp = array_module(self.y)
        u = xp.zeros((len(self.y), self.design.table.shape[1]), self.y.dtype)
        return self.at(u, xp.zeros(self.y.shape, self.y.dtype))

    def gradient(self, point: Point) -> Array:
        pull, rows = self.cost * point.slope, self.design.table
        if len(pull) == 1:  # in an SVM only the support vectors pull, and they may be few
            pulling = array_module(pull).flatnonzero(pull != 0)
            if len(pulling) < 0.3 * len(rows):
                pull, rows = pull.take(pulling, axis=1), rows.take(pulling, axis=0)
        return pull @ rows + self.design.ridge * point.u


def inner(a: Array, b: Array) -> Array:
    """Σ a·b, over all entries."""
    return a.ravel().dot(b.ravel())


def to_floats(*numbers: Array) -> list[float]:
    """Several 0-d arrays, for the price of one wait on a GPU."""
    return array_module(numbers[0]).concatenate([number[None] for number in numbers]).tolist()


class Trial(NamedTuple):
    t: float
    slope: float  # φ′(t)
    point: Point


def line_search(F: Objective, start: Point, step: Array, descent: float) -> Point:
    """The point near the bottom of φ(t) = F(u + t·step). `descent` is −φ′(0) > 0.

    F is convex, so φ′ rises with t, and the bottom lies between the last trial that sloped down
    and the last that sloped up. Newton's own t = 1 goes first, and near the minimum it is right.
    """
    score_step = step @ F.design.table.T
    costed_step, ridged_step = F.cost * score_step, F.design.ridge * step
    down, up, t = Trial(0.0, -descent, start), None, 1.0
    for trial in range(MOST_TRIALS):
        u, scores = start.u + t * step, start.scores + t * score_step
        slopes, value = F.slope_and_value(u, scores)
        slope = inner(slopes, costed_step) + inner(u, ridged_step)
        value, slope = to_floats(value, slope)
        point = Point(u, scores, slopes, value)
        is_lower = slope <= 0 or point.value <= start.value + 1e-6 * abs(start.value)
        if (abs(slope) <= 0.1 * descent and is_lower) or (slope < 0 and t == LONGEST_STEP):
            return point

        if slope < 0:
            down = Trial(t, slope, point)
        else:
            up = Trial(t, slope, point)
        if up is None:  # extend the straight line through φ′(0) and φ′(t) to zero
            t = min(t * descent / max(descent + slope, 1e-9 * descent), LONGEST_STEP)
        elif up.t - down.t > 1e-9 * up.t:
            t = _between(down, up, expect_corner=trial % 2 == 1)
        else:
            break
    return down.point


def _between(down: Trial, up: Trial, expect_corner: bool) -> float:
    """Where the bottom is if φ is a parabola, or else if it is a V made of the two tangents."""
    width = up.t - down.t
    pull = up.slope - (up.point.value - down.point.value) / width if expect_corner else -down.slope
    share = pull / (up.slope - down.slope)
    return down.t + width * min(max(share, 0.01), 0.99)
