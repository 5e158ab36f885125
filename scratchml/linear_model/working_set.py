"""Least squares with an L1 penalty, on a table of any width.

    minimise  ½ ‖Aw − y‖² + λ₁‖w‖₁ + ½ λ₂‖w‖²          A: the centred, weighted rows

Multiplied out, this is the problem of numerics/coordinate_descent.py with H = AᵀA + λ₂I and
c = Aᵀy. For a narrow table we form H once, in O(n·d²), and never look at the rows again.

For a wide table H is too large, and most of it belongs to weights that end up zero. So we solve
on a small working set of columns, then ask all the others, with one product Aᵀ(y − Aw), whether
they would move. The keenest join, and when none would, the answer holds for the whole table.
A round costs O(n·d + n·k²) for k columns, and the table is copied once.
"""

from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.numerics.coordinate_descent import (
    L1Solution,
    excess_pull,
    minimise_l1_quadratic,
    strongest_outsiders,
)
from scratchml.numerics.gram import centred_copy, centred_gram, weigh_rows
from scratchml.validation import require_memory

NARROW = 200  # up to this many columns, the whole of H costs less than a copy of the table


class Penalty(NamedTuple):
    l1: float
    l2: float
    positive: bool


class SparseFit(NamedTuple):
    coef: np.ndarray  # (d, outputs)
    mean: np.ndarray  # (d,)
    n_iter: list[int]
    gap: np.ndarray  # (outputs,): the objective is at most this far above its minimum
    converged: bool


def solve_elastic_net(
    X: Array,
    Y: Array,
    weights: Array | None,
    penalty: Penalty,
    centre: bool,
    start: np.ndarray | None = None,
    max_iter: int = 1000,
) -> SparseFit:
    """The best w for each column of Y, which must be centred already if X is to be."""
    starts = np.zeros((Y.shape[1], X.shape[1])) if start is None else start
    targets = weigh_rows(Y.copy(), weights)
    if X.shape[1] <= NARROW:
        mean, gram, cross = map(to_host, centred_gram(X, weights, Y, centre))
        fits = [_solve_on_gram(gram, c, penalty, w, max_iter) for c, w in zip(cross.T, starts)]
    else:
        mean, A = centred_copy(X, weights, centre)
        weigh_rows(A, weights)
        fits = [_solve_on_table(A, y, penalty, w, max_iter) for y, w in zip(targets.T, starts)]

    squares = to_host(array_module(X).einsum("ij,ij->j", targets, targets))
    gaps = [_duality_gap(fit, total, penalty) for fit, total in zip(fits, squares)]
    coefs, n_iter, converged = zip(*(fit.solution for fit in fits))
    return SparseFit(np.array(coefs).T, to_host(mean), list(n_iter), np.array(gaps), all(converged))


class _Fit(NamedTuple):
    solution: L1Solution
    pull: np.ndarray  # c − Hw
    explained: float  # cᵀw


def _solve_on_gram(
    gram: np.ndarray, c: np.ndarray, penalty: Penalty, start: np.ndarray, max_iter: int
) -> _Fit:
    H = gram + penalty.l2 * np.eye(len(c))
    solution = minimise_l1_quadratic(H, c, penalty.l1, start, penalty.positive, max_iter)
    return _Fit(solution, c - H @ solution.w, c @ solution.w)


def _solve_on_table(A: Array, y: Array, penalty: Penalty, w: np.ndarray, max_iter: int) -> _Fit:
    xp = array_module(A)
    c = to_host(y @ A)
    w, pull, n_iter, converged = w.copy(), c, 0, True
    working = np.flatnonzero(w)
    while True:
        if len(working):
            require_memory(32 * len(working) ** 2, "The chosen columns", "Raise alpha or l1_ratio.")
            columns = A.take(move(working, xp), axis=1)
            gram = to_host(columns.T @ columns)
            fit = _solve_on_gram(gram, c[working], penalty, w[working], max_iter - n_iter)
            w[working], rounds, converged = fit.solution
            n_iter += rounds
            pull = to_host((y - columns @ move(w[working], xp)) @ A) - penalty.l2 * w
        excess = excess_pull(w, pull, penalty.l1, penalty.positive)
        excess[working] = 0
        joining = strongest_outsiders(w, excess - 1e-12 * np.abs(c), at_least=NARROW // 2)
        if not converged or not len(joining) or (len(working) and rounds == 0 and n_iter):
            return _Fit(L1Solution(w, n_iter, converged), pull, c @ w)
        working = np.union1d(np.flatnonzero(w), joining)


def _duality_gap(fit: _Fit, y_squared: float, penalty: Penalty) -> float:
    """A bound on how much lower the objective could go. It is zero at the minimum.

    Any residual whose pull is nowhere above λ₁ proves a lower bound on the objective. We shrink
    our own residual until it qualifies, and subtract its bound from our objective.
    """
    w, pull = fit.solution.w, fit.pull
    strongest = (pull if penalty.positive else np.abs(pull)).max()
    shrink = penalty.l1 / strongest if strongest > penalty.l1 > 0 else 1.0
    residual_squared = y_squared - fit.explained - w @ pull
    gap = (
        residual_squared * (1 - shrink) ** 2 / 2 + penalty.l1 * np.abs(w).sum() - shrink * w @ pull
    )
    return max(gap, 0.0)
