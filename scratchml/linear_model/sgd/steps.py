"""The inner loop of stochastic gradient descent: one step for each row, in turn.

    z = w·x + b        u = −η · slope(z, y) · weight        w ← decay · w + u·x        b ← b + u

η is the learning rate, and decay = 1 − η·α is the L2 penalty. We hold w as scale · v, so that decay
changes one number, and a row with no slope changes no array.

Each score depends on the step before, so the loop cannot become one array operation, and it runs on
the host, in O(features) per row. tests/reference/sgd.py has it with no tricks, and blocks.py takes
the same steps with fewer NumPy calls.
"""

from typing import NamedTuple

import numpy as np

from scratchml.linear_model.sgd.losses import Slope

SMALLEST_SCALE = 1e-9  # below this, `scale` is multiplied into v and starts again from 1


class Plan(NamedTuple):
    """Some rows, in the order of their steps, and what each step needs."""

    X: np.ndarray
    y: np.ndarray
    rate: np.ndarray  # η
    weight: np.ndarray
    limit: np.ndarray  # the largest |u| allowed
    decay: np.ndarray
    pull: np.ndarray  # η·α for the L1 penalty


class Trace(NamedTuple):
    """What the steps saw, each just before it moved: enough to add up the objective."""

    scores: list[float]
    l2: float  # Σ ‖w‖²
    l1: float  # Σ ‖w‖₁


class Model:
    """A linear model in training. Its weights are w = scale · v."""

    def __init__(self, w: np.ndarray, b: float, slope: Slope, fit_intercept: bool) -> None:
        self.v, self.scale, self.b = w.copy(), 1.0, b
        self.slope, self.fit_intercept = slope, fit_intercept
        self.norms = float(w @ w), float(np.abs(w).sum())  # ‖w‖², ‖w‖₁
        self.owed, self.paid = 0.0, np.zeros(len(w))  # the L1 pull so far, and its effect on w

    def pull_toward_zero(self, pull: float) -> None:
        """The L1 penalty, in the cumulative form of Tsuruoka, Tsujii and Ananiadou (2009).

        A pull of η·α per step would leave no weight at exactly 0, as each row knocks it off again.
        So a weight that stops at 0 still owes the rest of the pull, and pays it when it next moves.
        """
        self.owed += pull
        low, high = (self.paid - self.owed) / self.scale, (self.paid + self.owed) / self.scale
        pulled = self.v - np.minimum(np.maximum(self.v, low), high)
        self.paid += self.scale * (pulled - self.v)
        self.v = pulled


def step_by_rows(model: Model, plan: Plan, path: np.ndarray | None = None) -> Trace:
    """Take the steps one at a time. If given a `path`, write w and b into it after each."""
    scores, l2, l1 = [], 0.0, 0.0
    squares, sizes = model.norms  # these, l2 and l1 only serve the objective, and steer no step
    steps = zip(plan.X, *(column.tolist() for column in plan[1:]))
    for i, (x, y, rate, weight, limit, decay, pull) in enumerate(steps):
        # Unlike `dot`, a running sum adds in one fixed order, and so rounds as scikit-learn does.
        z = np.add.accumulate(model.v * x).item(-1) * model.scale + model.b
        u = -rate * model.slope(z, y) * weight
        scores.append(z)
        l2, l1 = l2 + squares, l1 + sizes

        model.scale *= decay
        squares, sizes = squares * decay * decay, sizes * decay
        if model.scale < SMALLEST_SCALE:
            model.v, model.scale = model.v * model.scale, 1.0
        if u:
            u = max(-limit, min(limit, u))
            model.v += x * (u / model.scale)
            model.b += u * model.fit_intercept
            squares = float(model.v.dot(model.v)) * model.scale * model.scale
            sizes = float(model.v.dot(np.sign(model.v))) * model.scale if pull else 0.0
        if pull:
            model.pull_toward_zero(pull)
        if path is not None:
            path[i, :-1], path[i, -1] = model.scale * model.v, model.b
    model.norms = squares, sizes
    return Trace(scores, l2, l1)
