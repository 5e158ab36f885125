"""Dropout: while training, zero each value with probability p, so that no unit can lean on another.

The survivors are scaled by 1 / (1 − p). The expected output then equals the input, and at test time
the layer has nothing to do.
"""

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import record
from scratchml.autograd.generator import default_generator
from scratchml.autograd.operands import array_of
from scratchml.autograd.ops import in_place
from scratchml.backend import array_module, seeded_generator
from scratchml.nn.module import Module
from scratchml.nn.windows import batch_first, is_batch_innermost
from scratchml.validation.parameters import between

_PROBABILITY = between(0, 1)


@operation
def dropout(x: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    _PROBABILITY.check("The dropout probability p", p)
    if not training or p == 0:
        return x
    if inplace:
        return in_place.edit(x, dropout, p)
    X = array_of(x)
    # A mask is large, so it is drawn where the data is, from a seed that `manual_seed` decides.
    rng = seeded_generator(int(default_generator.words(1)[0]), array_module(X))
    if is_batch_innermost(X):
        chance = batch_first(rng.random((*X.shape[1:], len(X)), np.float32))
    else:
        chance = rng.random(X.shape, np.float32)
    mask = (chance >= p) * X.dtype.type(1 / (1 - p) if p < 1 else 0)
    return record("Mul", X * mask, (x, lambda grad: grad * mask))


class Dropout(Module):
    """
    >>> Dropout(0.5).eval()(Tensor([1, 2]))
    tensor([1., 2.])
    """

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        _PROBABILITY.check("The dropout probability p", p)
        self.p, self.inplace = p, inplace

    def forward(self, x: Tensor) -> Tensor:
        return dropout(x, self.p, self.training, self.inplace)

    def extra_repr(self) -> str:
        return f"p={self.p}, inplace={self.inplace}"
