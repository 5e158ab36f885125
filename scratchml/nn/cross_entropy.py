"""The loss for choosing one class among several.

With scores z and the right class y, the loss of a row and its gradient are

    −log softmax(z)[y]        softmax(z) − onehot(y)

Softmax and the logarithm are one operation here. Apart, a probability can round to 0 and its
logarithm be −inf; together, the loss stays finite and its gradient is a subtraction.
"""

import warnings
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.engine import quiet, record, wrap
from scratchml.autograd.operands import array_of, matching, mixed_devices
from scratchml.backend import Array, array_module, to_host
from scratchml.nn.losses import Loss, check_reduction
from scratchml.numerics.sums import total


def cross_entropy(input: Tensor, target: Tensor, weight: Any = None, **options: Any) -> Tensor:
    """The loss of raw scores against class numbers, or against a probability for each class.

    The options are `ignore_index`, `reduction` and `label_smoothing`.
    """
    _warn_if_softmax(input)
    return _cross_entropy(input, target, weight, **options)


def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
) -> Tensor:
    """−input[y], for an input that already holds log-probabilities."""
    return _pick(input, target, weight, ignore_index, reduction, is_scores=False)


def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    labels = array_of(tensor)
    if labels.dtype.kind not in "iu":
        raise RuntimeError(f"one_hot needs integer labels, not {labels.dtype}. Call .long().")
    if num_classes == -1 and not labels.size:
        raise RuntimeError("one_hot cannot count the classes of no labels. Pass num_classes.")
    n = int(labels.max()) + 1 if num_classes == -1 else num_classes
    if ((labels < 0) | (labels >= n)).any():
        raise RuntimeError(f"Class values must be from 0 to {n - 1}. Check num_classes.")
    return wrap((labels[..., None] == array_module(labels).arange(n)).astype(np.int64))


@quiet
def _pick(
    input: Tensor, target: Tensor, weight: Any, ignore_index: int, reduction: str, is_scores: bool
) -> Tensor:
    Z, W = matching("The loss", input, weight)
    if Z.ndim == 1 and array_of(target).shape == (1,):
        target = target[0]
    _check(Z, array_of(target), W, reduction)
    if Z.ndim != 2:  # one row, or a class for each pixel: make each a row
        rows = input.permute(0, *range(2, Z.ndim), 1) if Z.ndim > 2 else input
        rows = rows.reshape(-1, rows.shape[-1])
        loss = _pick(rows, target.reshape(-1), weight, ignore_index, reduction, is_scores)
        return loss.reshape(target.shape) if reduction == "none" else loss

    xp = array_module(Z)
    labels, row_weight = _labels_and_weights(target.array, Z, W, ignore_index)
    right = xp.arange(len(Z)), labels
    if is_scores:  # softmax = powers / sums, shifted so that no power overflows
        shifted = Z - Z.max(axis=1, keepdims=True)
        powers = xp.exp(shifted)
        sums = total(powers, (1,))
    losses = -(shifted[right] - xp.log(sums) if is_scores else Z[right])
    if row_weight is not None:
        losses = xp.where(row_weight == 0, 0, losses * row_weight)
    count = 1 if reduction != "mean" else len(Z) if row_weight is None else row_weight.sum()

    def rule(grad: Array) -> Array:
        scale = grad / count
        if row_weight is not None:
            scale = xp.where(row_weight == 0, 0, scale * row_weight)
        slope = powers * (scale / sums)[:, None] if is_scores else xp.zeros_like(Z)
        slope[right] -= scale
        return slope

    value = losses if reduction == "none" else (losses / count).sum()
    return record("NllLoss", value, (input, rule))


def _cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    is_soft = array_of(target).dtype.kind == "f" and target.array.shape == array_of(input).shape
    if not is_soft and not label_smoothing:
        return _pick(input, target, weight, ignore_index, reduction, is_scores=True)
    if not 0 <= label_smoothing <= 1:
        raise RuntimeError(f"label_smoothing must be between 0 and 1, not {label_smoothing}.")

    # Targets that are spread over the classes are rarer, and are left to autograd.
    check_reduction(reduction)
    dim = min(1, input.ndim - 1)
    log_p, n_classes = input.log_softmax(dim), input.shape[dim]
    weighted = log_p if weight is None else log_p * weight.view(-1, *[1] * (input.ndim - 2))
    if is_soft:
        smoothed = target * (1 - label_smoothing) + label_smoothing / n_classes
        losses = -(weighted * smoothed).sum(dim)
        count: Any = losses.numel()
    else:
        losses = nll_loss(log_p, target, weight, ignore_index=ignore_index, reduction="none")
        counts = target != ignore_index
        losses = (1 - label_smoothing) * losses - label_smoothing * weighted.mean(dim) * counts
        count = counts.sum() if weight is None else (weight[target * counts] * counts).sum()
    return losses if reduction == "none" else losses.sum() / (count if reduction == "mean" else 1)


