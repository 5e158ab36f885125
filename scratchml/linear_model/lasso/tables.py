"""Two ways to hold a table for the lasso's solver, which only ever needs pieces of AᵀA.

A narrow table is reduced to all of AᵀA at once, in O(n·d²), and its rows are never read again.
A wide one is copied, and each piece is formed when it is asked for.
"""

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.linear_model.lasso.working_set import solve_on_working_sets
from scratchml.numerics.coordinate_descent import L1Solution, Penalty, minimise_l1_quadratic
from scratchml.numerics.gram import centred_copy, centred_gram, weigh_rows


class NarrowTable:
    """`cross` is AᵀY, with a column for each output k. `squares` is the diagonal of AᵀA."""

    def __init__(self, X: Array, Y: Array, weights: Array | None, centre: bool) -> None:
        self.mean, self.matrix, self.cross = map(to_host, centred_gram(X, weights, Y, centre)[:3])
        self.squares = self.matrix.diagonal()

    def solve(self, k: int, penalty: Penalty, start: np.ndarray, max_iter: int) -> L1Solution:
        H, c = self.matrix + penalty.l2 * np.eye(len(start)), self.cross[:, k]
        return minimise_l1_quadratic(H, c, penalty.l1, start, penalty.positive, max_iter)

    def gram_times(self, w: np.ndarray) -> np.ndarray:
        return self.matrix @ w

    def gram_of(self, columns: np.ndarray) -> np.ndarray:
        return self.matrix[np.ix_(columns, columns)]


class WideTable:
    """The same, worked out from the rows."""

    def __init__(self, X: Array, Y: Array, weights: Array | None, centre: bool) -> None:
        self.xp = array_module(X)
        mean, A = centred_copy(X, weights, centre)
        self.A, self.Y = weigh_rows(A, weights), weigh_rows(Y.copy(), weights)
        self.mean, self.cross = to_host(mean), to_host(self.Y.T @ A).T
        self.squares = to_host(self.xp.einsum("ij,ij->j", A, A))

    def solve(self, k: int, penalty: Penalty, start: np.ndarray, max_iter: int) -> L1Solution:
        y, c = self.Y[:, k], self.cross[:, k]
        return solve_on_working_sets(self.A, y, c, self.squares, penalty, start, max_iter)

    def gram_times(self, w: np.ndarray) -> np.ndarray:
        return to_host((self.A @ move(w, self.xp)) @ self.A)

    def gram_of(self, columns: np.ndarray) -> np.ndarray:
        B = self.A.take(move(columns, self.xp), axis=1)
        return to_host(B.T @ B)
