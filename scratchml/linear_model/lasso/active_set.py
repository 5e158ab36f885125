"""The active-set step (Osborne, Presnell and Turlach, 2000): solve for the weights that are not 0.

While their signs σ stay fixed, |w| = σw. The objective is then a plain quadratic in the active
columns B, and one Newton step reaches its minimum:

    (BᵀB + λ₂I)·step = −gradient = Bᵀr − λ₁σ − λ₂w          r is the residual

If that would carry a weight past zero, the weight stops there and leaves the active set.
"""

import numpy as np

from scratchml.linear_model.least_squares.normal_equations import is_well_conditioned, solve


def minimum_within_signs(
    X: np.ndarray, w: np.ndarray, r: np.ndarray, l1: np.ndarray, l2: float
) -> tuple[np.ndarray, np.ndarray]:
    """The lowest point at which no weight has changed its sign, and its residual."""
    w, active, gram = w.copy(), np.flatnonzero(w), None
    while len(active):
        B, now = X[:, active], w[active]
        gradient = l1[active] * np.sign(now) + l2 * now - r @ B
        if len(active) > len(X) and l2 > 1e-9 * np.einsum("ij,ij->", B, B):
            # Woodbury's identity leaves one equation for each row.
            step = (solve(B @ B.T + l2 * np.eye(len(X)), B @ gradient) @ B - gradient) / l2
        else:
            gram = B.T @ B if gram is None else gram
            step = _newton_step(B, gram, l2, gradient, now, r)
        move = _best_stop(B, l2, gradient, now, step)
        w[active], r = now + move, r - B @ move
        if (stays := w[active] != 0).all():
            break
        active, gram = active[stays], None if gram is None else gram[stays][:, stays]
    return w, r


def _newton_step(
    B: np.ndarray, gram: np.ndarray, l2: float, gradient: np.ndarray, w: np.ndarray, r: np.ndarray
) -> np.ndarray:
    size = np.sqrt(gram.diagonal() + l2)
    H = gram / size / size[:, None]  # a diagonal of 1, so that units cost no digits
    np.fill_diagonal(H, 1 + 1e-13)  # solvable even if H is singular
    step = np.linalg.solve(H, -gradient / size) / size
    if ((w + step) * w <= 0).any():
        return step

    # This is the last step, so it must be exact, and BᵀB cannot tell x, x² and x³ well apart.
    # A short step is exact anyway: the 1e-13 has left it less than a rounding error to do.
    if np.linalg.norm(step * size) < 0.1 * np.linalg.norm(r) or is_well_conditioned(H):
        return step
    _, s, Vt = np.linalg.svd(np.vstack([B, l2**0.5 * np.eye(len(w))]) / size, full_matrices=False)
    along = Vt @ (-gradient / size)
    along[abs(along) < 1e-14 * np.linalg.norm(r)] = 0  # rounding error
    return along / (s**2 + 1e-28) @ Vt / size


def _best_stop(
    B: np.ndarray, l2: float, gradient: np.ndarray, w: np.ndarray, step: np.ndarray
) -> np.ndarray:
    """The best of several moves along `step`, in which each weight halts on reaching zero.

    Stopping at the first zero always goes downhill. Going further may drop many weights at once.
    """
    crosses = (w + step) * np.sign(w) < 0
    if not crosses.any():
        return step
    reaches_zero = np.where(crosses, -w / np.where(crosses, step, 1), np.inf)
    stops = np.sort(reaches_zero[crosses])
    stops = np.append(stops[:: 1 + len(stops) // 16], 1.0)[:, None]
    moves = np.where(stops >= reaches_zero, -w, stops * step)  # (stops, weights)
    curvature = ((moves @ B.T) ** 2).sum(axis=1) + l2 * (moves**2).sum(axis=1)
    return moves[(moves @ gradient + curvature / 2).argmin()]
