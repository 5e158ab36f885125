"""An estimator that is a list of named parts, as a pipeline is. Part "svc" has option "svc__C"."""

from collections.abc import Sequence
from typing import Any

from scratchml.base.bunch import Bunch
from scratchml.base.estimator import BaseEstimator, nested_params
from scratchml.base.wrapping import is_estimator
from scratchml.validation.parameters import Rule


def named_list(description: str, length: int = 2) -> Rule:
    """The rule for a list of (name, part), or of longer entries that start so."""

    def accepts(entries: Any) -> bool:
        is_filled = isinstance(entries, list | tuple) and len(entries) > 0
        return is_filled and all(
            isinstance(entry, list | tuple) and len(entry) == length and isinstance(entry[0], str)
            for entry in entries
        )

    return Rule(f"a list of one or more {description}", accepts)


def names_for(parts: Sequence[Any]) -> list[str]:
    """Each part's class in lower case, numbered if it comes more than once."""
    kinds = [part if isinstance(part, str) else type(part).__name__.lower() for part in parts]
    return [
        f"{kind}-{kinds[: position + 1].count(kind)}" if kinds.count(kind) > 1 else kind
        for position, kind in enumerate(kinds)
    ]


def is_word(part: Any, word: str) -> bool:
    """Whether a word such as "drop" stands in the place of a part."""
    return isinstance(part, str) and part == word


class Composite(BaseEstimator):
    _parts_option: str  # the option that holds the list

    def _parts(self) -> Bunch:
        """Each part by name. Options are checked by `fit`, so until then they may be anything."""
        entries = getattr(self, self._parts_option)
        is_valid = self._rules[self._parts_option].accepts(entries)
        return Bunch([entry[:2] for entry in entries] if is_valid else [])

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = super().get_params(deep)
        if deep:
            params |= self._parts()
            for name, part in self._parts().items():
                params |= nested_params(name, part)
        return params

    def _inner_estimators(self) -> dict[str, Any]:
        parts = {name: part for name, part in self._parts().items() if is_estimator(part)}
        return super()._inner_estimators() | parts

    def _assign(self, params: dict[str, Any]) -> None:
        """Setting a part's name, as in set_params(scale=MinMaxScaler()), replaces that part."""
        option, params = self._parts_option, params.copy()
        entries = params.get(option, getattr(self, option))
        if self._rules[option].accepts(entries) and any(name in params for name, *_ in entries):
            params[option] = [
                (name, params.pop(name, part), *rest) for name, part, *rest in entries
            ]
        super()._assign(params)

    def _diagram(self) -> list[list[tuple[str, Any]]]:
        """For display.py: the stages from first to last, each with its parts side by side."""
        others = super()._inner_estimators().items()
        return [list(self._parts().items()), *([other] for other in others)]

    def _check_params(self) -> None:
        super()._check_params()
        names = [name for name, *_ in getattr(self, self._parts_option)]
        options = list(self.get_params(deep=False))
        for name in names:
            if names.count(name) > 1 or "__" in name or name in options:
                raise ValueError(
                    f"Rename the part {name!r}. Names must be unique, must not contain '__', and "
                    f"must not be one of {options}."
                )


def check_part(name: str, part: Any, *methods: str) -> None:
    if isinstance(part, type) or not all(hasattr(part, method) for method in methods):
        raise TypeError(
            f"The part {name!r} must be an object, made with parentheses, that has "
            f"{' and '.join(methods)}, but is {part!r}."
        )
