"""The rbf kernel as one matrix product and one `exp`, with no other pass over the result.

    −γ‖x − z‖² = u·v + g + h,    where  u = √(2γ)·x,  g = −‖u‖²/2,  and v and h likewise for z

So that exponent is the dot product of the *augmented* rows [u, g, 1] and [v, 1, h].
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.kernels import FAR
from scratchml.numerics.moments import typical_row

FEW_FEATURES = 32  # up to here, `exp` costs more than the product
FLOOR = -600.0  # e⁻⁶⁰⁰ is as good as 0, and `exp` is ten times slower where it underflows


def prepare(kernel: Any, Z: Array) -> tuple[Any, Array, Callable[[Array], Array]]:
    """A function to use in place of `kernel`, Z as it takes it, and what makes other rows so."""
    if getattr(kernel, "name", None) == "rbf":
        augment = partial(augmented, origin=typical_row(Z), gamma=kernel.gamma)
        rows = augment(Z)
        reach = -float(rows[:, -1].min())
        if reach < FAR:  # or else the terms would cancel, which the plain kernel deals with
            return partial(exp_of_product, may_underflow=-4 * reach < FLOOR), rows, augment
    return kernel, Z, lambda X: X


def augmented(Z: Array, origin: Array, gamma: float) -> Array:
    """[v, 1, h] for each row."""
    xp = array_module(Z)
    rows = xp.empty((len(Z), Z.shape[1] + 2))
    v = xp.subtract(Z, origin, out=rows[:, :-2])
    v *= math.sqrt(2 * gamma)
    rows[:, -2], rows[:, -1] = 1.0, -0.5 * xp.einsum("ij,ij->i", v, v)
    return rows


def exp_of_product(A: Array, B: Array, may_underflow: bool) -> Array:
    """The kernel between augmented rows. It copies A, so let that be the smaller table."""
    # In column order BLAS keeps a small, thin product on one core, in whose cache `exp` finds it.
    swapped = A.copy(order="F" if A.shape[1] <= FEW_FEATURES else "C")
    swapped[:, -2], swapped[:, -1] = A[:, -1], 1.0
    exponents = swapped @ B.T
    if may_underflow:
        exponents.clip(FLOOR, 0.0, out=exponents)
    return array_module(A).exp(exponents, out=exponents)


def kernel_blocks(n_rows: int, Z: Array) -> list[slice]:
    """Blocks of rows to compare with all of Z at once.

    With few features the time goes to `exp`, which wants a block that stays in one core's cache.
    With many it goes to the product, which wants a tall block, to read Z less often.
    """
    n, d = Z.shape
    budget = min(MIB // 2, 7 * MIB // d) if d <= FEW_FEATURES else min(d * MIB // 32, 30 * MIB)
    return row_blocks(n_rows, 8 * (n + d), array_module(Z), budget)
