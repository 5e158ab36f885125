"""A batch of pictures as one picture, to show or to save."""

import math
from typing import Any

from scratchml.autograd import Tensor, no_grad
from scratchml.autograd.ops.shapes import stack
from scratchml.backend import to_host
from scratchml.validation.parameters import whole


@no_grad()
def make_grid(
    tensor: Any,
    nrow: int = 8,
    padding: int = 2,
    normalize: bool = False,
    value_range: tuple[float, float] | None = None,
    scale_each: bool = False,
    pad_value: float = 0.0,
) -> Tensor:
    """Lay pictures out in rows, as one tensor (channels, height, width). Grey gets 3 channels.

    Options:
        tensor: A batch (n, channels, height, width), a list of pictures, or one picture.
        nrow: The pictures in each row.
        padding, pad_value: The width and the brightness of the lines between them.
        normalize: Whether to stretch the values to [0, 1]. Turn it on after `Normalize` or tanh.
        value_range: The values that become 0 and 1. By default the least and the greatest.
        scale_each: Whether each picture is stretched by its own least and greatest.

    >>> make_grid([Tensor([[[1]]]), Tensor([[[2]]])], padding=1)[0, 1]
    tensor([0., 1., 0., 2., 0.])
    """
    whole(1).check("nrow", nrow)
    whole(0).check("padding", padding)
    X = stack(tensor) if isinstance(tensor, list) else tensor
    if not isinstance(X, Tensor) or X.ndim not in (2, 3, 4) or X.numel() == 0:
        raise TypeError(
            "make_grid needs a tensor of shape (n, channels, height, width), or a list of "
            f"pictures, not this {type(X).__name__} of shape {getattr(X, 'shape', '?')}."
        )
    X = X.reshape((1, 1, *X.shape)[-4:])
    if normalize and scale_each:
        X = stack([_stretched(x, value_range) for x in X])
    elif normalize:
        X = _stretched(X, value_range)
    if X.shape[1] == 1:
        X = X.repeat(1, 3, 1, 1)
    n, channels, h, w = X.shape
    if n == 1:
        return X[0]

    columns, down, across = min(nrow, n), h + padding, w + padding
    shape = channels, math.ceil(n / columns) * down + padding, columns * across + padding
    grid = X.new_full(shape, pad_value)
    for i, picture in enumerate(X):
        top, left = padding + i // columns * down, padding + i % columns * across
        grid[:, top : top + h, left : left + w] = picture
    return grid


def _stretched(X: Tensor, value_range: tuple[float, float] | None) -> Tensor:
    low, high = value_range or (X.min().item(), X.max().item())
    return (X.clamp(low, high) - low) / max(high - low, 1e-5)


def save_image(tensor: Any, fp: Any, format: str | None = None, **options: Any) -> None:
    """Write `make_grid(tensor, **options)` to a file. 0 is black and 1 is white.

    `fp` is a path, whose ending picks the format, or an open file with a `format` such as "png".
    """
    from PIL import Image

    grid = make_grid(tensor, **options)
    if not grid.dtype.is_floating_point and grid.max() > 1:
        raise TypeError(f"save_image needs values from 0 to 1. Divide this {grid.dtype} by 255.")
    pixels = (to_host(grid.float().array) * 255 + 0.5).clip(0, 255).astype("uint8")
    if len(pixels) > 4:
        raise ValueError(f"A picture has at most 4 channels, and they come first: {grid.shape}.")
    Image.fromarray(pixels.transpose(1, 2, 0)).save(fp, format)
