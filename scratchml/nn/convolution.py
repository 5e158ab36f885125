"""Convolution (LeCun and others, 1989): one small linear layer, used on every window of an image.

    Y[o, i, j] = b[o] + Σ_{c,u,v} W[o, c, u, v] · X[c, i·stride + u, j·stride + v]

im2col.py computes this sum and its gradients, and tests/reference/layers.py has it as loops. A 1-D
convolution is one on an image of height 1. A transposed convolution is one run backwards: its
forward pass is the convolution's gradient, and its gradient is the convolution.
"""

import math
from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.calling import operation
from scratchml.autograd.creation import empty
from scratchml.autograd.engine import record, shared
from scratchml.autograd.operands import matching
from scratchml.backend import Array
from scratchml.nn import init
from scratchml.nn.fast import bands, shared_rows
from scratchml.nn.im2col import Im2col
from scratchml.nn.module import Module
from scratchml.nn.parameter import Parameter
from scratchml.nn.windows import Windows, batch_first, batch_last, per_axis
from scratchml.numerics.sums import total
from scratchml.paths import is_large
from scratchml.validation.parameters import one_of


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
    """Images (N, C, H, W), through filters (out channels, C / groups, height, width)."""
    X, W, B = matching("A convolution", x, weight, bias)
    if X.ndim == 3:
        return conv2d(x[None], weight, bias, stride, padding, dilation, groups).squeeze(0)
    _check(X, W, B, groups, is_transposed=False)
    where = _windows(X.shape[2:], W.shape[2:], stride, padding, dilation)
    convolution = _convolution(W, where, groups, len(X))

    windows = convolution.windows(batch_last(X))
    G = shared(batch_last)  # G(grad) is the gradient with its batch axis last, made only once
    return record(
        "Convolution",
        _with_bias(convolution.output(windows), B),
        (x, lambda grad: batch_first(convolution.input_gradient(G(grad))), weight),
        (weight, lambda grad: convolution.filter_gradient(windows, G(grad)), x),
        (bias, lambda grad: _channel_sums(G(grad))),
    )


@operation
def conv_transpose2d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    dilation: Any = 1,
) -> Tensor:
    """Images (N, C, H, W), through filters (C, out channels / groups, height, width)."""
    X, W, B = matching("A transposed convolution", x, weight, bias)
    if X.ndim == 3:
        options = stride, padding, output_padding, groups, dilation
        return conv_transpose2d(x[None], weight, bias, *options).squeeze(0)
    _check(X, W, B, groups, is_transposed=True)
    where = _reversed_windows(X.shape[2:], W.shape[2:], stride, padding, output_padding, dilation)
    convolution = _convolution(W, where, groups, len(X))

    images, G = batch_last(X), shared(batch_last)
    windows = shared(lambda grad: convolution.windows(G(grad)))
    return record(
        "ConvTranspose",
        _with_bias(convolution.input_gradient(images), B),
        (x, lambda grad: batch_first(convolution.output(windows(grad))), weight),
        (weight, lambda grad: convolution.filter_gradient(windows(grad), images), x),
        (bias, lambda grad: _channel_sums(G(grad))),
    )


@operation
def conv1d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Tensor:
    """Sequences (N, C, length), through filters (out channels, C / groups, width)."""
    X, W = matching("A convolution", x, weight)
    if W.ndim != 3 or X.ndim not in (2, 3) or X.shape[-2] != W.shape[1] * groups:
        raise RuntimeError(
            f"Filters of shape {W.shape}, which is (out, in / groups, width), expect input of "
            f"shape (batch, in, length), but got {X.shape}. A sequence with its features last "
            "needs transpose(1, 2)."
        )
    stride, dilation = (1, *per_axis(stride, "stride", 1, 1)), per_axis(dilation, "dilation", 1, 1)
    padding = padding if isinstance(padding, str) else (0, *per_axis(padding, "padding", 0, 1))
    y = conv2d(x.unsqueeze(-2), weight.unsqueeze(2), bias, stride, padding, dilation, groups)
    return y.squeeze(-2)


