"""Many small images at once."""

import math
from typing import Any

import numpy as np

from scratchml.plot.style import axes, check_one_each, extent, label, values_of, with_fonts


def image_grid(images: Any, titles: Any = None, *, columns: int = 8, ax: Any = None) -> Any:
    """Images as (n, height, width) or (n, 1 or 3, height, width), or square ones as flat rows."""
    pictures = _as_pictures(values_of(images).astype(np.float64))
    low, high = pictures.min(), pictures.max()
    pictures = (pictures - low) / (high - low or 1)
    titles = [""] * len(pictures) if titles is None else values_of(titles).tolist()
    check_one_each("images", len(pictures), "titles", titles)
    titles = [label(title, 14) for title in titles]

    # Each image is one unit wide, with room above it for its title.
    columns, height = min(columns, len(pictures)), pictures.shape[1] / pictures.shape[2]
    rows = math.ceil(len(pictures) / columns)
    pitch = height + 0.1 + 1.2 * extent(titles)[1]
    ax = axes(ax, (1.1 * columns, pitch * rows + 0.3))
    for i, (picture, title) in enumerate(zip(pictures, titles)):
        left, bottom = 1.1 * (i % columns), pitch * (i // columns + 1)
        place = left, left + 1, bottom, bottom - height
        ax.imshow(picture, cmap="gray_r", vmin=0, vmax=1, extent=place, interpolation="nearest")
        ax.text(left + 0.5, bottom - height - 0.02, title, ha="center", va="bottom", size=8)
    ax.set(xlim=(-0.05, 1.1 * columns - 0.05), ylim=(pitch * rows + 0.05, 0))
    ax.set_axis_off()
    return with_fonts(ax)


def _as_pictures(images: np.ndarray) -> np.ndarray:
    """(n, height, width) or (n, height, width, 3), as matplotlib takes them."""
    if images.ndim == 2 and (side := math.isqrt(images.shape[1])) ** 2 == images.shape[1]:
        images = images.reshape(-1, side, side)
    elif images.ndim == 4 and images.shape[1] in (1, 3):
        images = images[:, 0] if images.shape[1] == 1 else images.transpose(0, 2, 3, 1)
    if not images.size or (images.ndim != 3 and images.shape[3:] != (3,)):
        raise ValueError(f"Cannot read {images.shape} as images. Pass (n, height, width).")
    return images
