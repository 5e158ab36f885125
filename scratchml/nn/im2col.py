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
from scratchml.numerics.blocks import MIB, row_blocks

_BAND = 4 * MIB
_SMALL_PRODUCT = 10**6  # up to this many multiplications, OpenBLAS does not repack the matrices


class Im2col:
    """The products for these filters (out, in / groups, height, width) on a batch of n images."""

    def __init__(self, filters: Array, where: Windows, groups: int, n: int) -> None:
        self.shape, self.where, self.n = filters.shape, where, n
        self.W = filters.reshape(groups, len(filters) // groups, math.prod(filters.shape[1:]))
        self.bands = _bands(self.W, where.counts[0], where.counts[1] * n)

    def output(self, padded: Array) -> Array:
        xp, windows = array_module(padded), self.where.view(padded)
        images = recycling.empty((self.shape[0], *self.where.counts, self.n), padded)
        Y = self._as_matrix(images)
        for rows, columns in self.bands:
            # Y = W·P
            xp.matmul(self.W, self._patches(windows, rows), out=Y[:, :, columns])
        return images

    def filter_gradient(self, padded: Array, grad: Array) -> Array:
        windows, G = self.where.view(padded), self._as_matrix(grad)
        grad_W: Array = 0
        for rows, columns in self.bands:
            # ∂Wᵀ = P·Gᵀ
            grad_W += self._patches(windows, rows) @ G[:, :, columns].swapaxes(1, 2)
        return grad_W.swapaxes(1, 2).reshape(self.shape)

    def input_gradient(self, grad: Array) -> Array:
        xp, G = array_module(grad), self._as_matrix(grad)
        padded = self.where.canvas(len(G) * self.shape[1], grad)
        windows = self.where.view(padded)
        for rows, columns in reversed(self.bands):  # from the bottom up, as `add_back` needs
            # ∂P = Wᵀ·G
            targets = windows[:, :, :, rows]
            grad_P = recycling.empty(targets.shape, G)
            xp.matmul(self.W.swapaxes(1, 2), G[:, :, columns], out=self._as_patches(grad_P))
            self.where.add_back(targets, grad_P)
        return self.where.unpad(padded)

    def _patches(self, windows: Array, rows: slice) -> Array:
        return self._as_patches(recycling.copied(windows[:, :, :, rows]))

    def _as_patches(self, windows: Array) -> Array:  # (groups, channels × kernel cells, windows)
        return windows.reshape(len(self.W), self.W.shape[2], -1)

    def _as_matrix(self, images: Array) -> Array:  # (groups, filters, windows)
        return images.reshape(*self.W.shape[:2], -1)


def _bands(W: Array, down: int, row: int) -> list[tuple[slice, slice]]:
    """Rows of output to take together, and their columns of P, of which each row has `row`.

    BLAS repacks large matrices before it multiplies them. With few weights that costs several
    times more than the multiplying, so the bands are then kept small enough to escape it.
    """
    column_bytes = len(W) * W.shape[2] * W.itemsize
    is_small = W.size * row <= _SMALL_PRODUCT
    budget = _SMALL_PRODUCT // W.size * column_bytes if is_small else _BAND
    blocks = row_blocks(down, row * column_bytes, array_module(W), budget)
    return [(rows, slice(rows.start * row, rows.stop * row)) for rows in blocks]
