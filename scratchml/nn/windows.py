"""Sliding a window over a batch of images, for convolution and pooling.

Users see images as (N, C, H, W). In memory we keep them as (C, H, W, N), the batch innermost, and
hand back a transposed view. One pixel of every image is then one long run, so copying a window
moves N numbers at a time instead of three or five.
"""

import itertools
import operator
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, array_module

Pair = tuple[int, int]


def batch_last(images: Array) -> Array:
    """(N, C, H, W) → (C, H, W, N). It copies only at the first layer."""
    return array_module(images).ascontiguousarray(images.transpose(1, 2, 3, 0))


def batch_first(batch: Array) -> Array:
    return batch.transpose(-1, *range(batch.ndim - 1))


def is_batch_innermost(batch: Array) -> bool:
    """Later layers keep this layout if they are given it, since changing it would cost a copy."""
    return batch.ndim > 1 and batch.strides[0] < batch.strides[-1]


def pair(value: Any, name: str, least: int = 1) -> Pair:
    """(rows, columns) from one number or two."""
    values = tuple(value) if isinstance(value, tuple | list) else (value, value)
    if len(values) != 2 or min(map(operator.index, values)) < least:
        raise RuntimeError(f"{name} must be one or two integers ≥ {least}, not {value!r}.")
    return int(values[0]), int(values[1])


class Windows(NamedTuple):
    """Where the windows lie on an image."""

    size: Pair  # of the image, before padding
    kernel: Pair
    stride: Pair
    dilation: Pair
    before: Pair  # padding above and to the left
    after: Pair

    def counts(self) -> Pair:
        """How many windows fit, down and across."""
        down, across = (
            (before + size + after - dilation * (kernel - 1) - 1) // stride + 1
            for size, kernel, stride, dilation, before, after in zip(*self)
        )
        if min(down, across) < 1:
            raise RuntimeError(
                f"A kernel of size {self.kernel} does not fit an image of size {self.size}. "
                "Use fewer strided or pooling layers, a smaller kernel, or more padding."
            )
        return down, across

    def canvas(self, like: Array, fill: float = 0) -> Array:
        """A blank batch of padded images, (C, H + padding, W + padding, N)."""
        height, width = map(sum, zip(self.before, self.size, self.after))
        shape = (like.shape[0], height, width, like.shape[3])
        xp = array_module(like)
        return xp.full(shape, fill, dtype=like.dtype) if fill else xp.zeros(shape, dtype=like.dtype)

    def pad(self, images: Array, fill: float = 0) -> Array:
        if not any(self.before + self.after):
            return images
        padded = self.canvas(images, fill)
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
            shape=(len(padded), *self.kernel, *self.counts(), padded.shape[3]),
            strides=(
                channel,
                *(row * self.dilation[0], column * self.dilation[1]),
                *(row * self.stride[0], column * self.stride[1]),
                item,
            ),
        )

    def add_back(self, windows: Array, parts: Array) -> None:
        """The reverse of copying windows out: add `parts` onto the `windows` of a blank canvas.

        Windows overlap, but one cell of the kernel never meets the same pixel twice, so it is safe
        to add a cell at a time. The cells within one stride of the top left corner are the first
        to reach their pixels (if bands of windows come from the bottom up), and need only a copy.
        """
        rows, columns = (max(1, s // d) for s, d in zip(self.stride, self.dilation))
        windows[:, :rows, :columns] = parts[:, :rows, :columns]
        with np.errstate():  # which also undoes the next line afterwards
            np.setbufsize(1024)  # with its usual, larger buffer NumPy would copy each run first
            for i, j in itertools.product(*map(range, self.kernel)):
                if i >= rows or j >= columns:
                    windows[:, i, j] += parts[:, i, j]
