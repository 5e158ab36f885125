"""The lasso (Tibshirani, 1996) by coordinate descent (Friedman, Hastie and Tibshirani, 2010).

    minimise  ½‖y − Xw‖² + λ₁‖w‖₁ + ½ λ₂‖w‖²          X and y are centred

The lasso has λ₂ = 0, and the elastic net has both penalties. |w| has a corner at zero, so no
formula gives all the weights at once. But one weight, with the others held still, does have a
formula. So we sweep over the weights, again and again. A sweep costs O(n·d).

Each step needs the one before, which leaves a GPU nothing to share out: the work is on the host.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, to_host
from scratchml.linear_model.lasso.active_set import minimum_within_signs


class Penalty(NamedTuple):
    l1: Any  # one number, or one for each weight
    l2: float = 0.0
    positive: bool = False  # whether to keep w ≥ 0

    @classmethod
    def of(cls, strength: float, l1_ratio: float, positive: bool) -> "Penalty":
        return cls(float(strength * l1_ratio), float(strength * (1 - l1_ratio)), positive)


class State(NamedTuple):
    w: np.ndarray
    residual: np.ndarray  # y − Xw


def soft_threshold(z: float, threshold: float) -> float:
    """S(z, λ) = sign(z)·max(|z| − λ, 0). A small z becomes exactly zero: that is why L1 selects."""
    return z - threshold if z > threshold else z + threshold if z < -threshold else 0.0


def coordinate_descent(
    X: Array, y: Array, penalty: Penalty, start: Array | None = None, active_set: bool = False
) -> Iterator[State]:
    """Where descent starts, and where it is after each sweep. The caller stops it.

    On correlated columns, sweeps soon find which weights are zero, and then take thousands more to
    settle the digits of the rest. `active_set` adds a step that solves for those exactly.

    >>> states = coordinate_descent(np.eye(3), np.array([3.0, -0.5, -2.0]), Penalty(l1=1))
    >>> next(states).w, next(states).w
    (array([0., 0., 0.]), array([ 2.,  0., -1.]))
    """
    X, (l1, l2, positive) = np.asfortranarray(to_host(X), np.float64), penalty
    w = np.zeros(X.shape[1]) if start is None else to_host(start).astype(np.float64)
    l1, squares = np.full(len(w), l1), np.einsum("ij,ij->j", X, X)
    w[(squares == 0) | (positive & (w < 0))] = 0
    r = to_host(y) - X @ w
    while True:
        yield State(w.copy(), r.copy())

        for j in np.flatnonzero(squares).tolist():
            # ρⱼ = xⱼ·(r + wⱼxⱼ): how well column j matches what the other columns leave unexplained
            rho = X[:, j] @ r + w[j] * squares[j]

            # wⱼ = S(ρⱼ, λ₁) / (‖xⱼ‖² + λ₂)
            best = soft_threshold(max(rho, 0) if positive else rho, l1[j]) / (squares[j] + l2)
            if best != w[j]:
                r -= (best - w[j]) * X[:, j]
                w[j] = best

        if active_set:
            w, r = minimum_within_signs(X, w, r, l1, l2)
