"""Stochastic gradient descent (Robbins and Monro, 1951; Bottou, 2012): one step for each row.

    minimize  mean loss(w·x + b, y) + l2·‖w‖²/2 + l1·‖w‖₁

One row's gradient is a noisy but cheap guess at the gradient of that mean. A step costs
O(features), and depends on the one before, so this loop runs on the host on any back end.

One-vs-rest classes can step together. Then w and x have a column for each, and b, y and z an entry.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from scratchml.linear_model.sgd.losses import Loss


def sgd(model: "Model", loss: Loss, rows: Iterable[tuple[Any, Any, float, Any]]) -> Iterator[Any]:
    """Step `model` on each (x, y, learning rate η, row weight), and yield the objective it met.

    >>> from scratchml.linear_model.sgd.losses import squared_error
    >>> model, row = Model(np.zeros(1), b=0.0), (np.array([1.0]), 4.0, 0.25, 1.0)
    >>> [(objective, model.w.item()) for objective in sgd(model, squared_error, [row] * 3)]
    [(8.0, 1.0), (2.0, 1.5), (0.5, 1.75)]
    """
    for x, y, eta, weight in rows:
        # z = w·x + b
        z = model.dot(x) + model.b

        # g = ∂loss/∂z, so the gradient is g·x for w, and g for b
        value, g = loss(z, y)
        objective = value + model.penalty()
        step = -eta * g * weight

        # w ← (1 − η·l2)·w − η·g·x
        model.multiply(1 - eta * model.l2)
        model.add(step, x)

        # b ← b − η·g
        if model.fit_intercept:
            model.b = model.b + step
        if model.l1:
            model.soft_threshold(eta * model.l1)
        yield objective


class Model:
    """w and b in training. We hold w as scale · v, so that shrinking it changes only one number."""

    def __init__(
        self, w: np.ndarray, b: Any, l2: float = 0, l1: float = 0, fit_intercept: bool = True
    ) -> None:
        self.v, self.scale, self.b = w, 1.0, b if w.ndim == 2 else float(b)
        self.l2, self.l1, self.fit_intercept = l2, l1, fit_intercept
        self.owed, self.paid = 0.0, np.zeros(w.shape)  # see `soft_threshold`
        self.squares, self.sizes = self.norms()

    @property
    def w(self) -> np.ndarray:
        return self.scale * self.v

    @property
    def theta(self) -> np.ndarray:
        return np.concatenate([self.w, [self.b]])

    def dot(self, x: np.ndarray) -> Any:
        # Long steps magnify rounding errors. To get scikit-learn's model we add in its order.
        sums = np.add.accumulate(self.v * x)
        return self.scale * (sums.item(-1) if x.ndim == 1 else sums[-1])

    def multiply(self, factor: float) -> None:
        self.scale *= max(factor, 0)
        if self.scale < 1e-9:
            self.v, self.scale = self.w, 1.0
            self.squares, self.sizes = self.norms()

    def add(self, step: Any, x: np.ndarray) -> None:
        if x.ndim == 1 and not step:
            return
        self.v = self.v + x * (step / self.scale)
        norms = self.norms()
        if x.ndim == 2 and self.l1:  # as scikit-learn does, measure only the classes that moved
            norms = np.where(step, norms, (self.squares, self.sizes))
        self.squares, self.sizes = norms

    def soft_threshold(self, amount: float) -> None:
        """The L1 penalty, in the cumulative form of Tsuruoka, Tsujii and Ananiadou (2009).

        Moving each weight towards 0 by η·l1 would leave none at exactly 0, as each row knocks it
        off again. So a weight that stops at 0 owes the rest, and pays it when it next moves.
        """
        self.owed += amount
        low, high = (self.paid - self.owed) / self.scale, (self.paid + self.owed) / self.scale
        shrunk = self.v - np.minimum(np.maximum(self.v, low), high)
        self.v, self.paid = shrunk, self.paid + self.scale * (shrunk - self.v)

    def norms(self) -> Any:
        """‖v‖² and ‖v‖₁. They serve only `penalty`, which steers no step."""
        v = self.v
        squares = float(v.dot(v)) if v.ndim == 1 else np.vecdot(v.T, v.T)
        return squares, abs(v).sum(axis=0) if self.l1 else 0.0

    def penalty(self) -> Any:
        return self.l2 / 2 * self.scale**2 * self.squares + self.l1 * self.scale * self.sizes
