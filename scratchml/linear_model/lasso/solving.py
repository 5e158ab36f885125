"""Running coordinate descent until it has reached the minimum.

Let c = Xᵀr − λ₂w, the correlation of each column with the residual. The KKT conditions say that w
is the minimum exactly when the L1 penalty balances every correlation:

    cⱼ = λ₁·sign(wⱼ)  where wⱼ ≠ 0,          |cⱼ| ≤ λ₁  where wⱼ = 0
"""

import warnings
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, to_host
from scratchml.exceptions import ConvergenceWarning
from scratchml.linear_model.lasso.coordinate_descent import Penalty, coordinate_descent
from scratchml.linear_model.lasso.fast.working_set import descent_on_working_sets
from scratchml.linear_model.least_squares.fast.tall import square_root


class Solution(NamedTuple):
    w: np.ndarray
    n_iter: int
    gap: float


@np.errstate(all="ignore")  # some BLAS libraries raise false flags
def solve_elastic_net(
    X: Array,
    y: Array,
    penalty: Penalty,
    is_large: bool = False,
    start: np.ndarray | None = None,
    max_iter: int = 1000,
) -> Solution:
    X, y = to_host(X), to_host(y)
    rounding = rounding_error(X, y)
    if is_large:
        states = descent_on_working_sets(X, y, penalty, start)
    else:
        states = coordinate_descent(X, y, penalty, start, active_set=True)

    for n_iter, (w, r) in enumerate(states):
        c = r @ X - penalty.l2 * w
        if is_minimum(w, c, penalty, rounding):
            break
        if n_iter == max_iter:
            message = (
                f"Coordinate descent did not converge in {max_iter} sweeps. Raise max_iter or "
                "alpha, or drop columns that are nearly collinear."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=5)
            break
    if w.any() and not penalty.positive:  # sign(ρ)·0 is −0. for ρ < 0, as scikit-learn prints
        w = np.where(w == 0, np.copysign(0, c), w)
    return Solution(w, n_iter, duality_gap(w, r, c, penalty))


def is_minimum(w: np.ndarray, c: np.ndarray, penalty: Penalty, rounding: np.ndarray) -> Any:
    """Whether w, or each row of it, meets the KKT conditions."""
    l1, _, positive = penalty
    imbalance = np.where(w == 0, (c if positive else abs(c)) - l1, abs(c - l1 * np.sign(w)))
    return (imbalance <= rounding).all(axis=-1)


def rounding_error(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """How far rounding may move each column's correlation."""
    return 1e-13 * np.sqrt(np.einsum("ij,ij->j", X, X)) * np.linalg.norm(y)


def duality_gap(w: np.ndarray, r: np.ndarray, c: np.ndarray, penalty: Penalty) -> float:
    """A bound on how much lower the objective could go. It is zero at the minimum.

    Any residual whose correlations are all within λ₁ proves a lower bound on the objective. We
    shrink our own residual until it qualifies, and subtract its bound from our objective.
    """
    l1, l2, positive = penalty
    strength = c if positive else abs(c)
    shrink = np.where((strength > l1) & (l1 > 0), l1 / strength, 1).min()
    error = r @ r + l2 * w @ w
    return max(0.0, error * (1 - shrink) ** 2 / 2 + (l1 * abs(w)).sum() - shrink * w @ c)


def minimise_l1_quadratic(H: np.ndarray, c: np.ndarray, l1: Any, start: np.ndarray) -> Solution:
    """Minimise ½ wᵀHw − cᵀw + Σⱼ λⱼ|wⱼ|. It is a lasso, for any X and y with XᵀX = H, Xᵀy = c."""
    X, residual = square_root(H, (c - H @ start)[:, None])
    return solve_elastic_net(X, X @ start + residual[:, 0], Penalty(l1), start=start)
