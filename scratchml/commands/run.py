"""Run a script that was written for scikit-learn, torch or torchvision on scratchml instead."""

import importlib.util
import re
import runpy
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

ORIGINALS = ("sklearn", "torch", "torchvision")

# Longer paths by which lessons import names that we keep in the package above.
_DEEPER = {
    "torch": "random",
    "torch.autograd": "variable",
    "torch.backends": "cudnn mps",
    "torch.nn": "parameter modules modules.activation modules.batchnorm modules.container "
    "modules.conv modules.dropout modules.linear modules.loss modules.module modules.pooling",
    "torch.utils.data": "dataloader",
    "torchvision.transforms": "transforms",
}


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
        name = module.__name__
        ours = sys.modules[name] = importlib.import_module(_ours(name))
        for path in _DEEPER.get(name, "").split():
            sys.modules[f"{name}.{path}"] = getattr(ours, path, ours)


def redirect() -> None:
    """From now on, this process gets scratchml when it imports one of the originals."""
    for name in [name for name in sys.modules if name.partition(".")[0] in ORIGINALS]:
        del sys.modules[name]
    sys.meta_path.insert(0, _Redirect())


@contextmanager
def _workers_redirected() -> Iterator[None]:
    """A worker process (n_jobs=2) inherits `sys.path` but no hooks, so stubs there install one."""
    stub = f"from {__name__} import redirect\nredirect()\n__import__(__name__)\n"
    with tempfile.TemporaryDirectory() as folder:
        for name in ORIGINALS:
            Path(folder, f"{name}.py").write_text(stub)
        sys.path.insert(1, folder)
        sys.path.append(str(Path(__file__).parents[2]))  # scratchml itself, if it is not installed
        yield


def run(script: Path, arguments: list[str]) -> int:
    """Run it as `python script arguments` would. Returns the exit status."""
    sys.argv, sys.path[0] = [str(script), *arguments], str(script.resolve().parent)
    redirect()
    try:
        with _workers_redirected():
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
