"""A very long table, filtered in parts whose scores fit the cache.

A query's k nearest rows are each among the k nearest of their own part.
"""

from collections.abc import Callable

from scratchml.backend import Array, array_module
from scratchml.neighbors.fast.shortlist import Bound, Shortlist
from scratchml.numerics.blocks import rows_per_block


class Parts:
    def __init__(self, X: Array, p: float, bound_of: Callable[[Array, float], Bound]) -> None:
        self.xp = array_module(X)
        n_parts = max(1, len(X) // rows_per_block(64, self.xp))
        self.starts = [len(X) * i // n_parts for i in range(n_parts)]
        parts = [X[a:b] for a, b in zip(self.starts, [*self.starts[1:], len(X)])]
        self.parts = [Shortlist(part, p, bound_of(part, p)) for part in parts]

    def queries_per_block(self, k: int) -> int:
        return self.parts[0].queries_per_block(k)

    def candidates(self, Q: Array, k: int) -> tuple[Array, Array] | None:
        queries, rows = [], []
        for start, part in zip(self.starts, self.parts):
            pairs = part.candidates(Q, k) if k <= len(part.X) else None
            if pairs is None:
                return None
            queries.append(pairs[0])
            rows.append(pairs[1] + start)
        return self.xp.concatenate(queries), self.xp.concatenate(rows)
