"""Coordinate descent on a working set of columns (Johnson and Guestrin, 2015).

Most weights of a wide table end up zero. One product Xᵀr tells which columns would leave zero in a
sweep, so each sweep visits only the strongest of those, and the columns that are in use.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from scratchml.linear_model.lasso.coordinate_descent import Penalty, State, coordinate_descent
from scratchml.validation import require_memory


def descent_on_working_sets(
    X: np.ndarray, y: np.ndarray, penalty: Penalty, start: np.ndarray | None
) -> Iterator[State]:
    w = np.zeros(X.shape[1]) if start is None else start.astype(np.float64)
    columns, sweeps = np.flatnonzero(w), 0
    while True:
        require_memory(32 * len(columns) ** 2, "The columns in use", "Raise alpha or l1_ratio.")
        states = coordinate_descent(X[:, columns], y, penalty, w[columns], active_set=True)
        w[columns], r = next(islice(states, sweeps, None))
        yield State(w.copy(), r)

        c, used = r @ X, np.flatnonzero(w)
        excess = np.where(w == 0, (c if penalty.positive else abs(c)) - penalty.l1, 0)
        # The set may double. But without λ₂, no more columns are needed than there are rows.
        room = max(10, len(used))
        room = room if penalty.l2 else min(room, max(50, len(X) - len(used)))
        joining = np.argsort(-excess)[: min(room, np.count_nonzero(excess > 0))]
        columns, sweeps = np.union1d(used, joining), 1
