"""Running margin.py to its minimum, even when the margin is nearly hard.

Large features act as a large C: multiplying X by 255 is multiplying C by 65,025. If a plane can
separate the classes, the margin is then a wall. A step ignores the rows outside it, hits the first
of them at once, and so finds the support vectors one by one. With a small C many rows cross in one
step. So a hard margin is approached by way of softer ones, which is called *continuation*.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

from scratchml.backend import Array, array_module
from scratchml.linear_model.newton.solver import Solver
from scratchml.linear_model.newton.step import State
from scratchml.svm.linear.margin import SmoothedHinge, SquaredHinge, method_of_multipliers

PATIENCE = 15  # steps, before we start again with a softer margin
HARD = 1e8  # once C is this many times F, raising it changes only the eighth digit of w


def train(F: SquaredHinge, solver: Solver, is_squared: bool) -> Iterator[State]:
    """The states on the way to the minimum of the squared loss, or of the loss as it is.

    If some w fits every row, and C is huge, the regularization is lost in rounding. Any such w
    would then pass for the best, so we solve again a problem that has the same answer.
    """
    minimise = minimise_squared if is_squared else minimise_unsquared
    while True:
        for state in minimise(F, solver):
            yield state
        if state.objective > hard_below(F):
            return
        if F.epsilon is not None:  # where no row leaves the tube, squaring changes nothing
            yield from minimise_unsquared(F, solver) if is_squared and F.epsilon else ()
            return
        regularization = float((F.l2 * state.w**2 / 2 + solver.l1 * abs(state.w)).sum())
        if not 0 < regularization <= hard_below(F):
            return
        F = replace(F, C=F.C * (regularization / hard_below(F) / 10))


def hard_below(F: SquaredHinge) -> float:
    """An F so low that no row can fall short by more than a trace of the margin, or of the tube."""
    width = 1.0 if F.epsilon is None else F.epsilon
    least_C = array_module(F.C).where(F.C > 0, F.C, F.C.max()).min()  # a class may weigh nothing
    return float(least_C) * width**2 / HARD


def minimise_squared(F: SquaredHinge, solver: Solver) -> Iterator[State]:
    floor = hard_below(F) or math.inf
    states = solver.minimise(F, floor=floor)
    yield from itertools.islice(states, PATIENCE)
    if solver.l1 or not solver.table.is_large or hardness(F, solver) < 1000:
        yield from states
    elif next(states, None) is not None:
        w = None
        for stage in range(int(math.log10(hardness(F, solver))), 0, -1):
            for state in solver.minimise(replace(F, C=F.C / 10**stage), w, accuracy=0.5):
                yield state
            w = state.w
        yield from solver.minimise(F, w, floor=floor)


def minimise_unsquared(F: SquaredHinge, solver: Solver) -> Iterator[State]:
    # At first the rounded corner spans every shortfall, and the margin is soft.
    sizes = abs(F.y)
    width = max(2 * float(sizes.max()), hardness(F, solver) / 100) or 1.0
    smoothed = SmoothedHinge(F.X, F.y, F.C, F.l2, F.epsilon, width)

    # The gap is measured against F, which one outlier in y can inflate.
    typical = float(array_module(sizes).median(sizes)) / (float(sizes.mean()) or 1)
    accuracy = min(10 * solver.tol**2, 1e-3) * min(typical, 1)

    def minimise(F: SmoothedHinge, w: Array) -> Iterator[State]:
        return solver.minimise(F, w, accuracy / 100 if solver.is_rough else 1e-16)

    return method_of_multipliers(smoothed, minimise, accuracy)


def hardness(F: SquaredHinge, solver: Solver) -> float:
    """C in the units of a typical column. The margin is soft at about 1."""
    squares = array_module(F.X).sort(solver.table.mean_squares)
    return 100 * float(F.C.mean() * squares[(len(squares) - 1) // 2])
