"""The ways in which lessons call an operation, dealt with once so that the maths can stay bare."""

import functools
import inspect
from typing import Any, cast

from scratchml.autograd.engine import Function, quiet
from scratchml.keywords import checks_keywords

# torch's names for the operands that we call x, a and b, or take as *sizes. They are in its order.
_OPERANDS = ("condition", "input", "other", "mat2", "vec2", "shape", "size", "dims")
_NUMPY_NAMES = {"axis": "dim", "keepdims": "keepdim"}


def operation(function: Function) -> Function:
    """Make `function` quiet, and let it take torch's keywords: `input=`, `axis=`, `out=`, ..."""
    run, code = quiet(function), inspect.unwrap(function).__code__
    own_names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    positional = [name for name in _OPERANDS if name not in own_names]
    run_with_options = checks_keywords(run)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if not kwargs:
            return run(*args)
        operands, out = [kwargs.pop(n) for n in positional if n in kwargs], kwargs.pop("out", None)
        options = {_NUMPY_NAMES.get(name, name): value for name, value in kwargs.items()}
        result = run_with_options(*args, *operands, **options)
        return result if out is None else _written_to(out, result)

    return cast(Function, call)


def not_supported(what: str, remedy: str) -> NotImplementedError:
    return NotImplementedError(f"scratchml does not support {what}. {remedy}")


def refuse_second_derivatives(create_graph: bool) -> None:
    if create_graph:
        raise not_supported(
            "second derivatives (create_graph=True)",
            "To go backward through one graph twice, pass retain_graph=True.",
        )


def _written_to(out: Any, result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_written_to, out, result))
    if out.shape != result.shape:
        out.data = out.new_zeros(result.shape)
    return out.copy_(result)
