"""Options on the PyTorch side that we lack, that are mistyped, or that have an old spelling.

The keywords are looked at only after a call has failed, so a correct call does not pay for it.
"""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar, cast

from scratchml.manual import complete_help

Function = TypeVar("Function", bound=Callable[..., Any])

# Python's error, or ours from a function to which the keyword was passed on.
_UNKNOWN_OPTION = re.compile(r"(?:unexpected keyword argument|has no option) '(\w+)'")
# What **where and **options stand for.
_PASSED_ON = {"where": ["device", "dtype"], "options": ["dtype", "device", "requires_grad"]}


def checks_keywords(function: Function) -> Function:
    """Make a function or a constructor answer an unknown keyword with the options that it has.

    >>> checks_keywords(lambda lr=0.01: lr)(rate=0.1)
    Traceback (most recent call last):
    TypeError: <lambda>() has no option 'rate' in scratchml. Its options are: lr.
    """

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            unknown = _UNKNOWN_OPTION.search(str(error))
            if unknown is None or unknown[1] not in kwargs:
                raise
        options = _options_of(function)
        if unknown[1] in ("size_average", "reduce") and "reduction" in options:
            return call(*args, **_with_reduction(**kwargs))
        name = _public_class(args[0]) if function.__name__ == "__init__" else function.__qualname__
        has = f"Its options are: {', '.join(options)}." if options else "It has no options."
        raise TypeError(f"{name}() has no option {unknown[1]!r} in scratchml. {has}")

    return cast(Function, call)


def announce_options(cls: Any) -> None:
    """For a class of ours: list its options in `help()`, and in the error for an unknown one."""
    complete_help(cls)
    if cls.__module__.startswith("scratchml.") and "__init__" in vars(cls):
        cls.__init__ = checks_keywords(cls.__init__)


def _options_of(function: Callable[..., Any]) -> list[str]:
    """Every argument of a constructor. Of a function, those with a default, so not its operands."""
    names, is_constructor = [], function.__name__ == "__init__"
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            names += _PASSED_ON.get(name, [])
        elif parameter.kind is parameter.VAR_POSITIONAL or name == "self":
            continue
        elif is_constructor or parameter.default is not parameter.empty:
            names.append(name)
    return list(dict.fromkeys(names))


def _public_class(instance: Any) -> str:
    """The name of its class or, for a user's subclass, that of our class beneath it."""
    return next(c.__name__ for c in type(instance).__mro__ if c.__module__.startswith("scratchml."))


def _with_reduction(size_average: Any = None, reduce: Any = None, **others: Any) -> dict[str, Any]:
    """Old lessons choose a loss's `reduction` with these two switches."""
    if reduce is not None and not reduce:
        return others | {"reduction": "none"}
    return others | {"reduction": "mean" if size_average is None or size_average else "sum"}
