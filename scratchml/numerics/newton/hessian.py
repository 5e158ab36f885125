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
from scratchml.numerics.blocks import row_blocks
from scratchml.numerics.newton.design import Design

DAMPING = 1e-14  # added to the diagonal, in proportion, so that a flat direction is still solvable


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
        rows, p, cp = self._doubtful_rows()
        spread, ridge = self.design.spread, self.design.ridge

        def times(v: Array) -> Array:
            change = v @ rows.T
            change -= (p * change).sum(axis=0)
            change *= cp
            return change @ rows + ridge * v

        # If all rows shared one h, H would be diagonal on its eigenvectors. The flat one, which
        # raises every score alike, is lifted to the top of the spectrum and left out.
        between = (cp @ p.T) * (1 - xp.eye(len(p), dtype=p.dtype))
        total = xp.diag(between.sum(axis=1)) - between  # Σ hᵢ, each of whose rows adds up to zero
        values, mixes = xp.linalg.eigh(total + 2 * total.trace() / len(p) + DAMPING)
        values, mixes = abs(values[:-1, None]), mixes[:, :-1]
        diagonal = values * spread + ridge + DAMPING
        return times, lambda v: mixes @ (mixes.T @ v / diagonal)

    def _doubtful_rows(self) -> tuple[Array, Array, Array]:
        """Rows of A, p and c·p. A row that is classified with confidence has almost no curvature.

        Leaving those out saves a third of the time on images. It blurs only the step, not the
        gradient, so we allow it where float32 has shown that the last digits are not wanted.
        """
        cp = self.cost * self.p
        if self.rows.dtype == np.float32:
            doubt = (cp * (1 - self.p)).sum(axis=0)
            kept = array_module(cp).flatnonzero(doubt >= 0.1 * doubt.mean())
            if len(kept) < 0.8 * len(doubt):
                return (
                    self.rows.take(kept, axis=0),
                    self.p.take(kept, axis=1),
                    cp.take(kept, axis=1),
                )
        return self.rows, self.p, cp

    def matrix(self, weights: Array | None = None) -> Array:
        xp = array_module(self.p)
        n_columns = self.rows.shape[1]
        if weights is None:
            weights = xp.arange(len(self.p) * n_columns)
        klass, column = weights // n_columns, weights % n_columns
        own, shared = xp.zeros((len(weights), n_columns)), xp.zeros((len(weights), len(weights)))
        for block in _blocks(self.rows, len(weights)):
            rows = self.rows[block].T * xp.sqrt(self.cost[block], dtype=xp.float64)  # (p, rows)
            pulled = rows[column] * self.p[:, block][klass]  # (weights, rows)
            own += pulled @ rows.T  # from diag(p), within a class
            shared += pulled @ pulled.T  # from p·pᵀ
        own = own.take(column, axis=1) * (klass[:, None] == klass)
        H = own - shared
        _add_to_diagonal(H, self.design.ridge[column] + DAMPING * (own.diagonal() + DAMPING))
        return H


def _blocks(rows: Array, width: int) -> list[slice]:
    """Each block ends in width × width work, which only a block taller than that repays."""
    row_bytes = 8 * max(width, rows.shape[1])
    return row_blocks(len(rows), row_bytes, array_module(rows), max(1 << 20, 16 * width * width))


def _add_to_diagonal(H: Array, amounts: Array) -> None:
    H.ravel()[:: len(H) + 1] += amounts
