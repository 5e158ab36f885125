"""The inner loop of stochastic gradient descent: one step for each row, in turn.

    z = w·x + b        u = −η · slope(z, y) · weight        w ← decay · w + u·x        b ← b + u

η is the learning rate, and decay = 1 − η·α is the L2 penalty. We hold w as scale · v, so that decay
changes one number, and a row with no slope changes no array.

Each score depends on the step before, so the loop cannot become one array operation, and it runs on
the host. What we can do is make fewer NumPy calls in it. `step_by_rows` is the general form, and
`step_by_blocks` takes the same steps with one call per update, for the L2 penalty alone.
Both cost O(features) per row. tests/reference/sgd.py has the loop with no tricks.
"""

from typing import NamedTuple

import numpy as np

from scratchml.linear_model.sgd_losses import Slope

BLOCK = 20  # rows; a longer block saves calls, but its Gram matrix costs BLOCK · features per row
SMALLEST_SCALE = 1e-9  # below this, `scale` is multiplied into v and starts again from 1


class Rows(NamedTuple):
    """Some rows, in the order of their steps, and what each step needs."""

    X: np.ndarray
    y: np.ndarray
    rate: np.ndarray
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


def step_by_rows(model: Model, rows: Rows, path: np.ndarray | None = None) -> Trace:
    """Take the steps one at a time. If given a `path`, write w and b into it after each."""
    scores, l2, l1, (squares, sizes) = [], 0.0, 0.0, model.norms
    steps = zip(rows.X, *(column.tolist() for column in rows[1:]))
    for i, (x, y, rate, weight, limit, decay, pull) in enumerate(steps):
        # Unlike `dot`, a running sum adds in one fixed order, and so rounds as scikit-learn does.
        z = np.add.accumulate(model.v * x).item(-1) * model.scale + model.b
        scores.append(z)
        l2, l1 = l2 + squares, l1 + sizes

        model.scale *= decay
        squares, sizes = squares * decay * decay, sizes * decay
        if model.scale < SMALLEST_SCALE:
            model.v, model.scale = model.v * model.scale, 1.0
        if u := -rate * model.slope(z, y) * weight:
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


def step_by_blocks(model: Model, rows: Rows) -> Trace:
    """Within a block, v is a mix of the block's rows and the v₀ that it began with:

        v = c₁x₁ + c₂x₂ + ... + v₀        so        v·xᵢ = (Gc)ᵢ

    where the Gram matrix G holds the dot products of all those vectors. An update sets one cᵢ and
    takes one small product. A row with no slope needs no NumPy call at all.
    """
    v, scale, b = model.v, model.scale, model.b
    slope, has_b = model.slope, float(model.fit_intercept)
    columns = rows.y, rows.rate * rows.weight, rows.limit, rows.decay
    scores, l2, steps = [], 0.0, zip(*(column.tolist() for column in columns))
    for start in range(0, len(rows.X), BLOCK):
        vectors = np.concatenate([rows.X[start : start + BLOCK], v[None]])
        G = vectors.dot(vectors.T)
        c, Gc = np.zeros(len(G)), G[-1].copy()
        c[-1] = 1
        length = G.item(-1)  # ‖v‖²
        # `Gc.data` reads the array as Python floats, each at the moment that the loop reaches it.
        for i, dot, (y, gain, limit, decay) in zip(range(len(G) - 1), Gc.data, steps):
            z = scale * dot + b
            scores.append(z)
            l2 += scale * scale * length
            scale *= decay
            u = -gain * slope(z, y)
            if u:
                if abs(u) > limit:
                    u = limit if u > 0 else -limit
                if scale < SMALLEST_SCALE:
                    c *= scale
                    dot, length, scale = dot * scale, length * scale * scale, 1.0
                c[i] = share = u / scale
                G.dot(c, Gc)
                length += share * (dot + Gc.item(i))
                b += u * has_b
        v = c.dot(vectors)
    model.v, model.scale, model.b = v, scale, b
    model.norms = scale * scale * float(v @ v), 0.0
    return Trace(scores, l2, 0.0)
