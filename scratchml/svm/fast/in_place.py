"""The steps of smo.py for large data, taken by editing a few arrays in place and keeping no states.

Write β = αy, which lies between a floor and a ceiling. A step then adds some amount to βᵢ and takes
it from βⱼ, whatever the labels are. The two masked copies of E are updated, and never rebuilt.

The pair is simply the one that violates the KKT conditions most (Keerthi and others, 2001). That
takes more steps, but far cheaper ones.
"""

import math

import numpy as np

from scratchml.svm.smo import State, can_move

OVER_RELAXATION = 1.3  # going a little past the pair's optimum cuts the zigzag short


def take_steps(
    K: np.ndarray, y: np.ndarray, C: np.ndarray, start: tuple, tol: float, most: float
) -> tuple[State, int]:
    """The state once the violation is under `tol`, or after `most` steps. And the steps taken."""
    alpha, E = start
    beta, floor, ceiling = alpha * y, np.minimum(C * y, 0), np.maximum(C * y, 0)
    masked = np.where(can_move(alpha, y, C), E, [[np.inf], [-np.inf]])
    (E_up, E_down), count = masked, 0
    while count < most:
        i, j = int(E_up.argmin()), int(E_down.argmax())
        violation = E_down.item(j) - E_up.item(i)
        if not violation >= tol:
            break

        change = K[i] - K[j]
        eta = max(change.item(i) - change.item(j), 1e-12)
        b_i, b_j, top, bottom = beta.item(i), beta.item(j), ceiling.item(i), floor.item(j)
        unclipped = OVER_RELAXATION * violation / eta
        step = min(unclipped, top - b_i, b_j - bottom)
        change *= step
        masked += change

        # Where one β meets its bound, the other may miss its own only by a rounding error.
        reach = step if step == unclipped else step + 1e-12 * (abs(b_i) + abs(b_j) + step)
        beta[i] = top if top - b_i <= reach else b_i + step
        beta[j] = bottom if b_j - bottom <= reach else b_j - step
        E_down[i], E_up[j], count = E_up.item(i), E_down.item(j), count + 1
        if top - b_i <= reach:
            E_up[i] = math.inf
        if b_j - bottom <= reach:
            E_down[j] = -math.inf

    lowest, highest = float(E_up.min()), float(E_down.max())
    E = np.where(E_up < np.inf, E_up, np.where(E_down > -np.inf, E_down, E))
    return State(abs(beta), E, -(lowest + highest) / 2, highest - lowest, pair=()), count
