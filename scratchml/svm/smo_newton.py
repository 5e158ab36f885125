"""SMO with a cure for its zigzag: now and then, Newton's method moves many coefficients at once.

With unscaled features or a large C, the dual objective (dual.py) is a long, narrow valley that
no single pair points along, and SMO needs millions of tiny updates. But among the m coefficients
that are at neither bound the objective is a plain quadratic, whose minimum is at

    move = K⁻¹r = S·u,    where  K⁻¹ = SSᵀ  and  u = Sᵀr

In the coordinates u the valley is a round bowl, so obeying a constraint aᵀ·move = 0 is no more
than removing from u its part along Sᵀa. The first constraint is Σ move = 0. We then walk towards
the minimum, and each coefficient that meets its bound on the way adds one more: it stays there.

Factoring K costs O(m³), and each bound that is met O(m²). It runs on the host, as SMO does.
"""

import math

import numpy as np

from scratchml.svm.dual import EPSILON, Dual, Settings, checked_blur
from scratchml.svm.smo import distances, update_pairs

BATCH = 100  # pair updates between two looks at how SMO is doing


def solve_block(K: np.ndarray, dual: Dual, settings: Settings) -> int:
    """SMO, helped along if it proves slow. Returns the number of pair updates."""
    D = distances(K)
    blur = checked_blur(dual.beta, K.diagonal(), settings)
    updates = last_newton = 0
    while True:
        free = dual.residual[dual.free()]
        if updates - last_newton >= max(BATCH, len(free) ** 2 / 40):  # Newton's cost, in updates
            newton_step(K, dual)
            last_newton = updates

        # A gap as small as the rounding in r means nothing, and may never close.
        tol = max(settings.tol, blur + 4 * EPSILON * math.sqrt(free @ free))
        # Where pairs keep undoing each other's work, overshooting saves a third of the updates.
        stretch = 1.5 if updates else 1.0
        done = update_pairs(K, D, dual, tol, min(BATCH, settings.limit - updates), stretch)
        updates += done
        settings.report(done)
        blur = checked_blur(dual.beta, K.diagonal(), settings)
        if done < BATCH:
            return updates


def newton_step(K: np.ndarray, dual: Dual) -> None:
    """Lower the objective as far as the free coefficients can, with the others held still."""
    free = dual.free().nonzero()[0]
    if len(free) < 3:
        return
    rows = K[free]
    curvature = rows[:, free]
    # Where the valley's floor is level K has no inverse. A trace of curvature gives it one.
    curvature += 4 * EPSILON * len(free) * curvature.max() * np.eye(len(free))
    try:
        S = np.linalg.inv(np.linalg.cholesky(curvature)).T
    except np.linalg.LinAlgError:  # no bowl but a saddle, which the sigmoid kernel can make
        return
    beta = _walk_to_minimum(S, dual.take(free))
    dual.residual[:] -= (beta - dual.beta[free]) @ rows
    dual.beta[free] = beta


def _walk_to_minimum(S: np.ndarray, dual: Dual) -> np.ndarray:
    """The new β of coefficients that are all free to begin with."""
    beta, residual, low, high = dual
    u = (residual - residual.mean()) @ S
    moving = np.ones(len(beta))
    forbidden = np.zeros_like(S)  # orthonormal rows: the directions that u may not take
    constraint = S.sum(axis=0)
    for n_met in range(len(beta) - 1):
        known = forbidden[:n_met]
        for _ in range(2):  # Gram-Schmidt. The second pass removes the first one's rounding.
            constraint = constraint - (known @ constraint) @ known
        forbidden[n_met] = direction = constraint / np.sqrt(constraint @ constraint)
        u -= (direction @ u) * direction
        move = S @ u
        move -= (move @ moving) / (len(beta) - n_met)  # these two lines only undo rounding
        move *= moving

        bounds = np.where(move > 0, high, low)
        shares = np.where(move != 0, (bounds - beta) / move, np.inf)  # of the move, to each bound
        first = shares.argmin()
        if shares[first] >= 1:
            return (beta + move).clip(low, high)
        beta = beta + shares[first] * move
        u *= 1 - shares[first]
        beta[first], moving[first], constraint = bounds[first], 0, S[first]
    return beta.clip(low, high)
