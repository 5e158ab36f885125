"""The curvature of a linear model's objective: the Hessian.

    H = Aᵀ·diag(h)·A + diag(ridge),        hᵢ = cᵢ · ∂²loss/∂zᵢ²

It comes in two forms, for the two solvers of step.py: as a matrix, and as a product H·v that reads
the formula from right to left and so never forms it. The product comes with a rough inverse. If all
the hᵢ were equal, H would be diagonal, since design.py has made the columns of A orthogonal, and
dividing by that diagonal is close enough.
"""

from collections.abc import Callable
from typing import Protocol, TypeAlias

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.newton.design import Design

DAMPING = 1e-14  # added to the diagonal, in proportion, so that a flat direction is still solvable

Operator: TypeAlias = Callable[[Array], Array]


class Hessian(Protocol):
    design: Design
    rows: Array  # the rows of A that have any curvature

    def product(self) -> Operator:
        """The function v ↦ H·v, for v of shape (k, p)."""

    def rough_inverse(self) -> Operator:
        """A cheap function that is close to v ↦ H⁻¹·v."""

    def matrix(self, weights: Array | None = None) -> Array:
        """H itself, damped. `weights` picks some rows and columns, as indexes into u.ravel()."""


class OneScoreHessian:
    """For a model with one score per row. `h` has shape (n,)."""

    def __init__(self, design: Design, h: Array) -> None:
        self.design, self.rows, self.h = design, design.table, h
        # An SVM's loss is flat for most rows, and those drop out.
        curved = array_module(h).flatnonzero(h != 0)
        if len(curved) < 0.7 * len(h):
            self.rows, self.h = self.rows.take(curved, axis=0), h[curved]

    def product(self) -> Operator:
        return lambda v: (v @ self.rows.T * self.h) @ self.rows + self.design.ridge * v

    def rough_inverse(self) -> Operator:
        diagonal = self.h.sum() * self.design.spread + self.design.ridge + DAMPING
        return lambda v: v / diagonal

    def matrix(self, weights: Array | None = None) -> Array:
        xp = array_module(self.h)
        ridge = self.design.ridge if weights is None else self.design.ridge[weights]
        H, roots = xp.zeros((len(ridge), len(ridge))), xp.sqrt(self.h)[:, None]
        for block in _blocks(self.rows, len(ridge)):
            rows = self.rows[block] if weights is None else self.rows[block].take(weights, axis=1)
            rows = xp.multiply(rows, roots[block], dtype=xp.float64)
            H += rows.T @ rows
        return _damped(H, ridge)


class SoftmaxHessian:
    """For k scores per row. Raising one class's probability p lowers the others', so that

        hᵢ = cᵢ · (diag(pᵢ) − pᵢ·pᵢᵀ)

    is a k × k matrix, and H has a block for each pair of classes. `p` has shape (k, n).
    """

    def __init__(self, design: Design, cost: Array, p: Array) -> None:
        self.design, self.rows, self.cost, self.p = design, design.table, cost, p
        # p·(1 − p). For the likeliest class 1 − p may round to 0, so we add up the others instead.
        is_likely = p > 0.5
        self.variance = p * array_module(p).where(is_likely, (p * ~is_likely).sum(axis=0), 1 - p)

    def product(self) -> Operator:
        rows, cost, p = self._doubtful_rows()
        xp, cp = array_module(p), cost * p
        likeliest = None if self.design.is_well_scaled else p.argmax(axis=0)[None]

        def times(v: Array) -> Array:
            change = (rows @ v.T).T.copy()  # (k, rows): how the scores move along v
            if likeliest is not None:  # the same on paper, but a huge common move cancels exactly
                change -= xp.take_along_axis(change, likeliest, axis=0)
            change -= (p * change).sum(axis=0)
            change *= cp
            return change @ rows + self.design.ridge * v

        return times

    def rough_inverse(self) -> Operator:
        """If all rows shared one h, H would be diagonal once the classes are mixed by its axes."""
        xp, k = array_module(self.p), len(self.p)
        between = (self.cost * self.p) @ self.p.T * (1 - xp.eye(k, dtype=self.p.dtype))
        total = xp.diag(between.sum(axis=1)) - between  # Σ hᵢ, each of whose rows adds up to zero
        # Raising every score alike changes nothing. Lift that axis to the top, and leave it out.
        values, mixes = xp.linalg.eigh(total + 2 * total.trace() / k + DAMPING * self.cost.sum())
        values, mixes = abs(values[:-1, None]), mixes[:, :-1]
        diagonal = values * self.design.spread + self.design.ridge + DAMPING
        return lambda v: mixes @ (mixes.T @ v / diagonal)

    def _doubtful_rows(self) -> tuple[Array, Array, Array]:
        """A, c and p, less the rows classified with such confidence that they have no curvature.

        Leaving those out saves a quarter of the time on images. It blurs only the step, not the
        gradient, so we allow it where float32 shows that the last digits are not wanted.
        """
        xp = array_module(self.p)
        if self.rows.dtype == np.float32:
            doubt = self.cost * self.variance.sum(axis=0)
            kept = xp.flatnonzero(doubt >= 0.1 * doubt.mean())
            if len(kept) < 0.8 * len(doubt):  # otherwise not worth a copy
                return self.rows.take(kept, axis=0), self.cost[kept], self.p.take(kept, axis=1)
        return self.rows, self.cost, self.p

    def matrix(self, weights: Array | None = None) -> Array:
        xp = array_module(self.p)
        n_columns = self.rows.shape[1]
        if weights is None:
            weights = xp.arange(len(self.p) * n_columns)
        klass, column = weights // n_columns, weights % n_columns
        within, between = xp.zeros((len(weights), n_columns)), xp.zeros((len(weights),) * 2)
        for block in _blocks(self.rows, len(weights)):
            rows = self.rows[block].T * xp.sqrt(self.cost[block], dtype=xp.float64)  # (p, rows)
            within += (rows[column] * self.variance[:, block][klass]) @ rows.T
            pulled = rows[column] * self.p[:, block][klass]  # (weights, rows)
            between -= pulled @ pulled.T
        H = xp.where(klass[:, None] == klass, within.take(column, axis=1), between)
        return _damped(H, self.design.ridge[column])


def _blocks(rows: Array, width: int) -> list[slice]:
    """Each block ends in width × width work, which only a block taller than that repays."""
    row_bytes = 8 * max(width, rows.shape[1])
    return row_blocks(len(rows), row_bytes, array_module(rows), max(MIB, 16 * width * width))


def _damped(H: Array, ridge: Array) -> Array:
    H.ravel()[:: len(H) + 1] += ridge + DAMPING * H.diagonal() + 1e-100
    return H
