"""`diagnose`: why is this network not learning?"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scratchml import nn
from scratchml.autograd import Tensor
from scratchml.teach.findings import CAUSES, SYMPTOMS, Finding, size
from scratchml.teach.tracing import Step, trace

_ACTIVATIONS = ("Relu", "LeakyRelu", "Sigmoid", "Tanh", "Softmax", "LogSoftmax")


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
        widths = [max(map(len, column)) for column in zip(*rows)]
        table = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
            for name, *cells in rows
        ]
        verdict = [str(finding) for finding in self.findings] or ["No findings."]
        return "\n\n".join(["\n".join([*table, f"loss {self.loss:.4g}"]), *verdict])


def diagnose(model: nn.Module, loss_fn: Callable[..., Tensor], inputs: Any, targets: Any) -> Report:
    """Run one batch forward and back, and report on each layer and on what looks wrong.

    Pass a few dozen rows or more. The model, its gradients and the random stream do not change.

    >>> from scratchml import ones
    >>> model = nn.Sequential(nn.Linear(2, 4), nn.Linear(4, 1))
    >>> [f.kind for f in diagnose(model, nn.MSELoss(), 900 * ones(8, 2), ones(8, 1)).findings]
    ['unscaled inputs', 'linear layers with nothing between them']
    """
    if not isinstance(model, nn.Module):
        remedy = "Try explain." if hasattr(model, "fit") else "Make it the forward method of one."
        raise TypeError(f"diagnose takes an nn.Module, not a {type(model).__name__}. {remedy}")
    steps, has_learnt = trace(model, loss_fn, inputs, targets)
    checks = CAUSES if has_learnt else CAUSES + SYMPTOMS
    with np.errstate(all="ignore"):
        layers = [_summary(step) for step in steps if _is_a_layer(step)]
        findings = [finding for check in checks for finding in check(steps)]
    return Report(steps[-1].values.item(), layers, findings)


def _is_a_layer(step: Step) -> bool:
    applies_weights = bool(step.weights and step.inputs) and step.operation != "Add"
    return not step.in_loss and (
        applies_weights or step.layer != "" or step.operation in _ACTIVATIONS
    )


def _summary(step: Step) -> Layer:
    values = step.values.astype(np.float64)
    return Layer(
        step.name,
        values.shape,
        float(values.mean()),
        float(values.std()),
        float(np.mean(values == 0)),
        0.0 if step.grad is None else size(step.grad),
        size(step.weight_grads[0]) if step.weight_grads else None,
    )
