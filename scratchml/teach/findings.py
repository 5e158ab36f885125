"""The known ways for a network to fail. Each check reads the trace, and yields what it finds.

The limits are far from what healthy networks show, fresh or trained, so that a finding is news.
"""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scratchml.backend import to_host
from scratchml.teach.tracing import Step

_LINEAR = ("Addmm", "Mm")
_WEIGHTED = (*_LINEAR, "Convolution")


class Finding(NamedTuple):
    kind: str
    cause: str
    evidence: str
    remedy: str

    def __str__(self) -> str:
        parts = [
            f"{self.kind}: {self.cause}",
            f"Evidence: {self.evidence}",
            f"Remedy: {self.remedy}",
        ]
        parts[0] = parts[0][0].upper() + parts[0][1:]
        return "\n  ".join(textwrap.fill(part, 92, subsequent_indent="  ") for part in parts)


def size(values: np.ndarray) -> float:
    return float(np.linalg.norm(values.astype(np.float64).ravel()))


def unscaled_inputs(steps: list[Step]) -> Iterator[Finding]:
    first = next((step for step in _weighted(steps) if step.data is not None), None)
    if first is None or first.data is None:
        return
    features = _by_unit(first.data, first).astype(np.float64)
    typical = np.sqrt(np.mean(np.where(np.isfinite(features), features, 0) ** 2, axis=0))
    if typical.max() > 30 or 0 < typical.max() < 1e-3:
        yield Finding(
            "unscaled inputs",
            "starting weights and learning rates are made for inputs of size about 1. Much larger "
            "ones make each step overshoot, and much smaller ones leave nothing to learn from.",
            f"input feature {typical.argmax()} of {first.name} has a typical size of "
            f"{typical.max():.3g}, and the smallest feature {typical.min():.3g}.",
            "scale the inputs with StandardScaler, fitted on the training rows (or divide pixels "
            "by 255), scale large regression targets too, and train again from new weights.",
        )


def not_finite(steps: list[Step]) -> Iterator[Finding]:
    if np.isfinite(steps[-1].values).all():  # then only the backward pass can have failed
        for step in reversed(steps):
            passed_on = [s.grad for s in step.inputs if s.grad is not None] + step.weight_grads
            if not all(np.isfinite(grad).all() for grad in passed_on):
                yield Finding(
                    "NaN",
                    f"the loss is finite, but the gradient of {step.name} is NaN or infinite.",
                    "it is the first operation of the backward pass to give such a value.",
                    "keep its input away from the point where its slope is infinite, as in "
                    "sqrt(x + 1e-8).",
                )
                return
        return

    overflowed = next(step for step in steps if not np.isfinite(step.values).all())
    first = next((step for step in steps if np.isnan(step.values).any()), overflowed)
    evidence = f"{np.mean(~np.isfinite(first.values)):.0%} of its output is not finite"
    if overflowed is not first:
        evidence += f", after {overflowed.name} reached infinity"
    if not all(np.isfinite(to_host(weight.array)).all() for weight in first.weights):
        evidence += ". Its weights are NaN or infinite already, so an earlier update diverged"
        remedy = "start again from new weights, with scaled inputs and a lower learning rate."
    elif not first.inputs and first.data is not None and not np.isfinite(first.data).all():
        evidence += ", because the inputs themselves contain NaN or infinity"
        remedy = "drop or fill the missing values."
    else:
        remedy = (
            "look there for an overflow, a missing target, a division by zero, or the log or root "
            "of a number ≤ 0. Scale the data, and use log_softmax in place of log(softmax)."
        )
    what = "NaN" if np.isnan(first.values).any() else "infinity"
    yield Finding(
        "NaN", f"{first.name} is the first operation to give {what}.", f"{evidence}.", remedy
    )


def dead_units(steps: list[Step]) -> Iterator[Finding]:
    for step in steps:
        if step.operation == "Relu" and not step.in_loss and step.feeder and step.values.ndim:
            is_dead = (_by_unit(step.values, step.feeder) == 0).all(axis=0)
            if is_dead.mean() >= 0.9:
                yield Finding(
                    "dead units",
                    "a ReLU that is zero for every row passes no gradient, so it never recovers.",
                    f"{is_dead.sum()} of the {is_dead.size} units of {step.name} after "
                    f"{step.feeder.name} are zero for the whole batch.",
                    "large steps kill units. Scale the inputs, lower the learning rate and start "
                    "again from new weights, or use LeakyReLU.",
                )
                return  # the layers after it only inherit the silence


def saturated_units(steps: list[Step]) -> Iterator[Finding]:
    # A final sigmoid may well be sure of itself, so only those that feed another layer count.
    for step in filter(None, (layer.feeder for layer in _weighted(steps))):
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
    sizes = [(step, size(step.grad)) for step in _weighted(steps) if step.grad is not None]
    if len(sizes) < 2 or not 0 < sizes[-1][1] < np.inf or any(dead_units(steps)):
        return
    (first, at_first), (last, at_last) = sizes[0], sizes[-1]
    evidence = f"the gradient is {at_last:.2g} at {last.name} and {at_first:.2g} at {first.name}."
    if at_first < 1e-4 * at_last:
        yield Finding(
            "vanishing gradients",
            "each layer shrinks the gradient on its way back, so the first layers hardly learn.",
            evidence,
            "use ReLU with nn.init.kaiming_normal_, add batch normalisation, or use fewer layers.",
        )
    elif at_first > 1e3 * at_last:
        yield Finding(
            "exploding gradients",
            "each layer magnifies the gradient on its way back, so no one learning rate suits all.",
            evidence,
            "start from smaller weights (nn.init.kaiming_normal_), or add batch normalisation.",
        )


def softmax_before_the_loss(steps: list[Step]) -> Iterator[Finding]:
    for step in steps:
        feeder = step.feeder
        if feeder and feeder.operation == "Softmax" and step.operation in ("NllLoss", "LogSoftmax"):
            n_classes = feeder.values.shape[-1]
            yield Finding(
                "softmax before cross-entropy",
                "the loss expects raw scores and applies its own softmax. After a second one the "
                "model can never look sure of anything, and it learns slowly.",
                f"{feeder.name} feeds the loss. With {n_classes} classes, cross-entropy then "
                f"cannot fall below {np.log(1 + (n_classes - 1) / np.e):.3f}.",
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


# Causes come before their symptoms.
CHECKS = [
    unscaled_inputs,
    not_finite,
    softmax_before_the_loss,
    dead_units,
    saturated_units,
    gradient_flow,
    stacked_linear_layers,
]


def _weighted(steps: list[Step]) -> list[Step]:
    return [s for s in steps if s.operation in _WEIGHTED and s.weights and not s.in_loss]


def _by_unit(values: np.ndarray, layer: Step) -> np.ndarray:
    """A column for each feature of a linear layer, or for each channel of an image."""
    if layer.operation not in _LINEAR and values.ndim > 2:
        values = np.moveaxis(values, 1, -1)
    return values.reshape(-1, values.shape[-1])
