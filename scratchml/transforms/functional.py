"""Changes to a PIL picture, or to a tensor of shape (..., channels, height, width).

Pillow does the work. A tensor stays on its device and keeps its gradient, because Pillow never
sees its values. We only ask Pillow where each pixel goes (`_rearranged`), or with what weights
the pixels are averaged (`_weights`).
"""

from collections.abc import Callable
from enum import StrEnum
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.creation import leaf
from scratchml.backend import to_host
from scratchml.manual import public_names

__all__ = [
    "InterpolationMode", "center_crop", "crop", "hflip", "pad", "resize", "rgb_to_grayscale",
    "rotate", "to_pil_image",
]  # fmt: skip
__dir__ = public_names(globals())


class InterpolationMode(StrEnum):
    """How a value between pixels is found. Pillow's numbers for these, 0 to 5, work too."""

    NEAREST = "nearest"
    LANCZOS = "lanczos"
    BILINEAR = "bilinear"
    BICUBIC = "bicubic"
    BOX = "box"
    HAMMING = "hamming"

    @classmethod
    def _missing_(cls, value: Any) -> Any:
        return dict(enumerate(cls)).get(value)

    @property
    def number(self) -> Any:
        return list(InterpolationMode).index(self)


NEAREST, BILINEAR = InterpolationMode.NEAREST, InterpolationMode.BILINEAR


def height_and_width(img: Any) -> tuple[int, int]:
    """The size of a picture or a tensor. Anything else is refused."""
    if isinstance(img, Tensor) and img.ndim >= 2:
        return img.shape[-2], img.shape[-1]
    if not hasattr(img, "getbands"):
        raise TypeError(
            "This transform needs a PIL picture or a tensor of shape (..., height, width), not "
            f"this {type(img).__name__}. For an array, put ToPILImage() or ToTensor() first."
        )
    return img.height, img.width


def check_size(size: Any) -> tuple[int, int]:
    """(height, width), from that pair or from the side of a square."""
    sides = np.ravel(size)
    if len(sides) not in (1, 2) or sides.dtype.kind not in "iuf" or (sides < 1).any():
        raise ValueError(f"size must be a number of pixels or (height, width), not {size!r}.")
    return int(sides[0]), int(sides[-1])


def resize(
    img: Any,
    size: Any,
    interpolation: Any = BILINEAR,
    max_size: int | None = None,
    antialias: bool | None = True,
) -> Any:
    """Scale to (height, width). One number sets the shorter side, and keeps the aspect ratio."""
    (h, w), (new_h, new_w) = height_and_width(img), check_size(size)
    mode = InterpolationMode(interpolation)
    if max_size is not None and (np.size(size) == 2 or max_size <= new_h):
        raise ValueError("max_size limits the longer side, so size must be one smaller number.")
    if np.size(size) == 1:
        short, long = new_h, new_h * max(h, w) // min(h, w)
        if max_size is not None and long > max_size:
            short, long = max_size * short // long, max_size
        new_h, new_w = (short, long) if h < w else (long, short)

    if (new_h, new_w) == (h, w):
        return img
    if not isinstance(img, Tensor):
        return img.resize((new_w, new_h), mode.number)
    if not antialias and mode != NEAREST:
        raise ValueError("Tensors are always resized with antialiasing. Pass antialias=True.")

    # Y = A·X·Bᵀ, where A averages the rows of X and B its columns
    X = img if img.dtype.is_floating_point else img.float()
    A, B = (leaf(_weights(*n, mode), X.device).to(X.dtype) for n in [(h, new_h), (w, new_w)])
    Y = A @ X @ B.T
    if img.array.dtype == np.uint8:
        Y = Y.clamp(0, 255)  # a cubic overshoots at an edge
    return Y if X is img else Y.round().to(img.dtype)


def _weights(n: int, new_n: int, mode: InterpolationMode) -> np.ndarray:
    """The (new_n, n) matrix that resizes one axis. Resizing is linear, so it is the resized I."""
    from PIL import Image

    identity = np.eye(n, dtype=np.float32)
    if mode == NEAREST:  # on tensors, torchvision rounds down: row i comes from ⌊i·n / new_n⌋
        return identity[(np.arange(new_n, dtype=np.float32) * (n / new_n)).astype(np.intp)]
    return np.array(Image.fromarray(identity).resize((n, new_n), mode.number))


def crop(img: Any, top: int, left: int, height: int, width: int) -> Any:
    """Cut out a box. Any part of it that lies outside the picture is black."""
    h, w = height_and_width(img)
    bottom, right = top + height, left + width
    if isinstance(img, Tensor) and min(top, left, h - bottom, w - right) >= 0:
        return img[..., top:bottom, left:right]
    return _rearranged(img, lambda picture, _: picture.crop((left, top, right, bottom)))


def center_crop(img: Any, output_size: Any) -> Any:
    """Cut a box of (height, width) out of the middle."""
    (h, w), (height, width) = height_and_width(img), check_size(output_size)
    top, left = (round(gap / 2) if gap > 0 else int(gap / 2) for gap in (h - height, w - width))
    return crop(img, top, left, height, width)


