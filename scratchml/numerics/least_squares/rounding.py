"""Telling a thin direction in the data from rounding error."""

import numpy as np

from scratchml.backend import Array, array_module, checked_linalg

THIN = 1e-7  # a direction with less of the variance than this would cost over 7 of the 16 digits


def is_positive_definite(matrix: Array) -> bool:
    """Whether every eigenvalue is above zero: only then does Cholesky's factorisation exist."""
    xp = array_module(matrix)
    try:
        with checked_linalg(xp):
            xp.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        return False
    return True


def column_noise(
    X: Array, weights: Array | None, mean: Array, spread: Array, penalised: bool
) -> Array:
    """How long the rounding error in each column may be. `spread` is its length once centred.

    Storing a value costs a relative error ε, which centring does not shrink. Arithmetic, whether
    the caller's or ours, adds some more in proportion to the spread.

    A column can honestly vary in its last digit alone, as 16,000,001 and 16,000,002 do in float32.
    So we never put all of a column down to rounding, unless it is also slight beside the others.
    """
    xp = array_module(X)
    # A penalty already keeps the weights from chasing float32's errors, so those count as data.
    is_coarse = X.dtype == np.float32 and not penalised
    epsilon = float(np.finfo(np.float32 if is_coarse else np.float64).eps)
    total = len(X) if weights is None else weights.sum()
    noise = epsilon * total**0.5 * abs(mean) + max(4 * epsilon, 1e-13) * spread
    return xp.where(spread > 1e-6 * spread.max(), xp.minimum(noise, spread / 10), noise)


def checked_lengths(A: Array) -> Array:
    """The length of each column, which must leave float64 some room to work in."""
    lengths = column_lengths(A)
    if not ((lengths == 0) | ((lengths > 1e-300) & (lengths < 1e300))).all():
        raise ValueError(
            "A column of X or y is so large (near 1e300) or so small (near 1e-300) that float64 "
            "cannot fit it. Change its unit, or put a StandardScaler before this model."
        )
    return lengths


def column_lengths(A: Array) -> Array:
    """The length of each column, even where the squares would overflow or vanish."""
    xp = array_module(A)
    with np.errstate(over="ignore"):
        lengths = xp.sqrt(xp.einsum("ij,ij->j", A, A))
    extreme = xp.flatnonzero((lengths < 1e-140) | (lengths > 1e140))
    if len(extreme):
        largest = or_one(abs(A[:, extreme]).max(axis=0))
        lengths[extreme] = largest * xp.linalg.norm(A[:, extreme] / largest, axis=0)
    return lengths


def or_one(sizes: Array) -> Array:
    """The sizes, with 1 for 0, so that they can be divided by."""
    return array_module(sizes).where(sizes > 0, sizes, 1)
