"""The switch between NumPy (the CPU) and CuPy (a GPU), and the only code that imports CuPy.

CuPy copies NumPy's interface, so an algorithm can be written once. It asks which module its
input belongs to, calls that module `xp`, and uses nothing else:

    def norm(v):
        xp = array_module(v)
        return xp.sqrt(xp.sum(v * v))

Only entry points (`fit`, `predict`, `tensor`, ...) read the switch, to decide where the data goes.
"""

import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any  # a NumPy or CuPy array; CuPy publishes no types to be more exact with

_default = os.environ.get("SCRATCHML_BACKEND") or "numpy"
_override: ContextVar[str | None] = ContextVar("backend", default=None)
_INSTALL = (
    'Install it with `pip install --upgrade "cupy-cuda12x[ctk]>=14.2,<15"` (cupy-cuda13x if '
    "nvidia-smi shows CUDA 13 and no other CuPy is installed), or use the 'numpy' back end."
)


# ---- The switch


def get_backend() -> str:
    """The name of the active back end: "numpy" or "cupy"."""
    return _override.get() or _default


def set_backend(name: str) -> None:
    """Choose the back end for the whole program, or for the rest of a `use_backend` block."""
    global _default
    module_named(name)
    if _override.get() is None:
        _default = name
    else:
        _override.set(name)


@contextmanager
def use_backend(name: str) -> Iterator[None]:
    """Choose the back end for one block of code, in this thread.

    >>> with use_backend("numpy"):
    ...     get_backend()
    'numpy'
    """
    module_named(name)
    token = _override.set(name)
    try:
        yield
    finally:
        _override.reset(token)


def active_module() -> ModuleType:
    """The array module that the switch selects."""
    return module_named(get_backend())


def module_named(name: str) -> ModuleType:
    if name == "numpy":
        return np
    if name == "cupy":
        return _working_cupy()
    raise ValueError(f"Unknown back end {name!r}. Choose 'numpy' (CPU) or 'cupy' (GPU).")


@functools.cache
def _working_cupy() -> ModuleType:
    try:
        import cupy
    except ImportError as error:
        raise RuntimeError(f"The GPU back end needs CuPy. {_INSTALL}") from error
    if tuple(map(int, cupy.__version__.split(".")[:2])) < (14, 2):
        raise RuntimeError(f"CuPy {cupy.__version__} is too old: it must be 14.2. {_INSTALL}")
    try:
        # CuPy imports with no driver, and allocates with no CUDA libraries. So run a compiled
        # kernel and a matrix product. They fail in many ways, each with its own type of error.
        ones = cupy.ones((2, 2))
        float(((ones + ones) @ ones).sum())
    except Exception as error:
        raise RuntimeError(
            f"CuPy is installed but cannot use a GPU ({error}). It needs an NVIDIA driver and "
            f"the CUDA libraries. {_INSTALL}"
        ) from error
    return cupy


def gpu_available() -> bool:
    try:
        _working_cupy()
    except RuntimeError:
        return False
    return True


# ---- Where an array lives


def array_module(array: Any) -> ModuleType:
    """`cupy` for an array on the GPU, and `numpy` for anything else."""
    if type(array) is np.ndarray:
        return np
    cupy = sys.modules.get("cupy")
    return np if cupy is None else cupy.get_array_module(array)


def on_gpu(array: Any) -> bool:
    return array_module(array) is not np


def to_host(array: Any) -> Array:
    """`array` as a NumPy array. From a GPU this waits for all pending work."""
    return array.get() if on_gpu(array) else np.asarray(array)


def move(array: Any, xp: ModuleType) -> Array:
    """`array` as an array of module `xp`, copied only if it lives elsewhere."""
    return to_host(array) if xp is np else xp.asarray(array)


def to_active(array: Any) -> Array:
    return move(array, active_module())


def returned_like(result: Array, given: Any) -> Array:
    """`result`, moved to where the caller's input `given` lives. Text stays on the host."""
    return move(result, array_module(given)) if result.dtype.kind in "biuf" else result


# ---- Where the two modules differ


def address_of(array: Array) -> int:
    """Where the first element lies in its device's memory."""
    return array.data.ptr if on_gpu(array) else array.__array_interface__["data"][0]


def synchronize() -> None:
    """Wait until the active device has finished. Call it before reading a clock."""
    xp = active_module()
    if xp is not np:
        xp.cuda.Device().synchronize()


@functools.cache
def gpu_memory() -> int:
    """The size of the GPU's memory, in bytes."""
    return int(_working_cupy().cuda.Device().mem_info[1])


def seeded_generator(seed: int, xp: ModuleType) -> Any:
    """A source of random numbers on `xp`'s device. The two modules give different streams."""
    if xp is np:
        return np.random.default_rng(seed)
    # CuPy's default takes milliseconds to seed. Philox only counts, so it can start anywhere.
    return xp.random.Generator(xp.random.Philox4x3210(seed))


@contextmanager
def checked_linalg(xp: ModuleType) -> Iterator[None]:
    """Make a failed factorisation raise `LinAlgError`. Left alone, CuPy returns garbage."""
    if xp is np:
        yield
        return
    import cupyx

    with cupyx.errstate(linalg="raise"):
        yield


def fuse(function: Callable[..., Any]) -> Callable[..., Any]:
    """Run an elementwise function as one GPU kernel. On the CPU it runs as written.

    The first argument must be an array. The body may not branch on any argument, and may combine
    a number only with an array: CuPy would work out `1 - beta` in float16.
    """
    kernel = functools.cache(lambda xp: xp.fuse(function))

    @functools.wraps(function)
    def dispatch(*arguments: Any) -> Any:
        xp = array_module(arguments[0])
        return function(*arguments) if xp is np else kernel(xp)(*arguments)

    return dispatch
