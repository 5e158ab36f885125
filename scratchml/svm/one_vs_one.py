"""Many classes from a machine that knows two: train one for each pair of classes.

The k·(k − 1)/2 pairs are in the order (0, 1), (0, 2), ..., (k − 2, k − 1), with y = +1 for the
first class of the two. A row takes part in k − 1 of them, so all the coefficients fit in one table
of shape (k − 1, rows), whose line o holds each row's β against the o-th of the other classes.

Pairs of large classes are solved one by one (working_set.py), and pairs of small classes in
batches (smo_lockstep.py). Prediction is in voting.py.
"""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from scratchml.numerics.kernels import Points
from scratchml.svm.dual import Dual, Settings, Solution, Solver
from scratchml.svm.smo_lockstep import solve_together
from scratchml.svm.working_set import solve_dual

SMALL_CLASS = 300  # rows
SHARED_ROWS = 2000  # the most that a batch may have in all: their kernel matrix takes 32 MB


class Solved(NamedTuple):
    """One pair or a batch of them, with the row and the label behind each coefficient."""

    pairs: Any
    rows: np.ndarray
    y: np.ndarray
    solution: Solution


@functools.lru_cache(maxsize=8)
def class_pairs(n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The first and the second class of each pair."""
    first, second = np.triu_indices(n_classes, 1)
    return first, second


def fit_pairs(
    codes: np.ndarray, costs: np.ndarray, solve: Solver, points: Points, settings: Settings
) -> Solution:
    """Train every pair's machine. The solution's `beta` is the (k − 1, rows) table."""
    n_classes = int(codes.max()) + 1

    # A pair's rows are listed last to first. SMO then breaks ties as scikit-learn does, and on an
    # easy problem takes the same steps and prints the same digits.
    members = [(codes == code).nonzero()[0][::-1] for code in range(n_classes)]
    if solve is solve_dual and max(map(len, members)) <= SMALL_CLASS:
        solved = _in_batches(points, members, costs, settings)
    else:
        solved = _one_by_one(solve, points, members, costs, settings)

    first, second = class_pairs(n_classes)
    table = np.zeros((n_classes - 1, len(codes) + 1))  # the spare column catches the padding
    intercept, gap, updates = np.zeros((3, len(first)))
    w = []
    for pairs, rows, y, solution in solved:
        opponents = np.where(y > 0, second[pairs, None] - 1, first[pairs, None])
        table[opponents, rows] = np.copysign(solution.beta, y)  # β = y·α, so a 0 prints as ±0
        _, intercept[pairs], gap[pairs], updates[pairs], _ = solution
        w.append(solution.w)
    if not np.isfinite(intercept).all():  # a class of zero weight loses everywhere: b = ±∞
        intercept = np.nan_to_num(intercept, posinf=1, neginf=-1)
    weights = None if solve is solve_dual else np.array(w)
    return Solution(table[:, :-1], intercept, gap, updates, weights)


def _one_by_one(
    solve: Solver, points: Points, members: list[np.ndarray], costs: np.ndarray, settings: Settings
) -> Iterator[Solved]:
    for pair, (first, second) in enumerate(zip(*class_pairs(len(members)))):
        rows = np.concatenate([members[second], members[first]])
        y = np.repeat([-1.0, 1.0], [len(members[second]), len(members[first])])
        dual = Dual.at_zero(y, y * costs[rows])
        yield Solved(pair, rows, y, solve(points.take(rows), dual, settings))


def _in_batches(
    points: Points, members: list[np.ndarray], costs: np.ndarray, settings: Settings
) -> Iterator[Solved]:
    """Classes are padded to one size with row −1, whose cost of 0 keeps its β at 0."""
    size = max(map(len, members))
    padded = np.full((len(members), size), -1)
    for code, rows in enumerate(members):
        padded[code, : len(rows)] = rows
    costs = np.append(costs, 0.0)

    first, second = class_pairs(len(members))
    for pairs, classes in _batches(len(members), SHARED_ROWS // size):
        sides = np.array([second[pairs], first[pairs]]).T  # (pairs, 2)
        rows = padded[sides].reshape(len(pairs), 2 * size)
        y = np.ones(rows.shape)
        y[:, :size] = -1.0
        shared, dual = points.take(padded[classes].ravel()), Dual.at_zero(y, y * costs[rows])
        solution = solve_together(shared, classes.searchsorted(sides), dual, settings)
        yield Solved(pairs, rows, y, solution)


def _batches(n_classes: int, most_classes: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Deal the pairs into batches that each involve few classes. Yields (pairs, classes).

    The classes are cut into groups, and every two groups make a batch. The pairs within a group
    go to its batch with a neighbouring group.
    """
    first, second = class_pairs(n_classes)
    if n_classes <= most_classes:
        yield np.arange(len(first)), np.arange(n_classes)
        return
    group = np.arange(n_classes) // (most_classes // 2)
    left = np.minimum(group[first], group[-1] - 1)
    right = np.maximum(group[second], left + 1)
    for a, b in zip(*class_pairs(group[-1] + 1)):
        yield np.flatnonzero((left == a) & (right == b)), np.flatnonzero(np.isin(group, (a, b)))
