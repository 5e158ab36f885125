"""Pooling: shrink an image by keeping the maximum or the mean of each window.

As in a convolution, the windows are first copied side by side, so that one NumPy call handles them
all. Channels do not mix, so a few are taken at a time, and their copy stays in the cache. The loop
version is in tests/reference/layers.py.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import record
from scratchml.autograd.operands import floats_of
from scratchml.autograd.ops.elementwise import gated
from scratchml.backend import Array, array_module
from scratchml.nn.module import Module
from scratchml.nn.windows import Windows, batch_first, batch_last, pair
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.validation.parameters import one_of

_CEIL_MODE = one_of(False)


@operation
def max_pool2d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
) -> Tensor:
    X = floats_of(x)
    if X.ndim == 3:
        return max_pool2d(x[None], kernel_size, stride, padding, dilation, ceil_mode).squeeze(0)
    xp, where = array_module(X), _windows(X, kernel_size, stride, padding, dilation, ceil_mode)
    images = where.pad(batch_last(X), fill=-math.inf)
    windows = where.view(images)

    def rule(grad: Array) -> Array:
        """Each window's gradient goes to its maximum: to the first one, if there is a tie."""
        G, share, n_cells = batch_last(grad), where.canvas(images), math.prod(where.kernel)
        seniority = xp.arange(1, n_cells + 1, dtype=np.min_scalar_type(n_cells))[::-1, None]
        targets = where.view(share)
        for channels, cells in _blocks(windows):
            claims = (cells == cells.max(axis=1, keepdims=True)) * seniority
            wins = claims == claims.max(axis=1, keepdims=True)
            parts = gated(G[channels].reshape(len(cells), 1, -1), wins)
            where.add_back(targets[channels], parts.reshape(len(cells), *targets.shape[1:]))
        return batch_first(where.unpad(share))

    return record("MaxPool", _reduced(xp.max, windows), (x, rule, x))


@operation
def avg_pool2d(x: Tensor, kernel_size: Any, stride: Any = None, padding: Any = 0) -> Tensor:
    X = floats_of(x)
    if X.ndim == 3:
        return avg_pool2d(x[None], kernel_size, stride, padding).squeeze(0)
    if X.dtype == np.float16:  # a window's sum could overflow
        return avg_pool2d(x.float(), kernel_size, stride, padding).half()
    xp, where = array_module(X), _windows(X, kernel_size, stride, padding)
    n_cells = math.prod(where.kernel)

    def rule(grad: Array) -> Array:
        each = batch_last(grad) / n_cells
        share = where.canvas(each)
        targets = where.view(share)
        where.add_back(targets, xp.broadcast_to(each[:, None, None], targets.shape))
        return batch_first(where.unpad(share))

    Y = _reduced(xp.sum, where.view(where.pad(batch_last(X))))
    Y /= n_cells
    return record("AvgPool", Y, (x, rule))


def _blocks(windows: Array) -> Iterator[tuple[slice, Array]]:
    """A few channels at a time, with a copy of their windows: (channels, kernel cells, windows)."""
    n_channels, rows, columns, *_ = windows.shape
    channel_bytes = math.prod(windows.shape[1:]) * windows.itemsize
    for channels in row_blocks(n_channels, channel_bytes, array_module(windows), MIB // 2):
        block = windows[channels]
        yield channels, block.reshape(len(block), rows * columns, -1)


def _reduced(reduce: Callable[..., Array], windows: Array) -> Array:
    Y = array_module(windows).empty((len(windows), *windows.shape[3:]), dtype=windows.dtype)
    for channels, cells in _blocks(windows):
        reduce(cells, axis=1, out=Y[channels].reshape(len(cells), -1))
    return batch_first(Y)


def _windows(
    X: Array, kernel: Any, stride: Any, padding: Any, dilation: Any = 1, ceil_mode: bool = False
) -> Windows:
    _CEIL_MODE.check("ceil_mode", ceil_mode)
    if X.ndim != 4:
        raise RuntimeError(f"Pooling needs (batch, channels, height, width), but got {X.shape}.")
    kernel, padding = pair(kernel, "kernel_size"), pair(padding, "padding", least=0)
    if any(2 * p > k for p, k in zip(padding, kernel)):
        raise RuntimeError(f"padding {padding} may be at most half of the kernel size {kernel}.")
    stride = kernel if stride is None else pair(stride, "stride")
    return Windows(X.shape[2:], kernel, stride, pair(dilation, "dilation"), padding, padding)


class AvgPool2d(Module):
    """
    >>> AvgPool2d(2)(Tensor([[[1, 2], [3, 6]]]))
    tensor([[[3.]]])
    """

    def __init__(self, kernel_size: Any, stride: Any = None, padding: Any = 0) -> None:
        self.kernel_size, self.stride, self.padding = kernel_size, stride or kernel_size, padding

    def forward(self, x: Tensor) -> Tensor:
        return avg_pool2d(x, self.kernel_size, self.stride, self.padding)

    def extra_repr(self) -> str:
        return f"kernel_size={self.kernel_size}, stride={self.stride}, padding={self.padding}"


class MaxPool2d(Module):
    """
    >>> MaxPool2d(2)(Tensor([[[1, 2], [3, 6]]]))
    tensor([[[6.]]])
    """

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        dilation: Any = 1,
        *,
        ceil_mode: bool = False,
    ) -> None:
        self.kernel_size, self.stride, self.padding = kernel_size, stride or kernel_size, padding
        self.dilation, self.ceil_mode = dilation, ceil_mode

    def forward(self, x: Tensor) -> Tensor:
        return max_pool2d(
            x, self.kernel_size, self.stride, self.padding, self.dilation, self.ceil_mode
        )

    def extra_repr(self) -> str:
        return (
            f"kernel_size={self.kernel_size}, stride={self.stride}, padding={self.padding}, "
            f"dilation={self.dilation}, ceil_mode={self.ceil_mode}"
        )
