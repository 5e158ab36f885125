"""`torch.cuda`, for lessons that ask whether there is a GPU."""

from scratchml.backend import gpu_available, module_named
from scratchml.manual import public_names

__all__ = [
    "device_count",
    "empty_cache",
    "is_available",
    "manual_seed",
    "manual_seed_all",
    "synchronize",
]
__dir__ = public_names(globals())


def is_available() -> bool:
    """Whether CuPy is installed and can allocate on a GPU."""
    return gpu_available()


def device_count() -> int:
    """How many GPUs scratchml can use: one at most."""
    return int(gpu_available())


def manual_seed(seed: int) -> None:
    """There is no separate stream to seed: `scratchml.manual_seed` covers every device."""


manual_seed_all = manual_seed


def empty_cache() -> None:
    """CuPy frees its spare blocks by itself when memory runs short, so this need not."""


def synchronize() -> None:
    module_named("cupy").cuda.Device().synchronize()
