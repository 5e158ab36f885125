"""Running SMO (smo.py) until it has converged, and refusing an answer that rounding has spoilt."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scratchml.svm.active_set import newton_steps
from scratchml.svm.smo import State, smo

BATCH = 100  # steps between two looks at how SMO is doing


class Limits(NamedTuple):
    tol: float  # a KKT violation below this counts as none
    max_iter: float  # steps
    max_error: float  # the largest rounding error in a score that we put up with
    report: Callable[[int], object]  # is told how many steps were just taken


def converge(
    K: np.ndarray,
    y: np.ndarray,
    C: np.ndarray,
    alpha: np.ndarray,
    E: np.ndarray,
    limits: Limits,
    fast_steps: Callable[..., tuple[State, int]] | None = None,
) -> tuple[State, int]:
    """Where SMO ends when it starts from α and E, and how many steps it took."""
    n_steps = last_newton = 0
    tol = max(limits.tol, check_rounding(K, C, alpha, E, limits))
    while True:
        most = min(BATCH, limits.max_iter - n_steps)
        if fast_steps:
            state, count = fast_steps(K, y, C, (alpha, E), tol, most)
        else:
            for count, state in enumerate(smo(K, y, C, start=(alpha, E))):
                if state.violation < tol or count == most:
                    break
        alpha, E, n_steps = state.alpha, state.E, n_steps + count
        is_done = state.violation < tol or n_steps == limits.max_iter
        limits.report(count)
        tol = max(limits.tol, check_rounding(K, C, alpha, E, limits))
        if is_done:
            return state, n_steps

        # Once SMO has spent as much time as Newton's method would, that gets a turn.
        n_free = np.count_nonzero((alpha > 0) & (alpha < C))
        if n_steps - last_newton >= n_free**2 / 40:
            alpha, E = newton_steps(K, y, C, alpha, E)
            last_newton = n_steps


def check_rounding(
    K: np.ndarray, C: np.ndarray, alpha: np.ndarray, E: np.ndarray, limits: Limits
) -> float:
    """The rounding error in E, if we can put up with it. A smaller violation means nothing."""
    sums = 1e-15 * math.sqrt(np.square(alpha * K.diagonal()).sum())  # a float64 has 16 digits
    runs_away = not alpha.max() < 1e50  # with C = ∞, where the classes overlap
    if runs_away or not (sums <= limits.max_error and np.isfinite(E).all()):
        raise FloatingPointError
    return sums + 1e-15 * (1 + abs(E[(alpha > 0) & (alpha < C)]).sum())


def check_errors(E: np.ndarray, afresh: np.ndarray, limits: Limits) -> None:
    """SMO met the KKT conditions with errors E that it updated step by step. Are they still true?

    A row far beyond the margin, with a huge error, may be off by a millionth of that.
    """
    allowed = limits.max_error + 1e-6 * abs(E - np.median(E))
    if not (abs(afresh - E) <= allowed).all():
        raise FloatingPointError
