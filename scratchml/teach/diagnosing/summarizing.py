"""`summary`: what each layer of a network puts out, and how many parameters it has."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

from scratchml import nn
from scratchml.autograd import Tensor, no_grad
from scratchml.teach.diagnosing.recording import (
    WHOLE_LAYERS,
    Recording,
    leaving_no_mark,
    tensors_in,
)


class Row(NamedTuple):
    name: str
    shape: tuple[int, ...] | None  # of its first output; None if it was never called
    parameters: int  # leaving out those that an earlier row has counted


@dataclass(repr=False)
class Summary:
    layers: list[Row]
    parameters: int
    trainable: int

    def __repr__(self) -> str:
        rows = [["layer", "output shape", "parameters"]]
        for name, shape, count in self.layers:
            rows.append([name, "not called" if shape is None else str(shape), f"{count:,}"])
        return f"{aligned(rows)}\n{self.parameters:,} parameters, {self.trainable:,} trainable"


@no_grad()
def summary(model: nn.Module, inputs: Any) -> Summary:
    """Run a batch through a copy of the model, and list the layers in the order of their calls.

    For a model with several arguments, `inputs` is a tuple of tensors.

    >>> from scratchml import ones
    >>> summary(nn.Sequential(nn.Linear(4, 8), nn.ReLU()), ones(5, 4))
    layer       output shape  parameters
    0 (Linear)        (5, 8)          40
    1 (ReLU)          (5, 8)           0
    40 parameters, 40 trainable
    """
    recording, rows = Recording(model, inputs, "summary"), []
    counted: set[Tensor] = set()

    def add_row(label: str, module: nn.Module, inputs: Any, output: Any) -> None:
        is_layer = isinstance(module, WHOLE_LAYERS) or not module._modules
        new = set(module.parameters(recurse=is_layer)) - counted
        if new or (is_layer and inputs is not None):
            shapes = (tuple(y.shape) for y in tensors_in(output))
            shape = None if inputs is None else next(shapes, ())
            rows.append(Row(label, shape, sum(p.numel() for p in new)))
            counted.update(new)

    for label, module in recording.layers():
        module.register_forward_hook(functools.partial(add_row, label))
    with leaving_no_mark():
        recording.model.eval()(*recording.inputs)
    for label, module in recording.layers():  # those that hold parameters, but were never called
        add_row(label, module, None, None)
    trainable = sum(p.numel() for p in counted if p.requires_grad)
    return Summary(rows, sum(row.parameters for row in rows), trainable)


def aligned(rows: list[list[str]]) -> str:
    """A table with names on the left, and the other columns set to the right."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    )
