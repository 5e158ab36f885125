"""The known ways for a network to fail. Each check reads the steps, and yields what it finds.

The limits are far from what healthy networks show, fresh or trained, so that false alarms are rare.
"""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scratchml.backend import to_host
from scratchml.teach.diagnosing.recording import Step

_LINEAR = ("Linear", "MatMul")
_WEIGHTED = (*_LINEAR, "Convolution", "ConvTranspose")
_RECTIFIERS = ("Relu", "Clamp", "Maximum", "Where")  # the last three are a ReLU written by hand
_CROSS_ENTROPY = ("CrossEntropy", "NLL", "LogSoftmax")
_ANY_SCALE = ("BatchNorm", "LayerNorm", "Embedding", "Index")  # first layers that need no scaling


class Finding(NamedTuple):
    kind: str
    cause: str
    evidence: str
    remedy: str

    def __str__(self) -> str:
        title = self.kind[0].upper() + self.kind[1:]
        parts = [f"{title}: {self.cause}", f"Evidence: {self.evidence}", f"Remedy: {self.remedy}"]
        return "\n  ".join(textwrap.fill(part, 92, subsequent_indent="  ") for part in parts)


def norm(values: np.ndarray) -> float:
    return float(np.linalg.norm(values.astype(np.float64).ravel()))


def unscaled_inputs(steps: list[Step]) -> Iterator[Finding]:
    first = next((step for step in steps if _reads_inputs(step)), None)
    if first is None or first.data is None or first.operation in _ANY_SCALE:
        return
    features = _by_unit(first.data, first).astype(np.float64)
    sizes = np.abs(np.nan_to_num(features, posinf=0, neginf=0))
    # A quantile, since even a standardised feature can be huge in one rare row.
    typical = np.quantile(sizes, 0.9, axis=0, method="lower")
    if typical.max() > 30 or 0 < sizes.max() < 0.01:
        yield Finding(
            "unscaled inputs",
            "starting weights and learning rates are made for inputs of size about 1. Much larger "
            "ones make each step overshoot, and much smaller ones leave nothing to learn from.",
            f"input feature {typical.argmax()} of {first.name} has a typical size of "
            f"{typical.max():.3g}, and the smallest feature {typical.min():.3g}.",
            "scale the inputs with StandardScaler, fitted on the training rows (or divide pixels "
            "by 255), scale large regression targets too, and train again from new weights.",
        )


def nan_in_the_loss(steps: list[Step]) -> Iterator[Finding]:
    broken = [step for step in steps if not np.isfinite(step.values).all()]
    if steps[-1] not in broken:
        return
    if steps[0] in broken:
        yield Finding(
            "NaN",
            "the inputs themselves contain NaN or infinity, which spreads to the loss.",
            f"{np.sum(~np.isfinite(steps[0].values))} of their values are not finite.",
            "drop or fill the missing values. If you scaled them, look for a division by zero.",
        )
        return

    first = next((step for step in broken if np.isnan(step.values).any()), broken[0])
    evidence = (
        f"{np.sum(~np.isfinite(first.values))} of its {first.values.size} values are not finite"
    )
    if first is not broken[0]:
        evidence += f", after {broken[0].name} reached infinity"
    if not all(np.isfinite(to_host(weight.array)).all() for weight in first.weights):
        evidence += ". Its weights are NaN or infinite already, so an earlier update diverged"
        remedy = "start again from new weights, with scaled inputs and a lower learning rate."
    elif broken[0].operation == "Log" and (fed := broken[0].feeder) and fed.operation == "Softmax":
        evidence += ". A softmax rounded a probability to 0, and its log is -inf"
        remedy = "use log_softmax or CrossEntropyLoss in place of log(softmax)."
    else:
        remedy = (
            "look there for an overflow, a missing target, a division by zero, or the log or root "
            "of a number <= 0. Scale the data, and lower the learning rate."
        )
    what = "NaN" if np.isnan(first.values).any() else "infinity"
    cause = f"{first.name} is the first operation to give {what}."
    yield Finding("NaN", cause, f"{evidence}.", remedy)


def nan_in_the_gradient(steps: list[Step]) -> Iterator[Finding]:
    if not np.isfinite(steps[-1].values).all():
        return
    for step in reversed(steps):
        passed_on = [s.grad for s in step.inputs if s and s.grad is not None] + step.weight_grads
        if not all(np.isfinite(grad).all() for grad in passed_on):
            yield Finding(
                "NaN",
                f"the loss is finite, but the gradient of {step.name} is NaN or infinite.",
                "it is the first operation of the backward pass to give such a value.",
                "keep its input away from where its derivative is infinite, as in sqrt(x + 1e-8).",
            )
            return


def dead_units(steps: list[Step]) -> Iterator[Finding]:
    for step in steps:
        if step.operation in _RECTIFIERS and not step.in_loss and step.feeder:
            is_dead = (_by_unit(step.values, step.feeder) == 0).all(axis=0)
            if is_dead.mean() >= 0.9 and step.values.size >= 32:  # fewer may all be 0 by chance
                yield Finding(
                    "dead units",
                    "a ReLU that is zero for every row passes no gradient, so it never recovers.",
                    f"{is_dead.sum()} of the {is_dead.size} units of {step.name} after "
                    f"{step.feeder.name} are zero for the whole batch.",
                    "large steps kill units. Scale the inputs, lower the learning rate and start "
                    "again from new weights, or use LeakyReLU.",
                )
                return  # the layers after it are zero only because it is


