"""Progress bars for long loops, drawn when a model's `verbose` is set or in `show_progress()`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Self

_showing = ContextVar("showing_progress", default=False)


@contextmanager
def show_progress() -> Iterator[None]:
    """Draw a bar for every long loop in this block, whatever the models' `verbose`."""
    token = _showing.set(True)
    try:
        yield
    finally:
        _showing.reset(token)


def progress_bar(total: int | None, label: str, verbose: int = 0) -> Any:
    """A context manager with `update(n=1)`. Pass `total=None` if the end is not known."""
    if not (verbose or _showing.get()):
        return _NoBar()
    from tqdm.auto import tqdm

    return tqdm(total=total, desc=label, leave=bool(verbose))


class _NoBar:
    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def update(self, n: int = 1) -> None:
        pass
