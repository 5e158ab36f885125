"""New coordinates for a linear model, in which its objective is an easy bowl to descend.

Raw columns make a long, thin valley. A timestamp is nearly a multiple of the intercept's column of
ones, neighbouring pixels nearly repeat each other, and one column may be a billion times another.
Three changes of variable mend that, and none of them changes the model:

    centre    Xw + b = (X − μ)w + (b + μ·w), provided that b is free of the penalty
    rotate    w = Vv, onto principal axes. Columns become orthogonal, and still ‖w‖ = ‖v‖
    scale     vⱼ = unitⱼ·uⱼ, so that every uⱼ starts with a curvature of about 1

The solvers see only the result: a table A with scores z = Au, and the penalty ½ Σ ridgeⱼ·uⱼ².
Time O(n·d·min(n, d)) with the rotation and O(n·d) without. Memory: one copy of X.
"""

import math
from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.newton.axes import is_spherical, principal_axes, rotate
from scratchml.numerics.newton.columns import (
    Intercept,
    centred_columns,
    column_squares,
    magnification,
    rounding_noise,
)

SMALL_TABLE = 100_000  # below this many entries the count of calls is the cost, not the arithmetic
MOST_AXES = 2500  # beyond this, finding the axes takes longer than doing without them


class Coordinates(NamedTuple):
    """The way between the solver's u and the model's w and b."""

    unit: Array  # (p,)
    axes: Array | None  # V, for the leading columns
    magnify: Array  # (d + 1,): 1, but for a column that is lost beside the others
    centre: Array  # (d,): μ
    intercept: Intercept

    def to_model(self, u: Array) -> tuple[Array, Array]:
        """The weights (k, d) and intercepts (k,) that the rows of u stand for, in float64."""
        w = u.astype(np.float64) * self.unit
        if self.axes is not None:
            w = rotate(w, self.axes.T)
        w *= self.magnify
        return w[:, :-1], self.intercept.value * w[:, -1] - w[:, :-1] @ self.centre

    def from_model(self, coef: Array, intercept: Array) -> Array:
        """The reverse of `to_model`."""
        xp = array_module(coef)
        last = (intercept + coef @ self.centre) / (self.intercept.value or math.inf)
        v = xp.concatenate([coef, last[:, None]], axis=1) / self.magnify
        if self.axes is not None:
            v = rotate(v, self.axes)
        return v / xp.where(self.unit > 0, self.unit, math.inf)


class Design(NamedTuple):
    table: Array  # (n, p): A, with the intercept's column last
    ridge: Array  # (p,): the L2 penalty, ‖w‖² = Σ ridgeⱼ·uⱼ²
    lasso: Array  # (p,): the L1 penalty, ‖w‖₁ = Σ lassoⱼ·|uⱼ|, if there are no axes
    spread: Array  # (p,): the mean square of each column of A
    coordinates: Coordinates
    is_well_scaled: bool  # no column dwarfs the others, and the penalty is not lost beside them
    n_wild_columns: int  # see outliers.py


def make_design(
    X: Array,
    intercept: Intercept,
    costs: Array,
    *,
    l2: float,
    l1: float,
    allow_float32: bool,
    few_steps: bool = False,
) -> Design:
    """Coordinates for  Σ cᵢ·loss(zᵢ) + l2·½‖w‖² + l1·‖w‖₁,  where `costs` holds the cᵢ.

    `few_steps` says that the fit will be short, and so cannot repay as much preparation.
    """
    xp, n, cost = array_module(X), len(X), float(costs.sum()) / len(X)
    n_penalised = X.shape[1] + intercept.penalised
    try_float32 = allow_float32 and X.size > SMALL_TABLE and not l1 and 1e-15 < l2 * cost < 1e15
    penalty = l2 / cost  # in the units of the columns' squares
    A, squares, centre, is_well_scaled, n_wild = centred_columns(X, intercept, penalty, try_float32)

    magnify = xp.ones(len(squares))
    if not l1 and not l2:
        magnify[:-1] = magnification(A[:, :-1], squares[:-1])
        A *= magnify
        squares = column_squares(A)

    axes = None  # ‖w‖₁ does change under a rotation, so an L1 penalty rules one out
    if not l1 and _is_worth_rotating(A, is_well_scaled, few_steps):
        offsets = centre * magnify[:-1] * n**0.5
        noise = rounding_noise(squares, offsets, X.dtype, is_penalised=l2 > 0)
        axes = principal_axes(A[:, :n_penalised], penalty, noise[:n_penalised])
        A = rotate(A, axes)
        squares, n_penalised = column_squares(A), axes.shape[1]

    penalised = xp.arange(len(squares)) < n_penalised
    is_empty = squares == 0  # such a column gets the unit 0, and any ridge will hold its u at 0
    unit = 1 / xp.sqrt(xp.where(is_empty, math.inf, cost * squares + l2 * penalised))
    A *= unit.astype(A.dtype)
    ridge = (l2 * penalised * unit * unit + is_empty).astype(A.dtype)
    spread = (squares / n * unit * unit).astype(A.dtype)
    lasso = l1 * penalised * unit
    coordinates = Coordinates(unit, axes, magnify, centre, intercept)
    return Design(A, ridge, lasso, spread, coordinates, is_well_scaled, n_wild)


def _is_worth_rotating(A: Array, is_well_scaled: bool, few_steps: bool) -> bool:
    n, d = A.shape
    if min(n, d) > MOST_AXES:
        return False
    if not is_well_scaled:
        return True
    if n < min(d, 500) and not few_steps:  # a short, wide table comes out much smaller
        return True
    if A.size <= SMALL_TABLE:
        return d > 16  # with fewer, every step is solved exactly, in any coordinates
    return not is_spherical(A)
