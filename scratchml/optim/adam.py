"""Adam: momentum, with a step size of its own for every weight.

    m ← β₁·m + (1 − β₁)·g         the recent gradient
    v ← β₂·v + (1 − β₂)·g²        its recent size, squared
    p ← p − lr · m̂ / (√v̂ + ε)

m and v start at zero, so after t steps they are too small by 1 − βᵗ; m̂ and v̂ divide that out. The
correction is the same for every weight, so it is folded into lr and ε and costs nothing.
"""

import math
from collections.abc import Iterable
from typing import Any

from scratchml.autograd import Tensor
from scratchml.backend import Array, array_module, fuse
from scratchml.optim.optimizer import Optimizer
from scratchml.validation.parameters import NON_NEGATIVE, Rule, between, one_of

_DECAY = between(0, 1, "[)")
_BETAS = Rule("two numbers in [0, 1)", lambda b: len(b) == 2 and all(map(_DECAY.accepts, b)))


@fuse
def adam_step(
    p: Array,
    g: Array,
    m: Array,
    v: Array,
    lr: float,
    eps: float,
    beta1: float,
    beta2: float,
    share1: float,
    share2: float,
) -> None:
    """The formulas above, a factor at a time: editing an array is faster than filling a new one."""
    xp = array_module(p)
    work = share1 * g  # share = 1 − β, which a fused function may not work out for itself
    m *= beta1
    m += work

    xp.square(g, out=work)
    work *= share2
    v *= beta2
    v += work

    xp.sqrt(v, out=work)
    work += eps
    xp.divide(m, work, out=work)
    work *= lr
    p -= work


class Adam(Optimizer):
    """
    >>> w = Tensor([1]).requires_grad_()
    >>> (1000 * w).sum().backward()
    >>> Adam([w], lr=0.1).step()  # the first step is lr, however large the gradient
    >>> w
    tensor([0.9000], requires_grad=True)
    """

    _rules = dict.fromkeys(["lr", "eps", "weight_decay"], NON_NEGATIVE) | {
        "betas": _BETAS,
        "amsgrad": one_of(False),
    }

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        fused: bool | None = None,
    ) -> None:
        options = {"lr": lr, "betas": betas, "eps": eps}
        super().__init__(params, options | {"weight_decay": weight_decay, "amsgrad": amsgrad})

    def _update(self, parameter: Tensor, grad: Array, options: dict[str, Any]) -> None:
        if options["weight_decay"]:
            grad = self._decay(parameter.array, grad, float(options["weight_decay"]), options["lr"])
        t, (m, v) = self._averages(parameter, "exp_avg", "exp_avg_sq")
        beta1, beta2 = map(float, options["betas"])
        root = math.sqrt(1 - beta2**t)
        lr, eps = float(options["lr"]) * root / (1 - beta1**t), float(options["eps"]) * root
        arrays: Any = parameter.array, grad, m, v
        if not grad.ndim:  # NumPy's arithmetic on 0-d arrays gives numbers, which cannot be edited
            arrays = [array[None] for array in arrays]
        adam_step(*arrays, lr, eps, beta1, beta2, 1 - beta1, 1 - beta2)

    def _decay(self, P: Array, grad: Array, weight_decay: float, lr: float) -> Array:
        return grad + weight_decay * P


class AdamW(Adam):
    """Adam that shrinks the weights directly, so that √v̂ does not rescale their decay."""

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
        **options: Any,
    ) -> None:
        super().__init__(params, lr, betas, eps, weight_decay, **options)

    def _decay(self, P: Array, grad: Array, weight_decay: float, lr: float) -> Array:
        P *= 1 - float(lr) * weight_decay
        return grad
