"""Convolution: one small linear layer, applied to every window of an image.

    Y[o, i, j] = b[o] + Σ_{c,u,v} W[o, c, u, v] · X[c, i·stride + u, j·stride + v]

Copy each window into a column of a matrix P ("im2col"), and flatten each filter into a row of W.
The layer and its gradients are then plain matrix products:

    Y = W·P + b        ∂W = G·Pᵀ        ∂P = Wᵀ·G

and ∂X adds each column of ∂P back onto the pixels that it was copied from. P is as many times
larger than X as the kernel has cells, so it is built a band of rows at a time and never kept.
The loop version is in tests/reference/layers.py.
"""

from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.calling import operation
from scratchml.autograd.creation import empty
from scratchml.autograd.engine import record, shared
from scratchml.autograd.operands import matching
from scratchml.backend import Array, array_module
from scratchml.nn import init
from scratchml.nn.module import Module
from scratchml.nn.parameter import Parameter
from scratchml.nn.windows import Windows, batch_first, batch_last, pair
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.sums import total
from scratchml.validation.parameters import one_of

_GROUPS = one_of(1)
_BAND = 4 * MIB
_SMALL_PRODUCT = 10**6  # up to this many multiplications, OpenBLAS does not repack the matrices


@operation
def conv2d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Tensor:
    _GROUPS.check("groups", groups)
    X, W, B = matching("A convolution", x, weight, bias)
    if X.ndim == 3:
        return conv2d(x.unsqueeze(0), weight, bias, stride, padding, dilation).squeeze(0)
    where = _windows(X.shape, W.shape, stride, padding, dilation)
    if B is not None and B.shape != W.shape[:1]:
        raise RuntimeError(f"The bias needs one value for each of {len(W)} filters, not {B.shape}.")
    xp, (down, across), n = array_module(X), where.counts(), len(X)

    images = where.pad(batch_last(X))
    windows, filters = where.view(images), W.reshape(len(W), -1)
    bands = _bands(filters, down, across * n)

    def patches(rows: slice) -> Array:  # a band of P: (channels × kernel cells, windows)
        return windows[:, :, :, rows].reshape(filters.shape[1], -1)

    Y = xp.empty((len(W), down * across * n), dtype=X.dtype)
    for rows, columns in bands:
        xp.matmul(filters, patches(rows), out=Y[:, columns])
    if B is not None:
        Y += B[:, None]

    as_matrix = shared(lambda grad: batch_last(grad).reshape(len(W), -1))  # G, shaped like Y

    def by_weight(grad: Array) -> Array:
        G = as_matrix(grad)
        share: Array = sum(patches(rows) @ G[:, columns].T for rows, columns in bands)
        return share.T.reshape(W.shape)

    def by_input(grad: Array) -> Array:
        G, share = as_matrix(grad), where.canvas(images)
        canvas_windows = where.view(share)
        for rows, columns in reversed(bands):  # from the bottom up, as `add_back` needs
            targets = canvas_windows[:, :, :, rows]
            where.add_back(targets, (filters.T @ G[:, columns]).reshape(targets.shape))
        return batch_first(where.unpad(share))

    return record(
        "Convolution",
        batch_first(Y.reshape(len(W), down, across, n)),
        (x, by_input, weight),
        (weight, by_weight, x),
        (bias, lambda grad: total(as_matrix(grad), (1,))),
    )


def _bands(filters: Array, down: int, row: int) -> list[tuple[slice, slice]]:
    """Rows of output to take together, and their columns of P, of which each row has `row`.

    BLAS repacks large matrices before it multiplies them. With few weights that costs several
    times more than the multiplying, so the bands are then kept small enough to escape it.
    """
    column_bytes = filters.shape[1] * filters.itemsize
    is_small = filters.size * row <= _SMALL_PRODUCT
    budget = _SMALL_PRODUCT // filters.size * column_bytes if is_small else _BAND
    blocks = row_blocks(down, row * column_bytes, array_module(filters), budget)
    return [(rows, slice(rows.start * row, rows.stop * row)) for rows in blocks]


def _windows(images: tuple, filters: tuple, stride: Any, padding: Any, dilation: Any) -> Windows:
    if len(filters) != 4:
        raise RuntimeError(f"Filters have the shape (out, in, height, width), not {filters}.")
    if len(images) != 4 or images[1] != filters[1]:
        raise RuntimeError(
            f"Filters of shape {filters} expect input of shape (batch, {filters[1]} channels, "
            f"height, width), but got {images}. Grey images need unsqueeze(1), and images with "
            "their channels last need permute(0, 3, 1, 2)."
        )
    kernel, stride, dilation = filters[2:], pair(stride, "stride"), pair(dilation, "dilation")
    if padding == "same":
        if stride != (1, 1):
            raise ValueError("padding='same' needs stride=1. Give the padding as a number.")
        lost = [d * (k - 1) for d, k in zip(dilation, kernel)]
        before = lost[0] // 2, lost[1] // 2
        after = lost[0] - before[0], lost[1] - before[1]
    else:
        before = after = pair(0 if padding == "valid" else padding, "padding", least=0)
    return Windows(images[2:], kernel, stride, dilation, before, after)


class Conv2d(Module):
    """
    >>> from scratchml import ones
    >>> Conv2d(1, 8, kernel_size=3, stride=2)(ones(5, 1, 28, 28)).shape
    torch.Size([5, 8, 13, 13])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        **where: Any,
    ) -> None:
        _GROUPS.check("groups", groups)
        one_of("zeros").check("padding_mode", padding_mode)
        self.in_channels, self.out_channels = in_channels, out_channels
        self.kernel_size, self.stride = pair(kernel_size, "kernel_size"), pair(stride, "stride")
        self.padding = padding if padding in ("same", "valid") else pair(padding, "padding", 0)
        self.dilation = pair(dilation, "dilation")
        self.weight = Parameter(empty(out_channels, in_channels, *self.kernel_size, **where))
        self.bias = Parameter(empty(out_channels, **where)) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        init.default_(self.weight, self.bias)

    def forward(self, x: Tensor) -> Tensor:
        return conv2d(x, self.weight, self.bias, self.stride, self.padding, self.dilation)

    def extra_repr(self) -> str:
        return (
            f"{self.in_channels}, {self.out_channels}, "
            f"kernel_size={self.kernel_size}, stride={self.stride}"
            + f", padding={self.padding}" * (self.padding != (0, 0))
            + f", dilation={self.dilation}" * (self.dilation != (1, 1))
            + ", bias=False" * (self.bias is None)
        )
