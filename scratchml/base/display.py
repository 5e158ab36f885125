"""How an estimator prints: as the call that would rebuild it, without the defaults."""

import inspect
from typing import Any


def describe(estimator: Any) -> str:
    defaults = inspect.signature(type(estimator)).parameters
    changed = [
        f"{name}={value!r}"
        for name, value in estimator.get_params(deep=False).items()
        if repr(value) != repr(defaults[name].default)
    ]
    return f"{type(estimator).__name__}({', '.join(changed)})"
