"""The fully connected layer, as one operation.

    Y = X·Wᵀ + b        ∂X = G·W        ∂W = Gᵀ·X        ∂b = Σ_rows G

where G is the gradient of Y, and W holds one row of weights for each output.
"""

from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.calling import operation
from scratchml.autograd.creation import empty
from scratchml.autograd.engine import record
from scratchml.autograd.operands import array_of, matching
from scratchml.autograd.ops.products import column_sums, product
from scratchml.nn import init
from scratchml.nn.module import Module
from scratchml.nn.parameter import Parameter


@operation
def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """x·Wᵀ + b, over the last axis of `x`."""
    X, W, B = matching("A linear layer", x, weight, bias)
    if not X.ndim or X.shape[-1] != W.shape[1]:
        raise RuntimeError(
            f"The shapes {X.shape} and {W.shape[::-1]} cannot be multiplied: this layer takes "
            f"{W.shape[1]} features. Flatten the input, or change in_features to match it."
        )
    if X.ndim != 2:
        return linear(x.reshape(-1, W.shape[1]), weight, bias).reshape(*X.shape[:-1], len(W))

    # Y = X·Wᵀ + b
    Y = product(X, W.T)  # (rows, outputs)
    if B is not None:
        Y += B
    return record(
        "Linear.no_bias" if B is None else "Linear",
        Y,
        (x, lambda grad: product(grad, W), weight),
        (weight, lambda grad: product(grad.T, X), x),
        (bias, column_sums),
    )


class Linear(Module):
    """Each output is a weighted sum of all the inputs, plus a bias.

    >>> from scratchml import ones
    >>> Linear(3, 2)(ones(5, 3)).shape
    torch.Size([5, 2])

    Options:
        in_features: The length of the input's last axis.
        out_features: The number of units. More can fit more, and overfit more.
        bias: Whether to learn b.

    Learns:
        weight: W, of shape (out_features, in_features).
        bias: b, one number for each unit.
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        self.in_features, self.out_features = in_features, out_features
        where = {"device": device, "dtype": dtype}
        self.weight = Parameter(empty(out_features, in_features, **where))
        self.bias = Parameter(empty(out_features, **where)) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        init.default_(self.weight, self.bias)

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)

    def extra_repr(self) -> str:
        sizes = f"in_features={self.in_features}, out_features={self.out_features}"
        return f"{sizes}, bias={self.bias is not None}"


class UninitializedParameter(Parameter):
    """An empty parameter that gets its shape later. It stays the same object, for the optimiser."""

    def materialize(self, shape: tuple[int, ...]) -> None:
        self.data, self.__class__ = self.new_empty(shape), Parameter  # type: ignore[assignment]

    def __repr__(self) -> str:
        return "<UninitializedParameter>"


class LazyLinear(Linear):
    """A `Linear` that reads `in_features` from its first input, and only then draws its weights.

    Learns:
        weight, bias: As in `Linear`, which it becomes at its first call.
    """

    def __init__(
        self, out_features: int, bias: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        self.in_features, self.out_features = 0, out_features
        where = {"device": device, "dtype": dtype}
        self.weight = UninitializedParameter(empty(0, **where))
        self.bias = UninitializedParameter(empty(0, **where)) if bias else None

    def reset_parameters(self) -> None:
        if not isinstance(self.weight, UninitializedParameter):
            super().reset_parameters()

    def forward(self, x: Tensor) -> Tensor:
        if isinstance(self.weight, UninitializedParameter):  # unless a checkpoint was loaded
            self.weight.materialize((self.out_features, array_of(x).shape[-1]))
            if self.bias is not None:
                self.bias.materialize((self.out_features,))
            self.reset_parameters()
        self.in_features, self.__class__ = self.weight.shape[1], Linear  # type: ignore[assignment]
        return linear(x, self.weight, self.bias)