def saturated_units(steps: list[Step]) -> Iterator[Finding]:
    # A final sigmoid may well be sure of itself, so only those before the last layer count.
    for step in steps[: max(map(steps.index, _weighted(steps)), default=0)]:
        if step.operation in ("Sigmoid", "Tanh"):
            outputs = step.values if step.operation == "Tanh" else 2 * step.values - 1
            if (share := np.mean(np.abs(outputs) > 0.98)) >= 0.7:
                yield Finding(
                    "saturated units",
                    f"{step.operation} is flat at both ends, and passes almost no gradient there.",
                    f"{share:.0%} of the outputs of {step.name} lie at its ends.",
                    "scale the inputs, start from smaller weights (nn.init.xavier_uniform_), or "
                    "use ReLU.",
                )
                return


def gradient_flow(steps: list[Step]) -> Iterator[Finding]:
    sizes = [(s, norm(s.grad)) for s in _weighted(steps) if s.grad is not None and s.grad.any()]
    if len(sizes) < 2 or not np.isfinite(sizes[-1][1]):
        return
    (first, at_first), (last, at_last) = sizes[0], sizes[-1]
    evidence = f"the gradient is {at_last:.2g} at {last.name} and {at_first:.2g} at {first.name}."
    # A smaller growth already counts if the forward pass has blown up as well.
    too_much = 100 if np.abs(last.values).mean() > 30 else 1000
    if at_first < 1e-4 * at_last:
        yield Finding(
            "vanishing gradients",
            "each layer shrinks the gradient on its way back, so the first layers hardly learn.",
            evidence,
            "use ReLU with nn.init.kaiming_normal_, add batch normalisation, or use fewer layers.",
        )
    elif at_first > too_much * at_last:
        yield Finding(
            "exploding gradients",
            "each layer magnifies the gradient on its way back, so no one learning rate suits all.",
            evidence,
            "start from smaller weights (nn.init.kaiming_normal_), or add batch normalisation.",
        )


def softmax_before_the_loss(steps: list[Step]) -> Iterator[Finding]:
    for step in steps:
        softmax = step.feeder
        if softmax and softmax.operation == "Softmax" and step.operation in _CROSS_ENTROPY:
            n_classes = _by_unit(softmax.values, softmax).shape[1]
            yield Finding(
                "softmax before cross-entropy",
                "CrossEntropyLoss expects raw scores and applies its own softmax, and NLLLoss "
                "expects logarithms. Given probabilities, either one learns slowly.",
                f"{softmax.name} feeds the loss. After two softmaxes over {n_classes} classes, "
                f"cross-entropy cannot fall below {np.log(1 + (n_classes - 1) / np.e):.3f}.",
                "remove the final Softmax (before NLLLoss, make it LogSoftmax). Call softmax on "
                "the outputs only when you want probabilities.",
            )
            return


def stacked_linear_layers(steps: list[Step]) -> Iterator[Finding]:
    linear = [step for step in _weighted(steps) if step.operation in _LINEAR]
    pairs = [f"{s.feeder.name} feeds {s.name}" for s in linear if s.feeder and s.feeder in linear]
    if pairs:
        yield Finding(
            "linear layers with nothing between them",
            "two linear layers in a row can compute only what one can.",
            f"{'; '.join(pairs)}.",
            "put an activation such as nn.ReLU() between them, or drop one.",
        )


def equal_weights(steps: list[Step]) -> Iterator[Finding]:
    for step in _weighted(steps)[:-1]:  # the last layer's units each get a gradient of their own
        weights = to_host(step.weights[0].array)
        if _by_unit(step.values, step).shape[1] > 1 and weights.min() == weights.max():
            yield Finding(
                "equal weights",
                "units that start alike get the same gradient, so they stay copies of each other.",
                f"every weight of {step.name} is {weights.min():.3g}.",
                "start from random weights, as nn.Linear does when it is left alone.",
            )
            return


# Causes are always worth mending. Symptoms matter only in a network that is not learning: one
# that has become sure of its answers often saturates its units, and has little gradient left.
CAUSES = [
    unscaled_inputs,
    nan_in_the_loss,
    nan_in_the_gradient,
    softmax_before_the_loss,
    stacked_linear_layers,
    equal_weights,
]
SYMPTOMS = [dead_units, saturated_units, gradient_flow]


def _weighted(steps: list[Step]) -> list[Step]:
    layers = [step for step in steps if step.operation in _WEIGHTED and step.weights]
    return [step for step in layers if not (step.in_loss or step.part_of)]


def _reads_inputs(step: Step) -> bool:
    return bool(step.weights) and (step.data is not None or step.operation in _ANY_SCALE)


def _by_unit(values: np.ndarray, layer: Step) -> np.ndarray:
    """A column for each feature of a linear layer, or for each channel of an image."""
    if layer.operation not in _LINEAR and values.ndim > 2:
        values = np.moveaxis(values, 1, -1)
    return values.reshape(-1, values.shape[-1] if values.ndim > 1 else 1)
