"""A strict stand-in for CuPy that runs on the CPU.

With tests/strict on the path, `import cupy` finds this module. It refuses what CuPy refuses, raises
`Trap` where CuPy would silently differ from NumPy, and counts waits and transfers in `counting()`.
"""

from contextlib import contextmanager
from types import SimpleNamespace

import numpy as _np

from . import _allowed, _counts, _functions
from ._array import ndarray, ufunc
from ._counts import Trap
from ._functions import array, asarray, fuse

__all__ = ["Trap", "array", "asarray", "counting", "fuse", "get_array_module", "ndarray"]
__version__ = "14.2.0+strict"

for _name in _allowed.CONSTANTS:
    globals()[_name] = getattr(_np, _name)
for _name in _allowed.UFUNCS:
    globals()[_name] = ufunc(_name)
for _name, _keywords in (_allowed.CREATORS | _allowed.FUNCTIONS | _allowed.VIEWS).items():
    _view = _name in _allowed.VIEWS
    globals()[_name] = _functions.lift(_name, getattr(_np, _name), _keywords, _view)
for _name, _keywords in (_allowed.METHODS | _allowed.VIEW_METHODS).items():
    _view = _name in _allowed.VIEW_METHODS or _name == "astype"
    setattr(ndarray, _name, _functions.lift(_name, getattr(_np.ndarray, _name), _keywords, _view))


class _Device:
    mem_info = (4 << 30, 4 << 30)  # free and total: a small card

    def synchronize(self):
        _counts.sync()


linalg = SimpleNamespace(
    **{name: _functions.lift_linalg(name, keywords) for name, keywords in _allowed.LINALG.items()}
)
lib = SimpleNamespace(stride_tricks=SimpleNamespace(as_strided=_functions.as_strided))
random = SimpleNamespace(Generator=_functions.Generator, Philox4x3210=_np.random.Philox)
cuda = SimpleNamespace(Device=_Device)


def get_array_module(value):
    import cupy

    return cupy if isinstance(value, ndarray) else _np


@contextmanager
def counting():
    """Collect the waits, transfers and launches of a block of code."""
    counts = _counts.Counts()
    _counts.watchers.append(counts)
    try:
        yield counts
    finally:
        _counts.watchers.pop()
