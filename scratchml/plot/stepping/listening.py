"""Collecting a generator's states while `fit` runs it, with no change to the estimator."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, NamedTuple

from scratchml.paths import use_path


class Run(NamedTuple):
    """One call of a generator. A model that tries several starts makes several."""

    arguments: dict[str, Any]
    states: list[Any]


@contextmanager
def listening(generator: Callable[..., Iterator[Any]]) -> Iterator[list[Run]]:
    """Collect all that `generator` yields in a block. Python tells a profiler of each `yield`."""
    runs: list[Run] = []
    run_in: dict[FrameType, Run] = {}

    def listen(frame: FrameType, event: str, value: Any) -> None:
        if frame.f_code is generator.__code__:
            if frame not in run_in:
                run_in[frame] = Run(dict(frame.f_locals), [])
                runs.append(run_in[frame])
            if event == "return" and value is not None:
                run_in[frame].states.append(value)

    with use_path("plain"), profiling(listen):
        yield runs


@contextmanager
def profiling(watch: Callable[[FrameType, str, Any], None]) -> Iterator[None]:
    """Have Python tell `watch` of each call and return, and then put the earlier profiler back."""
    previous: Any = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield
    finally:
        if hasattr(previous, "enable"):  # cProfile's, which is not a function
            previous.enable()
        else:
            sys.setprofile(previous)
