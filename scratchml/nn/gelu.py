"""GELU (Hendrycks and Gimpel, 2016), the smooth ReLU that transformers use.

A ReLU multiplies x by 0 or 1. GELU multiplies it by Φ(x), the chance that a standard normal number
is below x, which rises smoothly from 0 to 1. Its derivative φ is the normal density.
"""

import math

import numpy as np

from scratchml.autograd import Tensor, recycling
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import record
from scratchml.autograd.operands import floats_of
from scratchml.backend import Array, array_module, move, to_host
from scratchml.nn.module import Module
from scratchml.numerics.blocks import row_blocks
from scratchml.validation.parameters import one_of


@operation
def gelu(x: Tensor, approximate: str = "none") -> Tensor:
    """x·Φ(x)"""
    one_of("none", "tanh").check("approximate", approximate)
    X = floats_of(x)
    distribution = normal_distribution if approximate == "none" else tanh_approximation
    xp, values = array_module(X), X.ravel()
    Y, derivative = (recycling.empty(values.shape, X) for _ in range(2))

    # Φ takes some twenty passes over its input, so it gets blocks that stay in the CPU's cache.
    for block in row_blocks(X.size, X.itemsize, xp, cpu_bytes=96 * 1024):
        cdf, density = distribution(values[block])

        # y = x·Φ(x), so ∂y/∂x = Φ(x) + x·φ(x)
        Y[block] = values[block] * cdf
        derivative[block] = cdf + values[block] * density

    def by_input(grad: Array) -> Array:
        return xp.multiply(grad, derivative.reshape(grad.shape), out=recycling.out_like(grad))

    return record("Gelu", Y.reshape(X.shape), (x, by_input))


def normal_distribution(x: Array) -> tuple[Array, Array]:
    """Φ(x) and φ(x). Φ has no closed form, and NumPy has no function for it."""
    xp = array_module(x)

    # φ(x) = exp(−x²/2) / √(2π)
    density = xp.exp(-0.5 * x * x) * (1 / math.sqrt(2 * math.pi))
    if x.dtype == np.float64:  # exact, but one number at a time
        cdf = np.vectorize(math.erfc, otypes=[float])(to_host(x) / -math.sqrt(2)) / 2
        return move(cdf, xp), density

    # 1 − Φ(|x|) ≈ φ(x)·(b₁t + ... + b₅t⁵), to within 10⁻⁷ (Abramowitz and Stegun, 26.2.17)
    t = 1 / (1 + 0.2316419 * xp.abs(x))
    tail = 1.330274429 * t
    for b in (-1.821255978, 1.781477937, -0.356563782, 0.319381530):
        tail += b
        tail *= t
    tail *= density
    return xp.abs((x > 0).astype(x.dtype) - tail), density


def tanh_approximation(x: Array) -> tuple[Array, Array]:
    """GPT-2's stand-in for Φ, and its derivative."""
    c = math.sqrt(2 / math.pi)

    # Φ(x) ≈ ½·(1 + tanh(c·(x + 0.044715·x³)))
    squares = x * x
    tanh = array_module(x).tanh((c + c * 0.044715 * squares) * x)
    return 0.5 + 0.5 * tanh, (1 - tanh * tanh) * (c / 2 + 1.5 * c * 0.044715 * squares)


class GELU(Module):
    """A smooth ReLU, which dips a little below zero.

    Options:
        approximate: "none", or "tanh" for the formula that GPT-2 used.

    >>> GELU()(Tensor([-1, 0, 1]))
    tensor([-0.1587,  0.0000,  0.8413])
    """

    def __init__(self, approximate: str = "none") -> None:
        self.approximate = approximate

    def forward(self, x: Tensor) -> Tensor:
        return gelu(x, self.approximate)

    def extra_repr(self) -> str:
        return f"approximate={self.approximate!r}"
