"""Pooling: shrink an image by keeping the maximum or the mean of each window.

Both loop over the few cells of the kernel, and handle that cell of every window at once. The loop
version is in tests/reference/layers.py.
"""

import functools
import math
from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import record
from scratchml.autograd.operands import floats_of
from scratchml.autograd.ops.elementwise import gated
from scratchml.backend import Array, array_module
from scratchml.nn.module import Module
from scratchml.nn.windows import Windows, batch_first, batch_last, pair
from scratchml.validation.parameters import one_of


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
    cells = list(where.cells(where.view(images)))

    def maxima() -> Array:
        return functools.reduce(xp.maximum, cells) if len(cells) > 1 else cells[0].copy()

    def rule(grad: Array) -> Array:
        """Each window's gradient goes to its maximum: to the first one, if there is a tie."""
        grad, best, share = batch_last(grad), maxima(), where.canvas(images)
        unclaimed = xp.ones(best.shape, dtype=bool)
        for cell, target in zip(cells, where.cells(where.view(share))):
            wins = (cell == best) & unclaimed
            unclaimed ^= wins
            target += gated(grad, wins)
        return batch_first(where.unpad(share))

    return record("MaxPool2DWithIndices", batch_first(maxima()), (x, rule, x))


@operation
def avg_pool2d(x: Tensor, kernel_size: Any, stride: Any = None, padding: Any = 0) -> Tensor:
    X = floats_of(x)
    if X.ndim == 3:
        return avg_pool2d(x[None], kernel_size, stride, padding).squeeze(0)
    where = _windows(X, kernel_size, stride, padding)
    n_cells = math.prod(where.kernel)

    def rule(grad: Array) -> Array:
        each = batch_last(grad) / n_cells
        share = where.canvas(each)
        for target in where.cells(where.view(share)):
            target += each
        return batch_first(where.unpad(share))

    first, *others = where.cells(where.view(where.pad(batch_last(X))))
    Y = first.copy()
    for cell in others:
        Y += cell
    Y /= n_cells
    return record("AvgPool2D", batch_first(Y), (x, rule))


def _windows(
    X: Array, kernel: Any, stride: Any, padding: Any, dilation: Any = 1, ceil_mode: bool = False
) -> Windows:
    one_of(False).check("ceil_mode", ceil_mode)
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
