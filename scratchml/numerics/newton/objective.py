"""The objective of a linear model, and its gradient.

    F(u) = Σᵢ cᵢ·loss(zᵢ, yᵢ) + ½ Σⱼ ridgeⱼ·uⱼ²,        z = Au,        ∇F = Aᵀ(c·slope) + ridge·u

This is the formula of linear_model/logistic.py or svm/linear.py in the coordinates of design.py.
On a first reading take A to be X with a column of ones, u to be w followed by b, and ridge to be
1 for each weight and 0 for the intercept.

A model with k scores per row keeps them as (k, n), and its weights as (k, p): a sum over the
classes then adds a few long rows, which is many times faster than adding many short ones.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from scratchml.backend import Array, array_module
from scratchml.numerics.losses import Loss
from scratchml.numerics.newton.design import Design
from scratchml.numerics.newton.hessian import Hessian

SMALL_MODEL = 1000  # weights: H as a matrix is affordable up to here, if not always fastest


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
        return (self.cost * point.slope) @ self.design.table + self.design.ridge * point.u

    def needs_care(self) -> bool:
        """Whether F may have a thin or flat valley, in which a quick fit would stop too early.

        Any badly scaled data may give one, but a large model can afford care only for outliers.
        """
        is_small = len(self.y) * len(self.design.ridge) <= SMALL_MODEL
        return self.design.n_wild_columns > 0 or (is_small and not self.design.is_well_scaled)


def inner(a: Array, b: Array) -> Array:
    """Σ a·b, over all entries."""
    return a.ravel().dot(b.ravel())
