"""Sliding a window over a batch of images, for convolution and pooling.

Users see images as (N, C, H, W). In memory we keep them as (C, H, W, N), the batch innermost, and
hand back a transposed view. One pixel of every image is then one long run, so copying a window
moves N numbers at a time instead of three or five. `aliasing.shareable` hides this from users.
"""

import itertools
import operator
from typing import Any

import numpy as np

from scratchml.autograd import recycling
from scratchml.backend import Array, array_module


def batch_last(images: Array) -> Array:
    """(N, C, ...) → (C, ..., N). It copies only at the first layer."""
    moved = images.transpose(*range(1, images.ndim), 0)
    return moved if moved.flags.c_contiguous else recycling.copied(moved)


def batch_first(batch: Array) -> Array:
    return batch.transpose(-1, *range(batch.ndim - 1))


def per_axis(value: Any, name: str, least: int = 1, n_axes: int = 2) -> tuple[int, ...]:
    """(rows, columns), from one number or two."""
    values = value if isinstance(value, tuple | list) else (value,)
    values = tuple(map(operator.index, values)) * (n_axes if len(values) == 1 else 1)
    if len(values) != n_axes or min(values) < least:
        raise RuntimeError(f"{name} must be an integer ≥ {least}, or {n_axes} such, not {value!r}.")
    return values


class Windows:
    """Where the windows lie on an image. Each argument is a pair: (down, across).

    `before` is the padding above and to the left of the image, and `after` below and to the right.
    """

    def __init__(
        self,
        size: tuple,
        kernel: tuple,
        stride: tuple,
        dilation: tuple,
        before: tuple,
        after: tuple,
    ) -> None:
        self.size, self.kernel, self.stride, self.dilation = size, kernel, stride, dilation
        self.before, self.padded_size = before, tuple(map(sum, zip(before, size, after)))

        # windows = ⌊(padded size − dilation·(kernel − 1) − 1) / stride⌋ + 1
        axes = zip(self.padded_size, kernel, stride, dilation)
        self.counts = tuple((n - d * (k - 1) - 1) // s + 1 for n, k, s, d in axes)
        if min(self.counts) < 1:
            raise RuntimeError(
                f"A kernel of size {kernel} does not fit an image of size {size}. "
                "Use fewer strided or pooling layers, a smaller kernel, or more padding."
            )

    def canvas(self, n_channels: int, like: Array) -> Array:
        """A blank batch of padded images to `add_back` onto: (C, H + padding, W + padding, N)."""
        blank = recycling.empty((n_channels, *self.padded_size, like.shape[-1]), like)
        are_tiles = self.stride == self.kernel and self.dilation == (1, 1)
        if not are_tiles or any(map(operator.mod, self.padded_size, self.kernel)):
            blank[...] = 0  # tiles that cover it all will be copied onto it, and need no zeros
        return blank

    def pad(self, images: Array, fill: float = 0) -> Array:
        if self.padded_size == self.size:
            return images
        padded = recycling.empty((len(images), *self.padded_size, images.shape[-1]), images)
        padded[...] = fill
        self.unpad(padded)[...] = images
        return padded

    def unpad(self, padded: Array) -> Array:
        (top, left), (height, width) = self.before, self.size
        return padded[:, top : top + height, left : left + width]

    def view(self, padded: Array) -> Array:
        """Every window at once, with no copy: (C, kernel rows, kernel columns, down, across, N)."""
        channel, row, column, item = padded.strides
        return array_module(padded).lib.stride_tricks.as_strided(
            padded,
            shape=(len(padded), *self.kernel, *self.counts, padded.shape[3]),
            strides=(
                channel,
                *(row * self.dilation[0], column * self.dilation[1]),
                *(row * self.stride[0], column * self.stride[1]),
                item,
            ),
        )

    def add_back(self, windows: Array, parts: Array) -> None:
        """The reverse of copying windows out: add `parts` onto the `windows` of a blank canvas.

        Windows overlap, but one cell of the kernel never meets the same pixel twice. So this is
        `windows[:, i, j] += parts[:, i, j]` for each cell (i, j) in turn. A caller that takes a
        few rows of windows at a time must go from the bottom up.
        """
        # The cells within one stride of the top left corner are the first to reach their pixels,
        # so a copy will do. Where windows do not overlap, that is every cell.
        rows, columns = (max(1, s // d) for s, d in zip(self.stride, self.dilation))
        windows[:, :rows, :columns] = parts[:, :rows, :columns]
        with np.errstate():  # which also undoes the next line afterwards
            np.setbufsize(1024)  # with its usual, larger buffer NumPy would copy each run first
            for i, j in itertools.product(*map(range, self.kernel)):
                if i >= rows or j >= columns:
                    cell = windows[:, i, j]
                    cell += parts[:, i, j]
