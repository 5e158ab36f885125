"""A cure for SMO's zigzag: the active-set method (Nocedal and Wright, section 16.5).

With unscaled features or a large C the dual problem is ill-conditioned. It is a long, narrow valley
that no single pair points along, and SMO needs millions of tiny steps. But if every α at 0 or C
stays there, the m free ones face a plain quadratic, which one Newton step solves in O(m³).
"""

import numpy as np


def newton_steps(
    K: np.ndarray, y: np.ndarray, C: np.ndarray, alpha: np.ndarray, E: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """α and E, after the free α have gone as far towards the optimum as they can."""
    alpha = alpha.copy()
    while len(free := np.flatnonzero((alpha > 0) & (alpha < C))) > 1:
        # Where the valley's floor is level K has no inverse. A trace of curvature gives it one.
        K_free = K[free][:, free]
        # The equation Σd = 0 is written in K's units, or a huge K would round it away.
        system = np.full((len(free) + 1, len(free) + 1), abs(K_free).max() or 1.0)
        system[:-1, :-1], system[-1, -1] = K_free + np.diag(1e-14 * K_free.diagonal() + 1e-100), 0

        # Find the change d of αy that puts all free rows on the margin: E + Kd + b = 0, Σd = 0
        errors = E[free] - E[free].mean()
        try:
            d = np.linalg.solve(system, np.append(-errors, 0))[:-1]
        except np.linalg.LinAlgError:
            break
        if not errors @ d < 0:  # uphill, to a saddle point, which the sigmoid kernel can have
            break

        # Go that way until the first α meets its bound. It stays there, and the rest try again.
        change = y[free] * d
        bounds = np.where(change > 0, C[free], 0)
        reach = np.where(change != 0, (bounds - alpha[free]) / change, np.inf)
        t = min(reach.min(), 1)
        moved = (alpha[free] + t * change).clip(0, C[free])
        alpha[free] = np.where(reach <= t, bounds, moved)
        E = E + t * d @ K[free]
        if t == 1:
            break
    return alpha, E
