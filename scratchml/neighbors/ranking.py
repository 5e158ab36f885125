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
    n_rows, width = table.shape
    flat = table.ravel()
    if k > FEW:
        kth = xp.partition(table, k - 1, axis=1)[:, k - 1 : k]
        place = xp.flatnonzero(table <= kth)  # k in each row, and more where the last place is tied
        return smallest_in_list(flat.take(place), place % width, place // width, n_rows, k)

    # Take the minimum and strike it out, k times. `argmin` finds the first of equal values.
    values, places = xp.empty((k, n_rows), table.dtype), xp.empty((k, n_rows), xp.intp)
    starts = xp.arange(n_rows) * width
    for rank in range(k):
        places[rank] = place = starts + table.argmin(axis=1)
        values[rank] = flat.take(place)
        flat[place] = xp.inf
    return values.T, (places - starts).T


def smallest_in_list(
    distance: Array, row: Array, query: Array, n_queries: int, k: int
) -> tuple[Array, Array]:
    """The same for a list of (distance, row, query), in which each query has k entries or more.

    This is a sort by query, then distance, then row. `lexsort` would do it in one call, but sorting
    single integers is several times faster. Two keys make one integer as two digits make a number,
    once each distance is replaced by its rank.
    """
    xp = array_module(distance)
    n_entries = len(distance)
    _, rank = xp.unique(distance, return_inverse=True)
    nearest_first = xp.argsort(rank * (row.max() + 1) + row)
    keys = xp.sort(query.take(nearest_first) * n_entries + xp.arange(n_entries))

    starts = xp.searchsorted(keys, xp.arange(n_queries) * n_entries)
    winners = nearest_first.take(keys.take(starts[:, None] + xp.arange(k)) % n_entries)
    return distance.take(winners), row.take(winners)  # (queries, k)
