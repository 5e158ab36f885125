"""Kernels: how alike two rows are, for whole tables at once.

    linear   k(x, z) = x·z                  poly      k(x, z) = (γ x·z + coef0)^degree
    rbf      k(x, z) = exp(−γ ‖x − z‖²)     sigmoid   k(x, z) = tanh(γ x·z + coef0)

Each is a simple function of u(x)·u(z) + h(x) + h(z). For rbf, expand the square: u = √(2γ)·x and
h = −‖u‖²/2. So we store each row as [u, 1, h], and its dot product with another's [u, h, 1] is
that sum. A table of m × n kernel values is one matrix product, O(m·n·d), and one pass of `exp`.

Expanding the square subtracts large numbers when rows are far from the origin. So the origin is
moved into the data, and where rows are still far from it (tight clusters, far apart) their
distances are taken again from plain differences. The loop version is tests/reference/kernel_svm.py.
"""

import math
from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import MIB, row_blocks

FEW_FEATURES = 32  # up to here, `exp` costs more than the product
FAR = 1e4  # beyond this |h|, rounding in the product costs an rbf value its twelfth digit
FLOOR = -600.0  # e⁻⁶⁰⁰ is as good as 0, and `exp` is ten times slower where it underflows


class Kernel(NamedTuple):
    """One of the four kernels, with its constants."""

    name: str
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0


class Points(NamedTuple):
    """Rows made ready for a kernel.

    >>> points = prepare(np.array([[0.0], [1.0]]), Kernel("rbf", gamma=math.log(2)))
    >>> kernel_matrix(points, points).round(6)
    array([[1. , 0.5],
           [0.5, 1. ]])
    """

    kernel: Kernel
    origin: Array  # (d,)
    lifted: Array  # (rows, d + 2), holding [u, 1, h]
    reach: float  # for rbf, the largest |h| among the rows given to `prepare`
    exact: Array | None  # the rows as given, kept if the reach is FAR

    @property
    def u(self) -> Array:
        return self.lifted[:, :-2]

    def take(self, rows: np.ndarray | slice) -> "Points":
        exact = None if self.exact is None else self.exact[rows]
        return Points(self.kernel, self.origin, self.lifted[rows], self.reach, exact)

    def alike(self, X: Array) -> "Points":
        """Other rows, made ready to be compared with these."""
        exact = None if self.exact is None else X
        return self._replace(lifted=_lift(X, self.kernel, self.origin), exact=exact)


def prepare(X: Array, kernel: Kernel) -> Points:
    """Make the rows of X ready. The linear kernel becomes (x − origin)·(z − origin)."""
    xp = array_module(X)
    origin = typical_row(X) if kernel.name in ("rbf", "linear") else xp.zeros(X.shape[1])
    lifted = _lift(X, kernel, origin)
    reach = -float(lifted[:, -1].min()) if kernel.name == "rbf" else 0.0
    return Points(kernel, origin, lifted, reach, None if reach < FAR else X)


def typical_row(X: Array) -> Array:
    """The medians of a few rows. One wild row would drag a mean away from all the others."""
    sample = array_module(X).sort(X[:: 1 + len(X) // 32], axis=0)
    return sample[len(sample) // 2]


def kernel_matrix(a: Points, b: Points, out: Array | None = None) -> Array:
    """k(x, z) for each x in `a` and z in `b`. It copies `a`, so let that be the smaller one."""
    xp = array_module(a.lifted)
    # In column order BLAS keeps a small, thin product on one core, in whose cache `exp` finds it.
    swapped = a.lifted.copy(order="F" if a.lifted.shape[1] <= FEW_FEATURES else "C")
    swapped[:, -2], swapped[:, -1] = a.lifted[:, -1], 1.0  # [u, h, 1]
    values = xp.matmul(swapped, b.lifted.T, out=out)  # (rows of a, rows of b)
    match a.kernel.name:
        case "rbf":
            if b.exact is not None:
                _redo_close_pairs(values, a, b)
            if -4 * b.reach < FLOOR:  # the exponent for two rows on opposite sides of the origin
                values.clip(FLOOR, 0.0, out=values)
            xp.exp(values, out=values)
        case "poly":
            _raise_to(values, a.kernel.degree)
        case "sigmoid":
            xp.tanh(values, out=values)
    return values


def kernel_blocks(n_rows: int, others: Points) -> list[slice]:
    """Blocks of rows to compare with all the `others` at once.

    With few features the time goes to `exp`, which wants a block that stays in one core's cache.
    With many it goes to the product, which wants a tall block, to read the others less often.
    """
    n_others, width = others.lifted.shape
    if width <= FEW_FEATURES:
        budget = min(MIB // 2, 7 * MIB // width)  # under a million products: see `kernel_matrix`
    else:
        budget = min(width * MIB // 32, 30 * MIB)
    return row_blocks(n_rows, 8 * (n_others + width), array_module(others.lifted), budget)


def finite(values: Array) -> Array:
    """Kernel values, or sums of them, after a check that they and their squares are finite."""
    if not (values.min() > -1e150) & (values.max() < 1e150):
        raise ValueError(
            "The kernel overflows on this data: its values are too large to compute with. "
            "Scale the features with StandardScaler, or lower gamma or degree."
        )
    return values


def _lift(X: Array, kernel: Kernel, origin: Array) -> Array:
    """[u, 1, h] for each row."""
    xp = array_module(X)
    lifted = xp.empty((len(X), X.shape[1] + 2))
    u = xp.subtract(X, origin, out=lifted[:, :-2])
    lifted[:, -2] = 1.0
    if kernel.name == "linear":
        lifted[:, -1] = 0.0
    elif kernel.name == "rbf":
        u *= math.sqrt(2 * kernel.gamma)
        lifted[:, -1] = -0.5 * xp.einsum("ij,ij->i", u, u)
    else:
        u *= math.sqrt(kernel.gamma)
        lifted[:, -1] = kernel.coef0 / 2
    return lifted


def _redo_close_pairs(exponents: Array, a: Points, b: Points) -> None:
    """Recompute −γ‖x − z‖² from differences, unless `exp` of it is sure to be negligible."""
    assert a.exact is not None and b.exact is not None
    xp = array_module(exponents)
    h = a.lifted[:, -1:]  # a z that is close to x has about the same h, so x's own tells all
    doubt = xp.where(h < -FAR, -1e-10 * h, -math.inf)  # far more than the rounding can be
    i, j = xp.nonzero(~(exponents + doubt < -50))  # negated, so that an overflow's NaN counts
    for pairs in row_blocks(len(i), 8 * a.exact.shape[1], xp, MIB):
        gaps = a.exact.take(i[pairs], axis=0) - b.exact.take(j[pairs], axis=0)
        exponents[i[pairs], j[pairs]] = -a.kernel.gamma * xp.einsum("ij,ij->i", gaps, gaps)


def _raise_to(values: Array, degree: int) -> None:
    """values **= degree, by repeated squaring: many times faster than the general `power`."""
    if degree == 0:
        values[...] = 1.0
        return
    base = values.copy()
    for bit in f"{degree:b}"[1:]:
        values *= values
        if bit == "1":
            values *= base
