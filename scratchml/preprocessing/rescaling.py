"""Reading each column off a new ruler, as Celsius becomes Fahrenheit.

    z = (x − old origin) / old unit · new unit + new origin

The subtraction comes first. The rearranged x·scale + shift would round away the differences within
a column of timestamps. For the same reason float32 data gets its origin in two parts, the nearest
float32 and the remainder: the mean of 8,388,608 and 8,388,609 is no float32.

All steps are done on one block of rows while it is in the cache, so the table is read only once.
"""

from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, to_active
from scratchml.numerics.blocks import MIB, row_blocks


class Ruler(NamedTuple):
    """Where zero is and how long one step is: each a number, or one per column."""

    origin: Any = 0.0
    unit: Any = 1.0


def shift_and_scale(X: Array, old: Ruler, new: Ruler) -> Array:
    """The formula, less each step that would change nothing."""
    xp, dtype = array_module(X), float_type(X)
    steps = [(xp.subtract, part) for part in parts_of(old.origin, dtype)]
    if np.not_equal(old.unit, 1).any():
        steps.append((xp.divide, old.unit))
    if np.not_equal(new.unit, 1).any():
        steps.append((xp.multiply, new.unit))
    steps += [(xp.add, part) for part in reversed(parts_of(new.origin, dtype))]
    return apply_by_blocks(steps, X)


def rescale(X: Array, old: Ruler, new: Ruler) -> Array:
    """`shift_and_scale`, kept from overflowing on the way to a result that is in range."""
    dtype = float_type(X)
    if dtype is np.float32 and not (suits_float32(old) and suits_float32(new)):
        return rescale(X.astype(np.float64), old, new).astype(dtype)
    # Two float64s can differ by more than a float64 can hold, but their halves cannot.
    if dtype is np.float64 and (is_huge(old.origin) | is_huge(new.origin)).any():
        before, after = (np.where(is_huge(ruler.origin), 0.5, 1) for ruler in (old, new))
        old, new = Ruler(*(x * before for x in old)), Ruler(*(x * after for x in new))
        return shift_and_scale(X * to_active(before), old, new) / to_active(after)
    return shift_and_scale(X, old, new)


def float_type(X: Array) -> type:
    return np.float32 if X.dtype == np.float32 else np.float64


def suits_float32(ruler: Ruler) -> bool:
    """Whether the arithmetic stays well inside float32's range, 1e-38 to 3e38."""
    return np.min(ruler.unit) > 1e-30 and np.max(np.abs(ruler.origin) + ruler.unit) < 1e30


def is_huge(origin: Any) -> np.ndarray:
    """Whether adding it to a float64 can overflow. Less is lost in the largest one's rounding."""
    return np.abs(origin) > np.float64(1e290)


def parts_of(origin: Any, dtype: type) -> list[np.ndarray]:
    """Values of `dtype` that add up to `origin`, the larger first. Zeros are left out."""
    nearest: np.ndarray = np.asarray(origin, dtype)
    return [part for part in (nearest, np.asarray(origin - nearest, dtype)) if part.any()]


# ---- Speed


def column_extremes(X: Array) -> tuple[Array, Array]:
    """The least and the greatest value of each column.

    NumPy starts a new inner loop for every row, which is slow for short rows. So we first lay 64
    rows end to end. That leaves 64 candidates per column, and the rows that were left over.
    """
    xp, (n, d) = array_module(X), X.shape
    if n > 1000 and X.flags.c_contiguous:
        long_rows, left_over = X[: n - n % 64].reshape(-1, 64 * d), X[n - n % 64 :]
        ends = [long_rows.min(axis=0).reshape(64, d), long_rows.max(axis=0).reshape(64, d)]
        X = xp.concatenate([*ends, left_over])
    return X.min(axis=0), X.max(axis=0)


def apply_by_blocks(steps: list[tuple[Any, Any]], X: Array) -> Array:
    """A copy of X after each step in turn. A step is an operation, and one operand per column."""
    xp = array_module(X)
    result = xp.empty_like(X, dtype=float_type(X))
    blocks = row_blocks(len(X), X.shape[1] * result.itemsize, xp, cpu_bytes=MIB // 8)
    # Broadcasting starts a new inner loop for every row; operands of a block's shape need only one.
    # A table stored by columns, as a DataFrame is, has long loops as it stands.
    height = blocks[0].stop
    if len(blocks) == 1 or result.flags.f_contiguous:
        blocks, height = [slice(None)], 1
    steps = [(ufunc, repeated(operand, result[:height])) for ufunc, operand in steps]
    for rows in blocks:
        block = result[rows]
        block[:] = X[rows]
        for ufunc, operand in steps:
            ufunc(block, operand[: len(block)], out=block)
    return result


def repeated(row: Any, like: Array) -> Array:
    filled = array_module(like).empty_like(like)
    filled[:] = to_active(row)
    return filled
