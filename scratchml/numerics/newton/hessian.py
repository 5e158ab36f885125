"""The curvature H of a linear model's objective, and the Newton step: the s with H·s = −∇F.

    H = Aᵀ·diag(h)·A + diag(ridge),        hᵢ = cᵢ · ∂²loss/∂zᵢ²

With P weights, forming H and solving costs O(n·P² + P³): nothing for a few dozen weights, and too
much for the 7,850 of ten classes of images. Conjugate gradients never forms H. It only asks for
products H·v, at O(n·P) each, and needs few of them if it is given a rough inverse of H. The columns
of A are orthogonal (design.py), so dividing by the diagonal of H is already a good one.
"""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import row_blocks
from scratchml.numerics.newton.design import Design

DAMPING = 1e-14  # added to the diagonal, in proportion, so that a flat direction is still solvable
FAINT = 0.5


Operator: TypeAlias = Callable[[Array], Array]


class Hessian(Protocol):
    rows: Array  # the rows of A that have any curvature

    def operators(self) -> tuple[Operator, Operator]:
        """v ↦ H·v, and a cheap function that is close to v ↦ H⁻¹·v. v has shape (k, p)."""

    def matrix(self, weights: Array | None = None) -> Array:
        """H itself, damped. `weights` picks some rows and columns, as indexes into u.ravel()."""


class OneScoreHessian:
    """For a model with one score per row. `h` has shape (n,)."""

    def __init__(self, design: Design, h: Array) -> None:
        self.design, self.rows, self.h = design, design.table, h
        # An SVM's loss is flat for most rows, and those drop out.
        curved = array_module(h).flatnonzero(h)
        if len(curved) < 0.7 * len(h):
            self.rows, self.h = self.rows.take(curved, axis=0), h[curved]

    def operators(self) -> tuple[Operator, Operator]:
        rows, h, ridge = self.rows, self.h, self.design.ridge
        diagonal = h.sum() * self.design.spread + ridge + DAMPING
        return lambda v: (v @ rows.T * h) @ rows + ridge * v, lambda v: v / diagonal

    def matrix(self, weights: Array | None = None) -> Array:
        xp = array_module(self.h)
        ridge = self.design.ridge if weights is None else self.design.ridge[weights]
        H, roots = xp.zeros((len(ridge), len(ridge))), xp.sqrt(self.h)[:, None]
        for block in _blocks(self.rows, len(ridge)):
            rows = self.rows[block] if weights is None else self.rows[block].take(weights, axis=1)
            rows = xp.multiply(rows, roots[block], dtype=xp.float64)
            H += rows.T @ rows
        _add_to_diagonal(H, ridge + DAMPING * (H.diagonal() + DAMPING))
        return H


class SoftmaxHessian:
    """For k scores per row. Raising one class's probability p lowers the others', so that

        hᵢ = cᵢ · (diag(pᵢ) − pᵢ·pᵢᵀ)

    is a k × k matrix, and H has a block for each pair of classes. `p` has shape (k, n).
    """

    def __init__(self, design: Design, cost: Array, p: Array) -> None:
        self.design, self.rows, self.cost, self.p = design, design.table, cost, p

    def operators(self) -> tuple[Operator, Operator]:
        xp = array_module(self.p)
        rows, p, cp = self.rows, self.p, self.cost * self.p
        spread, ridge = self.design.spread, self.design.ridge
        total = _summed_h(p, cp)

        # Half the rows are classified with confidence, and hold a tenth of the curvature. Those
        # stay out of the products, and their average h stands in for them.
        doubt = (cp * (1 - p)).sum(axis=0)
        doubtful = xp.flatnonzero(doubt > FAINT * doubt.mean())
        if rows.size > 1e6 and len(doubtful) < 0.7 * len(rows):
            rows, p, cp = rows.take(doubtful, axis=0), p.take(doubtful, axis=1), cp.take(doubtful, axis=1)
        confident = total - _summed_h(p, cp)

        def times(v: Array) -> Array:
            change = v @ rows.T
            change -= (p * change).sum(axis=0)
            change *= cp
            return change @ rows + confident @ v * spread + ridge * v

        # If all rows shared one h, H would be diagonal on its eigenvectors. The flat one, which
        # raises every score alike, is lifted to the top of the spectrum and left out.
        values, mixes = xp.linalg.eigh(total + 2 * total.trace() / len(total) + DAMPING)
        values, mixes = abs(values[:-1, None]), mixes[:, :-1]
        diagonal = values * spread + ridge + DAMPING
        return times, lambda v: mixes @ (mixes.T @ v / diagonal)

    def matrix(self, weights: Array | None = None) -> Array:
        xp = array_module(self.p)
        n_columns = self.rows.shape[1]
        if weights is None:
            weights = xp.arange(len(self.p) * n_columns)
        klass, column = weights // n_columns, weights % n_columns
        own, shared = xp.zeros((len(weights), n_columns)), xp.zeros((len(weights), len(weights)))
        for block in _blocks(self.rows, len(weights)):
            rows = self.rows[block].T * xp.sqrt(self.cost[block], dtype=xp.float64)  # (p, rows)
            spread = rows[column] * self.p[:, block][klass]  # (weights, rows)
            own += spread @ rows.T  # from diag(p), within a class
            shared += spread @ spread.T  # from p·pᵀ
        own = own.take(column, axis=1) * (klass[:, None] == klass)
        H = own - shared
        _add_to_diagonal(H, self.design.ridge[column] + DAMPING * (own.diagonal() + DAMPING))
        return H


