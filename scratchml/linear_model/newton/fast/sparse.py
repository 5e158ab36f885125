"""H·v for a table that is mostly zeros, such as word counts, from a list of its other entries."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scratchml.backend import Array, array_module

DENSEST = 0.03  # with a larger share of entries, BLAS is quicker on the whole table


def is_sparse(X: Array) -> bool:
    return array_module(X) is np and (X[:: 1 + len(X) // 64] != 0).mean() <= DENSEST


class Entries(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, X: Array) -> "Entries | None":
        if not is_sparse(X):
            return None
        rows, columns = np.divmod(np.flatnonzero(X != 0), X.shape[1])
        return cls(rows, columns, X[rows, columns].astype(np.float64))

    def hessian_times(self, h: np.ndarray, l2: Array) -> Callable[[np.ndarray], np.ndarray]:
        """v ↦ Xᵀ(h·(X·v)) + l2·v for one problem, so that h and v have one line each."""
        is_curved = h.take(self.rows) != 0
        rows, columns, values = (part[is_curved] for part in self)
        starts = np.flatnonzero(np.diff(rows, prepend=-1))  # a row's entries are one run
        h, lengths = h.take(rows[starts]), np.diff(starts, append=len(rows))

        def times(v: np.ndarray) -> np.ndarray:
            scores = np.add.reduceat(values * v.take(columns), starts)
            sums = np.bincount(columns, values * (h * scores).repeat(lengths), minlength=v.size)
            return sums.astype(v.dtype) + l2 * v

        return times
