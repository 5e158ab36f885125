"""Repeated rows that can never be neighbours.

Copies of a row tie with each other for every query, and the earliest wins a tie. So only the first
k copies can be among anyone's k nearest. Leaving out the rest changes no answer, but a table of
ratings from 1 to 5 shrinks from a million rows to a few hundred.

Sorting by a fingerprint, a weighted sum of some columns, brings copies together in O(n·log n).
"""

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import row_blocks


def first_copies(points: Array, k: int) -> Array | None:
    """The row numbers that are left when each row keeps k copies. None if few would go."""
    xp = array_module(points)
    n_rows, n_columns = points.shape
    if n_rows <= 256:  # too few to be worth the look
        return None
    some_columns = points[:, :: 1 + n_columns // 32]
    weights = xp.sin(xp.arange(1.0, some_columns.shape[1] + 1)) / 32  # any unrelated numbers
    fingerprint = xp.einsum("ij,j->i", some_columns, weights)
    ordered = xp.sort(fingerprint)
    if not (ordered[k:] == ordered[:-k]).any():
        return None

    # Different rows can share a fingerprint, so compare each row itself with the one before it.
    order = xp.argsort(fingerprint, kind="stable")
    differs = xp.empty(n_rows - 1, xp.bool_)
    for block in row_blocks(n_rows - 1, 16 * n_columns, xp):
        rows = points.take(order[block.start : block.stop + 1], axis=0)
        differs[block] = (rows[1:] != rows[:-1]).any(axis=1)
    run = xp.concatenate([xp.zeros(1, xp.intp), differs.cumsum()])  # equal along a run of copies
    kept = xp.concatenate([order[:k], order[k:][run[k:] != run[:-k]]])
    return xp.sort(kept) if len(kept) < 0.9 * n_rows else None
