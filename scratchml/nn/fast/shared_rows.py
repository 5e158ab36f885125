"""Memory-efficient convolution (Cho and Brand, 2017): windows share the rows that they overlap on.

im2col copies a pixel once for each cell of the kernel, and copying takes as long as multiplying.
Here it is copied once for each column of the kernel, into *strips* that lie image row after image
row. The matrix P for one row of output is then a run of neighbouring strips, and needs no copy:

    strips   0 1 2 3 4 5
    P[0]     0 1 2
    P[1]       1 2 3
"""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from scratchml.autograd import recycling
from scratchml.backend import Array
from scratchml.nn.fast.bands import Bands
from scratchml.nn.windows import Windows
from scratchml.numerics.blocks import MIB


def is_suited(filters: Array, where: Windows, groups: int, n: int) -> bool:
    """The strips are kept for the backward pass, so they must not be too large."""
    strip_bytes = filters[0, :, 0].nbytes * where.counts[1] * n
    is_ordinary = groups == 1 and where.dilation == (1, 1) and isinstance(filters, np.ndarray)
    return is_ordinary and where.padded_size[0] * strip_bytes <= 64 * MIB


class SharedRows(Bands):
    def windows(self, images: Array) -> Array:
        """P for each row of output: (down, kernel rows × C × kernel columns, across × N)."""
        where, padded = self.where, self.where.pad(images)
        channel, row, column, item = padded.strides
        shape = (padded.shape[1], len(padded), where.kernel[1], where.counts[1], images.shape[-1])
        strips = as_strided(padded, shape, (row, channel, column, column * where.stride[1], item))
        return _runs(recycling.copied(strips), where.kernel[0], where.stride[0], where.counts[0])

    def output(self, P: Array) -> Array:
        W = self.filters.swapaxes(1, 2).reshape(len(self.filters), -1)
        down, across = self.where.counts
        Y = recycling.empty((len(W), down, across, P.shape[-1] // across), P)
        np.matmul(W, P, out=_by_rows(Y))
        return Y

    def filter_gradient(self, P: Array, grad: Array) -> Array:
        n_filters, n_channels, height, width = self.filters.shape
        grad_W: Array = 0
        for P_row, G_row in zip(P, _by_rows(grad)):
            grad_W += P_row @ G_row.T
        return grad_W.reshape(height, n_channels, width, n_filters).transpose(3, 1, 0, 2)

    def input_gradient(self, grad: Array) -> Array:
        """An image row gets its gradient from a run of neighbouring rows of G, in the same way."""
        if self.where.stride != (1, 1):
            return super().input_gradient(grad)
        n_filters, n_channels, height, width = self.filters.shape
        top, n_rows, (_, down, across, n) = self.where.before[0], self.where.size[0], grad.shape

        # G row after row, with rows of zeros above and below
        G = recycling.empty((down + 2 * (height - 1), n_filters, across, n), grad)
        G[: height - 1] = G[height - 1 + down :] = 0
        G[height - 1 : height - 1 + down] = grad.swapaxes(0, 1)

        # ∂strip[i] = Σᵤ W[u]ᵀ·G[i − u], over the rows u of the kernel
        W = self.filters[:, :, ::-1].transpose(3, 1, 2, 0).reshape(width * n_channels, -1)
        strips = recycling.empty((len(W), n_rows, across, n), grad)
        np.matmul(W, _runs(G[top:], height, 1, n_rows), out=_by_rows(strips))

        # Column v of the kernel was copied from pixels v further to the right.
        padded = recycling.empty((n_channels, *self.where.padded_size, n), grad)
        padded[...] = 0
        for v, part in enumerate(np.split(strips, width)):
            target = padded[:, top : top + n_rows, v : v + across]
            target += part
        return self.where.unpad(padded)


def _runs(strips: Array, length: int, step: int, count: int) -> Array:
    """`count` overlapping runs of `length` strips, each as one matrix."""
    columns = strips.shape[-2] * strips.shape[-1]
    shape = (count, length * strips[0].size // columns, columns)
    item = strips.itemsize
    return as_strided(strips, shape, (step * strips[0].nbytes, columns * item, item))


def _by_rows(images: Array) -> Array:
    """(C, H, W, N) as one matrix for each row: (H, C, W × N)."""
    return images.reshape(*images.shape[:2], -1).swapaxes(0, 1)
