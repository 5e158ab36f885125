"""Reading a picture from a file, as `torchvision.io` does. Pillow decodes it."""

import os
from enum import Enum
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.creation import leaf
from scratchml.manual import public_names

__all__ = ["ImageReadMode", "decode_image", "read_image"]
__dir__ = public_names(globals())


class ImageReadMode(Enum):
    """The channels that `read_image` gives. Each value is Pillow's name for them."""

    UNCHANGED = None
    GRAY = "L"
    GRAY_ALPHA = "LA"
    RGB = "RGB"
    RGB_ALPHA = RGBA = "RGBA"


def read_image(
    path: Any, mode: ImageReadMode | str = "UNCHANGED", apply_exif_orientation: bool = False
) -> Tensor:
    """The picture in a file, as bytes of shape (channels, height, width).

    Options:
        mode: An `ImageReadMode` or its name. "RGB" gives 3 channels whatever the file holds.
            Unchanged, a PNG with a palette gives its colours' numbers, as a mask needs.
        apply_exif_orientation: Whether to turn a photo upright, if its camera noted a turn.
    """
    from PIL import ImageOps

    name = mode.name if isinstance(mode, ImageReadMode) else str(mode).upper()
    if name not in ImageReadMode.__members__:
        raise ValueError(f"mode must be one of {list(ImageReadMode.__members__)}, not {mode!r}.")
    picture = open_picture(path)
    channels = ImageReadMode[name].value
    if channels is None and picture.mode == "1":
        channels = "L"
    elif channels is None and picture.mode == "P" and picture.format != "PNG":
        channels = "RGB"
    if apply_exif_orientation:
        picture = ImageOps.exif_transpose(picture)
    pixels = np.atleast_3d(picture.convert(channels) if channels else picture)
    return leaf(pixels.transpose(2, 0, 1).copy())


def decode_image(input: Any, *arguments: Any, **options: Any) -> Tensor:
    """torchvision's newer name for `read_image`."""
    return read_image(input, *arguments, **options)


def open_picture(path: Any) -> Any:
    """The PIL picture in a file, with 8 bits to a channel."""
    from PIL import Image

    with open(os.path.expanduser(path), "rb") as file:
        try:
            picture: Any = Image.open(file)
            picture.load()
        except (OSError, SyntaxError, ValueError) as error:
            raise OSError(
                f"{path} is damaged, or is not a picture that Pillow reads ({error}). Remove it, "
                "or save it again as PNG or JPEG."
            ) from error
    if picture.mode in ("I", "F"):
        raise ValueError(
            f"{path} does not say which of its values is white. Save it with 8 bits to a channel, "
            "or open it with PIL.Image.open and scale it yourself."
        )
    if picture.mode.startswith("I;16"):  # Pillow's `convert` would turn all above 255 white
        return Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return picture
