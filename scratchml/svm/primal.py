"""The SVM solved for w itself, where the kernel matrix has too few digits to solve it for β.

A timestamp column makes K about 10¹⁸, and what the other columns add to it is rounded away. But
the linear and poly kernels have features φ that can be written out, and there each column keeps its
own digits. Write each coefficient of dual.py as β = ±α, with 0 ≤ α ≤ c. At the optimum

    w = Σ βᵢ φ(xᵢ),   Σ β = 0,   ±(w·φ(x) + b − target) = surplus − loss
    α·surplus = 0,   (c − α)·loss = 0,   with all four factors ≥ 0

An interior-point method asks for those two products to be μ instead, which keeps every factor
above 0. It takes one Newton step, shrinks μ, and repeats. Newton's method does not care about the
columns' units, and w is never computed from β, which would cancel. For p features it takes a few
dozen steps of O(n·p·min(n, p)), on the host. The tests check it in 200-digit arithmetic.
"""

import numpy as np

from scratchml.backend import to_host
from scratchml.numerics.kernels import Points, typical_row
from scratchml.svm.dual import Dual, Settings, Solution, TooFewDigits
from scratchml.svm.features import independent_axes, usual_sizes

MOST_STEPS = 500
HARD = 1e30  # stands in for C = ∞


def solve_primal(points: Points, dual: Dual, settings: Settings) -> Solution:
    """What `solve_dual` finds for the linear kernel, and w as well."""
    features, limits = to_host(points.u), dual.low + dual.high
    live = limits.nonzero()[0]  # rows of zero weight take no part
    sign, cost = np.sign(limits[live]), np.minimum(abs(limits[live]), HARD)
    if len(set(sign)) < 2:
        return dual.solution(0)._replace(w=np.zeros(features.shape[1]))

    # Measured from one of the rows, a column that is a sum of others stays that sum.
    origin = features[abs(features - typical_row(features)).max(axis=1).argmin()]
    features = features - origin
    axes = independent_axes(features, offset=origin + to_host(points.origin))
    features = features @ axes  # turning them leaves ‖w‖ as it is
    A = sign[:, None] * np.column_stack([features[live % len(features)], np.ones(len(live))])
    v, alpha, steps = interior_point(A, sign * dual.residual[live], cost, settings)
    if steps == MOST_STEPS or not alpha.max() < HARD:
        raise TooFewDigits("No optimum is in reach with this C. Lower C, or use StandardScaler.")

    dual.beta[live] = sign * alpha
    w = axes @ v[:-1]
    gap = np.inf if steps == settings.limit else 0.0
    return Solution(dual.beta, v[-1] - w @ origin, gap, steps, w)


def interior_point(
    A: np.ndarray, goal: np.ndarray, cost: np.ndarray, settings: Settings
) -> tuple[np.ndarray, np.ndarray, int]:
    """Minimise ½‖w‖² + Σ cost·max(0, goal − A·v), for v = [w, b]. Returns v, α and the steps."""
    unit = np.median(abs(goal)) or abs(goal).mean() or 1.0  # of the scores
    start = abs(goal).max() + unit
    v = np.zeros(A.shape[1])
    sizes = usual_sizes(A[:, :-1])
    factors = np.array([cost / 2, cost / 2, start - goal / 2, start + goal / 2])
    alpha, room, surplus, loss = factors  # views, so they follow it. The room is c − α.
    share, steps = 0.0, 0
    while steps < min(MOST_STEPS, settings.limit):
        mu = (alpha @ surplus + room @ loss) / (2 * len(A))
        if mu < 1e-13 * unit * alpha.mean():
            break
        mu *= max(1 - share, 0.05)  # after a short step, aim only a little lower

        # For a huge column ½w² is lost beside the loss. Keep a trace, to choose between equal fits.
        penalty = np.append(1 + alpha.sum() / unit * (1e-10 * sizes) ** 2, 0.0)  # b has none

        # Newton's equations, with the changes of the four factors written in terms of v's.
        give = 1 / (surplus / alpha + loss / room)  # how far α moves for a unit of shortfall
        shortfall = goal - A @ v + mu / alpha - mu / room
        dv = _solve(A, give, penalty, (alpha + give * shortfall) @ A - penalty * v)
        d_alpha = give * (shortfall - A @ dv)
        d_surplus = (mu - surplus * d_alpha) / alpha - surplus
        d_loss = (mu + loss * d_alpha) / room - loss

        # Take as much of the step as keeps every factor above 0.
        change = np.array([d_alpha, -d_alpha, d_surplus, d_loss])
        share = 0.99 / max(0.99, (-change / factors).max())
        v += share * dv
        factors += share * change
        steps += 1
        settings.report(1)

    # Of the two factors of each product, the smaller is the one that was on its way to 0.
    at_zero, at_cost = alpha / alpha.mean() < surplus / unit, room / cost < loss / unit
    return v, np.where(at_cost, cost, np.where(at_zero, 0.0, alpha)), steps


def _solve(A: np.ndarray, give: np.ndarray, penalty: np.ndarray, force: np.ndarray) -> np.ndarray:
    """(Aᵀ·give·A + penalty)⁻¹·force. QR gives that matrix as RᵀR, with no digits squared away."""
    stacked = np.concatenate([np.sqrt(give)[:, None] * A, np.diag(np.sqrt(penalty))])
    inverse = np.linalg.inv(np.linalg.qr(stacked, mode="r"))
    return inverse @ (force @ inverse)
