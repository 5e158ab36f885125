"""Refusing at once what cannot fit, before the machine starts to swap."""

import os
import sys
from decimal import Decimal
from types import ModuleType

import numpy as np

from scratchml.backend import gpu_memory


def require_memory(n_bytes: int, what: str, remedy: str, xp: ModuleType = np) -> None:
    """Raise `MemoryError` if `what` needs more than all the memory of the device behind `xp`."""
    available = _host_memory() if xp is np else gpu_memory()
    if n_bytes > available:
        raise MemoryError(
            f"{what} would need {Decimal(int(n_bytes)) / 10**9:,.1f} GB, and this "
            f"{'machine' if xp is np else 'GPU'} has {available / 1e9:,.1f} GB. {remedy}"
        )


def _host_memory() -> int:
    if sys.platform == "win32":
        import ctypes

        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its own size, then the total memory
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return status[1]
    if sys.platform == "emscripten":  # a browser gives 32-bit WebAssembly this much
        return 1 << 32
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
