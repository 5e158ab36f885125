"""RMSprop: divide each gradient by its recent size, so that steep and flat weights move alike.

v ← α·v + (1 − α)·g²        p ← p − lr · g / (√v + ε)
"""

from collections.abc import Iterable
from typing import Any

from scratchml.autograd import Tensor
from scratchml.backend import Array, array_module
from scratchml.optim.optimizer import Optimizer
from scratchml.validation.parameters import NON_NEGATIVE, one_of


class RMSprop(Optimizer):
    _rules = dict.fromkeys(["lr", "alpha", "eps", "weight_decay", "momentum"], NON_NEGATIVE) | {
        "centered": one_of(False)
    }

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 0.01,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
    ) -> None:
        options = {"lr": lr, "alpha": alpha, "eps": eps, "weight_decay": weight_decay}
        super().__init__(params, options | {"momentum": momentum, "centered": centered})

    def _update(self, parameter: Tensor, grad: Array, options: dict[str, Any]) -> None:
        P, alpha = parameter.array, float(options["alpha"])
        if options["weight_decay"]:
            grad = grad + float(options["weight_decay"]) * P
        names = ["square_avg", "momentum_buffer"] if options["momentum"] else ["square_avg"]
        _, (v, *velocities) = self._averages(parameter, *names)
        v *= alpha
        v += (1 - alpha) * grad * grad
        direction = grad / (array_module(v).sqrt(v) + float(options["eps"]))
        for velocity in velocities:
            velocity *= float(options["momentum"])
            velocity += direction
            direction = velocity
        P -= float(options["lr"]) * direction
