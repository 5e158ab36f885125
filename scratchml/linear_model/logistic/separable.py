"""The objective of likelihood.py, for classes that a plane separates with near certainty.

Large features act as a large C. On separable classes each label's probability then comes so near to
1 that 1 − p rounds to zero. Yet it is these tiny errors that balance the regularization, and so
decide w. Here they are computed with no subtraction, as the probability of the other classes.
"""

from scratchml.backend import Array, array_module
from scratchml.linear_model.logistic.likelihood import LogisticObjective
from scratchml.numerics.activations import sigmoid

CERTAIN = 1e-10  # where F is below this share of F(0), the plain p − y has lost 10 of its 16 digits


class SeparableObjective(LogisticObjective):
    resolution = 0.0

    def loss(self, z: Array) -> Array:
        if not self.is_softmax:
            return super().loss(z)
        # −log p = −log(1 − q), where q is the probability of the other classes
        xp, q = array_module(z), ((1 - self.y) * self.probabilities(z)).sum(axis=0)
        return xp.where(q < 0.5, -xp.log1p(-q), super().loss(z))

    def derivative(self, z: Array) -> Array:
        # p − y is p for the other classes, and −q for the row's own
        if not self.is_softmax:
            return (1 - self.y) * sigmoid(z) - self.y * sigmoid(-z)
        others = (1 - self.y) * self.probabilities(z)
        return others - self.y * others.sum(axis=0)

    def gradient(self, w: Array, z: Array) -> Array:
        return (self.C * self.derivative(z)) @ self.X + self.l2 * w

    def curvature(self, z: Array) -> Array:
        # p·(1 − p) is the same for p as for 1 − p
        errors = abs(self.derivative(z))
        return errors * (1 - errors)

    def hessian(self, z: Array) -> Array:
        """A softmax's H has no 1 − p in it. With two classes, z and −z give the same H."""
        return super().hessian(z if self.is_softmax else -abs(z))
