"""im2col for a band of output rows at a time.

P is as many times larger than the images as the kernel has cells. One band of it fits the cache,
and keeps the memory bounded.
"""

from scratchml.autograd import recycling
from scratchml.backend import Array, array_module
from scratchml.nn.im2col import Im2col
from scratchml.numerics.blocks import row_blocks


class Bands(Im2col):
    def output(self, windows: Array) -> Array:
        Y = recycling.empty((len(self.filters), *windows.shape[3:]), windows)
        for rows in self._bands(windows):
            Y[:, rows] = super().output(windows[:, :, :, rows])
        return Y

    def filter_gradient(self, windows: Array, grad: Array) -> Array:
        grad_W: Array = 0
        for rows in self._bands(windows):
            grad_W += super().filter_gradient(windows[:, :, :, rows], grad[:, rows])
        return grad_W

    def input_gradient(self, grad: Array) -> Array:
        padded = self.where.canvas(self.n_channels, grad)
        windows = self.where.view(padded)
        for rows in reversed(self._bands(windows)):  # from the bottom up, as `add_back` needs
            self.where.add_back(windows[:, :, :, rows], self.window_gradient(grad[:, rows]))
        return self.where.unpad(padded)

    def _bands(self, windows: Array) -> list[slice]:
        row_bytes = windows[:, :, :, 0].nbytes
        return row_blocks(windows.shape[3], row_bytes, array_module(windows))
