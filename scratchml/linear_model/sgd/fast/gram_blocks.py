"""SGD in the dual form, a few rows at a time, for the L2 penalty alone.

Every step adds a multiple of its row to v. So within a block of rows, v is a mix of those rows and
of the v₀ that it began with:

    v = c₁x₁ + c₂x₂ + ... + v₀        so        v·xᵢ = (Gc)ᵢ

where the Gram matrix G holds the dot products of all those vectors. A step sets one cᵢ and takes
one small product. A row whose gradient is 0 needs no NumPy call at all.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from scratchml.linear_model.sgd.losses import Loss
from scratchml.linear_model.sgd.steps import Model

BLOCK = 20  # rows; a longer block saves calls, but its Gram matrix costs BLOCK · features per row


def suits_blocks(X: np.ndarray, rates: np.ndarray, options: Any) -> bool:
    """Blocks round differently. On a curved loss, steps that overshoot would magnify that."""
    if options.loss in ("hinge", "perceptron", "epsilon_insensitive"):
        return True
    curvature = {"log_loss": 0.25, "squared_error": 1, "huber": 1}.get(options.loss, 2)
    return curvature * (rates * (np.vecdot(X, X) + 1)).max() <= 2


def sgd_in_blocks(
    model: Model, loss: Loss, X: np.ndarray, y: np.ndarray, eta: np.ndarray, weights: np.ndarray
) -> Iterator[float]:
    """Take the steps of `sgd`, and yield the sum of their objectives."""
    v, scale, b, has_b = model.v, model.scale, float(model.b), float(model.fit_intercept)
    steps = zip(y.tolist(), (eta * weights).tolist(), np.maximum(1 - eta * model.l2, 0).tolist())
    losses = squares = 0.0
    for start in range(0, len(X), BLOCK):
        vectors = np.concatenate([X[start : start + BLOCK], v[None]])
        G = vectors.dot(vectors.T)
        c, Gc, length = np.zeros(len(G)), G[-1].copy(), G.item(-1)  # the length is ‖v‖²
        c[-1] = 1
        # `Gc.data` reads the array as Python floats, each at the moment that the loop reaches it.
        for i, dot, (target, rate, factor) in zip(range(len(G) - 1), Gc.data, steps):
            value, g = loss(scale * dot + b, target)
            losses, squares = losses + value, squares + scale * scale * length
            scale *= factor
            if scale < 1e-9:
                c *= scale
                Gc *= scale
                dot, length, scale = dot * scale, length * scale * scale, 1.0
            if g:
                c[i] = c_i = -rate * g / scale
                G.dot(c, Gc)
                length += c_i * (dot + Gc.item(i))
                b -= rate * g * has_b
        v = c.dot(vectors)
    model.v, model.scale, model.b, model.squares = v, scale, b, v @ v
    yield losses + model.l2 / 2 * squares
