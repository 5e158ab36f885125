"""Adaptive learning rates: divide each gradient by its usual size, so that all weights move alike.

Adagrad (Duchi et al., 2011) adds up every squared gradient, so its steps only ever shrink. RMSprop
(Tieleman and Hinton, 2012) forgets the old ones. Adadelta (Zeiler, 2012) also scales each step by
the size of the recent steps.
"""

from collections.abc import Iterable
from typing import Any

from scratchml.backend import Array, array_module
from scratchml.optim.optimizer import (
    Optimizer,
    Options,
    State,
    averages,
    count_step,
    with_weight_decay,
)


def adagrad_update(p: Array, g: Array, state: State, options: Options) -> None:
    lr, lr_decay, eps = (float(options[name]) for name in ("lr", "lr_decay", "eps"))
    xp, g = array_module(p), with_weight_decay(p, g, options)
    t, (s,) = count_step(state), averages(state, p, "sum")
    if t == 1:
        s += float(options["initial_accumulator_value"])

    # s ← s + g²
    s += g * g

    # p ← p − lrₜ · g / (√s + ε), where lrₜ = lr / (1 + (t − 1)·lr_decay)
    p -= lr / (1 + (t - 1) * lr_decay) * g / (xp.sqrt(s) + eps)


def rmsprop_update(p: Array, g: Array, state: State, options: Options) -> None:
    lr, alpha, eps, mu = (float(options[name]) for name in ("lr", "alpha", "eps", "momentum"))
    xp, g = array_module(p), with_weight_decay(p, g, options)
    count_step(state)
    (v,) = averages(state, p, "square_avg")

    # v ← α·v + (1 − α)·g²
    v *= alpha
    v += (1 - alpha) * g * g

    # p ← p − lr · g / (√v + ε)
    direction = g / (xp.sqrt(v) + eps)
    if mu:
        (velocity,) = averages(state, p, "momentum_buffer")
        velocity *= mu
        velocity += direction
        direction = velocity
    p -= lr * direction


def adadelta_update(p: Array, g: Array, state: State, options: Options) -> None:
    lr, rho, eps = (float(options[name]) for name in ("lr", "rho", "eps"))
    xp, g = array_module(p), with_weight_decay(p, g, options)
    count_step(state)
    v, u = averages(state, p, "square_avg", "acc_delta")

    # v ← ρ·v + (1 − ρ)·g²
    v *= rho
    v += (1 - rho) * g * g

    # Δ = g · √(u + ε) / √(v + ε)
    delta = g * xp.sqrt((u + eps) / (v + eps))

    # p ← p − lr·Δ
    p -= lr * delta

    # u ← ρ·u + (1 − ρ)·Δ²
    u *= rho
    u += (1 - rho) * delta * delta


class Adagrad(Optimizer):
    """Rarely used weights, such as the embeddings of rare words, keep large steps.

    Options:
        lr_decay: Above 0, the learning rate also falls as 1 / (1 + steps * lr_decay).
        initial_accumulator_value: Where the sum of squares starts. Raise it to start gently.
    """

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 0.01,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
    ) -> None:
        options = {"lr": lr, "lr_decay": lr_decay, "eps": eps, "weight_decay": weight_decay}
        options["initial_accumulator_value"] = initial_accumulator_value
        super().__init__(params, options, adagrad_update)


class RMSprop(Optimizer):
    """Each gradient is divided by the root mean square of the recent ones.

    Options:
        alpha: How much of the mean square is kept at each step. Higher remembers for longer.
        momentum: How much of the last step is kept. Higher is smoother.
        centered: Only False is supported.
    """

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
        options |= {"momentum": momentum, "centered": centered}
        super().__init__(params, options, rmsprop_update)


class Adadelta(Optimizer):
    """RMSprop that finds the size of its own steps, so that lr can stay at 1.

    Options:
        rho: How much of the two averages is kept at each step. Higher remembers for longer.
    """

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0,
    ) -> None:
        options = {"lr": lr, "rho": rho, "eps": eps, "weight_decay": weight_decay}
        super().__init__(params, options, adadelta_update)
