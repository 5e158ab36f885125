"""AdaBoost (Freund and Schapire, 1997): each model attends to the rows that the last got wrong.

1. Fit a weak model to the rows, under weights w.
2. Give it a say α, which is larger if its weighted error is smaller.
3. Raise the weights of the rows that it got wrong, and go round again.

The members may be any models, so their input and the weights stay on the host.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

EPSILON = float(np.finfo(float).eps)


class Round(NamedTuple):
    model: Any
    error: float
    alpha: float
    w: np.ndarray  # the weights that the model was fitted under


def samme(
    X: Any, y: np.ndarray, new_model: Callable[[], Any], learning_rate: float = 1, w: Any = None
) -> Iterator[Round]:
    """AdaBoost for K classes: SAMME (Zhu, Zou, Rosset and Hastie, 2009).

    >>> from scratchml.tree import DecisionTreeClassifier
    >>> X, y = np.array([[1], [2], [3], [4]]), np.array([0, 0, 1, 0])
    >>> rounds = samme(X, y, lambda: DecisionTreeClassifier(max_depth=1))
    >>> next(rounds).error, next(rounds).w.round(2).tolist()
    (0.25, [0.17, 0.17, 0.5, 0.17])
    """
    K, w = len(set(y.tolist())), np.ones(len(y)) if w is None else w
    while True:
        w = normalized(w)
        model = new_model().fit(X, y, sample_weight=w)
        wrong = model.predict(X) != y

        # err = Σᵢ wᵢ·[h(xᵢ) ≠ yᵢ]
        error = float(w @ wrong)
        if error == 0:  # nothing is left to learn
            yield Round(model, 0.0, 1.0, w)
            return
        if error >= 1 - 1 / K:  # no better than guessing
            return

        # α = η·(ln((1 − err) / err) + ln(K − 1))
        alpha = learning_rate * (math.log((1 - error) / error) + math.log(K - 1))
        yield Round(model, error, alpha, w)

        # wᵢ ← wᵢ·exp(α·[h(xᵢ) ≠ yᵢ]). Shrinking the others does the same, and cannot overflow.
        w = np.where(wrong, w, w * max(math.exp(-alpha), 1e-200))


def vote(predictions: np.ndarray, alpha: float, classes: np.ndarray) -> np.ndarray:
    """One model's part in the scores: α for its class, and −α shared among the others."""
    return np.where(predictions[:, None] == classes, alpha, -alpha / max(len(classes) - 1, 1))


LOSSES = {"linear": lambda e: e, "square": lambda e: e * e, "exponential": lambda e: 1 - np.exp(-e)}


def adaboost_r2(
    X: Any,
    y: np.ndarray,
    new_model: Callable[[], Any],
    learning_rate: float = 1,
    w: Any = None,
    loss: str = "linear",
    rng: Any = np.random,
) -> Iterator[Round]:
    """AdaBoost for numbers: AdaBoost.R2 (Drucker, 1997). The weights are chances of being drawn."""
    w, is_first = np.ones(len(y)) if w is None else w, True
    while True:
        w, model = normalized(w), new_model()
        rows = rng.choice(len(y), len(y), p=w)
        model.fit(X[rows], y[rows])

        # Lᵢ = loss(|h(xᵢ) − yᵢ| / the largest such error), from 0 to 1;  err = Σᵢ wᵢ·Lᵢ
        errors = abs(model.predict(X) - y) * (w > 0)
        L = LOSSES[loss](errors / (errors.max() or 1))
        error = float(w @ L)
        if not 0 < error < 0.5:  # perfect, or too poor to keep unless there is no other
            if error == 0 or is_first:
                yield Round(model, error, 1.0, w)
            return

        # β = err / (1 − err),  α = η·ln(1/β),  wᵢ ← wᵢ·β^(η·(1 − Lᵢ))
        alpha = learning_rate * math.log((1 - error) / error)
        yield Round(model, error, alpha, w)
        w, is_first = w * np.maximum(np.exp(-alpha * (1 - L)), 1e-200), False


def weighted_median(predictions: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """For each row of predictions (rows, models), the model at which half of all α is reached."""
    order = predictions.argsort(axis=1, kind="stable")
    reached = alphas[order].cumsum(axis=1)
    return order[np.arange(len(order)), (reached >= reached[:, -1:] / 2).argmax(axis=1)]


def normalized(w: np.ndarray) -> np.ndarray:
    """Weights that add up to 1. None that was positive may fade away to 0."""
    return np.maximum(w / w.sum(), EPSILON) * (w > 0)
