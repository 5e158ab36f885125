"""L1 regularization, by the proximal Newton method (Lee, Sun and Saunders, 2014).

    minimise   F(w) + Σⱼ l1ⱼ·|wⱼ|

|wⱼ| has a corner at zero, which is why weights come to rest exactly there. So replace F by its
quadratic approximation as usual, but keep the corners. What remains is a lasso problem, which
coordinate descent solves on the host. The step goes towards its answer.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.linear_model.lasso.solving import minimise_l1_quadratic
from scratchml.linear_model.newton.fast.reweighting import reweighted_minimum
from scratchml.linear_model.newton.step import State
from scratchml.paths import is_large
from scratchml.validation import require_memory


def proximal_newton(F: Any, w: Array | None, l1: Array) -> Iterator[State]:
    """Where the method starts, and where it is after each step. The caller stops it."""

    def objective(w: Array, z: Array) -> float:
        return float(F.value(w, z).sum() + (l1 * abs(w)).sum())

    w, z, state = F.start(w)
    xp, state = array_module(w), state._replace(objective=objective(w, z))
    thresholds = np.tile(to_host(l1), len(w))
    while True:
        yield state
        now, gradient = to_host(w).ravel(), to_host(F.gradient(w, z)).ravel()
        chosen, best = working_set(now, abs(gradient) - thresholds), now.copy()
        if F.is_softmax:  # hold one intercept still, or all could drift together
            chosen = chosen[chosen != (int((F.y @ F.C).argmax()) + 1) * w.shape[1] - 1]

        # The best v for ∇F·(v − w) + ½(v − w)ᵀH(v − w) + Σⱼ l1ⱼ·|vⱼ|
        if is_large(len(chosen), threshold=max(z.size, 200)) and len(chosen) and F.l2.any():
            best[chosen] = reweighted_minimum(F, z, chosen, now[chosen], thresholds[chosen])
        elif len(chosen):
            H = to_host(hessian_among(F, z, xp.asarray(chosen)))
            c = H @ now[chosen] - gradient[chosen]
            best[chosen] = minimise_l1_quadratic(H, c, thresholds[chosen], now[chosen]).w
        decrement = float(thresholds @ (abs(now) - abs(best)) - gradient @ (best - now))

        # Backtracking: halve the step until F falls by a fair share of what it promised.
        step = xp.asarray((best - now).reshape(w.shape))
        z_step, value = step @ F.X.T, state.objective
        for t in (0.5**halvings for halvings in range(60)):
            trial = objective(w + t * step, z + t * z_step)
            if trial <= value * (1 + 1e-14) - 0.01 * t * decrement:
                w, z, value = w + t * step, z + t * z_step, trial
                break
        state = State(w, value, decrement)


def working_set(w: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """The weights in use, and as many again of the zeros whose gradient most exceeds l1."""
    used, waiting = np.flatnonzero(w), np.flatnonzero((w == 0) & (excess > 0))
    steepest_first = waiting[np.argsort(-excess[waiting], kind="stable")]
    return np.concatenate([used, steepest_first[: max(64, len(used))]])


def hessian_among(F: Any, z: Array, chosen: Array) -> Array:
    """The rows and columns of the Hessian for the `chosen` entries of w.ravel()."""
    xp, d = array_module(z), F.X.shape[1]
    what = f"The Hessian of the {len(chosen)} weights in use"
    require_memory(40 * len(chosen) ** 2, what, "Lower C, or raise l1_ratio.", xp)
    classes, columns = chosen // d, chosen % d
    X = F.X.take(columns, axis=1)
    if not F.is_softmax:
        return replace(F, X=X, l2=F.l2[columns]).hessian(z)

    # Hⱼₖ = C·Xᵀ·diag([j = k]·pⱼ − pⱼ·pₖ)·X, for the chosen columns of the classes j and k
    weighted = X.T * (F.probabilities(z) * xp.sqrt(F.C))[classes]
    H, curvature = -(weighted @ weighted.T), F.C * F.curvature(z)
    for k in range(len(z)):
        own = xp.flatnonzero(classes == k)
        X_own = X.take(own, axis=1)
        H[own[:, None], own] = (X_own.T * curvature[k]) @ X_own
    return H + xp.diag(F.l2[columns])
