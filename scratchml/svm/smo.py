"""Sequential minimal optimization, SMO (Platt, 1998): how a kernel SVM is trained.

With labels y = ±1, the SVM scores a row by f(x) = Σᵢ αᵢ yᵢ k(xᵢ, x) + b. The Lagrange multipliers α
solve the *dual problem*, in which K is the matrix of all k(xᵢ, xⱼ):

    maximize  Σᵢ αᵢ − ½ Σᵢ Σⱼ αᵢ αⱼ yᵢ yⱼ Kᵢⱼ     subject to  0 ≤ αᵢ ≤ C  and  Σᵢ αᵢ yᵢ = 0

The rows with αᵢ > 0 are the *support vectors*. The last constraint lets no α move alone. So SMO
moves two at a time:

1. Stop if α meets the Karush-Kuhn-Tucker (KKT) conditions, which hold only at the optimum.
2. Choose a pair i, j that violates them.
3. Move αᵢ and αⱼ to their best values, which have a closed form.
4. Update the errors E.

A step costs O(n), and depends on the one before, so this loop runs on the host on any back end.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scratchml.backend import Array


class State(NamedTuple):
    alpha: np.ndarray
    E: np.ndarray  # the errors f(xᵢ) − yᵢ, but without b, which would cancel in Eᵢ − Eⱼ anyway
    b: float
    violation: float  # of the KKT conditions. At the optimum it is 0 or less.
    pair: tuple[int, ...]  # the i and j that have just moved


def smo(
    K: np.ndarray,
    y: np.ndarray,
    C: float | np.ndarray,
    start: tuple[np.ndarray, np.ndarray] | None = None,
) -> Iterator[State]:
    """The state at α = 0, or at `start` = (α, E), and after each step. C may differ by row.

    >>> X, y = np.array([[1.0], [3.0], [4.0]]), np.array([-1, 1, 1])
    >>> *_, last = smo(X @ X.T, y, C=10)
    >>> last.alpha.tolist(), last.b, last.pair
    ([0.5, 0.5, 0.0], -2.0, (1, 0))
    """
    alpha, E = start or (np.zeros(len(y)), -1.0 * y)
    C, diagonal = np.full(len(y), C, dtype=float), K.diagonal().copy()
    up, down = can_move(alpha, y, C)
    pair: tuple[int, ...] = ()
    while True:
        # 1. The KKT conditions ask for a b with Eᵢ + b ≥ 0 in `up`, and Eⱼ + b ≤ 0 in `down`.
        E_up, E_down = np.where(up, E, np.inf), np.where(down, E, -np.inf)
        i = int(E_up.argmin())
        lowest, highest = E_up.item(i), E_down.item(E_down.argmax())
        yield State(alpha, E, -(lowest + highest) / 2, highest - lowest, pair)
        if highest - lowest < 1e-15:
            return

        # 2. Row i violates them most. Its partner is the j that gains most, (Eⱼ − Eᵢ)² / 2η
        # (Fan, Chen and Lin, 2005). Between copies of a row η is 0, so we keep it just above.
        # η = Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ
        K_i = K[i]
        eta = np.maximum(diagonal.item(i) + diagonal - 2.0 * K_i, 1e-12)
        j = int(((E_down - lowest) / np.sqrt(eta)).argmax())

        # 3. The pair moves along a line, which leaves the box 0 ≤ α ≤ C at αⱼ = L and at αⱼ = H.
        a_i, y_i, C_i = alpha.item(i), y.item(i), C.item(i)  # as Python floats, which are quicker
        a_j, y_j, C_j = alpha.item(j), y.item(j), C.item(j)
        if y_i == y_j:
            L, H = max(0, a_i + a_j - C_i), min(C_j, a_i + a_j)
        else:
            L, H = max(0, a_j - a_i), min(C_j, C_i + a_j - a_i)

        # αⱼ ← αⱼ + yⱼ (Eᵢ − Eⱼ) / η,  clipped to [L, H]
        unclipped = y_j * (E.item(i) - E.item(j)) / eta.item(j)
        step = min(max(unclipped, L - a_j), H - a_j)
        rounding = 0 if step == unclipped else 1e-12 * (a_i + a_j + abs(step))
        new_j = snapped(a_j + step, C_j, rounding)

        # αᵢ ← αᵢ − yᵢ yⱼ Δαⱼ,  so that Σ αy stays 0
        new_i = snapped(a_i - y_i * y_j * step, C_i, rounding)

        # 4. E ← E + Δαᵢ yᵢ Kᵢ + Δαⱼ yⱼ Kⱼ
        E = E + (new_i - a_i) * y_i * K_i + (new_j - a_j) * y_j * K[j]

        alpha, pair = alpha.copy(), (i, j)  # a copy, so that earlier states stay as they were
        alpha[i], alpha[j] = new_i, new_j
        up[i], down[i] = can_move(new_i, y_i, C_i)
        up[j], down[j] = can_move(new_j, y_j, C_j)


def snapped(alpha: float, C: float, rounding: float) -> float:
    """An α that misses 0 or C only by a rounding error has reached it."""
    return 0.0 if alpha <= rounding else C if alpha >= C - rounding else alpha


def can_move(alpha: Array, y: Array, C: Array) -> tuple[Array, Array]:
    """The two sets of the KKT conditions: the rows whose αy can still go up, and down.

    αᵢ < C  needs  yᵢ f(xᵢ) ≥ 1:  the row is on the margin, or beyond it
    αᵢ > 0  needs  yᵢ f(xᵢ) ≤ 1:  the row is on the margin, or inside it
    """
    up = (y > 0) & (alpha < C) | (y < 0) & (alpha > 0)
    down = (y > 0) & (alpha > 0) | (y < 0) & (alpha < C)
    return up, down


def intercept(state: State, C: np.ndarray) -> float:
    """The final b. A *free* α, with 0 < α < C, lies on the margin, where Eᵢ + b = 0."""
    free = (state.alpha > 0) & (state.alpha < C)
    return -float(state.E[free].mean()) if free.any() else state.b
