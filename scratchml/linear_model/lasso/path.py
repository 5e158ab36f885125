"""The regularization path: the best weights for each strength of the penalty, largest first.

Each answer is close to the one before, and starts from it, so the whole path costs only a few fits.
Most answers even have the signs σ of the one before. The active columns B then give w directly:

    (BᵀB + λ₂I)·w = Bᵀy − λ₁σ

So coordinate descent has to run only where a weight joins or leaves.
"""

import numpy as np

from scratchml.linear_model.lasso.coordinate_descent import Penalty
from scratchml.linear_model.lasso.solving import is_minimum, rounding_error, solve_elastic_net

MOST_ACTIVE = 30  # with more weights in use, some sign changes at nearly every step


def regularization_path(
    X: np.ndarray, y: np.ndarray, penalties: list[Penalty], is_large: bool, max_iter: int
) -> np.ndarray:
    """The weights for each penalty: (penalties, features)."""
    W, strengths = [np.zeros(X.shape[1])], [penalty.l1 + penalty.l2 for penalty in penalties]
    while (k := len(W) - 1) < len(penalties):
        start = W[-1]
        if k > 1 and strengths[k - 1] < strengths[k - 2]:  # carry on in a straight line
            slope = (W[-1] - W[-2]) / (strengths[k - 1] - strengths[k - 2])
            ahead = start + slope * (strengths[k] - strengths[k - 1])
            start = np.where(ahead * start > 0, ahead, 0)
        W.append(solve_elastic_net(X, y, penalties[k], is_large, start, max_iter).w)
        if k + 1 < len(penalties) and np.count_nonzero(W[-1]) <= MOST_ACTIVE:
            W.extend(while_signs_hold(X, y, W[-1], penalties[k + 1 : k + 17]))
    return np.array(W[1:])


@np.errstate(all="ignore")  # an answer that is not finite fails the check
def while_signs_hold(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, penalties: list[Penalty]
) -> np.ndarray:
    """The answers for as many of the next penalties as leave the signs of w as they are."""
    l1, l2, _ = np.array(penalties).T[:, :, None]
    B, W = X[:, w != 0], np.zeros((len(penalties), len(w)))

    # With BᵀB = V·diag(e)·Vᵀ, one decomposition serves every λ₂.
    e, V = np.linalg.eigh(B.T @ B)
    W[:, w != 0] = ((y @ B - l1 * np.sign(w[w != 0])) @ V / (e + l2)) @ V.T

    c = (y - W @ X.T) @ X - l2 * W
    holds = is_minimum(W, c, Penalty(l1, positive=penalties[0].positive), rounding_error(X, y))
    holds &= (W * w >= 0).all(axis=1)
    holds &= (e + l2 > 1e-10 * e.sum()).all(axis=1)  # or else rounding would share out the weight
    return W[np.logical_and.accumulate(holds)]
