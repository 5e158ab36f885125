"""Tell a name that scratchml lacks from a typo.

Spelling cannot do it: Conv3d is real, and Conv2D is not. The originals may not be installed either,
so original_names.txt lists the public names of their modules and classes.
"""

import ast
import difflib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType

from scratchml.commands.mapping import VERSIONS, is_original, stand_in


def lacking(error: BaseException) -> str | None:
    """The name that the originals have and we do not, if that is what went wrong."""
    return next((name for name in _asked_for(error) if _is_real(name)), None)


def advice(error: BaseException) -> str | None:
    """What to tell the student, if a name of the originals was not found."""
    if name := lacking(error):
        return (
            f"scratchml does not have {name}. docs/supported.md lists what it offers; "
            "for the rest, run the lesson with the original library."
        )
    asked = [name.rpartition(".") for name in _asked_for(error)]
    if not asked:
        return None
    word = asked[0][2]
    known = {n.lower(): f"{owner}.{n}" for owner, _, _ in asked for n in _names()[owner]}
    guesses = [known[n] for n in difflib.get_close_matches(word.lower(), known, 1, cutoff=0.7)]
    guesses += [
        f"{owner}.{word}" for owner, names in _names().items() if word in names and "." in owner
    ]
    if not guesses:
        return f"The original library has no {word!r} there either. Check its spelling."
    return f"{word!r} looks like a typo. Did you mean {guesses[0]}?"


def lacking_in(tree: ast.AST) -> list[str]:
    """Every name of the originals' modules that this code mentions and we lack."""
    meaning: dict[str, str] = {}  # {"F": "torch.nn.functional"}
    mentioned = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            mentioned += [alias.name for alias in node.names]
            for alias in node.names:
                top = alias.name.partition(".")[0]
                meaning[alias.asname or top] = alias.name if alias.asname else top
        elif isinstance(node, ast.ImportFrom) and not node.level:
            mentioned += [f"{node.module}.{alias.name}" for alias in node.names]
            meaning |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            first, _, rest = ast.unparse(node).partition(".")
            if first in meaning and rest.replace(".", "").isidentifier():
                mentioned.append(f"{meaning[first]}.{rest}")
    gaps = (_first_gap(name) for name in dict.fromkeys(mentioned) if is_original(name))
    return sorted({name for name in gaps if name and _is_real(name)})


def _first_gap(name: str) -> str | None:
    """How far a dotted name goes before we have nothing for it."""
    owner, *parts = name.removesuffix(".*").split(".")
    for part in parts:
        module = stand_in(owner)
        if not isinstance(module, ModuleType):
            break
        owner = f"{owner}.{part}"
        try:
            found = getattr(module, part) if hasattr(module, part) else stand_in(owner)
        except ModuleNotFoundError:
            return owner
        if isinstance(found, ModuleType) and not dir(found):  # it is there only to refuse
            return owner
    return None


def _asked_for(error: BaseException) -> Iterator[str]:
    """The names that the student may have meant. scratchml.utils stands for three modules."""
    if isinstance(error, ImportError) and is_original(error.name or ""):
        yield str(error.name)
    if not isinstance(error, AttributeError) or error.name is None:
        return
    owner, owners = error.obj, []
    if isinstance(owner, ModuleType) and owner.__name__.partition(".")[0] == "scratchml":
        owners = [owner.__name__.replace("scratchml", top, 1) for top in VERSIONS]
    elif not hasattr(type(owner), error.name) and not _is_learnt(owner, error.name):
        classes = type(owner).__mro__
        owners = [cls.__name__ for cls in classes if cls.__module__.startswith("scratchml.")]
        if not type(owner).__module__.startswith("scratchml."):  # the student's own class
            owners = [each for each in owners if error.name in _names().get(each, ())]
    yield from (f"{each}.{error.name}" for each in owners if each in _names())


def _is_learnt(owner: object, name: str) -> bool:
    """An attribute such as coef_ is missing until `fit`, which is neither a gap nor a typo."""
    return hasattr(owner, "fit") and name.endswith("_")


def _is_real(name: str) -> bool:
    """Private names, and those of modules that are not listed, get the benefit of the doubt."""
    owner, _, last = name.rpartition(".")
    return last.startswith("_") or last in _names().get(owner, [last])


@cache
def _names() -> dict[str, list[str]]:
    lines = Path(__file__).with_name("original_names.txt").read_text("ascii").splitlines()
    return {owner: names for owner, *names in map(str.split, lines)}
