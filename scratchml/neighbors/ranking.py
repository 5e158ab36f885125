"""The k smallest distances of each query, nearest first.

One rule breaks every tie: of two rows at the same distance, the one that comes first in the
training set is the nearer. tests/reference/neighbors.py says the same with one call of `sorted`.
"""

from scratchml.backend import Array, array_module

FEW = 24  # up to here, k passes over a table beat partitioning it


def smallest_in_table(table: Array, k: int) -> tuple[Array, Array]:
    """The k smallest values in each row of a C-ordered table, and their columns.

    It overwrites `table`, which needs k finite values in each row.
    """
    xp = array_module(table)
    n_queries, width = table.shape
    if k > FEW:
        kth = xp.partition(table, k - 1, axis=1)[:, k - 1 : k]
        query, column = true_cells(table <= kth)  # k each, and more where the last place is tied
        return smallest_in_list(table[query, column], column, query, n_queries, k)

    # Take the minimum and strike it out, k times. `argmin` finds the first of equal values.
    values, places = xp.empty((k, n_queries), table.dtype), xp.empty((k, n_queries), xp.intp)
    flat, starts = table.ravel(), xp.arange(n_queries) * width
    for rank in range(k):
        places[rank] = place = starts + table.argmin(axis=1)
        values[rank] = flat.take(place)
        flat[place] = xp.inf
    return values.T, (places - starts).T


# ---- For the shortcuts


def places_of_smallest(table: Array, k: int) -> Array:
    """The columns of k smallest values in each row, where their order and ties do not matter."""
    if k > FEW:
        return array_module(table).argpartition(table, k - 1, axis=1)[:, :k]
    return smallest_in_table(table.copy(), k)[1]


def smallest_in_list(
    distance: Array, row: Array, query: Array, n_queries: int, k: int
) -> tuple[Array, Array]:
    """`smallest_in_table` for a list of (distance, row, query) with k or more entries per query.

    This is a sort by query, then distance, then row. `lexsort` would do it in one call, but sorting
    plain numbers is several times faster.
    """
    xp = array_module(distance)
    by_distance = xp.argsort(distance)
    query, order = _sort_pairs(query.take(by_distance), xp.arange(len(distance)))
    order = by_distance.take(order)
    distance, row = distance.take(order), row.take(order)

    # Entries of one query at one distance now form a run. Put each run in the order of its rows.
    starts_run = (distance[1:] != distance[:-1]) | (query[1:] != query[:-1])
    _, row = _sort_pairs(xp.concatenate([xp.zeros(1, xp.intp), starts_run.cumsum()]), row)

    first_k = xp.searchsorted(query, xp.arange(n_queries))[:, None] + xp.arange(k)
    return distance.take(first_k), row.take(first_k)  # (queries, k)


def true_cells(mask: Array) -> tuple[Array, Array]:
    """`mask.nonzero()` for a table. Searching it flat is many times faster."""
    place = array_module(mask).flatnonzero(mask)
    row = place // mask.shape[1]
    return row, place - row * mask.shape[1]


def _sort_pairs(major: Array, minor: Array) -> tuple[Array, Array]:
    """Sort pairs of counts, as the upper and lower halves of one 64-bit integer."""
    keys = major << 32 | minor
    keys.sort()
    return keys >> 32, keys & 0xFFFFFFFF
