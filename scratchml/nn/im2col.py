"""A convolution and its two gradients, as matrix products (Chellapilla, Puri and Simard, 2006).

Copy each window of the images X into a column of a matrix P ("im2col"), and flatten each filter
into a row of W. With G the gradient of Y,

    Y = W·P        ∂W = G·Pᵀ        ∂P = Wᵀ·G

and ∂X adds each column of ∂P back onto the pixels that it was copied from ("col2im"). P is as many
times larger than X as the kernel has cells, so it is built a band of rows at a time and never kept.

Images here are (C, H, W, N): see windows.py. Each matrix has a first axis more, for the groups.
"""

import math

from scratchml.autograd import recycling
from scratchml.backend import Array, array_module
from scratchml.nn.windows import Windows
from scratchml.numerics.blocks import row_blocks


class Im2col:
    """The products for these filters (out, in / groups, height, width) on a batch of n images."""

    def __init__(self, filters: Array, where: Windows, groups: int, n: int) -> None:
        self.filters, self.where, self.n = filters, where, n
        self.W = filters.reshape(groups, len(filters) // groups, math.prod(filters.shape[1:]))

    def windows(self, images: Array) -> Array:
        return self.where.view(self.where.pad(images))

    def output(self, windows: Array) -> Array:
        xp = array_module(windows)
        images = recycling.empty((len(self.filters), *self.where.counts, self.n), windows)
        Y = self._as_matrix(images)
        for rows, columns in self._bands():
            # Y = W·P
            xp.matmul(self.W, self._patches(windows, rows), out=Y[:, :, columns])
        return images

    def filter_gradient(self, windows: Array, grad: Array) -> Array:
        G = self._as_matrix(grad)
        grad_W: Array = 0
        for rows, columns in self._bands():
            # ∂Wᵀ = P·Gᵀ
            grad_W += self._patches(windows, rows) @ G[:, :, columns].swapaxes(1, 2)
        return grad_W.swapaxes(1, 2).reshape(self.filters.shape)

    def input_gradient(self, grad: Array) -> Array:
        xp, G = array_module(grad), self._as_matrix(grad)
        padded = self.where.canvas(len(G) * self.filters.shape[1], grad)
        windows = self.where.view(padded)
        for rows, columns in reversed(self._bands()):  # from the bottom up, as `add_back` needs
            # ∂P = Wᵀ·G
            targets = windows[:, :, :, rows]
            grad_P = recycling.empty(targets.shape, G)
            xp.matmul(self.W.swapaxes(1, 2), G[:, :, columns], out=self._as_patches(grad_P))
            self.where.add_back(targets, grad_P)
        return self.where.unpad(padded)

    def _bands(self) -> list[tuple[slice, slice]]:
        """Rows of output to take together, and their columns of P."""
        W, down, width = self.W, self.where.counts[0], self.where.counts[1] * self.n
        blocks = row_blocks(down, W[:, 0].nbytes * width, array_module(W))
        return [(rows, slice(rows.start * width, rows.stop * width)) for rows in blocks]

    def _patches(self, windows: Array, rows: slice) -> Array:
        return self._as_patches(recycling.copied(windows[:, :, :, rows]))

    def _as_patches(self, windows: Array) -> Array:  # (groups, channels × kernel cells, windows)
        return windows.reshape(len(self.W), self.W.shape[2], -1)

    def _as_matrix(self, images: Array) -> Array:  # (groups, filters, windows)
        return images.reshape(*self.W.shape[:2], -1)
