"""Resizing images. Each new pixel is a weighted mean of old ones, along one axis after another.

For one axis the weights form a matrix R, of shape (new size, old size). So Y = X·Rᵀ and ∂X = G·R.
"""

import math
import warnings
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.aliasing import row_major
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import record
from scratchml.autograd.operands import array_of, floats_of
from scratchml.backend import Array, array_module, move
from scratchml.nn.module import Module
from scratchml.nn.windows import per_axis

# Each mode, and how many axes it resizes. 0 is any number.
_MODES = {"nearest": 0, "area": 0, "linear": 1, "bilinear": 2, "trilinear": 3}


@operation
def interpolate(
    x: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
) -> Tensor:
    """Resize every axis after (N, C): to `size`, or by `scale_factor`."""
    old = array_of(x).shape[2:]
    if (size is None) == (scale_factor is None):
        raise ValueError("Give either size or scale_factor, and not both.")
    if not old or _MODES.get(mode) not in (0, len(old)):
        modes = [name for name, n_axes in _MODES.items() if old and n_axes in (0, len(old))]
        raise NotImplementedError(
            f"Cannot resize a tensor of shape {tuple(x.shape)} with mode={mode!r}. Its first two "
            f"axes must be (batch, channels), and the mode one of {modes}."
        )
    if align_corners is not None and not _MODES[mode]:
        raise ValueError(f"align_corners has no meaning for mode={mode!r}. Leave it out.")

    factors = np.broadcast_to(scale_factor or 0, len(old)).tolist()
    if size is None:
        size = [math.floor(n * factor) for n, factor in zip(old, factors)]
    new = per_axis(size, "size", n_axes=len(old))
    # How many old pixels lie between two new ones
    steps = [1 / f if f and m != n else n / m for n, m, f in zip(old, new, factors)]

    if mode == "nearest":
        return _nearest(x, new, steps)
    if mode == "area":
        return resampled("AdaptiveAvgPool", x, list(map(area_weights, old, new)))
    matrices = [_linear_weights(*axis, align_corners) for axis in zip(old, new, steps)]
    return resampled(f"Upsample{mode.capitalize()}{len(old)}D", x, matrices)


def upsample(*arguments: Any, **options: Any) -> Tensor:
    """The old name of `interpolate`."""
    warnings.warn("upsample is deprecated. Use interpolate.", stacklevel=2)
    return interpolate(*arguments, **options)


def resampled(name: str, x: Tensor, matrices: list[np.ndarray]) -> Tensor:
    """`x`, with one matrix of weights applied to each of its last axes."""
    Y = _along_last_axes(floats_of(x), matrices)
    return record(name, Y, (x, lambda grad: _along_last_axes(grad, [R.T for R in matrices])))


def area_weights(old: int, new: int) -> np.ndarray:
    """New pixel i is the mean of the old ones from ⌊i·old/new⌋ up to ⌈(i + 1)·old/new⌉."""
    i, j = np.arange(new)[:, None], np.arange(old)
    is_inside = ((j + 1) * new > i * old) & (j * new < (i + 1) * old)
    return is_inside / is_inside.sum(axis=1, keepdims=True)


def _linear_weights(old: int, new: int, step: float, align_corners: bool | None) -> np.ndarray:
    """Each new pixel lies between two old ones, and takes more from the nearer."""
    centres = np.linspace(0, old - 1, new) if align_corners else (np.arange(new) + 0.5) * step - 0.5
    distances = np.abs(centres.clip(0, old - 1)[:, None] - np.arange(old))
    return np.maximum(1 - distances, 0)


def _nearest(x: Tensor, new: tuple[int, ...], steps: list[float]) -> Tensor:
    """New pixel i is a copy of old pixel ⌊i·step⌋."""
    Y, transposes = x.array, []
    for axis, (n, step) in enumerate(zip(new, steps), start=2):
        old = Y.shape[axis]
        source = (np.arange(n, dtype=np.float32) * step).astype(np.intp).clip(0, old - 1)
        transposes.append(np.arange(old)[:, None] == source)
        Y = Y.take(move(source, array_module(Y)), axis=axis)
    name = f"UpsampleNearest{len(new)}D"
    return record(name, row_major(Y), (x, lambda grad: _along_last_axes(grad, transposes)))


def _along_last_axes(X: Array, matrices: list[np.ndarray]) -> Array:
    xp = array_module(X)
    for R in reversed(matrices):
        # Y = X·Rᵀ on the last axis. That axis then moves forward, and the next takes its place.
        Y = X.reshape(-1, X.shape[-1]) @ move(R.T.astype(X.dtype), xp)
        X = xp.moveaxis(Y.reshape(*X.shape[:-1], len(R)), -1, -len(matrices))
    return row_major(X)


class Upsample(Module):
    """Resizes images. It learns nothing.

    >>> Upsample(scale_factor=2)(Tensor([[[1, 5]]]))
    tensor([[[1., 1., 5., 5.]]])

    Options:
        size: The new size: one number, or one for each axis after the channels.
        scale_factor: How many times larger to make each of those axes, in place of `size`.
        mode: "nearest" copies pixels. "linear" (sequences) and "bilinear" (images) blend
            neighbours, which is smoother. "area" averages, for shrinking.
        align_corners: Whether the centres of the corner pixels stay put, or their outer edges.
    """

    def __init__(
        self,
        size: Any = None,
        scale_factor: Any = None,
        mode: str = "nearest",
        align_corners: bool | None = None,
    ) -> None:
        self.size, self.mode, self.align_corners = size, mode, align_corners
        self.scale_factor = scale_factor and np.array(scale_factor, dtype=float).tolist()
        if isinstance(self.scale_factor, list):
            self.scale_factor = tuple(self.scale_factor)

    def forward(self, x: Tensor) -> Tensor:
        return interpolate(x, self.size, self.scale_factor, self.mode, self.align_corners)

    def extra_repr(self) -> str:
        name = "size" if self.scale_factor is None else "scale_factor"
        return f"{name}={getattr(self, name)}, mode={self.mode!r}"
