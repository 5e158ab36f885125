"""Stochastic gradient descent: p ← p − lr·g.

With momentum μ the step follows a running sum of gradients, v ← μ·v + g, which builds up speed
along a valley and cancels the zigzag across it. Nesterov's form looks one step ahead: g + μ·v.
"""

from collections.abc import Iterable
from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.engine import wrap
from scratchml.backend import Array
from scratchml.optim.optimizer import Optimizer
from scratchml.validation.parameters import NON_NEGATIVE


class SGD(Optimizer):
    """
    >>> w = Tensor([1]).requires_grad_()
    >>> (w * w).sum().backward()
    >>> SGD([w], lr=0.1).step()
    >>> w
    tensor([0.8000], requires_grad=True)
    """

    _rules = dict.fromkeys(["lr", "momentum", "weight_decay"], NON_NEGATIVE)

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        foreach: bool | None = None,
        fused: bool | None = None,
    ) -> None:
        if nesterov and (momentum <= 0 or dampening):
            raise ValueError("Nesterov momentum needs momentum > 0 and dampening = 0.")
        options = {"lr": lr, "momentum": momentum, "dampening": dampening}
        super().__init__(params, options | {"weight_decay": weight_decay, "nesterov": nesterov})

    def _update(self, parameter: Tensor, grad: Array, options: dict[str, Any]) -> None:
        P, momentum = parameter.array, float(options["momentum"])
        if options["weight_decay"]:
            grad = grad + float(options["weight_decay"]) * P
        if momentum:
            state = self.state[parameter]
            if state.get("momentum_buffer") is None:
                state["momentum_buffer"] = wrap(grad.copy())
                velocity = state["momentum_buffer"].array
            else:
                velocity = state["momentum_buffer"].array
                velocity *= momentum
                velocity += (1 - options["dampening"]) * grad if options["dampening"] else grad
            grad = grad + momentum * velocity if options["nesterov"] else velocity
        P -= float(options["lr"]) * grad
