"""The inner loop of stochastic gradient descent: one step for each row, in turn.

    z = w·x + b        u = −gain · slope(z, y)        w ← decay · w + u·x        b ← b + u

The gain is the learning rate η times the row's weight, and decay = 1 − η·α is the L2 penalty.

Each score depends on the step before, so the loop cannot become one array operation, and it runs on
the host. What we can do is make fewer NumPy calls in it. `step_by_rows` is the general form;
`step_by_blocks` takes the same steps with one call per update, where there is no L1 or averaging.
Both cost O(features) per row. tests/reference/sgd.py has the loop with no tricks.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scratchml.linear_model.sgd_losses import Slope

BLOCK = 24  # rows; a longer block saves calls, but its Gram matrix costs BLOCK · features per row


class Rows(NamedTuple):
    """Some rows, in the order of their steps, and what each step needs."""

    X: np.ndarray
    y: np.ndarray
    gain: np.ndarray
    limit: np.ndarray  # the largest |u| allowed
    decay: np.ndarray
    l1_pull: np.ndarray  # η·α for the L1 penalty

    def each_step(self) -> Iterator[tuple[float, float, float, float]]:
        return zip(self.y.tolist(), self.gain.tolist(), self.limit.tolist(), self.decay.tolist())


class Trace(NamedTuple):
    """What the steps saw, each just before it moved: enough to add up the objective."""

    scores: list[float]
    l2: float  # Σ ‖w‖²
    l1: float  # Σ ‖w‖₁


@dataclass
class Walker:
    """A linear model on its way down."""

    w: np.ndarray
    b: float
    slope: Slope
    fit_intercept: bool

    def __post_init__(self) -> None:
        self.unpulled = self.w.copy()  # w as it would be, had the L1 penalty never pulled
        self.total_pull = 0.0
        self.sizes = float(self.w @ self.w), float(np.abs(self.w).sum())


def step_by_blocks(model: Walker, rows: Rows) -> Trace:
    """Within a block, w is a mix of the block's rows and the weights v that it began with:

        w = scale · (c₁x₁ + c₂x₂ + ... + v)        so        w·xᵢ = scale · (Gc)ᵢ

    where G holds the dot products of all those vectors. An update sets one cᵢ and takes one small
    product, and decay only changes `scale`. A row with no slope needs no NumPy call at all.
    """
    v, scale, b, slope, has_b = model.w, 1.0, model.b, model.slope, float(model.fit_intercept)
    scores, l2, steps = [], 0.0, rows.each_step()
    for start in range(0, len(rows.X), BLOCK):
        vectors = np.concatenate([rows.X[start : start + BLOCK], v[None]])
        G = vectors.dot(vectors.T)
        c, Gc = np.zeros(len(G)), G[-1].copy()
        c[-1] = 1
        length = G.item(-1)  # ‖w‖² / scale²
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
                if scale < 1e-9:  # too small to divide by: move it into c
                    c *= scale
                    dot, length, scale = dot * scale, length * scale * scale, 1.0
                c[i] = share = u / scale
                G.dot(c, Gc)
                length += share * (dot + Gc.item(i))
                b += u * has_b
        v = c.dot(vectors)
    model.w, model.b = scale * v, b
    return Trace(scores, l2, 0.0)


def step_by_rows(model: Walker, rows: Rows, path: np.ndarray) -> Trace:
    """Take the steps one at a time, and write w and b after each into a row of `path`.

    Pulling each weight toward 0 by η·α per step would leave none at exactly 0, as the next row
    knocks it off again. So the pulls are added up, and the total is taken from the weight as it
    would be without them, stopping at 0 (the cumulative penalty of Tsuruoka, Tsujii and Ananiadou).
    """
    w, b, unpulled, (squares, sizes) = model.w, model.b, model.unpulled, model.sizes
    scores, l2, l1 = [], 0.0, 0.0
    for x, after, pull, step in zip(rows.X, path, rows.l1_pull.tolist(), rows.each_step()):
        y, gain, limit, decay = step
        z = float(x.dot(w)) + b
        scores.append(z)
        l2, l1 = l2 + squares, l1 + sizes
        u = max(-limit, min(limit, -gain * model.slope(z, y)))

        moved = w if decay == 1 else decay * w
        squares, sizes = squares * decay * decay, sizes * decay
        if u:
            moved = moved + u * x
            squares, sizes = float(moved.dot(moved)), float(moved.dot(np.sign(moved)))
            b += u * model.fit_intercept
        if pull:
            model.total_pull += pull
            if moved is not w:
                unpulled += moved - w
            moved = unpulled - np.minimum(np.maximum(unpulled, -model.total_pull), model.total_pull)
        after[:-1], after[-1], w = moved, b, moved
    model.w, model.b, model.sizes = w, b, (squares, sizes)
    return Trace(scores, l2, l1)
