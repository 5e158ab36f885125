"""The linear SVM (Cortes and Vapnik, 1995), by Newton's method (Keerthi and DeCoste, 2005).

A row x with the label y = ±1 gets the score z = w·x. Its *margin* y·z is positive on the right side
of the boundary. We ask for a margin of 1, which is a distance of 1/‖w‖, so a small w keeps the rows
far from the boundary. A row that falls short pays the *hinge loss*, or by default its square:

    minimise   F(w) = C·Σᵢ max(0, 1 − yᵢ·zᵢ)²  +  ½‖w‖²

Only those rows, the *support vectors*, have any say. If we knew them, F would be a quadratic, and
one linear solve would minimise it. So solve for the present ones, see which rows fall short now,
and repeat. That is Newton's method, and a step costs O(n·d² + d³).

The intercept is the weight of a constant column in X, and so is regularized too.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from scratchml.backend import Array, array_module
from scratchml.linear_model.newton.step import Objective, State, line_search, solve


def one_vs_rest(labels: Array, n_classes: int) -> Array:
    """The y of one SVM for each class: +1 for that class, and −1 for the rest. (classes, n)

    The class with the highest score is predicted. Two classes need only the second one's SVM.
    """
    xp = array_module(labels)
    classes = xp.arange(1 if n_classes == 2 else 0, n_classes)
    return xp.where(labels == classes[:, None], 1.0, -1.0)


def hinge(margin: Array) -> Array:
    # max(0, 1 − y·z)
    return array_module(margin).maximum(1 - margin, 0)


def epsilon_insensitive(error: Array, epsilon: float) -> Array:
    """The hinge of regression: errors inside a tube of radius ε cost nothing."""
    # max(0, |y − z| − ε)
    return array_module(error).maximum(abs(error) - epsilon, 0)


@dataclass
class SquaredHinge(Objective):
    """F and its derivatives, on the rows X with targets y. The scores z are w·Xᵀ: (1, n).

    `Objective` holds X, y, C and l2, the strength of L2 regularization for each column, which is 1.
    `total` is a sum, and `start` gives w = 0 with its scores and state.
    """

    epsilon: float | None = None  # a number for regression
    is_piecewise_quadratic = True

    def shortfall(self, z: Array) -> Array:
        """How far each score must move to cost nothing: its hinge loss, with a direction."""
        y = self.y
        if self.epsilon is None:
            return y * hinge(margin=y * z)
        return array_module(z).copysign(epsilon_insensitive(y - z, self.epsilon), y - z)

    def loss(self, z: Array) -> Array:
        return self.shortfall(z) ** 2

    def value(self, w: Array, z: Array) -> Array:
        # F = C·Σᵢ lossᵢ + ½‖w‖²
        return self.total(self.C * self.loss(z)) + self.total(self.l2 * w * w) / 2

    def derivative(self, z: Array) -> Array:
        # ∂loss/∂z = −2y·max(0, 1 − y·z)
        return -2 * self.shortfall(z)

    def gradient(self, w: Array, z: Array) -> Array:
        # ∇F = C·Xᵀ(∂loss/∂z) + w
        return (self.C * self.derivative(z)) @ self.X + self.l2 * w

    def curvature(self, z: Array) -> Array:
        # ∂²loss/∂z² = 2 for a support vector, and 0 for any other row
        return 2 * (self.shortfall(z) != 0).astype(z.dtype)

    def hessian(self, z: Array) -> Array:
        xp, h = array_module(z), (self.C * self.curvature(z))[0]
        support = xp.flatnonzero(h != 0)
        X = self.X[support]

        # H = C·Xᵀ·diag(∂²loss/∂z²)·X + I
        return (X.T * h[support]) @ X + self.l2 * xp.eye(X.shape[1])


def newton(F: SquaredHinge, w: Array | None = None) -> Iterator[State]:
    """Where Newton's method starts, and where it is after each step. The caller stops it.

    The loop is the same as logistic regression's. It is repeated so that this file can stand alone.

    >>> import numpy as np
    >>> states = newton(SquaredHinge(np.array([[-3.0], [-1], [1]]), np.array([-1, -1, 1]), C=10))
    >>> [next(states).w.round(3).item() for _ in range(3)]
    [0.0, 0.781, 0.976]
    """
    w, z, state = F.start(w)
    while True:
        yield state
        gradient = F.gradient(w, z)

        # s = −H⁻¹·∇F, which leads to the best w for the present support vectors
        step = -solve(F.hessian(z), gradient)

        # w ← w + t·s, where t allows for the rows that cross the margin on the way
        w, z, state = line_search(F, w, z, step, gradient)


# ---- The hinge that is not squared


@dataclass
class SmoothedHinge(SquaredHinge):
    """The hinge has a corner, where Newton's method needs curvature. So round it off (Chapelle,
    2007): square a shortfall up to `width`, and go on from there in a straight line.
    """

    width: float = 1.0
    alpha: Any = 0.0  # each row's Lagrange multiplier, over C and with the sign of its shortfall

    def shifted_shortfall(self, z: Array) -> Array:
        """With the right multipliers, this shift undoes what the rounding did to the minimum."""
        return self.shortfall(z - self.width * self.alpha)

    def loss(self, z: Array) -> Array:
        # Huber's function of the shortfall r, less a constant that keeps it below the true hinge
        r = self.shifted_shortfall(z)
        capped = r.clip(-self.width, self.width)
        return capped * (r - capped / 2) / self.width - self.width * self.alpha**2 / 2

    def derivative(self, z: Array) -> Array:
        return -(self.shifted_shortfall(z) / self.width).clip(-1, 1)

    def curvature(self, z: Array) -> Array:
        r = abs(self.shifted_shortfall(z))
        return ((r > 0) & (r < self.width)) / self.width

    def true_value(self, w: Array, z: Array) -> Array:
        # C·Σᵢ max(0, 1 − yᵢ·zᵢ) + ½‖w‖²
        return self.total(self.C * abs(self.shortfall(z))) + self.total(self.l2 * w * w) / 2


def method_of_multipliers(
    F: SmoothedHinge, minimise: Callable[[Any, Array], Iterator[State]], accuracy: float
) -> Iterator[State]:
    """Minimise the true hinge, by rounds of Newton's method (Nocedal and Wright, section 17.3).

    `minimise(F, w)` gives Newton's states until they converge.
    """
    w, z, _ = F.start()
    rounding = 1e-15 * float(F.true_value(w, z).sum())
    narrowest = 1e-14 * float(abs(F.y).mean())
    while True:
        for state in minimise(F, w):
            yield state
        w, z = state.w, state.w @ F.X.T

        # The smoothed loss is never above the true one, so the true minimum lies between these two
        # values. Their difference is the *duality gap*.
        upper, lower = float(F.true_value(w, z).sum()), float(F.value(w, z).sum())
        if upper - lower <= accuracy * upper + rounding:
            return

        # α ← −∂loss/∂z, for at the minimum w = C·Σᵢ αᵢ·xᵢ. And the corner gets sharper.
        F = replace(F, alpha=-F.derivative(z), width=F.width / 4)
        if F.width < narrowest:
            raise FloatingPointError("the duality gap does not close")
