"""What recurrent layers and cells share: their parameters, and the checks on their input."""

import math
from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.creation import empty
from scratchml.autograd.operands import array_of, matching
from scratchml.nn import init
from scratchml.nn.module import Module
from scratchml.nn.parameter import Parameter
from scratchml.nn.recurrent import steps
from scratchml.validation.parameters import one_of, whole

NAMES = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")  # torch's names for W, U, b_x and b


class Recurrent(Module):
    """A module that holds sets of recurrent weights.

    Options:
        input_size: The number of features at each step.
        hidden_size: The length of the hidden state h. More can remember more, and overfit more.
        bias: Whether to learn biases.
        nonlinearity: "tanh" or "relu". With "relu" the state can grow without bound.
    """

    def __init__(self, input_size: int, hidden_size: int, bias: bool) -> None:
        whole(1).check("input_size", input_size)
        whole(1).check("hidden_size", hidden_size)
        self.input_size, self.hidden_size, self.bias = input_size, hidden_size, bias

    def reset_parameters(self) -> None:
        bound = 1 / math.sqrt(self.hidden_size)
        for parameter in self.parameters(recurse=False):
            init.uniform_(parameter, -bound, bound)


def simple_kind(nonlinearity: str) -> steps.Recurrence:
    one_of("tanh", "relu").check("nonlinearity", nonlinearity)
    return steps.TANH if nonlinearity == "tanh" else steps.RELU


def add_weights(
    layer: Recurrent, kind: steps.Recurrence, suffix: str, n_inputs: int, where: dict[str, Any]
) -> None:
    """Give `layer` one W, U, b_x and b. The gates lie one below another in each."""
    rows = kind.n_gates * layer.hidden_size
    shapes = [(rows, n_inputs), (rows, layer.hidden_size), (rows,), (rows,)]
    for name, shape in zip(NAMES, shapes):
        is_wanted = layer.bias or name.startswith("weight")
        setattr(layer, name + suffix, Parameter(empty(shape, **where)) if is_wanted else None)


def weights_of(layer: Recurrent, suffix: str) -> list[Any]:
    return [getattr(layer, name + suffix, None) for name in NAMES]


def check_input(layer: Recurrent, x: Tensor, layouts: dict[int, str]) -> None:
    """`layouts` describes the shapes that are allowed, by their number of dimensions."""
    shape = array_of(x).shape
    if len(shape) not in layouts:
        raise ValueError(
            f"The input must be {' or '.join(layouts.values())}, but its shape is {shape}. Add a "
            "missing dimension with unsqueeze, and pass tokens through nn.Embedding first."
        )
    if shape[-1] != layer.input_size:
        raise RuntimeError(
            f"The input has shape {shape}, but its last dimension must be input_size = "
            f"{layer.input_size}. Move the features there, or change input_size."
        )
    matching("This layer", x, next(layer.parameters(), x))


def checked_state(
    kind: steps.Recurrence, given: Any, shape: tuple[int, ...], layout: str, x: Tensor
) -> list[Tensor]:
    """[h], or [h, c] for an LSTM. If none is given, the state starts at zero."""
    if given is None:
        return [x.new_zeros(shape) for _ in range(kind.n_states)]
    is_pair = isinstance(given, tuple | list)
    state = list(given) if is_pair else [given]
    if len(state) != kind.n_states or is_pair != (kind.n_states == 2):
        wanted = "a pair (h, c)" if kind.n_states == 2 else "one tensor h"
        raise RuntimeError(f"The state of this {kind.name} must be {wanted}, or None for zeros.")
    for part in matching("The state", x, *state)[1:]:
        if part.shape != shape:
            raise RuntimeError(
                f"Expected a hidden state of shape {shape}, but got {part.shape}. It is {layout}."
            )
    return state
