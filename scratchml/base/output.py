"""What `transform` returns: an array, or a DataFrame with named columns and the rows' own index.

Choose for one transformer with `set_output(transform="pandas")`, or for all with `set_config`.
"""

import functools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from scratchml.backend import to_host
from scratchml.validation.parameters import one_of

RULES = {"transform_output": one_of("default", "pandas"), "display": one_of("diagram", "text")}

_program = {"transform_output": "default", "display": "diagram"}
_settings = ContextVar("settings", default=_program)  # a `config_context` swaps in a copy


def get_config() -> dict[str, str]:
    """The settings that are in force."""
    return dict(_settings.get())


def set_config(**settings: str | None) -> None:
    """Change settings for the whole program, or for the rest of a `config_context` block.

    transform_output: "pandas" makes every transformer return a DataFrame, and "default" an array.
    display: How a notebook shows a pipeline, as a "diagram" or as "text".
    """
    given = {name: value for name, value in settings.items() if value is not None}
    for name, value in given.items():
        one_of(*RULES).check("The name of a setting", name)
        RULES[name].check(name, value)
    _settings.get().update(given)


@contextmanager
def config_context(**settings: str | None) -> Iterator[None]:
    """`set_config` for one block of code, in this thread.

    >>> with config_context(transform_output="pandas"):
    ...     get_config()["transform_output"]
    'pandas'
    """
    token = _settings.set(get_config())
    try:
        set_config(**settings)
        yield
    finally:
        _settings.reset(token)


def choose_output(transformer: Any, kind: str | None) -> None:
    """Store the choice under scikit-learn's name for it, so that its `clone` keeps it too."""
    if kind is not None:
        RULES["transform_output"].check("transform", kind)
        transformer._sklearn_output_config = {"transform": kind}


def pass_output_on(parts: Iterable[Any], kind: str | None) -> None:
    """Call `set_output` on each part that transforms."""
    transformers = [part for part in parts if kind is not None and hasattr(part, "transform")]
    for part in transformers:
        if not hasattr(part, "set_output"):
            raise ValueError(f"{type(part).__name__} has no set_output. Subclass TransformerMixin.")
    for part in transformers:
        part.set_output(transform=kind)


def wants_frame(transformer: Any) -> bool:
    """Its own choice, or else the program's, if it can name its columns."""
    if own := getattr(transformer, "_sklearn_output_config", None):
        return own["transform"] == "pandas"
    is_set = _settings.get()["transform_output"] == "pandas"
    return is_set and hasattr(transformer, "get_feature_names_out")


def as_frame(result: Any, names: Any, X: Any) -> Any:
    """`result` as a DataFrame, with the index of X if X has one."""
    import pandas as pd

    if isinstance(result, pd.DataFrame):
        return result if names is None else result.set_axis(names, axis=1)
    index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
    return pd.DataFrame(to_host(result), index=index, columns=names)


def with_chosen_output(method: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `transform` or `fit_transform`, which then need only compute an array."""

    @functools.wraps(method)
    def framed(self: Any, *args: Any, **kwargs: Any) -> Any:
        result = method(self, *args, **kwargs)
        if not wants_frame(self):
            return result
        names = self.get_feature_names_out() if hasattr(self, "get_feature_names_out") else None
        return as_frame(result, names, args[0] if args else kwargs.get("X"))

    return framed
