"""Working through a large table a block of rows at a time, in bounded memory.

A CPU is fastest when a block stays in its cache. A GPU is fastest when a block is large enough to
keep all its cores busy, so there the size follows the card's memory.
"""

from types import ModuleType

import numpy as np

from scratchml.backend import gpu_memory

MIB = 1 << 20


def rows_per_block(row_bytes: int, xp: ModuleType, cpu_bytes: int = 4 * MIB) -> int:
    """How many rows to take at once, when the work on one row needs `row_bytes`."""
    budget = cpu_bytes if xp is np else max(cpu_bytes, gpu_memory() // 128)
    return max(1, budget // max(1, row_bytes))


def row_blocks(
    n_rows: int, row_bytes: int, xp: ModuleType, cpu_bytes: int = 4 * MIB
) -> list[slice]:
    """Slices that cover `n_rows` rows in blocks of a size that suits the device.

    >>> row_blocks(5, row_bytes=8, xp=np, cpu_bytes=16)
    [slice(0, 2, None), slice(2, 4, None), slice(4, 5, None)]
    """
    step = rows_per_block(row_bytes, xp, cpu_bytes)
    return [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)]
