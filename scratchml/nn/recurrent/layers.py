"""RNN, LSTM and GRU: whole sequences, in layers that may read in both directions.

The equations are in steps.py, and the loop over time is in through_time.py.
"""

from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.ops.shapes import cat, stack
from scratchml.nn.dropout import PROBABILITY, dropout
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
from scratchml.nn.utils.rnn import PackedSequence
from scratchml.validation.parameters import BOOLEAN, whole


class RNNBase(Recurrent):
    """`outputs, state = layer(x, state)`. The state may be left out, and then starts at zero.

    Options:
        num_layers: How many layers are stacked. Each reads the outputs of the one below.
        batch_first: True if x is (batch, steps, features), as a DataLoader gives it. False means
            (steps, batch, features). The state is (layers, batch, hidden_size) either way.
        dropout: The chance of zeroing a value between two layers. One layer has no such place.
        bidirectional: Whether to read each sequence backwards too, with weights of its own. This
            doubles the features of the outputs, and the layers of the state.
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        **where: Any,
    ) -> None:
        super().__init__(input_size, hidden_size, bias)
        whole(1).check("num_layers", num_layers)
        BOOLEAN.check("bias", bias)
        PROBABILITY.check("dropout", dropout)
        self.num_layers, self.batch_first = num_layers, batch_first
        self.dropout, self.bidirectional = float(dropout), bidirectional
        for layer in range(num_layers):
            n_inputs = hidden_size * len(self.__directions()) if layer else input_size
            for direction in self.__directions():
                add_weights(self, self.__kind, f"_l{layer}{direction}", n_inputs, where)
        self.reset_parameters()

    @property
    def __kind(self) -> steps.Recurrence:
        if isinstance(self, RNN):
            return simple_kind(self.nonlinearity)
        return steps.LSTM if isinstance(self, LSTM) else steps.GRU

    def __directions(self) -> list[str]:
        return ["", "_reverse"] if self.bidirectional else [""]

    def __run(self, x: Tensor, batch_sizes: list[int], start: list[Tensor]) -> tuple[Tensor, list]:
        """All the layers, on the rows of step 1, then those of step 2, and so on."""
        kind = self.__kind
        lasts: list[list[Tensor]] = []  # the last state of each layer and direction
        for layer in range(self.num_layers):
            if layer:
                x = dropout(x, self.dropout, self.training)
            outputs = []
            for direction in self.__directions():
                first = [part[len(lasts)] for part in start]
                weights = weights_of(self, f"_l{layer}{direction}")
                y, last = unroll(kind, x, batch_sizes, first, weights, direction == "_reverse")
                outputs.append(y)
                lasts.append(last)
            x = cat(outputs, dim=1) if self.bidirectional else outputs[0]
        return x, [stack(parts) for parts in zip(*lasts)]

    def forward(self, input: Any, hx: Any = None) -> tuple[Any, Any]:
        run = self.__packed if isinstance(input, PackedSequence) else self.__padded
        outputs, state = run(input, hx)
        return outputs, tuple(state) if len(state) == 2 else state[0]

    def __padded(self, x: Tensor, hx: Any) -> tuple[Tensor, list[Tensor]]:
        layout = "(batch, steps, features)" if self.batch_first else "(steps, batch, features)"
        check_input(self, x, {3: layout, 2: "(steps, features)"})
        is_swapped = self.batch_first and x.ndim == 3
        x = x.transpose(0, 1) if is_swapped else x
        if not len(x):
            raise RuntimeError("The sequence has no steps. Its length must be greater than 0.")
        state = self.__checked_state(hx, x.shape[1:-1], x)
        if x.ndim == 2:  # one sequence, with no batch dimension
            y, state = self.__run(x, [1] * len(x), [part[:, None] for part in state])
            return y, [part[:, 0] for part in state]

        n_steps, batch, _ = x.shape
        y, state = self.__run(x.flatten(0, 1), [batch] * n_steps, state)
        y = y.view(n_steps, batch, y.shape[1])
        if y.grad_fn:
            y.grad_fn.label = f"Reshape.{self.__kind.name}"  # only changes the name that it prints
        return y.transpose(0, 1) if is_swapped else y, state

    def __packed(self, x: PackedSequence, hx: Any) -> tuple[PackedSequence, list[Tensor]]:
        check_input(self, x.data, {2: "packed from (steps, batch, features)"})
        batch_sizes = x.batch_sizes.tolist()
        state = self.__checked_state(hx, batch_sizes[:1], x.data)
        y, state = self.__run(x.data, batch_sizes, _reordered(state, x.sorted_indices))
        return x._replace(data=y), _reordered(state, x.unsorted_indices)

    def __checked_state(self, hx: Any, batch: Any, x: Tensor) -> list[Tensor]:
        shape = (self.num_layers * len(self.__directions()), *batch, self.hidden_size)
        layout = (
            "(layers * directions, batch, hidden_size) whatever batch_first is, with no batch for "
            f"a 2-D input. Check the order of the input too: batch_first is {self.batch_first}"
        )
        return checked_state(self.__kind, hx, shape, layout, x)

    def flatten_parameters(self) -> None:
        """Does nothing here. torch uses it to arrange the weights in a GPU's memory."""

    def extra_repr(self) -> str:
        usual = {"num_layers": 1, "bias": True, "batch_first": False, "dropout": 0}
        usual["bidirectional"] = False
        changed = [f"{k}={getattr(self, k)}" for k, v in usual.items() if getattr(self, k) != v]
        return ", ".join([f"{self.input_size}, {self.hidden_size}", *changed])


def _reordered(state: list[Tensor], order: Tensor | None) -> list[Tensor]:
    return state if order is None else [part[:, order] for part in state]


class RNN(RNNBase):
    """The simple recurrent network: `outputs, h = rnn(x)`. It forgets within a few dozen steps."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        **where: Any,
    ) -> None:
        self.nonlinearity = nonlinearity
        options = bias, batch_first, dropout, bidirectional
        super().__init__(input_size, hidden_size, num_layers, *options, **where)


class LSTM(RNNBase):
    """Long short-term memory. `outputs` holds h at every step, and (h, c) is the last state.

    >>> from scratchml import ones
    >>> outputs, (h, c) = LSTM(3, 8, batch_first=True)(ones(2, 5, 3))
    >>> outputs.shape, h.shape
    (torch.Size([2, 5, 8]), torch.Size([1, 2, 8]))
    """


class GRU(RNNBase):
    """The gated recurrent unit: `outputs, h = gru(x)`. It is like an LSTM, with fewer weights."""
