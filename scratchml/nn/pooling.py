"""Pooling: shrink an image by keeping the maximum or the mean of each window.

As in a convolution, the windows are first copied side by side, so that one NumPy call handles them
all. Channels do not mix, so a few are taken at a time, and their copy stays in the cache. The loop
version is in tests/reference/layers.py.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from scratchml.autograd import Tensor, recycling
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import is_recorded, record
from scratchml.autograd.operands import array_of, floats_of
from scratchml.autograd.ops.elementwise import gated
from scratchml.backend import Array, array_module, fuse, move, on_gpu
from scratchml.nn.module import Module
from scratchml.nn.upsampling import area_means
from scratchml.nn.windows import Windows, batch_first, batch_last, per_axis
from scratchml.numerics.blocks import MIB, row_blocks


@operation
def max_pool2d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
) -> Tensor:
    """The maximum of each window. Its gradient goes to that element: in a tie, to the first."""
    X = floats_of(x)
    if X.ndim == 3:
        return max_pool2d(x[None], kernel_size, stride, padding, dilation, ceil_mode).squeeze(0)
    xp, where = array_module(X), _windows(X, kernel_size, stride, padding, dilation, ceil_mode)
    windows = where.view(where.pad(batch_last(X), fill=-math.inf))

    Y = recycling.empty((len(windows), *where.counts, len(X)), X)
    if is_recorded(x):  # (kernel cells, channels, windows)
        is_winner = recycling.empty(
            (math.prod(where.kernel), len(Y), math.prod(Y.shape[1:])), X, bool
        )
    for channels, cells in _blocks(windows):
        largest = cells.max(axis=0, out=Y[channels].reshape(cells.shape[1:]))
        if is_recorded(x):
            _keep_only_the_first(xp.equal(cells, largest, out=is_winner[:, channels]))
            if on_gpu(X) or np.isnan(largest).any():  # on a GPU, asking would be a wait
                # NaN is the maximum of its window, but equals nothing. Of several, the last wins.
                is_nan = xp.isnan(cells)
                _keep_only_the_first(is_nan[::-1])
                is_winner[:, channels] |= is_nan

    def rule(grad: Array) -> Array:
        G = batch_last(grad)
        padded = where.canvas(len(G), G)
        targets = where.view(padded)
        for channels in _channel_blocks(targets):
            is_open = is_winner[:, channels]
            parts = gated(G[channels].reshape(is_open.shape[1:]), is_open).swapaxes(0, 1)
            where.add_back(targets[channels], parts.reshape(len(parts), *targets.shape[1:]))
        return batch_first(where.unpad(padded))

    return record("MaxPool", batch_first(Y), (x, rule))


@operation
def avg_pool2d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """The mean of each window. Its gradient is spread evenly over the window."""
    X, options = floats_of(x), (kernel_size, stride, padding, ceil_mode, count_include_pad)
    if X.ndim == 3:
        return avg_pool2d(x[None], *options).squeeze(0)
    if X.dtype == np.float16:  # a window's sum could overflow
        return avg_pool2d(x.float(), *options).half()
    xp, where = array_module(X), _windows(X, kernel_size, stride, padding, 1, ceil_mode)
    windows = where.view(where.pad(batch_last(X)))
    n_cells: Any = math.prod(where.kernel)
    if ceil_mode or not count_include_pad:
        n_cells = move(_cells_counted(where, count_include_pad).astype(X.dtype), xp)

    Y = recycling.empty((len(windows), *where.counts, len(X)), X)
    for channels, cells in _blocks(windows):
        cells.sum(axis=0, out=Y[channels].reshape(cells.shape[1:]))
    Y /= n_cells

    def rule(grad: Array) -> Array:
        each = batch_last(grad) / n_cells
        padded = where.canvas(len(each), each)
        targets = where.view(padded)
        where.add_back(targets, xp.broadcast_to(each[:, None, None], targets.shape))
        return batch_first(where.unpad(padded))

    return record("AvgPool", batch_first(Y), (x, rule))


@operation
def max_pool1d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
) -> Tensor:
    """Max pooling of sequences, (N, C, length), as images of height 1."""
    kernel = (1, *per_axis(kernel_size, "kernel_size", 1, 1))
    padding = (0, *per_axis(padding, "padding", 0, 1))
    return max_pool2d(x.unsqueeze(-2), kernel, stride, padding, dilation, ceil_mode).squeeze(-2)


@operation
def avg_pool1d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """Average pooling of sequences, (N, C, length), as images of height 1."""
    kernel = (1, *per_axis(kernel_size, "kernel_size", 1, 1))
    options = stride, (0, *per_axis(padding, "padding", 0, 1)), ceil_mode, count_include_pad
    return avg_pool2d(x.unsqueeze(-2), kernel, *options).squeeze(-2)


@operation
def adaptive_avg_pool2d(x: Tensor, output_size: Any) -> Tensor:
    """Average pooling, with the windows chosen to give an output of this size."""
    if array_of(x).ndim not in (3, 4):
        raise _not_images(x.array)
    wanted = output_size if isinstance(output_size, tuple | list) else (output_size,) * 2
    old = x.shape[-2:]
    new = per_axis([n if m is None else m for n, m in zip(old, wanted)], "output_size")
    if new == (1, 1):
        return x.mean((-2, -1), keepdim=True)
    return area_means(x, new)


def _channel_blocks(windows: Array) -> list[slice]:
    channel_bytes = math.prod(windows.shape[1:]) * windows.itemsize
    return row_blocks(len(windows), channel_bytes, array_module(windows), MIB // 2)


def _blocks(windows: Array) -> Iterator[tuple[slice, Array]]:
    """A few channels at a time, with a copy of their windows: (kernel cells, channels, windows)."""
    for channels in _channel_blocks(windows):
        block = recycling.copied(windows[channels].transpose(1, 2, 0, 3, 4, 5))
        yield channels, block.reshape(math.prod(block.shape[:2]), block.shape[2], -1)


def _keep_only_the_first(is_largest: Array) -> None:
    is_taken = is_largest[0].copy()
    for cell in is_largest[1:]:
        _take_if_free(cell, is_taken)


@fuse
def _take_if_free(cell: Array, is_taken: Array) -> None:
    cell &= ~is_taken
    is_taken |= cell


def _cells_counted(where: Windows, with_padding: bool) -> np.ndarray:
    """How many cells of each window lie on the image, or on its padding too: (down, across, 1)."""
    lengths = []
    for size, k, s, p, n in zip(where.size, where.kernel, where.stride, where.before, where.counts):
        starts, margin = np.arange(n) * s - p, p if with_padding else 0
        lengths.append(np.minimum(starts + k, size + margin) - np.maximum(starts, -margin))
    return np.outer(*lengths)[:, :, None]


def _windows(
    X: Array, kernel: Any, stride: Any, padding: Any, dilation: Any, ceil_mode: bool
) -> Windows:
    if X.ndim != 4:
        raise _not_images(X)
    kernel, padding = per_axis(kernel, "kernel_size"), per_axis(padding, "padding", least=0)
    if any(2 * p > k for p, k in zip(padding, kernel)):
        raise RuntimeError(f"padding {padding} may be at most half of the kernel size {kernel}.")
    stride = kernel if stride is None else per_axis(stride, "stride")
    dilation, after = per_axis(dilation, "dilation"), list(padding)
    if ceil_mode:  # make room for one window more, if it would start on the image
        for axis, (n, k, s, d, p) in enumerate(zip(X.shape[2:], kernel, stride, dilation, padding)):
            room = n + 2 * p - d * (k - 1) - 1  # how far the window can move
            last_start = math.ceil(room / s) * s
            if last_start < p + n:
                after[axis] += last_start - room
    return Windows(X.shape[2:], kernel, stride, dilation, padding, tuple(after))


def _not_images(X: Array) -> RuntimeError:
    return RuntimeError(f"Pooling needs (batch, channels, height, width), but got {X.shape}.")


class _Pooling(Module):
    """What the pooling layers share. They learn nothing.

    Options:
        kernel_size: The size of the window. 2 halves the image.
        stride: How far the window moves. None is its own size, so that windows do not overlap.
        padding: A margin around the input, of at most half the window.
        dilation: The distance between the cells of the window.
        ceil_mode: Whether to keep a last window that reaches over the edge.
        count_include_pad: Whether the zeros of the padding count in the mean.
    """

    def __init__(self, kernel_size: Any, stride: Any, padding: Any, ceil_mode: bool) -> None:
        self.kernel_size, self.stride, self.padding = kernel_size, stride or kernel_size, padding
        self.ceil_mode = ceil_mode

    def extra_repr(self) -> str:
        return f"kernel_size={self.kernel_size}, stride={self.stride}, padding={self.padding}"


class _MaxPooling(_Pooling):
    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        dilation: Any = 1,
        *,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode)
        self.dilation = dilation

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, dilation={self.dilation}, ceil_mode={self.ceil_mode}"


class MaxPool2d(_MaxPooling):
    """Keeps the largest value of each window of an image.

    >>> MaxPool2d(2)(Tensor([[[1, 2], [3, 6]]]))
    tensor([[[6.]]])
    """

    def forward(self, x: Tensor) -> Tensor:
        options = self.stride, self.padding, self.dilation, self.ceil_mode
        return max_pool2d(x, self.kernel_size, *options)


class MaxPool1d(_MaxPooling):
    """Keeps the largest value of each window of a sequence, (N, C, length)."""

    def forward(self, x: Tensor) -> Tensor:
        options = self.stride, self.padding, self.dilation, self.ceil_mode
        return max_pool1d(x, self.kernel_size, *options)


class AvgPool2d(_Pooling):
    """Keeps the mean of each window of an image.

    >>> AvgPool2d(2)(Tensor([[[1, 2], [3, 6]]]))
    tensor([[[3.]]])
    """

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode)
        self.count_include_pad = count_include_pad

    def forward(self, x: Tensor) -> Tensor:
        options = self.stride, self.padding, self.ceil_mode, self.count_include_pad
        return avg_pool2d(x, self.kernel_size, *options)


class AdaptiveAvgPool2d(Module):
    """Averages images of any size down to one size.

    Options:
        output_size: One number, or (height, width). 1 is global average pooling.
    """

    def __init__(self, output_size: Any) -> None:
        self.output_size = output_size

    def forward(self, x: Tensor) -> Tensor:
        return adaptive_avg_pool2d(x, self.output_size)

    def extra_repr(self) -> str:
        return f"output_size={self.output_size}"
