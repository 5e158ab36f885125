"""The ways in which lessons call an operation, dealt with once so that the maths can stay bare."""

import functools
from typing import Any, cast

from scratchml.autograd.engine import Function, quiet

_OPERANDS = ("condition", "input", "other", "mat2", "shape", "size", "dims")  # in torch's order
_NUMPY_NAMES = {"axis": "dim", "keepdims": "keepdim"}


def operation(function: Function) -> Function:
    """Make `function` quiet, and let it take torch's keywords: `input=`, `axis=`, `out=`, ..."""
    run = quiet(function)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if not kwargs:
            return run(*args)
        operands, out = [kwargs.pop(n) for n in _OPERANDS if n in kwargs], kwargs.pop("out", None)
        options = {_NUMPY_NAMES.get(name, name): value for name, value in kwargs.items()}
        result = run(*args, *operands, **options)
        if out is not None and out.shape != result.shape:
            out.data = out.new_zeros(result.shape)
        return result if out is None else out.copy_(result)

    return cast(Function, call)
