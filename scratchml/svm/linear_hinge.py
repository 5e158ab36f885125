"""The hinge and the ε-insensitive loss, which have corners where Newton's method needs curvature.

Both are a best choice of a multiplier α, the force with which a row pulls on the boundary:

    loss(z) = max  α·(y − z) − ε·|α|   over  low ≤ α ≤ high

The hinge has ε = 0 and α between 0 and y = ±1. Regression has α between −1 and 1. At a corner the
best α jumps from one end to the other. Charging (α − α₀)²/2σ for straying from a guess α₀ makes it
slide there instead, which rounds the corner into a parabola of curvature σ:

    α(z) = clip(α₀ + σ·(y − z), shrunk towards 0 by σ·ε)

Minimise that smooth loss, take the α that comes out as the next guess, and repeat with a larger σ.
With the right guess the rounded problem has the very same minimum as the true one, so σ need not
grow for ever. This is the method of multipliers, or augmented Lagrangian. It takes about ten
rounds of a few Newton steps. The loop version is `dual_ascent` in tests/reference/linear_svm.py.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.numerics.newton.design import Design
from scratchml.numerics.newton.hessian import OneScoreHessian
from scratchml.numerics.newton.objective import Objective, Point, Solution
from scratchml.numerics.newton.smooth import minimise_smooth
from scratchml.svm.linear_stages import minimise_in_stages

GROWTH = 4.0


class RoundedLoss(NamedTuple):
    low: Array  # (1, n)
    high: Array
    epsilon: float
    guess: Array  # α₀
    sigma: float

    def at(self, z: Array, y: Array) -> tuple[Array, Array]:
        """The rounded loss, and its slope −α."""
        xp = array_module(z)
        residual = y - z
        alpha = self.guess + self.sigma * residual
        if self.epsilon:
            alpha = xp.copysign(xp.maximum(abs(alpha) - self.sigma * self.epsilon, 0), alpha)
        alpha = xp.minimum(xp.maximum(alpha, self.low), self.high)
        return self.earned(alpha, residual) - (alpha - self.guess) ** 2 / (2 * self.sigma), -alpha

    def earned(self, alpha: Array, residual: Array) -> Array:
        return alpha * residual - self.epsilon * abs(alpha) if self.epsilon else alpha * residual

    def unrounded(self, residual: Array) -> Array:
        """The true loss. Left free, α goes to one end of its range, or to 0."""
        xp = array_module(residual)
        ends = xp.maximum(self.earned(self.low, residual), self.earned(self.high, residual))
        return xp.maximum(ends, 0)

    def hessian(self, F: Objective, point: Point) -> OneScoreHessian:
        alpha = -point.slope
        is_sliding = (self.low < alpha) & (alpha < self.high)
        if self.epsilon:
            is_sliding &= alpha != 0
        return OneScoreHessian(F.design, self.sigma * F.cost * is_sliding[0])


def minimise_by_multipliers(
    design: Design,
    y: Array,
    cost: Array,
    bounds: tuple[Array, Array],
    epsilon: float,
    tol: float,
    max_iter: int,
    on_step: Callable[[], None] = lambda: None,
) -> Solution:
    """Minimise Σ cᵢ·loss(zᵢ) + the design's penalty. `max_iter` counts all the Newton steps."""
    xp = array_module(y)
    sigma = 0.5 / (float(abs(y).max()) or 1)  # at first the parabola spans every residual
    loss = RoundedLoss(*bounds, epsilon, xp.zeros_like(y), sigma)
    F = Objective(design, y, cost, loss.at, loss.hessian)
    point, n_iter, converged = minimise_in_stages(F, tol, max_iter, on_step)
    rounding = 1e-14 * float(abs(y[0]) @ cost)
    while True:
        # The true loss exceeds what α earns by the "duality gap", a bound on what is left to gain.
        alpha, residual = -point.slope, y - point.scores
        gap = float((loss.unrounded(residual) - loss.earned(alpha, residual))[0] @ cost)
        is_close = gap <= min(10 * tol * tol, 1e-3) * abs(point.value) + rounding
        is_sharp = loss.sigma > 1e12 * sigma  # float64 cannot tell this from a true corner
        if is_close or is_sharp or n_iter >= max_iter:
            return Solution(point, n_iter, converged and (is_close or is_sharp))

        loss = loss._replace(guess=alpha, sigma=GROWTH * loss.sigma)
        F = Objective(design, y, cost, loss.at, loss.hessian)
        start = F.at(point.u, point.scores)
        point, n_iter, converged = minimise_smooth(
            F, start, max(tol, 1e-6), max_iter, on_step, n_iter
        )


def stretch_past_rounding(X: Array, coef: np.ndarray) -> np.ndarray:
    """For each plane, a factor just above 1 that moves its support vectors off the hinge's corner.

    With raw timestamps a score rounds at about 1e-7. That puts half of those rows inside the
    margin, where each costs C times as much. Stretching by 1 + δ costs only 2δ of the objective.
    """
    sample = to_host(X[:: max(1, len(X) // 16)])
    terms = np.sort(abs(sample) @ abs(coef).T, axis=0)  # (rows, k): what cancels in each score
    return 1 + np.minimum(1e-15 * terms[len(terms) // 2], 1e-5)
