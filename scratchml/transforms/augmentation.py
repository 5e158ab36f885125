"""Data augmentation: a random change to a training picture that leaves its label true.

The network never sees the same pixels twice, so it overfits less (Goodfellow, Bengio and
Courville, Deep Learning, section 7.4). The draws are torchvision's, so `manual_seed` gives the
same pictures. A batch of tensors gets one draw for all of its pictures.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from scratchml.autograd.generator import default_generator
from scratchml.transforms import functional as F
from scratchml.transforms.fixed import Change


def _uniform(low: float, high: float) -> float:
    """A number between low and high, rounded as torch's float32 `uniform_` rounds it."""
    a, b, u = np.float32(low), np.float32(high), default_generator.uniform(1, np.float32).item()
    return float(np.float32(float(a) + u * float(b - a)))


def _random_corner(h: int, w: int, height: int, width: int) -> tuple[int, int]:
    """(top, left) for a box of height × width, anywhere in a picture of h × w."""
    top, left = (default_generator.integers(1, gap + 1).item() for gap in (h - height, w - width))
    return top, left


def _check_range(name: str, ends: Any, above: float = -math.inf) -> None:
    if np.shape(ends) != (2,) or not above < ends[0] <= ends[1]:
        raise ValueError(f"{name} must be (low, high) with {above} < low <= high, not {ends!r}.")


@dataclass(repr=False, eq=False)
class RandomHorizontalFlip(Change):
    """Swap left and right. It suits animals and clothes, but not digits or letters.

    Options:
        p: The probability of a flip.
    """

    p: float = 0.5
    _shown = "p"

    def __call__(self, img: Any) -> Any:
        return F.hflip(img) if _uniform(0, 1) < self.p else img


@dataclass(repr=False, eq=False)
class RandomCrop(Change):
    """Cut out a box at a random place. RandomCrop(32, padding=4) shifts a 32 × 32 picture about.

    Options:
        size: (height, width), or the side of a square.
        padding: A border to add first. A wider one allows larger shifts.
        pad_if_needed: Whether to pad a picture that is smaller than the box.
        fill, padding_mode: As in `Pad`.
    """

    size: Any
    padding: Any = None
    pad_if_needed: bool = False
    fill: Any = 0
    padding_mode: str = "constant"
    _shown = "size padding"

    def __post_init__(self) -> None:
        self.size = F.check_size(self.size)

    @staticmethod
    def get_params(img: Any, output_size: tuple[int, int]) -> tuple[int, int, int, int]:
        """Draw a box: (top, left, height, width)."""
        (h, w), (height, width) = F.height_and_width(img), output_size
        if height > h or width > w:
            raise ValueError(
                f"RandomCrop cannot cut {height} x {width} pixels out of {h} x {w}. Resize the "
                "picture first, or pass pad_if_needed=True."
            )
        top, left = (0, 0) if (h, w) == (height, width) else _random_corner(h, w, height, width)
        return top, left, height, width

    def __call__(self, img: Any) -> Any:
        if self.padding is not None:
            img = F.pad(img, self.padding, self.fill, self.padding_mode)
        if self.pad_if_needed:
            rows, columns = np.subtract(self.size, F.height_and_width(img)).clip(min=0)
            img = F.pad(img, (columns, rows), self.fill, self.padding_mode)
        return F.crop(img, *self.get_params(img, self.size))


@dataclass(repr=False, eq=False)
class RandomResizedCrop(Change):
    """Cut out a box of random area and shape, and resize it (Szegedy and others, 2015).

    Options:
        size: The result's (height, width), or the side of a square.
        scale: The range of the box's area, as a share of the picture's. Raise its lower end if
            the box often misses the object.
        ratio: The range of the box's aspect ratio, width / height.
        interpolation, antialias: As in `Resize`.
    """

    size: Any
    scale: Any = (0.08, 1.0)
    ratio: Any = (3 / 4, 4 / 3)
    interpolation: Any = F.BILINEAR
    antialias: bool | None = True
    _shown = "size scale ratio interpolation antialias"

    def __post_init__(self) -> None:
        _check_range("scale", self.scale)
        _check_range("ratio", self.ratio, above=0)
        self.size = F.check_size(self.size)
        self.interpolation = F.InterpolationMode(self.interpolation)

    @staticmethod
    def get_params(img: Any, scale: Any, ratio: Any) -> tuple[int, int, int, int]:
        """Draw a box: (top, left, height, width)."""
        h, w = F.height_and_width(img)
        for _ in range(10):
            # log r is uniform, so that 3:4 is as likely as 4:3
            area = h * w * _uniform(*scale)
            r = math.exp(_uniform(*np.log(ratio)))

            # height·width = area, and width / height = r
            height, width = round(math.sqrt(area / r)), round(math.sqrt(area * r))
            if 0 < height <= h and 0 < width <= w:
                return *_random_corner(h, w, height, width), height, width

        # No box fitted. Take the largest of an allowed shape, from the middle.
        height, width = min(h, round(w / ratio[0])), min(w, round(h * ratio[1]))
        return (h - height) // 2, (w - width) // 2, height, width

    def __call__(self, img: Any) -> Any:
        box = F.crop(img, *self.get_params(img, self.scale, self.ratio))
        return F.resize(box, self.size, self.interpolation, antialias=self.antialias)


@dataclass(repr=False, eq=False)
class RandomRotation(Change):
    """Turn by a random angle.

    Options:
        degrees: The range of the angle, anticlockwise. One number d means (-d, d).
        interpolation: NEAREST or, for PIL pictures, the smoother BILINEAR or BICUBIC.
        expand: Whether the picture grows, so that its corners are not cut off.
        center: The (x, y) to turn about, from the top left. By default the middle.
        fill: The colour of the gaps: one number, or one for each channel.
    """

    degrees: Any
    interpolation: Any = F.NEAREST
    expand: bool = False
    center: Any = None
    fill: Any = 0
    _shown = "degrees interpolation expand fill"

    def __post_init__(self) -> None:
        ends = (-self.degrees, self.degrees) if np.ndim(self.degrees) == 0 else self.degrees
        _check_range("degrees", ends)
        self.degrees = [float(end) for end in ends]
        self.interpolation = F.InterpolationMode(self.interpolation)

    @staticmethod
    def get_params(degrees: list[float]) -> float:
        """Draw an angle."""
        return _uniform(*degrees)

    def __call__(self, img: Any) -> Any:
        angle = self.get_params(self.degrees)
        return F.rotate(img, angle, self.interpolation, self.expand, self.center, self.fill)
