"""`diagnose`: why is this network not learning?"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scratchml import nn
from scratchml.autograd import Tensor
from scratchml.teach.diagnosing.findings import CAUSES, SYMPTOMS, Finding, norm
from scratchml.teach.diagnosing.recording import Recording, Step
from scratchml.teach.diagnosing.sequence_findings import (
    ERROR_CAUSES,
    SEQUENCE_CAUSES,
    gradient_through_time,
)
from scratchml.teach.diagnosing.summarizing import aligned

_ACTIVATIONS = {"Relu", "LeakyRelu", "Elu", "Gelu", "Silu", "Softplus", "Sigmoid", "Tanh"}
_ACTIVATIONS |= {"Softmax", "LogSoftmax", "Attention"}


class Layer(NamedTuple):
    name: str
    shape: tuple[int, ...]
    mean: float  # of its outputs
    std: float
    zeros: float  # the share of outputs that are exactly 0
    output_grad: float  # the length of ∂loss/∂outputs
    weight_grad: float | None


@dataclass(repr=False)
class Report:
    loss: float
    layers: list[Layer]
    findings: list[Finding]

    def __repr__(self) -> str:
        rows = [["layer", "output shape", "mean", "std", "zeros", "output grad", "weight grad"]]
        for name, shape, mean, std, zeros, *grads in self.layers:
            sizes = ["" if grad is None else f"{grad:.2g}" for grad in grads]
            rows.append([name, str(shape), f"{mean:.3g}", f"{std:.3g}", f"{zeros:.0%}", *sizes])
        verdict = [str(finding) for finding in self.findings] or ["No findings."]
        table = [f"{aligned(rows)}\nloss {self.loss:.4g}"] if self.layers else []
        return "\n\n".join([*table, *verdict])


def diagnose(model: nn.Module, loss_fn: Callable[..., Tensor], inputs: Any, targets: Any) -> Report:
    """Run one batch forward and back, and report on each layer and on what looks wrong.

    Pass a few dozen rows or more. The model, its gradients and the random stream do not change.
    For a model with several arguments, `inputs` is a tuple of tensors.

    >>> from scratchml import ones
    >>> model = nn.Sequential(nn.Linear(2, 4), nn.Linear(4, 1))
    >>> [f.kind for f in diagnose(model, nn.MSELoss(), 900 * ones(8, 2), ones(8, 1)).findings]
    ['unscaled inputs', 'linear layers with nothing between them']
    """
    recording = Recording(model, inputs, "diagnose")
    try:
        recording.run(loss_fn, targets)
    except (RuntimeError, ValueError, IndexError) as error:
        if findings := [finding for check in ERROR_CAUSES for finding in check(recording, error)]:
            return Report(math.nan, [], findings)
        raise

    steps = recording.steps
    with np.errstate(all="ignore"):
        layers = [_summary(step) for step in steps if _is_a_layer(step)]
        findings = [finding for check in CAUSES for finding in check(steps)]
        findings += [finding for check in SEQUENCE_CAUSES for finding in check(recording)]
        if not recording.has_learnt:
            findings += [finding for check in SYMPTOMS for finding in check(steps)]
            findings += gradient_through_time(recording)
    return Report(steps[-1].values.item(), layers, findings)


def _is_a_layer(step: Step) -> bool:
    applies_weights = bool(step.weights and step.inputs) and step.operation != "Add"
    return not (step.in_loss or step.part_of) and (
        applies_weights or step.layer != "" or step.operation in _ACTIVATIONS
    )


def _summary(step: Step) -> Layer:
    values = step.values.astype(np.float64)
    return Layer(
        step.name,
        step.layer_shape or values.shape,
        float(values.mean()),
        float(values.std()),
        float(np.mean(values == 0)),
        0.0 if step.grad is None else norm(step.grad),
        norm(step.weight_grads[0]) if step.weight_grads else None,
    )
