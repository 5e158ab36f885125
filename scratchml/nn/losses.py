"""Losses that compare each output with a target of the same shape."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.engine import quiet, record
from scratchml.autograd.operands import array_of, check_broadcast, matching, promoted
from scratchml.backend import Array, array_module
from scratchml.keywords import checks_keywords
from scratchml.nn.module import Module
from scratchml.numerics.activations import sigmoid, softplus
from scratchml.numerics.sums import total
from scratchml.validation.parameters import NON_NEGATIVE

_LOG_FLOOR = -100  # log 0 counts as this, so that a certain, wrong answer has a finite loss


@checks_keywords
@quiet
def mse_loss(input: Tensor, target: Tensor, *, reduction: str = "mean") -> Tensor:
    """(input − target)²"""
    Z, Y = _paired(input, target, broadcast=True)
    error = Z - Y
    return record_loss(
        "MseLoss",
        error * error,
        reduction,
        (input, lambda grad: error * (2 * grad)),
        (target, lambda grad: error * (-2 * grad)),
    )


@checks_keywords
@quiet
def l1_loss(input: Tensor, target: Tensor, *, reduction: str = "mean") -> Tensor:
    """|input − target|"""
    Z, Y = _paired(input, target, broadcast=True)
    xp, error = array_module(Z), Z - Y
    return record_loss(
        f"L1Loss.{reduction}",
        xp.abs(error),
        reduction,
        (input, lambda grad: xp.sign(error) * grad),
        (target, lambda grad: xp.sign(error) * -grad),
    )


@checks_keywords
@quiet
def smooth_l1_loss(
    input: Tensor, target: Tensor, *, reduction: str = "mean", beta: float = 1.0
) -> Tensor:
    """e² / 2β for an error |e| < β, and |e| − β/2 beyond it (Huber, 1964)."""
    NON_NEGATIVE.check("beta", beta)
    if beta == 0:
        return l1_loss(input, target, reduction=reduction)
    Z, Y = _paired(input, target, broadcast=True)
    error, beta = Z - Y, float(beta)
    derivative = (error / beta).clip(-1, 1)
    return record_loss(
        "SmoothL1Loss",
        derivative * (error - beta / 2 * derivative),
        reduction,
        (input, lambda grad: derivative * grad),
        (target, lambda grad: derivative * -grad),
    )


@checks_keywords
@quiet
def binary_cross_entropy(
    input: Tensor, target: Tensor, weight: Tensor | None = None, *, reduction: str = "mean"
) -> Tensor:
    """−y·log p − (1 − y)·log(1 − p), for probabilities p."""
    matching("Binary cross-entropy", input, target)
    P, Y = _paired(input, target)
    xp = array_module(P)
    if not ((P >= 0) & (P <= 1) & (Y >= 0) & (Y <= 1)).all():
        raise RuntimeError(
            "BCELoss needs every input and target to be between 0 and 1. End the model with a "
            "Sigmoid, or give its raw scores to BCEWithLogitsLoss."
        )
    log_p, log_q = xp.maximum(xp.log(P), _LOG_FLOOR), xp.maximum(xp.log1p(-P), _LOG_FLOOR)
    return record_loss(
        "BinaryCrossEntropy",
        (Y - 1) * log_q - Y * log_p,
        reduction,
        (input, lambda grad: (P - Y) / xp.maximum(P * (1 - P), 1e-12) * grad, input, target),
        (target, lambda grad: (log_q - log_p) * grad),
        weight=_factor(weight, input),
    )


@checks_keywords
@quiet
def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    *,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """The same with p = sigmoid(z): max(z, 0) − y·z + log(1 + exp(−|z|)), finite for any score z.

    `pos_weight` multiplies the term −y·log p, where −log p = softplus(−z).
    """
    Z, Y = _paired(input, target)
    xp, boost = array_module(Z), _factor(pos_weight, input)
    values = Z.clip(0, math.inf) - Y * Z + xp.log1p(xp.exp(-xp.abs(Z)))
    if boost is not None:
        values = values + (boost - 1) * Y * softplus(-Z)

    def by_input(grad: Array) -> Array:
        extra = 0 if boost is None else (boost - 1) * Y * sigmoid(-Z)
        return (sigmoid(Z) - Y - extra) * grad

    def by_target(grad: Array) -> Array:
        extra = 0 if boost is None else (boost - 1) * softplus(-Z)
        return (extra - Z) * grad

    rules = (input, by_input, input, target), (target, by_target, input)
    name = "BinaryCrossEntropyWithLogits"
    return record_loss(name, values, reduction, *rules, weight=_factor(weight, input))


@checks_keywords
def cosine_embedding_loss(
    input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0, *, reduction: str = "mean"
) -> Tensor:
    """1 − cos for a pair of rows with target 1, and max(0, cos − margin) with target −1."""
    check_reduction(reduction)
    shapes = [array_of(x).shape for x in (input1, input2, target)]
    if len(shapes[2]) > 1 or {len(shapes[0]), len(shapes[1])} != {len(shapes[2]) + 1}:
        raise RuntimeError(f"CosineEmbeddingLoss needs (n, d), (n, d) and (n,), not {shapes}.")
    if not (target.abs() == 1).all():
        raise ValueError("CosineEmbeddingLoss needs targets of 1 (alike) or -1 (unlike).")

    # cos = a·b / (|a|·|b|)
    aa, bb = ((x * x).sum(-1) + 1e-12 for x in (input1, input2))
    cos = (input1 * input2).sum(-1) / (aa * bb).sqrt()
    values = (1 - cos).where(target == 1, (cos - margin).clamp(min=0))
    return values if reduction == "none" else getattr(values, reduction)()


def record_loss(
    name: str, values: Array, reduction: str, *inputs: tuple, weight: Array = None
) -> Tensor:
    """`record` the weighted mean or sum of `values`. Each rule gets the gradient of `values`."""
    check_reduction(reduction)
    count = values.size if reduction == "mean" else 1
    values = values if weight is None else values * weight
    if reduction != "none":
        values = total(values, tuple(range(values.ndim)), divisor=count)

    def through(rule: Callable[[Array], Array]) -> Callable[[Array], Array]:
        return lambda grad: rule(grad / count if weight is None else grad / count * weight)

    return record(name, values, *((x, through(rule), *reads) for x, rule, *reads in inputs))


def check_reduction(reduction: str) -> None:
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f"reduction must be 'mean', 'sum' or 'none', not {reduction!r}.")


def _paired(input: Tensor, target: Tensor, broadcast: bool = False) -> tuple[Array, Array]:
    """With `broadcast`, one side may be repeated to fit the other, but never both."""
    ours, theirs = array_of(input).shape, array_of(target).shape
    if ours != theirs and not input.numel() == target.numel() == 1:  # one row, after squeeze()
        problem = (
            f"The prediction has shape {ours} but the target has shape {theirs}, so the loss may "
            "compare rows that do not belong together. Give them the same shape, for example with "
            "target.view_as(prediction) or prediction.squeeze(1)."
        )
        if broadcast:
            check_broadcast(ours, theirs)
        if not broadcast or np.broadcast_shapes(ours, theirs) not in (ours, theirs):
            raise ValueError(problem)
        warnings.warn(problem, stacklevel=5)
    return promoted(input, target, floating=True)


def _factor(weight: Tensor | None, input: Tensor) -> Array:
    return None if weight is None else promoted(input, weight.to(input.dtype))[1]


class Loss(Module):
    """What every loss shares.

    Options:
        weight: A factor for the loss of each element.
        reduction: "mean" or "sum" of the losses, or "none" to get each of them.
    """

    weight: Tensor | None

    def __init__(self, weight: Tensor | None = None, *, reduction: str = "mean") -> None:
        check_reduction(reduction)
        self.reduction = reduction
        self.register_buffer("weight", weight)


class MSELoss(Loss):
    """Mean squared error, the usual loss for regression.

    >>> MSELoss()(Tensor([1, 2]), Tensor([1, 4]))
    tensor(2.)
    """

    def __init__(self, *, reduction: str = "mean") -> None:
        super().__init__(reduction=reduction)

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return mse_loss(input, target, reduction=self.reduction)


class L1Loss(Loss):
    """Mean absolute error. Outliers count for less than in `MSELoss`."""

    def __init__(self, *, reduction: str = "mean") -> None:
        super().__init__(reduction=reduction)

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return l1_loss(input, target, reduction=self.reduction)


class SmoothL1Loss(Loss):
    """Squared error near zero, and absolute error far from it.

    Options:
        beta: The size of error at which one turns into the other. Lower it if outliers are many.
    """

    def __init__(self, *, reduction: str = "mean", beta: float = 1.0) -> None:
        super().__init__(reduction=reduction)
        self.beta = beta

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return smooth_l1_loss(input, target, reduction=self.reduction, beta=self.beta)


class CosineEmbeddingLoss(Loss):
    """Turns two vectors the same way if their target is 1, and apart if it is -1.

    Options:
        margin: The cosine below which an unlike pair costs nothing. Lower it to part them more.
    """

    def __init__(self, margin: float = 0, *, reduction: str = "mean") -> None:
        super().__init__(reduction=reduction)
        self.margin = margin

    def forward(self, input1: Tensor, input2: Tensor, target: Tensor) -> Tensor:
        return cosine_embedding_loss(input1, input2, target, self.margin, reduction=self.reduction)


class BCELoss(Loss):
    """Binary cross-entropy, for probabilities: the model must end with a sigmoid."""

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return binary_cross_entropy(input, target, self.weight, reduction=self.reduction)


class BCEWithLogitsLoss(Loss):
    """A sigmoid and binary cross-entropy in one, for raw scores (logits).

    Options:
        pos_weight: A factor for the loss where the target is 1. Raise it if those are rare.
    """

    pos_weight: Tensor | None

    def __init__(
        self, weight: Any = None, *, reduction: str = "mean", pos_weight: Any = None
    ) -> None:
        super().__init__(weight, reduction=reduction)
        self.register_buffer("pos_weight", pos_weight)

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(
            input, target, self.weight, reduction=self.reduction, pos_weight=self.pos_weight
        )
