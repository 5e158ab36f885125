"""A convolution as a matrix product (Chellapilla, Puri and Simard, 2006).

Copy each window of the image into a column of a matrix P. That is "im2col", image to columns:

    image       P, for a kernel of 2 × 2

    a b c       a b d e
    d e f       b c e f
    g h i       d e g h
                e f h i

More channels add rows to P, and more images add columns. Flatten each filter into a row of W, and
the convolution is a linear layer. With G the gradient of Y,

    Y = W·P        ∂W = G·Pᵀ        ∂P = Wᵀ·G

The pixel e was copied four times, so its gradient is the sum of four entries of ∂P ("col2im").

Images here are (channels, height, width, batch): see windows.py. A grouped convolution is several
separate ones, so W, P and G are stacks of matrices, one for each group. Usually there is only one.
"""

import math

from scratchml.autograd import recycling
from scratchml.autograd.ops.products import product
from scratchml.backend import Array
from scratchml.nn.windows import Windows


class Im2col:
    """A convolution with these filters, (out channels, in channels / groups, height, width)."""

    def __init__(self, filters: Array, where: Windows, groups: int) -> None:
        self.filters, self.where, self.groups = filters, where, groups
        self.n_channels = groups * filters.shape[1]
        self.W = filters.reshape(groups, len(filters) // groups, math.prod(filters.shape[1:]))

    def windows(self, images: Array) -> Array:
        """Every window, as a view: (channels, kernel rows, kernel columns, down, across, batch)."""
        return self.where.view(self.where.pad(images))

    def im2col(self, windows: Array) -> Array:
        """P. The first three axes of the windows become its rows, and the last three columns."""
        return recycling.copied(windows).reshape(self.groups, self.W.shape[2], -1)

    def output(self, windows: Array) -> Array:
        # Y = W·P
        Y = product(self.W, self.im2col(windows))
        return Y.reshape(len(self.filters), *windows.shape[3:])

    def filter_gradient(self, windows: Array, grad: Array) -> Array:
        P, G = self.im2col(windows), grad.reshape(*self.W.shape[:2], -1)

        # ∂W = G·Pᵀ, computed as (P·Gᵀ)ᵀ, which is faster
        grad_W = (P @ G.swapaxes(1, 2)).swapaxes(1, 2)
        return grad_W.reshape(self.filters.shape)

    def window_gradient(self, grad: Array) -> Array:
        G = grad.reshape(*self.W.shape[:2], -1)

        # ∂P = Wᵀ·G
        grad_P = product(self.W.swapaxes(1, 2), G)
        return grad_P.reshape(self.n_channels, *self.where.kernel, *grad.shape[1:])

    def input_gradient(self, grad: Array) -> Array:
        """col2im: add each window's gradient onto the pixels that the window was copied from."""
        padded = self.where.canvas(self.n_channels, grad)
        self.where.add_back(self.where.view(padded), self.window_gradient(grad))
        return self.where.unpad(padded)
