"""From a picture to the numbers that a network takes.

    ToTensor     bytes (height, width, channels)  →  floats (channels, height, width), x / 255
    Normalize    (x − mean) / std, for each channel

Both treat every picture alike, so a data set can apply them to a whole batch in one call and not
in 128: see `split_for_batches`. Any other transform is given one picture at a time.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.creation import leaf
from scratchml.autograd.dtypes import default_float
from scratchml.backend import Array

Transform: TypeAlias = Callable[[Any], Any]


class Compose:
    """Several transforms, one after another.

    >>> prepare = Compose([ToTensor(), Normalize((0.5,), (0.5,))])
    >>> prepare(np.array([[0, 255]], dtype=np.uint8)).tolist()
    [[[-1.0, 1.0]]]
    """

    def __init__(self, transforms: Sequence[Transform]) -> None:
        self.transforms = transforms

    def __call__(self, image: Any) -> Any:
        for transform in self.transforms:
            image = transform(image)
        return image

    def __repr__(self) -> str:
        return "".join(["Compose(", *(f"\n    {each}" for each in self.transforms), "\n)"])


class ToTensor:
    """A PIL picture or an array, as a tensor with its channels first. Bytes are scaled to [0, 1].

    >>> ToTensor()(np.zeros((28, 28, 3), dtype=np.uint8)).shape
    torch.Size([3, 28, 28])
    """

    def __call__(self, image: Any) -> Tensor:
        if isinstance(image, Tensor) or not hasattr(image, "__array_interface__"):
            raise TypeError(
                f"ToTensor needs a PIL picture or a NumPy array, not {type(image).__name__}. "
                "If the picture is a tensor already, leave ToTensor out."
            )
        pixels = np.asarray(image)
        if pixels.ndim not in (2, 3):
            raise ValueError(
                "ToTensor needs one picture, of shape (height, width) or (height, width, "
                f"channels), not an array of shape {pixels.shape}."
            )
        if getattr(image, "mode", None) == "1":  # PIL's black and white
            pixels = np.asarray(image.convert("L"))
        return _scaled(pixels[None] if pixels.ndim == 2 else pixels.transpose(2, 0, 1))

    def __repr__(self) -> str:
        return "ToTensor()"


def _scaled(pixels: Array) -> Tensor:
    """A new tensor from pixels whose channels come first."""
    if pixels.dtype != np.uint8:
        return leaf(pixels.copy(order="C"))
    values = pixels.astype(default_float(), order="C")
    values /= 255
    return leaf(values)


class Normalize:
    """(x − mean) / std on a tensor of shape (..., channels, height, width).

    >>> Normalize(mean=[1, 2], std=[1, 4])(Tensor([[[3]], [[3]]])).flatten().tolist()
    [2.0, 0.25]
    """

    def __init__(self, mean: Any, std: Any, inplace: bool = False) -> None:
        self.mean, self.std, self.inplace = mean, std, inplace

    def __call__(self, image: Tensor) -> Tensor:
        if not isinstance(image, Tensor) or not image.dtype.is_floating_point:
            raise TypeError("Normalize needs a tensor of floats. Put ToTensor() before it.")
        if image.ndim < 3:
            raise ValueError(
                f"Normalize needs the shape (..., channels, height, width), not {image.shape}."
            )
        means, stds = _listed(self.mean), _listed(self.std)
        if 0 in stds:
            raise ValueError(f"Normalize cannot divide by the zero in std={self.std}.")
        mean, std = _per_channel(means, image), _per_channel(stds, image)
        return (image.sub_(mean) if self.inplace else image - mean).div_(std)

    def __repr__(self) -> str:
        return f"Normalize(mean={self.mean}, std={self.std})"


def _listed(values: Any) -> list[float]:
    """A number, a sequence, an array or a tensor, as a list."""
    values = values.tolist() if hasattr(values, "tolist") else values
    return [float(value) for value in (values if isinstance(values, Sequence) else [values])]


def _per_channel(values: list[float], image: Tensor) -> float | Tensor:
    if len(values) == 1:
        return values[0]
    if len(values) != image.shape[-3]:
        raise RuntimeError(
            f"Normalize was given {len(values)} values for a picture with {image.shape[-3]} "
            "channel(s). Give one for each channel, as in Normalize((0.5,), (0.5,)) for grey."
        )
    return leaf(np.array(values, image.array.dtype)[:, None, None], image.device)


class Lambda:
    """Any function, as a transform.

    >>> Lambda(lambda label: label % 2)(7)
    1
    """

    def __init__(self, lambd: Transform) -> None:
        if not callable(lambd):
            raise TypeError(f"Lambda needs a function, not {type(lambd).__name__}.")
        self.lambd = lambd

    def __call__(self, image: Any) -> Any:
        return self.lambd(image)

    def __repr__(self) -> str:
        return "Lambda()"


def split_for_batches(transform: Transform | None) -> tuple[Compose, Compose] | None:
    """The leading steps that can take a whole batch of pictures, and the steps left over.

    None if the transform does not begin with ToTensor. Types are compared exactly, since a
    subclass may do anything.
    """
    steps = _steps(transform)
    if not steps or type(steps[0]) is not ToTensor:
        return None
    end = next((i for i in range(1, len(steps)) if type(steps[i]) is not Normalize), len(steps))
    return Compose([_batch_to_tensor, *steps[1:end]]), Compose(steps[end:])


def _batch_to_tensor(batch: Array) -> Tensor:
    return _scaled(batch[:, None] if batch.ndim == 3 else batch.transpose(0, 3, 1, 2))


def _steps(transform: Any) -> list[Any]:
    if type(transform) is Compose:
        return [step for each in transform.transforms for step in _steps(each)]
    return [transform]
