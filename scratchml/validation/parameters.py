"""What each option may be.

A rule is a test and the words that describe it, so that the error writes itself:

>>> (whole(1) | NONE).check("max_depth", 0)
Traceback (most recent call last):
scratchml.exceptions.InvalidParameterError: max_depth must be an integer ≥ 1 or None, not 0.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from scratchml.exceptions import InvalidParameterError


class Rule(NamedTuple):
    description: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            f"{self.description} or {other.description}",
            lambda value: self.accepts(value) or other.accepts(value),
        )

    def check(self, name: str, value: Any) -> None:
        if not self.accepts(value):
            raise InvalidParameterError(f"{name} must be {self.description}, not {value!r}.")


def is_whole(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def is_real(value: Any) -> bool:
    return isinstance(value, float | np.floating) or is_whole(value)


def whole(low: int) -> Rule:
    return Rule(f"an integer ≥ {low}", lambda value: is_whole(value) and value >= low)


def between(low: float, high: float, ends: str = "[]") -> Rule:
    """A number in an interval. A square bracket in `ends` includes that end."""

    def accepts(value: Any) -> bool:
        return is_real(value) and (
            low < value < high
            or (value == low and ends[0] == "[")
            or (value == high and ends[1] == "]")
        )

    return Rule(f"a number in {ends[0]}{low}, {high}{ends[1]}", accepts)


def one_of(*choices: str | float | None) -> Rule:
    return Rule(
        " or ".join(map(repr, choices)),
        lambda value: (value is None or np.isscalar(value)) and value in choices,
    )


def instance_of(kind: Any, description: str) -> Rule:
    return Rule(description, lambda value: isinstance(value, kind))


NONE = Rule("None", lambda value: value is None)
BOOLEAN = instance_of(bool | np.bool_, "True or False")
CALLABLE = Rule("a function", callable)
ARRAY = Rule("an array", lambda value: np.ndim(value) > 0)
INTEGER = Rule("an integer", is_whole)
FINITE = between(-math.inf, math.inf, "()")._replace(description="a finite number")
POSITIVE = between(0, math.inf, "()")._replace(description="a number > 0")
NON_NEGATIVE = between(0, math.inf, "[)")._replace(description="a number ≥ 0")
VERBOSE = whole(0) | BOOLEAN
CLASS_WEIGHT = NONE | one_of("balanced") | instance_of(Mapping, "a dict of label: weight")
SEED = (
    NONE
    | whole(0)
    | Rule("a NumPy RandomState", lambda value: isinstance(value, np.random.RandomState))
)


def check_random_state(seed: Any) -> "np.random.RandomState":
    """The generator for a `random_state` option. None means NumPy's global one."""
    SEED.check("random_state", seed)
    if seed is None:
        return np.random.mtrand._rand
    return np.random.RandomState(seed) if is_whole(seed) else seed
