"""Transforms that make the same change to every picture or tensor."""

from dataclasses import dataclass
from typing import Any, ClassVar

from scratchml.transforms import functional as F


class Change:
    """A transform prints the options that it lists in `_shown`."""

    _shown: ClassVar[str]

    def __repr__(self) -> str:
        options = (f"{name}={getattr(self, name)}" for name in self._shown.split())
        return f"{type(self).__name__}({', '.join(options)})"


@dataclass(repr=False, eq=False)
class Resize(Change):
    """Scale a picture up or down.

    Options:
        size: (height, width). One number sets the shorter side, and keeps the aspect ratio.
        interpolation: An `InterpolationMode`. NEAREST makes no new values, so it suits a mask.
        max_size: A limit on the longer side, if `size` is one number.
        antialias: Shrinking averages all the pixels that it merges. This cannot be turned off.

    >>> from scratchml import ones
    >>> Resize(4)(ones(3, 8, 12)).shape
    torch.Size([3, 4, 6])
    """

    size: Any
    interpolation: Any = F.BILINEAR
    max_size: int | None = None
    antialias: bool | None = True
    _shown = "size interpolation max_size antialias"

    def __post_init__(self) -> None:
        F.check_size(self.size)
        self.interpolation = F.InterpolationMode(self.interpolation)

    def __call__(self, img: Any) -> Any:
        return F.resize(img, self.size, self.interpolation, self.max_size, self.antialias)


@dataclass(repr=False, eq=False)
class CenterCrop(Change):
    """Cut out the middle. A picture that is too small gets a black border.

    Options:
        size: (height, width), or the side of a square.
    """

    size: Any
    _shown = "size"

    def __post_init__(self) -> None:
        self.size = F.check_size(self.size)

    def __call__(self, img: Any) -> Any:
        return F.center_crop(img, self.size)


@dataclass(repr=False, eq=False)
class Pad(Change):
    """Add a border.

    Options:
        padding: Its width: one number, (left and right, top and bottom), or (left, top, right,
            bottom).
        fill: The colour of a "constant" border: one number, or one for each channel.
        padding_mode: What goes before the pixels 1 2 3. "constant" gives the fill, "edge" gives
            1 1, "reflect" gives 3 2, and "symmetric" gives 2 1.
    """

    padding: Any
    fill: Any = 0
    padding_mode: str = "constant"
    _shown = "padding fill padding_mode"

    def __call__(self, img: Any) -> Any:
        return F.pad(img, self.padding, self.fill, self.padding_mode)


@dataclass(repr=False, eq=False)
class Grayscale(Change):
    """Keep only the brightness.

    Options:
        num_output_channels: 1, or 3 equal ones for a network that expects colour.
    """

    num_output_channels: int = 1
    _shown = "num_output_channels"

    def __call__(self, img: Any) -> Any:
        return F.rgb_to_grayscale(img, self.num_output_channels)


@dataclass(repr=False, eq=False)
class ToPILImage:
    """The way back from `ToTensor`. Floats below 0 become black, and those above 1 white.

    Options:
        mode: Pillow's name for what the channels mean. By default "L", "LA", "RGB" or "RGBA".
    """

    mode: str | None = None

    def __call__(self, pic: Any) -> Any:
        return F.to_pil_image(pic, self.mode)

    def __repr__(self) -> str:
        return f"ToPILImage(mode={self.mode})" if self.mode else "ToPILImage()"
