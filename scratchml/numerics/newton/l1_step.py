"""The step of proximal Newton: the bottom of a bowl that has corners.

    minimise over s    ∇F·s + ½ sᵀHs + Σⱼ lassoⱼ·|uⱼ + sⱼ|

For m weights, we form their m × m part of H in O(n·m²) and hand it to coordinate_descent.py, on the
host. That is all, but for two kinds of data that H as a matrix cannot serve:

    far more weights in use than rows    H would be huge. FISTA needs only products with it
    nearly equal, large columns          H rounds their difference away. We measure it again
"""

from typing import NamedTuple

import numpy as np

from scratchml.backend import array_module, to_host
from scratchml.numerics.coordinate_descent import minimise_l1_quadratic
from scratchml.numerics.newton.hessian import Hessian
from scratchml.numerics.newton.objective import SMALL_MODEL, inner

LARGEST_MATRIX = 10_000  # weights: 0.8 GB
MOST_PRODUCTS = 1000
THIN = 1e-11  # an eigenvalue of H below this has lost too many of its digits


class LassoBowl(NamedTuple):
    H: Hessian
    gradient: np.ndarray  # these three are flat, and on the host
    u: np.ndarray
    lasso: np.ndarray


def lasso_step(bowl: LassoBowl, chosen: np.ndarray, value: float) -> tuple[np.ndarray, bool]:
    """The best s that moves the `chosen` weights, and whether it was found. `value` is F."""
    rows = bowl.H.design.table
    highest_rank = len(rows) * len(bowl.u) // rows.shape[1]
    if len(chosen) > min(max(SMALL_MODEL, 2 * highest_rank), LARGEST_MATRIX):
        return _step_by_fista(bowl)

    H = to_host(bowl.H.matrix(array_module(rows).asarray(chosen)))
    gradient, u, lasso = bowl.gradient[chosen], bowl.u[chosen], bowl.lasso[chosen]
    step = np.zeros(len(bowl.u))
    step[chosen] = minimise_l1_quadratic(H, H @ u - gradient, lasso, u).w - u
    # It takes huge weights to move along a thin direction, which only a tiny penalty allows.
    if ((lasso > 0) & (lasso < 3e-7 * (value + lasso @ abs(u)) ** 0.5)).any():
        root = _accurate_root(bowl, chosen, H)
        step[chosen] = _step_by_signs(root, gradient, u, lasso, step[chosen])
    return step, True


# ---- Far more weights in use than rows


def _step_by_fista(bowl: LassoBowl) -> tuple[np.ndarray, bool]:
    """A gradient step and a soft threshold on all the weights at once, repeated with momentum."""
    xp, times = array_module(bowl.H.rows), bowl.H.product()
    gradient, u, lasso = (xp.asarray(a).reshape(-1, bowl.H.rows.shape[1]) for a in bowl[1:])
    steepest = gradient
    for _ in range(20):  # the power method: a longer step than 1 / H's top eigenvalue overshoots
        steepest = times(steepest / xp.linalg.norm(steepest))
    rate = 0.8 / xp.linalg.norm(steepest)

    w, ahead, run = u, u, xp.zeros(())
    for count in range(MOST_PRODUCTS):
        z = ahead - rate * (gradient + times(ahead - u))
        last, w = w, z - xp.minimum(xp.maximum(z, -rate * lasso), rate * lasso)
        move = w - ahead
        if count == 0:
            enough = 1e-4 * inner(move, move) + 1e-30 * inner(u, u)
        elif count % 50 == 0 and inner(move, move) <= enough:
            return to_host(w - u).ravel(), True
        run = (run + 1) * (inner(move, w - last) >= 0)  # start afresh if momentum leads uphill
        ahead = w + run / (run + 3) * (w - last)
    return to_host(w - u).ravel(), False


# ---- Nearly equal, large columns, such as two timestamps that are seconds apart


def _accurate_root(bowl: LassoBowl, chosen: np.ndarray, H: np.ndarray) -> np.ndarray:
    """R with RᵀR = H, which keeps twice the digits of a thin direction.

    H is good enough to say which directions are thin. Their curvature comes from products with the
    table, where the columns are subtracted before they are squared.
    """
    xp, times, size = array_module(bowl.H.rows), bowl.H.product(), np.sqrt(H.diagonal())
    values, vectors = np.linalg.eigh(H / size / size[:, None])
    thin = values < THIN
    directions = np.zeros((thin.sum(), len(bowl.u)))
    directions[:, chosen] = vectors[:, thin].T / size
    directions = xp.asarray(directions)
    bent = xp.zeros_like(directions)
    for i in range(len(directions)):
        bent[i] = times(directions[i].reshape(-1, bowl.H.rows.shape[1])).ravel()
    curvatures, turn = np.linalg.eigh(to_host(directions @ bent.T))
    vectors[:, thin] = vectors[:, thin] @ turn
    values[thin] = np.maximum(abs(curvatures), 1e-24)
    return np.sqrt(values)[:, None] * vectors.T * size


def _step_by_signs(
    R: np.ndarray, gradient: np.ndarray, u: np.ndarray, lasso: np.ndarray, s: np.ndarray
) -> np.ndarray:
    """Improve s. With the signs of u + s fixed there are no corners, so one solve finds the bottom.

    A weight that reaches zero on the way there leaves, and then the most pulled outsider joins.
    """
    signs, may_join = np.where(lasso > 0, np.sign(u + s), 1), np.ones(len(u), dtype=bool)
    while True:
        used = np.flatnonzero(signs)
        downhill = -(gradient + R @ s @ R + lasso * signs)[used]
        T = np.asarray(np.linalg.qr(R[:, used], mode="r"))  # TᵀT is their part of H
        move = np.linalg.solve(T, np.linalg.solve(T.T, downhill))

        shrinking = np.flatnonzero((move * signs[used] < 0) & (lasso[used] > 0))
        shares = -(u + s)[used[shrinking]] / move[shrinking]  # of the move, until each is zero
        s[used] += shares.min(initial=1) * move
        if shares.min(initial=1) < 1:
            leaving = used[shrinking[shares.argmin()]]
            s[leaving], signs[leaving] = -u[leaving], 0
            continue

        pull = -(gradient + R @ s @ R)
        excess = (abs(pull) - lasso) * (may_join & (signs == 0))
        joining = excess.argmax()
        if excess[joining] <= 0:
            return s
        signs[joining], may_join[joining] = np.sign(pull[joining]), False  # once, so that we end
