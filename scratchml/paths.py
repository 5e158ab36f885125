"""The switch between an algorithm's two paths, which give the same answer.

The *plain* path is the lecture's algorithm. The *fast* path, in each family's `fast/` folder, takes
over when the work is large enough for a person to notice the wait.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_path = ContextVar("path", default="auto")


def is_large(work: float, threshold: float) -> bool:
    """Whether to take the fast path. Each family asks once, with its own measure of the work."""
    return work > threshold if get_path() == "auto" else get_path() == "fast"


def get_path() -> str:
    return _path.get()


@contextmanager
def use_path(name: str) -> Iterator[None]:
    """Take the "plain" or the "fast" path at any size, for one block of code. "auto" goes by size.

    >>> with use_path("plain"):
    ...     is_large(10**12, threshold=1000)
    False
    """
    if name not in ("auto", "plain", "fast"):
        raise ValueError(f"Unknown path {name!r}. Choose 'auto', 'plain' or 'fast'.")
    token = _path.set(name)
    try:
        yield
    finally:
        _path.reset(token)
