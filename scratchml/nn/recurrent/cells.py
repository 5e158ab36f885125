"""Cells: one time step, for a loop that you write yourself. The equations are in steps.py."""

from typing import Any

from scratchml.autograd import Tensor
from scratchml.nn.recurrent import steps
from scratchml.nn.recurrent.base import (
    Recurrent,
    add_weights,
    check_input,
    checked_state,
    simple_kind,
    weights_of,
)
from scratchml.nn.recurrent.through_time import unroll


class RNNCellBase(Recurrent):
    """Called with x (batch, input_size) and a state, it returns the next state."""

    def __init__(self, input_size: int, hidden_size: int, bias: bool = True, **where: Any) -> None:
        super().__init__(input_size, hidden_size, bias)
        add_weights(self, self.__kind, "", input_size, where)
        self.reset_parameters()

    @property
    def __kind(self) -> steps.Recurrence:
        if isinstance(self, RNNCell):
            return simple_kind(self.nonlinearity)
        return steps.LSTM if isinstance(self, LSTMCell) else steps.GRU

    def forward(self, input: Tensor, hx: Any = None) -> Any:
        check_input(self, input, {2: "(batch, features)", 1: "(features,)"})
        shape = (*input.shape[:-1], self.hidden_size)
        state = checked_state(self.__kind, hx, shape, "(batch, hidden_size)", input)
        x = input
        if input.ndim == 1:  # a batch of one
            x, state = x[None], [part[None] for part in state]

        # A sequence of one step
        _, state = unroll(self.__kind, x, [len(x)], state, weights_of(self, ""))
        state = [part[0] for part in state] if input.ndim == 1 else state
        return tuple(state) if len(state) == 2 else state[0]

    def extra_repr(self) -> str:
        options = ", bias=False" * (not self.bias)
        options += ", nonlinearity=relu" * (self.__kind == steps.RELU)
        return f"{self.input_size}, {self.hidden_size}{options}"


class RNNCell(RNNCellBase):
    """One step of a simple RNN: `h = cell(x, h)`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        **where: Any,
    ) -> None:
        self.nonlinearity = nonlinearity
        super().__init__(input_size, hidden_size, bias, **where)


class LSTMCell(RNNCellBase):
    """One step of an LSTM: `h, c = cell(x, (h, c))`."""


class GRUCell(RNNCellBase):
    """One step of a GRU: `h = cell(x, h)`."""
