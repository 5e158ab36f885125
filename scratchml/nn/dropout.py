"""Dropout (Srivastava et al., 2014): while training, zero each value with probability p.

No unit can then rely on another, which is a form of regularization. The survivors are scaled by
1 / (1 − p), so the expected output equals the input, and at test time the layer has nothing to do.
"""

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import record, wrap
from scratchml.autograd.generator import default_generator
from scratchml.autograd.operands import array_of
from scratchml.autograd.ops import in_place
from scratchml.autograd.random import coin_flips
from scratchml.backend import Array, array_module, seeded_generator
from scratchml.nn.module import Module
from scratchml.validation.parameters import between

PROBABILITY = between(0, 1)


@operation
def dropout(x: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zero each value with probability p, and scale the rest up."""
    PROBABILITY.check("The dropout probability p", p)
    if not training or p == 0:
        return x
    return in_place.edit(x, dropout, p) if inplace else _masked(x, dropout_mask(x, p))


@operation
def dropout2d(x: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zero whole channels of (N, C, H, W). One pixel alone would be restored by its neighbours."""
    PROBABILITY.check("The dropout probability p", p)
    X = array_of(x)
    if X.ndim < 2:
        raise RuntimeError(f"dropout2d needs a batch and channels, not the shape {X.shape}.")
    if not training or p == 0:
        return x
    if inplace:
        return in_place.edit(x, dropout2d, p)
    # Only its shape and dtype matter: one element for each channel of each image.
    channels = array_module(X).empty(X.shape[:2] + (1,) * (X.ndim - 2), dtype=X.dtype)
    return _masked(x, dropout_mask(wrap(channels), p))


def _masked(x: Tensor, mask: Array) -> Tensor:
    return record("Dropout", x.array * mask, (x, lambda grad: grad * mask))


def dropout_mask(like: Tensor, p: float) -> Array:
    """For each element, 0 with probability p, and otherwise 1 / (1 − p)."""
    X = array_of(like)
    xp, number = array_module(X), X.dtype.type
    if X.dtype.kind != "f":
        raise RuntimeError(f"Dropout needs a floating point tensor, not {X.dtype}. Call .float().")
    if p == 1:
        return xp.zeros_like(X)
    if xp is np:
        keep = coin_flips(like, 1 - p)
    else:  # a mask is large, so a GPU draws its own, from a seed that `manual_seed` decides
        rng = seeded_generator(int(default_generator.words(1)[0]), xp)
        keep = rng.random(X.shape, np.float32) >= p
    return keep * (number(1) / number(1 - p))


class Dropout(Module):
    """Zeroes values at random in `train()` mode, and does nothing in `eval()` mode.

    Options:
        p: The chance that a value is zeroed. Raise it against overfitting.
        inplace: Whether to overwrite the input. It saves nothing here.

    >>> Dropout(0.5).eval()(Tensor([1, 2]))
    tensor([1., 2.])
    """

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        PROBABILITY.check("The dropout probability p", p)
        self.p, self.inplace = p, inplace

    def forward(self, x: Tensor) -> Tensor:
        return dropout(x, self.p, self.training, self.inplace)

    def extra_repr(self) -> str:
        return f"p={self.p}, inplace={self.inplace}"


class Dropout2d(Dropout):
    """Dropout for images, which zeroes whole channels."""

    def forward(self, x: Tensor) -> Tensor:
        return dropout2d(x, self.p, self.training, self.inplace)
