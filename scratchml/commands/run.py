"""Run a script that was written for scikit-learn, torch or torchvision on scratchml instead."""

import importlib.util
import re
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

ORIGINALS = ("sklearn", "torch", "torchvision")


class _Redirect:
    """An import hook that answers `import torch.nn` with the module `scratchml.nn`."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if name.partition(".")[0] not in ORIGINALS:
            return None
        if importlib.util.find_spec(_ours(name)) is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(_ours(module.__name__))


@contextmanager
def redirected_imports() -> Iterator[None]:
    hook, hidden = _Redirect(), _forget_originals()
    sys.meta_path.insert(0, hook)
    try:
        yield
    finally:
        sys.meta_path.remove(hook)
        _forget_originals()
        sys.modules.update(hidden)


def run(script: Path, arguments: list[str]) -> int:
    """Run it as `python script arguments` would. Returns the exit status."""
    sys.argv, sys.path[0] = [str(script), *arguments], str(script.resolve().parent)
    try:
        with redirected_imports():
            runpy.run_path(str(script), run_name="__main__")
    except (ImportError, AttributeError) as error:
        name = _missing_name(error)
        if name is None:
            raise
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame for frame in frames if frame.filename == str(script)][-1:]
        print(*traceback.format_list(lines), sep="", end="", file=sys.stderr)
        print(
            f"scratchml does not have {name}. docs/supported.md lists what it offers; "
            "for the rest, run the script with the original library.",
            file=sys.stderr,
        )
        return 1
    return 0


def _missing_name(error: ImportError | AttributeError) -> str | None:
    """The name that the script asked of us and we lack, if that is what went wrong."""
    if isinstance(error, ImportError):
        if (error.name or "").partition(".")[0] not in (*ORIGINALS, "scratchml"):
            return None
        wanted = re.match(r"cannot import name '(\w+)'", str(error))
        return f"{error.name}.{wanted[1]}".removeprefix("scratchml.") if wanted else error.name
    owner, name = error.obj, error.name
    if isinstance(owner, ModuleType) and owner.__name__.startswith("scratchml"):
        return f"{owner.__name__}.{name}".removeprefix("scratchml.")
    is_ours = type(owner).__module__.startswith("scratchml.")
    # An attribute such as coef_ is missing until `fit`, which is no gap of ours.
    return (
        f"{type(owner).__name__}.{name}" if is_ours and not _is_fitted_name(owner, name) else None
    )


def _is_fitted_name(owner: Any, name: Any) -> bool:
    return hasattr(owner, "fit") and (str(name).endswith("_") or hasattr(type(owner), str(name)))


def _ours(name: str) -> str:
    return ".".join(["scratchml", *name.split(".")[1:]])


def _forget_originals() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] in ORIGINALS]
    return {name: sys.modules.pop(name) for name in names}
