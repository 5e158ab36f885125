"""Turning the recording of operations off and on, for a block or a function."""

import functools
import inspect
from collections.abc import Callable, Generator
from contextvars import ContextVar
from typing import Any

recording = ContextVar("recording", default=True)


def is_grad_enabled() -> bool:
    return recording.get()


class _GradMode:
    enabled: bool

    def __new__(cls, mode: Any = None) -> Any:
        return cls()(mode) if callable(mode) else super().__new__(cls)  # @no_grad, with no ()

    def __init__(self) -> None:
        self._before: list[bool] = []

    def __enter__(self) -> None:
        self._before.append(recording.get())
        recording.set(self.enabled)

    def __exit__(self, *error: object) -> None:
        recording.set(self._before.pop())

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def in_mode(*args: Any, **kwargs: Any) -> Any:
            token = recording.set(self.enabled)
            try:
                return function(*args, **kwargs)
            finally:
                recording.reset(token)

        @functools.wraps(function)
        def each_step_in_mode(*args: Any, **kwargs: Any) -> Generator:
            """A generator's body runs a piece at a time, and the caller's code in between."""
            steps = function(*args, **kwargs)
            send, throw = (_GradMode.__call__(self, m) for m in (steps.send, steps.throw))
            resume, received = send, None
            while True:
                try:
                    item = resume(received)
                except StopIteration as stop:
                    return stop.value
                try:
                    resume, received = send, (yield item)
                except BaseException as error:
                    resume, received = throw, error

        return each_step_in_mode if inspect.isgeneratorfunction(function) else in_mode


class no_grad(_GradMode):
    """Record nothing, which saves time and memory when no gradient will be asked for.

    >>> from scratchml import ones
    >>> with no_grad():
    ...     (ones(2, requires_grad=True) * 2).requires_grad
    False
    """

    enabled = False


class enable_grad(_GradMode):
    """Record again, inside `no_grad`."""

    enabled = True


class inference_mode(_GradMode):
    """`no_grad` by its newer name."""

    def __init__(self, mode: bool = True) -> None:
        self.enabled, self._before = not mode, []


class set_grad_enabled(_GradMode):
    """Choose the mode at once. In a `with` statement, the old one returns after the block."""

    def __init__(self, mode: bool) -> None:
        self.enabled, self._before = mode, [recording.get()]
        recording.set(mode)

    def __enter__(self) -> None:
        pass

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        self.__exit__()
        return super().__call__(function)
