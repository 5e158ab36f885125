"""The fully connected layer, as one operation.

    Y = X·Wᵀ + b        ∂X = G·W        ∂W = Gᵀ·X        ∂b = Σ_rows G

where G is the gradient of Y, and W holds one row of weights for each output.
"""

from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.calling import operation
from scratchml.autograd.creation import empty
from scratchml.autograd.engine import record
from scratchml.autograd.operands import matching
from scratchml.autograd.ops.products import product
from scratchml.nn import init
from scratchml.nn.module import Module
from scratchml.nn.parameter import Parameter
from scratchml.numerics.sums import total


@operation
def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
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
        (bias, lambda grad: total(grad, (0,))),
    )


class Linear(Module):
    """
    >>> from scratchml import ones
    >>> Linear(3, 2)(ones(5, 3)).shape
    torch.Size([5, 2])
    """

    def __init__(
        self, in_features: int, out_features: int, bias: bool = True, **where: Any
    ) -> None:
        self.in_features, self.out_features = in_features, out_features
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
