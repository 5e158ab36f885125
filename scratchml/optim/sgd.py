"""Stochastic gradient descent: p ← p − lr·g.

With momentum μ the step follows a running sum of gradients, v ← μ·v + g, which builds up speed
along a valley and cancels the zigzag across it. Nesterov's form looks one step ahead: g + μ·v.
"""

from collections.abc import Iterable
from typing import Any

from scratchml.autograd.engine import wrap
from scratchml.backend import Array
from scratchml.optim.optimizer import Optimizer, Options, State, with_weight_decay


def sgd_update(p: Array, g: Array, state: State, options: Options) -> None:
    lr, mu, dampening = map(float, (options["lr"], options["momentum"], options["dampening"]))
    g = with_weight_decay(p, g, options)
    if mu:
        if state.get("momentum_buffer") is None:
            state["momentum_buffer"] = wrap(g.copy())
            v = state["momentum_buffer"].array
        else:
            # v ← μ·v + g
            v = state["momentum_buffer"].array
            v *= mu
            v += (1 - dampening) * g if dampening else g
        g = g + mu * v if options["nesterov"] else v

    # p ← p − lr·g
    p -= lr * g


class SGD(Optimizer):
    """Stochastic gradient descent.

    Options:
        momentum: How much of the last step is kept. 0.9 is usual; higher is smoother and slower
            to turn.
        dampening: The part of each new gradient that is left out of the momentum.
        nesterov: Whether to look one step ahead.

    >>> from scratchml import Tensor
    >>> w = Tensor([1]).requires_grad_()
    >>> (w * w).sum().backward()
    >>> SGD([w], lr=0.1).step()
    >>> w
    tensor([0.8000], requires_grad=True)
    """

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
        options |= {"weight_decay": weight_decay, "nesterov": nesterov}
        super().__init__(params, options, sgd_update)
