"""The shortest of many weight vectors that fit equally well.

If some mix v of the columns cancels, Rv = 0 (a temperature in °C and in K), then w + v predicts
just what w does. Such mixes form the null space of R, and the shortest w has no part in it:

    w ← w − N N⁺ w          N: a basis of the null space, as columns;  N⁺: its pseudo-inverse
"""

from scratchml.backend import Array, array_module
from scratchml.numerics.least_squares.rounding import column_lengths, or_one


def shortest_equal_fit(w: Array, null_space: Array, R: Array, Z: Array, noise: Array) -> Array:
    """Each column of `w`, less its part in the null space, if Rw then fits Z as well as before."""
    N = null_space / or_one(column_lengths(null_space))
    spare = N @ (array_module(w).linalg.pinv(N) @ w)
    # Powers of a high degree only nearly cancel. A long move spoils the fit, which comes first.
    harmless = column_lengths(R @ spare) <= 1e-7 * column_lengths(Z) + 10 * column_lengths(
        noise * w
    )
    return w - spare * harmless


def with_exact_zeros(null_space: Array, error: Array) -> Array:
    """Another basis of the same space, with 0 for the columns that take no part in each mix.

    A stray 1e-16 would grow huge on the way back to the units of a small column. The SVD returns
    unrelated mixes blended together; the eigenvectors of any weighting of the columns part them.
    """
    xp = array_module(null_space)
    weighting = xp.sqrt(xp.arange(len(null_space)))
    mixes = null_space @ xp.linalg.eigh(null_space.T * weighting @ null_space)[1]
    return xp.where(abs(mixes) > error[:, None], mixes, 0)