def pad(img: Any, padding: Any, fill: Any = 0, padding_mode: str = "constant") -> Any:
    """Add a border. `Pad` explains the options."""
    from PIL import ImageOps

    h, w = height_and_width(img)
    if np.size(padding) not in (1, 2, 4):
        raise ValueError(f"padding must be 1, 2 or 4 numbers, not {padding!r}.")
    left, top, right, bottom = border = tuple(np.resize(padding, 4).astype(int).tolist())
    if padding_mode == "constant":
        return _rearranged(img, lambda picture, ink: ImageOps.expand(picture, border, ink), fill)
    if padding_mode not in ("edge", "reflect", "symmetric") or min(border) < 0:
        raise ValueError(
            "padding_mode must be 'constant' or, if no padding is negative, 'edge', 'reflect' or "
            f"'symmetric'. Got {padding_mode!r} with padding={padding!r}."
        )
    mode: Any = padding_mode
    rows = np.pad(np.arange(h), (top, bottom), mode)
    columns = np.pad(np.arange(w), (left, right), mode)

    def repeated(picture: Any, _: Any) -> Any:
        padded = ImageOps.expand(picture, border)  # it has the picture's mode and palette
        pixels = np.asarray(picture)[rows][:, columns]
        padded.frombytes(pixels.tobytes(), "raw", "1;8" if picture.mode == "1" else picture.mode)
        return padded

    return _rearranged(img, repeated)


def hflip(img: Any) -> Any:
    """Swap left and right."""
    from PIL import ImageOps

    height_and_width(img)
    return img.flip(-1) if isinstance(img, Tensor) else ImageOps.mirror(img)


def rotate(
    img: Any,
    angle: float,
    interpolation: Any = NEAREST,
    expand: bool = False,
    center: Any = None,
    fill: Any = None,
) -> Any:
    """Turn anticlockwise by `angle` degrees. `RandomRotation` explains the options."""
    mode = InterpolationMode(interpolation)
    if isinstance(img, Tensor) and mode != NEAREST:
        raise ValueError(
            f"A tensor is rotated with interpolation=NEAREST only. For {mode.name}, rotate the "
            "PIL picture, before ToTensor()."
        )

    def turned(picture: Any, ink: Any) -> Any:
        return picture.rotate(angle, mode.number, expand, center, fillcolor=ink)

    return _rearranged(img, turned, 0 if fill is None else fill)


def _rearranged(img: Any, move: Callable[[Any, Any], Any], fill: Any = 0) -> Any:
    """Apply `move(picture, ink)`, which moves pixels about and paints any gaps with the ink."""
    from PIL import Image

    h, w = height_and_width(img)
    is_tensor = isinstance(img, Tensor)
    channels = (1, *img.shape)[-3] if is_tensor else len(img.getbands())
    if np.size(fill) not in (1, channels):
        raise ValueError(
            f"fill={fill!r} must be one number, or one for each of {channels} channels."
        )
    if not is_tensor:
        ink = np.resize(fill, channels).astype(float if img.mode == "F" else int).tolist()
        return move(img, ink[0] if channels == 1 else tuple(ink))

    # Move a picture of the pixels' numbers, and then fetch the pixels that it names.
    numbers = Image.fromarray(np.arange(1, h * w + 1, dtype=np.int32).reshape(h, w))
    source = leaf(np.array(move(numbers, 0), np.int64), img.device)  # 0 marks a gap
    colour = leaf(np.array(fill, img.array.dtype).reshape(-1, 1, 1), img.device)
    moved = img.flatten(-2)[..., (source - 1).clamp(min=0)]
    return moved.where(source > 0, colour if img.ndim > 2 else colour[0])


def rgb_to_grayscale(img: Any, num_output_channels: int = 1) -> Any:
    """The brightness (luma, ITU-R BT.601), in one channel or repeated in three."""
    height_and_width(img)
    if num_output_channels not in (1, 3):
        raise ValueError(f"num_output_channels must be 1 or 3, not {num_output_channels!r}.")
    if not isinstance(img, Tensor):
        return img.convert("L").convert("L" if num_output_channels == 1 else "RGB")
    if img.ndim < 3 or img.shape[-3] not in (1, 3):
        raise TypeError(f"Grayscale needs the shape (..., 1 or 3, height, width), not {img.shape}.")
    if img.shape[-3] == 1:
        grey = img.clone()
    else:
        R, G, B = img.split(1, dim=-3)
        grey = (0.2989 * R + 0.587 * G + 0.114 * B).to(img.dtype)
    return grey.expand(*img.shape[:-3], num_output_channels, -1, -1)


def to_pil_image(pic: Any, mode: str | None = None) -> Any:
    """A PIL picture from a tensor (channels, height, width) or an array (height, width, channels).

    Floats from 0 to 1 become bytes from 0 to 255, unless `mode` is "F".
    """
    from PIL import Image

    if not isinstance(pic, Tensor | np.ndarray):
        raise TypeError(f"ToPILImage needs a tensor or a NumPy array, not {type(pic).__name__}.")
    pixels = to_host(pic.array) if isinstance(pic, Tensor) else pic
    if isinstance(pic, Tensor) and pic.ndim == 3:
        pixels = pixels.transpose(1, 2, 0)
    if pixels.ndim not in (2, 3) or pixels.shape[2:] > (4,):
        raise ValueError(
            f"ToPILImage needs one picture of 1 to 4 channels, not the shape {tuple(pic.shape)}. "
            "The channels come first in a tensor, and last in an array."
        )
    if pixels.dtype.kind == "f" and mode != "F":
        pixels = (pixels * 255).clip(0, 255).astype(np.uint8)
    if pixels.shape[2:] == (1,):
        pixels = pixels[:, :, 0]
    if pixels.dtype != np.uint8 and (pixels.ndim == 3 or pixels.dtype == np.int64):
        raise TypeError(f"ToPILImage needs floats from 0 to 1, or uint8, not {pixels.dtype}.")
    picture = Image.fromarray(pixels.copy())
    if mode in (None, picture.mode):
        return picture
    if pixels.dtype != np.uint8 or Image.getmodebands(mode) != len(picture.getbands()):
        raise ValueError(f"mode={mode!r} does not fit these pixels. Try {picture.mode!r}.")
    return Image.frombytes(mode, picture.size, picture.tobytes())
