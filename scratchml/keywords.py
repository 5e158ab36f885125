"""Options on the PyTorch side that we lack, that are mistyped, or that have an old spelling.

Layers and losses look at their keywords before the call. An operation on tensors runs far more
often, so it looks only after a call has failed. The error is the same.
"""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar, cast

from scratchml.manual import complete_help

Function = TypeVar("Function", bound=Callable[..., Any])
_UNKNOWN_OPTION = re.compile(r"(?:unexpected keyword argument|has no option) '(\w+)'")


def checks_keywords(function: Function) -> Function:
    """Make a function or a constructor answer an unknown keyword with the options that it has.

    >>> checks_keywords(lambda lr: lr)(rate=0.1)
    Traceback (most recent call last):
    TypeError: <lambda>() has no option 'rate' in scratchml. Its options are: lr.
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
                raise _no_such_option(owner.__name__, name, names)
        return function(*args, **kwargs)

    return cast(Function, check_and_call)


def names_its_options(function: Function) -> Function:
    """The same for an operation, even if it passes the keyword on to another."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            unknown = _UNKNOWN_OPTION.search(str(error))
            if unknown is None or unknown[1] not in kwargs:
                raise
            name = function.__qualname__.removesuffix(".__init__")
            raise _no_such_option(name, unknown[1], _options_of(function)) from None

    return cast(Function, call)


def announce_options(cls: Any) -> None:
    """For a class of ours: list its options in `help()`, and in the error for an unknown one."""
    complete_help(cls)
    if cls.__module__.startswith("scratchml.") and "__init__" in vars(cls):
        cls.__init__ = checks_keywords(cls.__init__)


def _no_such_option(name: str, option: str, options: list[str]) -> TypeError:
    has = f"Its options are: {', '.join(options)}." if options else "It has no options."
    return TypeError(f"{name}() has no option {option!r} in scratchml. {has}")


def _options_of(operation: Callable[..., Any]) -> list[str]:
    names = []
    for parameter in inspect.signature(operation).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:  # passed on to a function that makes a tensor
            names += ["dtype", "device", "requires_grad"]
        elif parameter.default is not parameter.empty:
            names.append(parameter.name)
    return list(dict.fromkeys(names))


def _public_class(instance: Any) -> type:
    return next(c for c in type(instance).__mro__ if c.__module__.startswith("scratchml."))


def _old_reduction(size_average: bool | None, reduce: bool | None) -> str:
    if reduce is not None and not reduce:
        return "none"
    return "mean" if size_average is None or size_average else "sum"
