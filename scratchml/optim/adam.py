"""Adam (Kingma and Ba, 2015): momentum, with a step size of its own for every weight.

It keeps moving averages of each gradient (the first moment, m) and of its square (the second, v).
Both start at zero, so after t steps they are too small by a factor 1 − βᵗ. Dividing that out is
the bias correction:

    m̂ = m / (1 − β₁ᵗ)        v̂ = v / (1 − β₂ᵗ)        p ← p − lr · m̂ / (√v̂ + ε)

The two factors are the same for every weight, so they are applied to lr and ε instead.
"""

import math
from collections.abc import Iterable
from typing import Any

from scratchml.backend import Array, array_module, fuse
from scratchml.optim.optimizer import (
    Optimizer,
    Options,
    State,
    averages,
    blocks_of,
    count_step,
    with_weight_decay,
)


@fuse
def adam_step(
    p: Array,
    g: Array,
    m: Array,
    v: Array,
    beta1: float,
    beta2: float,
    one_minus_beta1: float,  # on a GPU, a fused function cannot work these out accurately
    one_minus_beta2: float,
    lr_t: float,
    eps_t: float,
) -> None:
    # m ← β₁·m + (1 − β₁)·g
    m *= beta1
    m += one_minus_beta1 * g

    # v ← β₂·v + (1 − β₂)·g²
    v *= beta2
    v += one_minus_beta2 * g * g

    # p ← p − lrₜ · m / (√v + εₜ)
    p -= lr_t * m / (array_module(p).sqrt(v) + eps_t)


def adam_update(p: Array, g: Array, state: State, options: Options) -> None:
    lr, eps, beta1, beta2 = map(float, (options["lr"], options["eps"], *options["betas"]))
    t, (m, v) = count_step(state), averages(state, p, "exp_avg", "exp_avg_sq")
    g = with_weight_decay(p, g, options)

    # Bias correction: lrₜ = lr·√(1 − β₂ᵗ) / (1 − β₁ᵗ) and εₜ = ε·√(1 − β₂ᵗ)
    root = math.sqrt(1 - beta2**t)
    lr_t, eps_t = lr * root / (1 - beta1**t), eps * root

    for rows in blocks_of(p):
        adam_step(
            p[rows], g[rows], m[rows], v[rows], beta1, beta2, 1 - beta1, 1 - beta2, lr_t, eps_t
        )


def adamw_update(p: Array, g: Array, state: State, options: Options) -> None:
    """Decoupled weight decay (Loshchilov and Hutter, 2019), which √v̂ does not rescale."""
    # p ← p − lr·λ·p
    p *= 1 - float(options["lr"]) * float(options["weight_decay"])
    adam_update(p, g, state, options | {"weight_decay": 0})


class Adam(Optimizer):
    """A good first choice: it needs little tuning.

    Options:
        betas: How much of m and of v is kept at each step. Higher remembers for longer.
        amsgrad: Only False is supported.

    >>> from scratchml import Tensor
    >>> w = Tensor([1]).requires_grad_()
    >>> (1000 * w).sum().backward()
    >>> Adam([w], lr=0.1).step()  # the first step is lr, however large the gradient
    >>> w
    tensor([0.9000], requires_grad=True)
    """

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
        options = {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay}
        super().__init__(params, options | {"amsgrad": amsgrad}, adam_update)


class AdamW(Adam):
    """Adam that shrinks the weights directly. It is the usual choice for transformers.

    Options:
        weight_decay: Each step takes lr * weight_decay of every weight away. Raise it against
            overfitting.
    """

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        fused: bool | None = None,
    ) -> None:
        options = {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay}
        Optimizer.__init__(self, params, options | {"amsgrad": amsgrad}, adamw_update)