def _convolution(W: Array, where: Windows, groups: int, n: int) -> Im2col:
    down, across = where.counts
    if not is_large(groups * math.prod(W.shape[1:]) * down * across * n, threshold=2**16):  # P.size
        return Im2col(W, where, groups)
    # A product for each row of output pays once that row has more windows than there are filters.
    is_wide = is_large(across * n, threshold=max(len(W), 32))
    if is_wide and shared_rows.is_suited(W, where, groups, n):
        return shared_rows.SharedRows(W, where, groups)
    return bands.Bands(W, where, groups)


def _with_bias(images: Array, B: Array | None) -> Array:
    if B is not None:
        images += B[:, None, None, None]
    return batch_first(images)


def _channel_sums(images: Array) -> Array:
    return total(images.reshape(len(images), -1), (1,))


def _windows(size: tuple, kernel: tuple, stride: Any, padding: Any, dilation: Any) -> Windows:
    stride, dilation = per_axis(stride, "stride"), per_axis(dilation, "dilation")
    if padding == "same":
        if stride != (1, 1):
            raise ValueError("padding='same' needs stride=1. Give the padding as a number.")
        lost = [d * (k - 1) for d, k in zip(dilation, kernel)]
        before, after = tuple(n // 2 for n in lost), tuple(n - n // 2 for n in lost)
    else:
        before = after = per_axis(0 if padding == "valid" else padding, "padding", least=0)
    return Windows(size, kernel, stride, dilation, before, after)


def _reversed_windows(
    counts: tuple, kernel: tuple, stride: Any, padding: Any, extra: Any, dilation: Any
) -> Windows:
    """The windows of the convolution whose output has the size `counts`."""
    stride, dilation = per_axis(stride, "stride"), per_axis(dilation, "dilation")
    padding, extra = per_axis(padding, "padding", 0), per_axis(extra, "output_padding", 0)
    if any(e >= s for e, s in zip(extra, stride)):
        raise RuntimeError(f"output_padding {extra} must be smaller than the stride {stride}.")

    # size = (windows − 1)·stride − 2·padding + dilation·(kernel − 1) + 1 + output_padding
    axes = zip(counts, stride, padding, dilation, kernel, extra)
    size = tuple((n - 1) * s - 2 * p + d * (k - 1) + 1 + e for n, s, p, d, k, e in axes)
    if min(size) < 1:
        raise RuntimeError(f"The output would have the size {size}. Use less padding.")
    return Windows(size, kernel, stride, dilation, padding, padding)


def _check(X: Array, W: Array, B: Array | None, groups: int, is_transposed: bool) -> None:
    if W.ndim != 4 or groups < 1 or len(W) % groups:
        raise RuntimeError(
            f"Filters need 4 dimensions, the first a multiple of groups={groups}, not {W.shape}."
        )
    n_out, n_in = len(W), W.shape[1] * groups
    if is_transposed:
        n_out, n_in = n_in, n_out
    if X.ndim != 4 or X.shape[1] != n_in:
        raise RuntimeError(
            f"Filters of shape {W.shape} expect input of shape (batch, {n_in} channels, "
            f"height, width), but got {X.shape}. Grey images need unsqueeze(1), and images with "
            "their channels last need permute(0, 3, 1, 2)."
        )
    if B is not None and B.shape != (n_out,):
        raise RuntimeError(f"The bias needs one value for each of {n_out} channels, not {B.shape}.")


class _Convolution(Module):
    """What the convolution layers share.

    Options:
        in_channels: The channels of the input: 1 for grey images, and 3 for colour.
        out_channels: The number of filters. More can find more patterns, and cost more.
        kernel_size: The size of the window: one number, or one for each axis.
        stride: How far the window moves. 2 halves the size of the output.
        padding: Zeros around the input. "same" keeps the size of the output that of the input.
        dilation: The distance between the cells of the kernel. Raise it to see further.
        groups: Splits the channels into this many groups that do not mix.
        bias: Whether to learn b.
        padding_mode: Only "zeros".
    """

    n_axes, transposed = 2, False
    output_padding: tuple[int, ...] = ()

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
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        one_of("zeros").check("padding_mode", padding_mode)
        if groups < 1 or in_channels % groups or out_channels % groups:
            raise ValueError(f"groups={groups} must divide both in_channels and out_channels.")
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size = per_axis(kernel_size, "kernel_size", 1, self.n_axes)
        self.stride = per_axis(stride, "stride", 1, self.n_axes)
        self.dilation = per_axis(dilation, "dilation", 1, self.n_axes)
        is_named = padding in ("same", "valid") and not self.transposed
        self.padding = padding if is_named else per_axis(padding, "padding", 0, self.n_axes)

        if self.transposed:
            channels = in_channels, out_channels // groups
        else:
            channels = out_channels, in_channels // groups
        where = {"device": device, "dtype": dtype}
        self.weight = Parameter(empty(*channels, *self.kernel_size, **where))
        self.bias = Parameter(empty(out_channels, **where)) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        init.default_(self.weight, self.bias)

    def extra_repr(self) -> str:
        return (
            f"{self.in_channels}, {self.out_channels}, "
            f"kernel_size={self.kernel_size}, stride={self.stride}"
            + f", padding={self.padding}" * any(self.padding)
            + f", dilation={self.dilation}" * (max(self.dilation) > 1)
            + f", output_padding={self.output_padding}" * any(self.output_padding)
            + f", groups={self.groups}" * (self.groups > 1)
            + ", bias=False" * (self.bias is None)
        )


class Conv2d(_Convolution):
    """Slides filters over images, (N, C, H, W).

    >>> from scratchml import ones
    >>> Conv2d(1, 8, kernel_size=3, stride=2)(ones(5, 1, 28, 28)).shape
    torch.Size([5, 8, 13, 13])

    Learns:
        weight: The filters, (out_channels, in_channels / groups, height, width).
        bias: One number for each filter.
    """

    def forward(self, x: Tensor) -> Tensor:
        options = self.stride, self.padding, self.dilation, self.groups
        return conv2d(x, self.weight, self.bias, *options)


class Conv1d(_Convolution):
    """Slides filters along sequences, (N, C, length).

    Learns:
        weight: The filters, (out_channels, in_channels / groups, width).
        bias: One number for each filter.
    """

    n_axes = 1

    def forward(self, x: Tensor) -> Tensor:
        options = self.stride, self.padding, self.dilation, self.groups
        return conv1d(x, self.weight, self.bias, *options)


class ConvTranspose2d(_Convolution):
    """Enlarges images: each pixel adds a copy of the filter, scaled by its value, to the output.

    >>> from scratchml import ones
    >>> ConvTranspose2d(8, 1, kernel_size=4, stride=2, padding=1)(ones(5, 8, 14, 14)).shape
    torch.Size([5, 1, 28, 28])

    Options:
        stride: How far apart the copies lie. 2 doubles the size of the output.
        padding: How many pixels to cut from each edge of the output.
        output_padding: Pixels to add below and to the right. It must be less than the stride.

    Learns:
        weight: The filters, (in_channels, out_channels / groups, height, width).
        bias: One number for each output channel.
    """

    transposed = True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Any = 1,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        options = stride, padding, dilation, groups, bias, padding_mode, device, dtype
        super().__init__(in_channels, out_channels, kernel_size, *options)
        self.output_padding = per_axis(output_padding, "output_padding", 0)

    def forward(self, x: Tensor) -> Tensor:
        options = self.stride, self.padding, self.output_padding, self.groups, self.dilation
        return conv_transpose2d(x, self.weight, self.bias, *options)