def newton_step(H: Hessian, gradient: Array, most_products: int) -> tuple[Array, bool]:
    """The s with H·s = −gradient: exactly if that is no dearer than `most_products` of H·v."""
    n_rows, n_columns = H.rows.shape
    # Rough prices, in multiplications. A product waits on memory, and on two dozen calls.
    direct = n_rows * gradient.size * (gradient.size + 250) / 2 + gradient.size**3
    product = n_rows * n_columns * (15 + 2 * len(gradient)) + 2e6
    if direct > most_products * product:
        return _conjugate_gradients(H, -gradient, most_products)

    step = array_module(gradient).linalg.solve(H.matrix(), -gradient.ravel())
    step = step.reshape(gradient.shape).astype(gradient.dtype, copy=False)
    # A change that is common to all classes alters no probability: it is rounding, magnified.
    return step - step.sum(axis=0) / len(step) if len(step) > 1 else step, False


def _conjugate_gradients(H: Hessian, target: Array, most_products: int) -> tuple[Array, bool]:
    """An s that brings the residual, target − H·s, down to a tenth if `most_products` allow.

    Each round minimises ½sᵀHs − target·s along a direction that undoes none of the earlier rounds.
    """
    xp = array_module(target)
    tiny = float(xp.finfo(target.dtype).tiny)
    times, rough_inverse = H.operators()
    s, residual = xp.zeros_like(target), target
    direction = rough_inverse(residual)
    size = first_size = inner(residual, direction)  # squared
    for products in range(1, most_products + 1):
        bent = times(direction)
        length = size / xp.maximum(inner(direction, bent), 1e-15 * size + tiny)
        s += length * direction
        residual = residual - length * bent
        guess = rough_inverse(residual)
        last_size, size = size, inner(residual, guess)
        direction = guess + size / (last_size + tiny) * direction
        # Looking makes a GPU wait, so we look only now and then.
        if products in (1, 2, 3, 6, 12, 24) and size <= 0.01 * first_size:
            return s, True
    return s, False


def inner(a: Array, b: Array) -> Array:
    """Σ a·b, over all entries."""
    return a.ravel() @ b.ravel()


def _summed_h(p: Array, cp: Array) -> Array:
    """Σᵢ hᵢ. Its rows add up to zero, which gives the diagonal without forming p − p²."""
    xp = array_module(p)
    between = cp @ p.T
    xp.fill_diagonal(between, 0)
    return xp.diag(between.sum(axis=1)) - between


def _blocks(rows: Array, width: int) -> list[slice]:
    """Each block ends in width × width work, which only a block taller than that repays."""
    row_bytes = 8 * max(width, rows.shape[1])
    return row_blocks(len(rows), row_bytes, array_module(rows), max(1 << 20, 16 * width * width))


def _add_to_diagonal(H: Array, amounts: Array) -> None:
    H.ravel()[:: len(H) + 1] += amounts
