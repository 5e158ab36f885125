"""Measuring the candidates that a filter leaves, and keeping each query's k nearest."""

from scratchml.backend import Array, array_module
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.numerics.distances import minkowski

MARGIN = 1 + 1e-9  # a radius is widened by this, so that rounding loses no row on its edge


def refine(X: Array, Q: Array, query: Array, row: Array, k: int, p: float) -> tuple[Array, Array]:
    """What `knn.nearest` returns, from a list of (query, row) pairs with k or more per query.

    This is a sort by query, then distance, then row. `lexsort` would do it in one call, but sorting
    plain numbers is several times faster.
    """
    xp = array_module(X)
    distance = measure(X, Q, query, row, p)
    by_distance = xp.argsort(distance)
    query, order = sort_pairs(query.take(by_distance), xp.arange(len(distance)))
    order = by_distance.take(order)
    distance, row = distance.take(order), row.take(order)

    # Entries of one query at one distance now form a run. Put each run in the order of its rows.
    starts_run = (distance[1:] != distance[:-1]) | (query[1:] != query[:-1])
    _, row = sort_pairs(xp.concatenate([xp.zeros(1, xp.intp), starts_run.cumsum()]), row)

    first_k = xp.searchsorted(query, xp.arange(len(Q)))[:, None] + xp.arange(k)
    return distance.take(first_k), row.take(first_k)  # (queries, k)


def radius_from(X: Array, Q: Array, guesses: Array, k: int, p: float) -> Array:
    """A distance that holds k rows for each query, from distinct `guesses` (queries, k or more)."""
    xp = array_module(X)
    distance = measure(X, Q, xp.arange(len(Q)).repeat(guesses.shape[1]), guesses.ravel(), p)
    return xp.sort(distance.reshape(guesses.shape), axis=1)[:, k - 1] * MARGIN


def measure(X: Array, Q: Array, query: Array, row: Array, p: float) -> Array:
    """The distance from Q[query[i]] to X[row[i]], for each i."""
    xp = array_module(X)
    distance = xp.empty(len(row))
    for block in row_blocks(len(row), 8 * X.shape[1], xp, MIB // 4):
        distance[block] = minkowski(Q.take(query[block], axis=0), X.take(row[block], axis=0), p)
    return distance


def lowest_columns(table: Array, k: int) -> Array:
    """The columns of k smallest values in each row of a table, in any order."""
    return array_module(table).argpartition(table, k - 1, axis=1)[:, :k]


def true_cells(mask: Array) -> tuple[Array, Array]:
    """`mask.nonzero()` for a table. Searching it flat is many times faster."""
    place = array_module(mask).flatnonzero(mask)
    row = place // mask.shape[1]
    return row, place - row * mask.shape[1]


def sort_pairs(major: Array, minor: Array) -> tuple[Array, Array]:
    """Sort pairs of counts, as the upper and lower halves of one 64-bit integer."""
    xp = array_module(major)
    keys = major.astype(xp.int64, copy=False) << 32 | minor
    keys.sort()
    upper, lower = keys >> 32, keys & 0xFFFFFFFF
    return upper.astype(xp.intp, copy=False), lower.astype(xp.intp, copy=False)
