"""What happens to a picture on its way from a data set to a network.

basic.py         `Compose`, `ToTensor` and `Normalize`
fixed.py         the same change to every picture: resize, crop, pad, turn grey
augmentation.py  a random change each time: crop, flip, rotate
functional.py    the changes themselves, on PIL pictures and on tensors
"""

from scratchml.manual import public_names
from scratchml.transforms import functional
from scratchml.transforms.augmentation import (
    RandomCrop,
    RandomHorizontalFlip,
    RandomResizedCrop,
    RandomRotation,
)
from scratchml.transforms.basic import Compose, Lambda, Normalize, ToTensor
from scratchml.transforms.fixed import CenterCrop, Grayscale, Pad, Resize, ToPILImage
from scratchml.transforms.functional import InterpolationMode

__all__ = [
    "CenterCrop",
    "Compose",
    "Grayscale",
    "InterpolationMode",
    "Lambda",
    "Normalize",
    "Pad",
    "RandomCrop",
    "RandomHorizontalFlip",
    "RandomResizedCrop",
    "RandomRotation",
    "Resize",
    "ToPILImage",
    "ToTensor",
    "functional",
]
__dir__ = public_names(globals())
