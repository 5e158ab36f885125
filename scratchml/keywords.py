"""Options on the PyTorch side that we lack, that are mistyped, or that have an old spelling."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from scratchml.manual import complete_help

Function = TypeVar("Function", bound=Callable[..., Any])


def checks_keywords(function: Function) -> Function:
    """Make a function or a constructor answer an unknown keyword with the options that it has.

    >>> checks_keywords(lambda lr: lr)(rate=0.1)
    Traceback (most recent call last):
    TypeError: <lambda> has no option 'rate' in scratchml. It takes: lr.
    """
    parameters = inspect.signature(function).parameters
    names = [name for name, p in parameters.items() if p.kind != p.VAR_POSITIONAL]
    names = [name for name in names if name not in ("self", "cls", "where")]
    names += ["device", "dtype"] if "where" in parameters else []  # **where stands for these
    takes_any = any(p.kind == p.VAR_KEYWORD and p.name != "where" for p in parameters.values())

    @functools.wraps(function)
    def check_and_call(*args: Any, **kwargs: Any) -> Any:
        if "reduction" in names and ("size_average" in kwargs or "reduce" in kwargs):
            kwargs["reduction"] = _old_reduction(
                kwargs.pop("size_average", None), kwargs.pop("reduce", None)
            )
        for name in () if takes_any else kwargs:
            if name not in names:
                owner = _public_class(args[0]) if function.__name__ == "__init__" else function
                raise TypeError(
                    f"{owner.__name__} has no option {name!r} in scratchml. "
                    f"It takes: {', '.join(names) or 'none'}."
                )
        return function(*args, **kwargs)

    return cast(Function, check_and_call)


def announce_options(cls: Any) -> None:
    """For a class of ours: list its options in `help()`, and in the error for an unknown one."""
    complete_help(cls)
    if cls.__module__.startswith("scratchml.") and "__init__" in vars(cls):
        cls.__init__ = checks_keywords(cls.__init__)


def _public_class(instance: Any) -> type:
    return next(c for c in type(instance).__mro__ if c.__module__.startswith("scratchml."))


def _old_reduction(size_average: bool | None, reduce: bool | None) -> str:
    if reduce is not None and not reduce:
        return "none"
    return "mean" if size_average is None or size_average else "sum"
