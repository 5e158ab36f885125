"""Reaching a hard margin by way of softer ones.

Large features act as a large C: multiplying X by 255 is multiplying C by 65,025. If a plane can
separate the classes, the margin is then a wall. Newton's step ignores the rows outside it, hits the
first of them at once, and so discovers the support vectors one by one, in hundreds of steps.

With a small C the wall is soft, and many rows cross it in one step. The support vectors for one C
are nearly those for ten times that C. So when a fit is slow, we restart with a small C and raise it
in stages: on raw pixels that takes about 45 steps in place of 400.
"""

import math
from collections.abc import Callable

import numpy as np

from scratchml.backend import to_host
from scratchml.numerics.newton.objective import Objective, Solution
from scratchml.numerics.newton.smooth import minimise_smooth

PATIENCE = 15  # steps
ROUGH = 1.0  # the tolerance for a stage on the way


def minimise_in_stages(
    F: Objective, tol: float, max_iter: int, on_step: Callable[[], None] = lambda: None
) -> Solution:
    """`minimise_smooth` from zero, for a loss that is flat on one side of a margin."""
    solution = minimise_smooth(F, F.at_zero(), tol, min(PATIENCE, max_iter), on_step)
    if solution.converged:
        return solution

    point, n_iter, _ = solution
    shares = _shares_of_c(F)
    if shares and max_iter > 4 * PATIENCE:
        point = F.at_zero()
        for share in shares:
            softer = F._replace(cost=share * F.cost)
            start = softer.at(point.u, point.scores)
            point, n_iter, _ = minimise_smooth(softer, start, ROUGH, max_iter, on_step, n_iter)
    return minimise_smooth(F, F.at(point.u, point.scores), tol, max_iter, on_step, n_iter)


def _shares_of_c(F: Objective) -> list[float]:
    """Powers of ten below 1, from where C times a typical column's variance is about 0.01."""
    hardness = float(F.cost.mean()) * np.median(to_host(F.design.spread / F.design.ridge))
    n_stages = int(math.log10(max(100 * hardness, 1)))
    return [10.0**-stage for stage in range(n_stages, 0, -1)]
