"""Cross-entropy, the loss for choosing one class among several.

It is the negative log-likelihood of the right class y, given a score (a logit) z for each class:

    p = softmax(z)        loss = −log p[y]        ∂loss/∂z = p − onehot(y)

Softmax and the logarithm are one operation here. Apart, a probability can round to 0 and its
logarithm be −inf; together, the loss stays finite and its gradient is a subtraction.
"""

import warnings
from collections.abc import Callable
from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.engine import quiet, record
from scratchml.autograd.operands import array_of
from scratchml.backend import Array, array_module
from scratchml.keywords import checks_keywords
from scratchml.nn.labels import checked_rows
from scratchml.nn.losses import Loss, check_reduction
from scratchml.numerics.activations import log_softmax
from scratchml.numerics.sums import total


@quiet
def softmax_cross_entropy(z: Tensor, y: Array, w: Array = None, reduction: str = "mean") -> Tensor:
    """For scores z (rows, classes), labels y that have been checked, and row weights w."""
    xp = array_module(y)
    right = xp.arange(len(y)), y  # each row's right class

    # loss = −log softmax(z)[y]
    log_p = log_softmax(z.array)
    losses = -log_p[right]

    # ∂loss/∂z = softmax(z) − onehot(y)
    def by_scores(grad: Array) -> Array:
        gradient = xp.exp(log_p)
        gradient[right] -= 1
        gradient *= grad[..., None]
        return gradient

    return _record_rows("CrossEntropy", losses, w, reduction, z, by_scores)


@quiet
def negative_log_likelihood(log_p: Tensor, y: Array, w: Array, reduction: str) -> Tensor:
    """The same for a model that has taken log softmax itself."""
    xp, shape = array_module(y), log_p.shape
    right = xp.arange(len(y)), y

    # loss = −log p[y], so ∂loss/∂log p = −onehot(y)
    def by_log_p(grad: Array) -> Array:
        gradient = xp.zeros(shape, dtype=grad.dtype)
        gradient[right] = -grad
        return gradient

    return _record_rows("NLL", -log_p.array[right], w, reduction, log_p, by_log_p)


def _record_rows(
    name: str, losses: Array, w: Array, reduction: str, x: Tensor, rule: Callable[[Array], Array]
) -> Tensor:
    """`record` Σ wᵢ·lossᵢ / Σ wᵢ, or the sum alone, or each term."""
    count = 1 if reduction != "mean" else len(losses) if w is None else w.sum()

    def weighted(values: Array) -> Array:  # a row of weight 0 gives 0, even from infinity
        return values if w is None else array_module(w).where(w == 0, 0, values * w)

    value = weighted(losses)
    if reduction != "none":
        value = total(value, (0,), divisor=count) if w is None else value.sum() / count
    return record(name, value, (x, lambda grad: rule(weighted(grad / count))))


@checks_keywords
def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """The loss of raw scores against class numbers, or against a probability for each class."""
    _warn_if_softmax(input)
    return _cross_entropy(input, target, weight, ignore_index, reduction, label_smoothing)


@checks_keywords
def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
) -> Tensor:
    """−input[y], for an input that already holds log-probabilities."""
    check_reduction(reduction)
    loss = negative_log_likelihood(*checked_rows(input, target, weight, ignore_index), reduction)
    return _shaped_like(target, loss)


def _cross_entropy(
    z: Tensor, target: Tensor, weight: Any, ignore_index: int, reduction: str, smoothing: float
) -> Tensor:
    check_reduction(reduction)
    is_soft = array_of(target).dtype.kind == "f" and target.array.shape == array_of(z).shape
    if not is_soft and not smoothing:
        loss = softmax_cross_entropy(*checked_rows(z, target, weight, ignore_index), reduction)
        return _shaped_like(target, loss)
    if not 0 <= smoothing <= 1:
        raise RuntimeError(f"label_smoothing must be between 0 and 1, not {smoothing}.")

    # For a target t that is spread over the classes, loss = −Σₖ tₖ·log pₖ. It is left to autograd.
    dim = min(1, z.ndim - 1)
    log_p, n_classes = z.log_softmax(dim), z.shape[dim]
    weighted = log_p if weight is None else log_p * weight.view(-1, *[1] * (z.ndim - 2))
    if is_soft:
        losses = -(weighted * (target * (1 - smoothing) + smoothing / n_classes)).sum(dim)
        count: Any = losses.numel()
    else:
        losses = nll_loss(log_p, target, weight, ignore_index=ignore_index, reduction="none")
        counts = target != ignore_index
        losses = (1 - smoothing) * losses - smoothing * weighted.mean(dim) * counts
        count = counts.sum() if weight is None else (weight[target * counts] * counts).sum()
    return losses if reduction == "none" else losses.sum() / (count if reduction == "mean" else 1)


def _shaped_like(target: Tensor, loss: Tensor) -> Tensor:
    return loss.reshape(target.shape) if loss.ndim and target.ndim != 1 else loss


def _warn_if_softmax(input: Tensor) -> bool:
    node = getattr(input, "_node", None)
    if node is None or node.operation != "Softmax":
        return False
    warnings.warn(
        "Cross-entropy applies a softmax itself, and its input has already been through one. The "
        "second flattens the first, so the loss cannot approach 0 and learning is slow. Remove the "
        "model's final Softmax.",
        stacklevel=4,
    )
    return True


class NLLLoss(Loss):
    """Negative log-likelihood, for a model that ends with `LogSoftmax`.

    Options:
        weight: A factor for each class. Raise those of rare classes.
        ignore_index: Rows with this label do not count. Use it for padding.
    """

    def __init__(
        self, weight: Any = None, *, ignore_index: int = -100, reduction: str = "mean"
    ) -> None:
        super().__init__(weight, reduction=reduction)
        self.ignore_index = ignore_index

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return nll_loss(
            input, target, self.weight, ignore_index=self.ignore_index, reduction=self.reduction
        )


class CrossEntropyLoss(Loss):
    """Softmax and negative log-likelihood in one. Give it raw scores, with classes on dimension 1.

    Options:
        weight: A factor for each class. Raise those of rare classes.
        ignore_index: Rows with this label do not count. Use it for padding.
        label_smoothing: The part of each target that is spread evenly over all classes. About 0.1
            keeps a model from becoming too sure.

    >>> from scratchml import tensor
    >>> CrossEntropyLoss()(Tensor([[0, 0]]), tensor([1]))  # a coin toss costs log 2
    tensor(0.6931)
    """

    __has_warned = False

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

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        if not self.__has_warned and _warn_if_softmax(input):
            self.__has_warned = True
        return _cross_entropy(
            input, target, self.weight, self.ignore_index, self.reduction, self.label_smoothing
        )
