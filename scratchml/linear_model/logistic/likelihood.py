"""Logistic regression: maximum likelihood by Newton's method (Bishop 2006, sections 4.3.2-4.3.4).

A row x gets the score z = w·x, and the score becomes a probability p. The best w makes the labels y
likeliest, while L2 regularization keeps it small:

    minimise   F(w) = −C·Σᵢ log p(yᵢ | xᵢ)  +  ½‖w‖²

F is convex, so it has no local minima. Newton's method jumps to the minimum of its quadratic
approximation, and repeats. About ten steps are enough, each of O(n·m² + m³) for m weights.

The intercept is the weight of a column of ones in X. Two classes share one score, so w has one row
and y holds 0 or 1. With more, each class has a row of w, of z and of the one-hot y.
"""

import itertools
from collections.abc import Iterator

from scratchml.backend import Array, array_module
from scratchml.linear_model.newton.step import Objective, State, line_search, solve
from scratchml.numerics.activations import log_softmax, sigmoid, softmax, softplus


class LogisticObjective(Objective):
    """F and its derivatives, on the rows X with labels y. The scores z are w·Xᵀ: (classes, n).

    `Objective` holds X, y, C and l2. l2 is the strength of regularization: 1 for each column, but 0
    for the intercept's. `total` is a sum, and `start` gives w = 0 with its scores and state.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        self.is_softmax = len(self.y) > 1

    def probabilities(self, z: Array) -> Array:
        if not self.is_softmax:
            # p = 1 / (1 + e⁻ᶻ)
            return sigmoid(z)
        # pₖ = exp(zₖ) / Σⱼ exp(zⱼ)
        return softmax(z, axis=0)

    def loss(self, z: Array) -> Array:
        """The negative log-likelihood of each label, which is also called the cross-entropy."""
        if not self.is_softmax:
            # −y·log p − (1 − y)·log(1 − p), which is log(1 + e⁻ᶻ) for y = 1 and log(1 + eᶻ) for 0
            return softplus((1 - 2 * self.y) * z)
        # −Σₖ yₖ·log pₖ
        return -(self.y * log_softmax(z, axis=0)).sum(axis=0, keepdims=True)

    def value(self, w: Array, z: Array) -> Array:
        # F = C·Σᵢ lossᵢ + ½‖w‖²
        return self.total(self.C * self.loss(z)) + self.total(self.l2 * w * w) / 2

    def derivative(self, z: Array) -> Array:
        # ∂loss/∂z = p − y
        return self.probabilities(z) - self.y

    def gradient(self, w: Array, z: Array) -> Array:
        X, y, p = self.X, self.y, self.probabilities(z)

        # ∇F = C·Xᵀ(p − y) + w
        return (self.C * (p - y)) @ X + self.l2 * w

    def curvature(self, z: Array) -> Array:
        # ∂²loss/∂z² = p·(1 − p)
        p = self.probabilities(z)
        return p * (1 - p)

    def hessian(self, z: Array) -> Array:
        X, C, p = self.X, self.C, self.probabilities(z)
        xp, n_classes, d = array_module(X), len(z), X.shape[1]
        if not self.is_softmax:
            # H = C·Xᵀ·diag(p·(1 − p))·X + I
            return (X.T * (C * p * (1 - p))) @ X + self.l2 * xp.eye(d)

        # A softmax has a block for each pair of classes: Hⱼₖ = −C·Xᵀ·diag(pⱼ·pₖ)·X. The block Hₖₖ
        # has pₖ·(1 − pₖ) as above, and 1 − pₖ is the sum of the other classes' p.
        H = xp.zeros((n_classes, d, n_classes, d))
        for j, k in itertools.combinations(range(n_classes), 2):
            H[j, :, k] = H[k, :, j] = (X.T * (-C * p[j] * p[k])) @ X
        for k in range(n_classes):
            H[k, :, k] = -H[k].sum(axis=1) + self.l2 * xp.eye(d)
        return H.reshape(n_classes * d, n_classes * d)


def newton(F: LogisticObjective, w: Array | None = None) -> Iterator[State]:
    """Where Newton's method starts, and where it is after each step. The caller stops it.

    >>> import numpy as np
    >>> X, y = np.array([[-2.0, 1], [-1, 1], [1, 1], [2, 1]]), np.array([0, 1, 0, 1])
    >>> states = newton(LogisticObjective(X, y))
    >>> [round(next(states).objective, 4) for _ in range(3)]
    [2.7726, 2.6286, 2.6285]
    """
    w, z, state = F.start(w)
    while True:
        yield state
        gradient = F.gradient(w, z)

        # s = −H⁻¹·∇F
        step = -solve(F.hessian(z), gradient)

        # w ← w + t·s. The line search may make t shorter or longer than 1. Near the minimum t is 1,
        # and each step doubles the number of right digits.
        w, z, state = line_search(F, w, z, step, gradient)
