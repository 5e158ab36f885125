"""What `help()` and tab completion show. An option that classes share is explained once.

A docstring explains options under `Options:`, as `name: text` or `name, other: text`. What a class
leaves out is taken from its parents' docstrings, or else from `COMMON`.
"""

import importlib
import inspect
import re
import textwrap
from collections.abc import Callable
from typing import Any

COMMON = {
    "random_state": "A seed. Give any integer, to get the same result on every run.",
    "verbose": "1 shows the progress of a long fit.",
    "n_jobs": "How many jobs run at once; -1 is one per core. It pays only for long fits.",
    "warm_start": "If True, `fit` goes on from the last fit and does not start again.",
    "fit_intercept": "Whether to learn an intercept b. Turn it off only for centred data.",
    "class_weight": 'A dict of label: weight, or "balanced" to make rare classes count for more.',
    "copy": "Has no effect: your array is never edited.",
    "copy_X": "Has no effect: your array is never edited.",
    "device": 'Where the parameters live: "cpu" or "cuda". None is the active back end.',
    "dtype": "The type of the numbers, such as float32.",
}
_SECTION = re.compile(r"^Options:\n(?: {4}.*\n)+", re.MULTILINE)
_ENTRY = re.compile(r"^ {4}(\w+(?:, \w+)*): (.*(?:\n {8}.*)*)", re.MULTILINE)


def explained_options(cls: type) -> dict[str, str]:
    """What the class's docstring says of each option."""
    section = _SECTION.search(inspect.cleandoc(cls.__doc__ or "") + "\n")
    entries = _ENTRY.findall(section[0]) if section else []
    return {name: " ".join(text.split()) for names, text in entries for name in names.split(", ")}


def complete_help(cls: type) -> None:
    """Rewrite the `Options:` of a class of ours, to list each argument of its constructor."""
    if not (cls.__doc__ and cls.__module__.startswith("scratchml.")):
        return
    known = dict(COMMON)
    for parent in reversed(cls.__mro__):
        known |= vars(parent).get("_explained", {})
    cls._explained = own = explained_options(cls)  # type: ignore[attr-defined]
    known |= own
    names_of: dict[str, list[str]] = {}
    for name in inspect.signature(cls.__init__).parameters:  # type: ignore[misc]
        if name in known:
            names_of.setdefault(known[name], []).append(name)
    if names_of:
        entries = [f"    {', '.join(names)}: {text}" for text, names in names_of.items()]
        lines = [textwrap.fill(entry, 92, subsequent_indent=" " * 8) for entry in entries]
        section, text = "\n".join(["Options:", *lines, ""]), inspect.cleandoc(cls.__doc__) + "\n"
        text, found = _SECTION.subn(lambda _: section, text)
        cls.__doc__ = text if found else f"{text}\n{section}"


def public_names(namespace: dict[str, Any], *more: str) -> Callable[[], list[str]]:
    """A module's `__dir__` (PEP 562), so that tab completion leaves out its imports and files.

    It lists `more` and `__all__`. A module that only gathers names needs no `__all__`.
    """

    def names() -> list[str]:
        gathered = [
            name
            for name, value in namespace.items()
            if not (name.startswith("_") or inspect.ismodule(value))
            and name not in ("Any", "TYPE_CHECKING", "public_names")
        ]
        return sorted({*namespace.get("__all__", gathered), *more})

    return names


def loaded_on_first_use(module: str, home: str, names: list[str]) -> Callable[[str], Any]:
    """A module's `__getattr__` (PEP 562), for names that it offers from a higher layer."""

    def look_up(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(importlib.import_module(home), name)

    return look_up
