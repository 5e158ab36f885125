"""Resizing images. Each new pixel is a weighted mean of old ones, along one axis after another.

    Y[i] = Σⱼ R[i, j]·X[j]        ∂X[j] = Σᵢ R[i, j]·G[i]

The matrix R is nearly all zeros, so only its other entries are listed. A product with the whole of
it would also spread one NaN over the whole image, since 0·NaN = NaN.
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
from scratchml.nn.windows import batch_first, batch_last, per_axis

# Each mode, and how many axes it resizes. 0 is any number.
_MODES = {"nearest": 0, "area": 0, "linear": 1, "bilinear": 2, "trilinear": 3}

Entries = tuple[np.ndarray, np.ndarray, np.ndarray]  # i, j and R[i, j]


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
        return area_means(x, new)
    weights = [_linear_weights(*axis, align_corners) for axis in zip(old, new, steps)]
    return _resampled(f"Upsample{mode.capitalize()}{len(old)}D", x, weights, new)


def upsample(*arguments: Any, **options: Any) -> Tensor:
    """The old name of `interpolate`."""
    warnings.warn("upsample is deprecated. Use interpolate.", stacklevel=2)
    return interpolate(*arguments, **options)


def area_means(x: Tensor, new: tuple[int, ...]) -> Tensor:
    """`x` with its last axes at the `new` sizes. Each pixel is the mean of those that it covers."""
    weights = list(map(_area_weights, x.shape[-len(new) :], new))
    return _resampled("AdaptiveAvgPool", x, weights, new)


def _area_weights(old: int, new: int) -> Entries:
    """New pixel i is the mean of the old ones from ⌊i·old/new⌋ up to ⌈(i + 1)·old/new⌉."""
    covered = [range(i * old // new, math.ceil((i + 1) * old / new)) for i in range(new)]
    counts = np.array([len(pixels) for pixels in covered])
    i = np.arange(new).repeat(counts)
    return i, np.array([j for pixels in covered for j in pixels]), 1 / counts[i]


def _linear_weights(old: int, new: int, step: float, align_corners: bool | None) -> Entries:
    """Each new pixel lies between two old ones, and takes more from the nearer."""
    i = np.arange(new)
    centres = np.linspace(0, old - 1, new) if align_corners else (i + 0.5) * step - 0.5
    centres = centres.clip(0, old - 1)
    left = centres.astype(np.intp)
    right = left if new == old else np.minimum(left + 1, old - 1)
    distances = centres - left
    return np.hstack([i, i]), np.hstack([left, right]), np.hstack([1 - distances, distances])


def _nearest(x: Tensor, new: tuple[int, ...], steps: list[float]) -> Tensor:
    """New pixel i is a copy of old pixel ⌊i·step⌋."""
    Y, old, transposes = x.array, x.shape[2:], []
    for axis, (n, step) in enumerate(zip(new, steps), start=2):
        j = (np.arange(n, dtype=np.float32) * step).astype(np.intp).clip(0, Y.shape[axis] - 1)
        transposes.append((j, np.arange(n), np.ones(n)))
        Y = Y.take(move(j, array_module(Y)), axis=axis)
    name = f"UpsampleNearest{len(new)}D"
    return record(name, row_major(Y), (x, lambda grad: _weighted_sums(grad, transposes, old)))


def _resampled(name: str, x: Tensor, weights: list[Entries], new: tuple[int, ...]) -> Tensor:
    old, transposes = x.shape[-len(new) :], [(j, i, R) for i, j, R in weights]
    Y = _weighted_sums(floats_of(x), weights, new)
    return record(name, Y, (x, lambda grad: _weighted_sums(grad, transposes, old)))


def _weighted_sums(X: Array, weights: list[Entries], sizes: tuple[int, ...]) -> Array:
    """Apply one matrix to each of the last axes of X, which get the `sizes`."""
    xp, dtype = array_module(X), X.dtype
    X = batch_last(X).astype(np.promote_types(dtype, np.float32), copy=False)
    for axis, ((i, j, R), n) in enumerate(zip(weights, sizes), start=X.ndim - 1 - len(sizes)):
        Y = xp.zeros((*X.shape[:axis], n, *X.shape[axis + 1 :]), dtype=X.dtype)
        R = R.astype(X.dtype).reshape(-1, *[1] * (X.ndim - axis - 1))
        for term in _terms(i):
            # Y[i] += R[i, j]·X[j]
            products = X.take(move(j[term], xp), axis=axis)
            products *= move(R[term], xp)
            targets = slice(None) if len(term) == n else move(i[term], xp)
            Y[(slice(None),) * axis + (targets,)] += products
        X = Y
    X = batch_first(X.astype(dtype, copy=False))
    return X if X.ndim >= 4 else row_major(X)  # only images may keep the batch axis innermost


def _terms(i: np.ndarray) -> list[np.ndarray]:
    """The entries that are the first term of their sum, then the second, and so on.

    >>> [entries.tolist() for entries in _terms(np.array([0, 0, 1, 1, 2]))]
    [[0, 2, 4], [1, 3]]
    """
    order = i.argsort(kind="stable")
    rank = np.arange(len(i)) - i[order].searchsorted(i[order])
    return [order[rank == k] for k in range(rank.max() + 1)]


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
