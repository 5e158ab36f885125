"""The minimum of a quadratic with an L1 penalty, by coordinate descent that is helped to finish.

    f(w) = ½ wᵀHw − cᵀw + Σⱼ λⱼ |wⱼ|

Call p = c − Hw, which is minus the gradient of the quadratic, the pull. With the other coordinates
held still, the best wⱼ has a closed form, the soft threshold. It is exactly zero unless the pull
overcomes λⱼ, which is why L1 selects:

    wⱼ = sign(z) · max(|z| − λⱼ, 0) / Hⱼⱼ,        z = pⱼ + Hⱼⱼ wⱼ

Sweeping over j soon finds the signs, but on correlated columns it then needs thousands of sweeps
to settle the digits (`lasso_by_sweeps` in tests/reference/least_squares.py). Yet while the signs σ
stay fixed, |wⱼ| = σⱼwⱼ and f is a plain quadratic, whose minimum is one linear solve away. So each
round sweeps once, to let coordinates in and out, and then solves for those that are not zero. The
answer is exact after a handful of rounds, each of O(d² + k³) for k coordinates in use.

Every step depends on the one before, so this runs on the host: all arrays are NumPy's.
"""

from typing import NamedTuple

import numpy as np

ROUNDING = 1e-13  # relative to a unit diagonal, anything smaller is not to be trusted


class Penalty(NamedTuple):
    """λ₁‖w‖₁ + ½ λ₂‖w‖², and whether w must be ≥ 0. Callers put λ₂ on the diagonal of H."""

    l1: float
    l2: float
    positive: bool


class L1Solution(NamedTuple):
    w: np.ndarray
    n_iter: int
    converged: bool


def minimise_l1_quadratic(
    H: np.ndarray,
    c: np.ndarray,
    l1: float | np.ndarray,
    start: np.ndarray | None = None,
    positive: bool = False,
    max_iter: int = 1000,
) -> L1Solution:
    """Minimise f, over w ≥ 0 if `positive`. H is positive semi-definite, and `l1` holds λ.

    >>> minimise_l1_quadratic(np.eye(3), np.array([3.0, -0.5, -2.0]), l1=1.0).w
    array([ 2.,  0., -1.])
    """
    # Change units so that Hⱼⱼ = 1. A coordinate without curvature gets the unit 0, and stays there.
    size = np.sqrt(np.maximum(H.diagonal(), 0))
    unit = 1 / np.where(size > 0, size, np.inf)
    H, c, l1 = H * unit * unit[:, None], c * unit, l1 * unit
    w = np.zeros(len(c)) if start is None else start * size
    if positive:
        w = np.maximum(w, 0)

    for n_iter in range(max_iter + 1):
        pull = c - H @ w
        # A pull within rounding of zero is none. It takes a clearer one to bring a coordinate in.
        slack = np.where(w == 0, ROUNDING, ROUNDING / 50) * (np.abs(c) + np.abs(w).sum())
        excess = excess_pull(w, pull, l1, positive) - slack
        converged = bool(excess.max() <= 0)
        if converged or n_iter == max_iter:
            break
        _sweep(H, pull, l1, w, np.flatnonzero((w != 0) | (excess > 0)), positive)
        _solve_within_signs(H, c, l1, w, positive)
    return L1Solution(w * unit, n_iter, converged)


def excess_pull(
    w: np.ndarray, pull: np.ndarray, l1: float | np.ndarray, positive: bool
) -> np.ndarray:
    """The pull on each coordinate that the penalty fails to balance. At the minimum none is > 0."""
    at_zero = (pull if positive else np.abs(pull)) - l1
    return np.where(w == 0, at_zero, np.abs(pull - l1 * np.sign(w)))


def _sweep(
    H: np.ndarray,
    pull: np.ndarray,
    l1: np.ndarray,
    w: np.ndarray,
    coordinates: np.ndarray,
    positive: bool,
) -> None:
    """Give each of the `coordinates` in turn its best value, and keep `pull` up to date."""
    for j in coordinates.tolist():
        now, threshold = w.item(j), l1.item(j)  # Python's floats are quicker than NumPy's
        z = pull.item(j) + now
        if z > threshold:
            best = z - threshold
        elif z < -threshold and not positive:
            best = z + threshold
        else:
            best = 0.0
        if best != now:
            pull -= (best - now) * H[j]
            w[j] = best


# ---- Finishing in a few rounds


def _solve_within_signs(
    H: np.ndarray, c: np.ndarray, l1: np.ndarray, w: np.ndarray, positive: bool
) -> None:
    """Move w to the lowest point that keeps its signs. Coordinates may drop to zero on the way."""
    while (used := np.flatnonzero(w)).size:
        block, now = H[used][:, used], w[used]
        downhill = c[used] - l1[used] * np.sign(now) - block @ now
        # The tiny ridge makes collinear columns solvable: the step then runs far along the
        # direction that costs nothing, until one of them reaches zero.
        block.flat[:: len(used) + 1] += ROUNDING
        step = np.linalg.solve(block, downhill)

        crossing = (np.sign(now + step) != np.sign(now)) & (positive | (l1[used] > 0))
        if not crossing.any():
            w[used] = now + step
            return
        w[used] = _best_stop(block, downhill, now, step, crossing)


def _best_stop(
    H: np.ndarray, downhill: np.ndarray, w: np.ndarray, step: np.ndarray, crossing: np.ndarray
) -> np.ndarray:
    """The lowest of several points along `step`, where each coordinate halts on reaching zero.

    Stopping at the first zero always lowers f. Going further, if that is lower still, drops many
    coordinates for the price of one solve.
    """
    reaches_zero = np.full(len(w), np.inf)
    reaches_zero[crossing] = -w[crossing] / step[crossing]
    stops = np.sort(reaches_zero[crossing])
    stops = np.append(stops[:: 1 + len(stops) // 16], 1.0)[:, None]
    moves = np.where(stops >= reaches_zero, -w, stops * step)  # (stops, coordinates)
    change_in_f = ((0.5 * moves @ H - downhill) * moves).sum(axis=1)
    return w + moves[change_in_f.argmin()]
