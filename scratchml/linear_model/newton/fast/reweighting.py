"""The step of proximal.py as weighted least squares (Friedman, Hastie and Tibshirani, 2010).

An elastic net may use far more weights than there are rows. The loss's Hessian is then large, but
it is RᵀR for an R with only one line for each score of each row, and its gradient is Rᵀu. So the
quadratic approximation is ½‖R·(v − w) + u‖², and the lasso's solver needs only R.
"""

from typing import Any

import numpy as np

from scratchml.backend import Array, to_host
from scratchml.linear_model.lasso.coordinate_descent import Penalty
from scratchml.linear_model.lasso.solving import solve_elastic_net


def reweighted_minimum(
    F: Any, z: Array, chosen: np.ndarray, w: np.ndarray, l1: np.ndarray
) -> np.ndarray:
    """The best values for the `chosen` weights, which are now w and have the thresholds l1."""
    classes, columns = np.divmod(chosen, F.X.shape[1])
    X, p, C = to_host(F.X[:, columns]), to_host(F.probabilities(z)), to_host(F.C)
    errors, curvature = to_host(F.derivative(z)), p if F.is_softmax else to_host(F.curvature(z))
    root = np.sqrt(np.maximum(curvature, 1e-12 * abs(errors) + 1e-300))  # so that u stays moderate
    R = (np.sqrt(C) * root)[:, :, None] * X  # (scores, n, weights)
    if F.is_softmax:  # diag(p) − p·pᵀ = MᵀM, where Mⱼₖ = √pⱼ·([j = k] − pₖ)
        R *= (np.arange(len(p))[:, None, None] == classes) - p[classes].T
    R, u = R.reshape(-1, len(w)), (np.sqrt(C) * errors / root).ravel()

    # The intercepts have no penalty. Take off all that they can explain, as centring would.
    is_free, v = l1 == 0, w.copy()
    table = np.column_stack([R[:, ~is_free], R @ w - u])
    explained = np.linalg.pinv(R[:, is_free]) @ table
    table -= R[:, is_free] @ explained
    penalty = Penalty(l1[~is_free], float(F.l2.max()))
    v[~is_free] = solve_elastic_net(table[:, :-1], table[:, -1], penalty, start=w[~is_free]).w
    v[is_free] = explained @ np.append(-v[~is_free], 1)
    return v