def _labels_and_weights(
    target: Array, Z: Array, W: Array, ignore_index: int
) -> tuple[Array, Array | None]:
    """Labels that are safe to index with, and each row's weight (None if all count alike)."""
    xp, n_classes = array_module(Z), Z.shape[1]
    labels = target.astype(np.int64)  # a copy: the caller may reuse the tensor before `backward`
    # Read as unsigned, a negative label is huge, so one maximum checks both ends of the range.
    if not 0 <= ignore_index < n_classes and (
        not len(labels) or int(labels.view(np.uint64).max()) < n_classes
    ):
        return labels, None if W is None else W[labels]

    host = to_host(labels)
    stray = host[(host != ignore_index) & ((host < 0) | (host >= n_classes))]
    if stray.size:
        raise IndexError(
            f"Target {stray[0]} is out of bounds: the model gives {n_classes} scores, so labels "
            f"must run from 0 to {n_classes - 1}. Renumber them, or widen the last layer."
        )
    counts = labels != ignore_index
    labels = xp.where(counts, labels, 0)
    return labels, counts.astype(Z.dtype) if W is None else counts * W[labels]


def _check(Z: Array, labels: Array, W: Array, reduction: str) -> None:
    check_reduction(reduction)
    if type(labels) is not type(Z):
        raise mixed_devices()
    if Z.dtype.kind != "f" or labels.dtype.kind not in "iu":
        raise RuntimeError(
            f"This loss needs floating point scores and integer (Long) targets, but got {Z.dtype} "
            f"and {labels.dtype}. Use .float() on the scores and .long() on the targets."
        )
    expected = (Z.shape[0], *Z.shape[2:]) if Z.ndim > 1 else ()
    if labels.shape != expected:
        kind = ValueError if labels.ndim == len(expected) else RuntimeError
        raise kind(
            f"Scores of shape {Z.shape} need one class number for each row of the batch, in a "
            f"target of shape {expected}, not {labels.shape}. For a column, use target.squeeze(1)."
        )
    if W is not None and W.shape != (Z.shape[min(1, Z.ndim - 1)],):
        raise RuntimeError(f"weight needs one value for each class, but its shape is {W.shape}.")


def _warn_if_softmax(input: Tensor) -> bool:
    node = getattr(input, "_node", None)
    if node is None or node.name != "Softmax":
        return False
    warnings.warn(
        "Cross-entropy applies a softmax itself, and its input has already been through one. The "
        "second flattens the first, so the loss cannot approach 0 and learning is slow. Remove the "
        "model's final Softmax.",
        stacklevel=3,
    )
    return True


class NLLLoss(Loss):
    def __init__(
        self, weight: Any = None, *, ignore_index: int = -100, reduction: str = "mean"
    ) -> None:
        super().__init__(weight, reduction=reduction)
        self.ignore_index = ignore_index

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return _pick(input, target, self.weight, self.ignore_index, self.reduction, is_scores=False)


class CrossEntropyLoss(Loss):
    """
    >>> from scratchml import tensor
    >>> CrossEntropyLoss()(Tensor([[0, 0]]), tensor([1]))  # a coin toss costs log 2
    tensor(0.6931)
    """

    def __init__(
        self,
        weight: Tensor | None = None,
        *,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(weight, reduction=reduction)
        self.ignore_index, self.label_smoothing = ignore_index, label_smoothing
        self._has_warned = False

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        if not self._has_warned and _warn_if_softmax(input):
            self._has_warned = True
        return _cross_entropy(
            input,
            target,
            self.weight,
            ignore_index=self.ignore_index,
            reduction=self.reduction,
            label_smoothing=self.label_smoothing,
        )
