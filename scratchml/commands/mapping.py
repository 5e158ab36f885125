"""The import mapping: a student's `import torch.nn` gets `scratchml.nn`.

What an import gets depends on who asks. An installed package, such as mlxtend, was written against
the original's insides, so it keeps the original if that is installed. This is why we replace
`__import__`, and put nothing into `sys.modules` under the originals' names.
"""

import builtins
import importlib.util
import operator
import os
import re
import sys
from functools import cache, partialmethod
from pathlib import Path
from types import ModuleType
from typing import Any

import scratchml

# The releases that we are tested against.
VERSIONS = {"sklearn": "1.9.1", "torch": "2.13.0", "torchvision": "0.28.0"}
STARTUP = str(Path(__file__).with_name("startup"))

# The originals' longer paths to names that the package above them also has.
_LONGER_PATH = re.compile(
    r"(?<=^torch\.nn)\.modules(\.\w+)?$"
    r"|\.(variable|dataloader|dataset|sampler|optimizer|transforms|folder|pairwise|validation"
    r"|class_weight)$"
)
_import, _import_module = builtins.__import__, importlib.import_module


def start() -> None:
    """Map imports from now on, here and in the Python processes that this one starts."""
    builtins.__import__, importlib.import_module = _mapped_import, _mapped_import_module
    os.environ["PYTHONPATH"] = os.pathsep.join([STARTUP, *_python_path()])


def stop() -> None:
    builtins.__import__, importlib.import_module = _import, _import_module
    os.environ["PYTHONPATH"] = os.pathsep.join(_python_path())


def is_original(name: str) -> bool:
    return name.partition(".")[0] in VERSIONS


def stand_in(name: str) -> Any:
    """What takes the place of the originals' module of this name."""
    parent, _, last = name.rpartition(".")
    if not parent:
        return _top_level(name)
    ours = f"scratchml.{name.partition('.')[2]}"
    shorter = _LONGER_PATH.sub("", name)
    above = stand_in(parent)
    is_in_a_package = hasattr(sys.modules.get(ours.rpartition(".")[0]), "__path__")
    if is_in_a_package and importlib.util.find_spec(ours):
        return _import_module(ours)
    if hasattr(above, last):  # as torch.backends.cudnn is here: an object, with no file of its own
        return getattr(above, last)
    if shorter != name and "." in shorter:
        return stand_in(shorter)
    raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def _mapped_import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> Any:
    # Compiled code, such as pickle, passes an empty list and then looks in `sys.modules`.
    if level or fromlist == [] or not _is_mapped(name):
        return _import(name, globals, locals, fromlist, level)
    module = stand_in(name)
    for wanted in fromlist or ():
        if wanted != "*" and not hasattr(module, wanted):
            try:
                setattr(module, wanted, stand_in(f"{name}.{wanted}"))
            except ModuleNotFoundError as error:
                if not is_original(error.name or ""):
                    raise
                raise ImportError(
                    f"cannot import name {wanted!r} from {name!r}", name=error.name
                ) from None
    return module if fromlist else stand_in(name.partition(".")[0])


def _mapped_import_module(name: str, package: str | None = None) -> Any:
    return stand_in(name) if _is_mapped(name) else _import_module(name, package)


def _is_mapped(name: str) -> bool:
    if not is_original(name):
        return False
    asker = sys._getframe(2).f_globals
    is_installed = {"site-packages", "dist-packages"} & {*Path(asker.get("__file__") or "").parts}
    keeps_original = is_installed or is_original(str(asker.get("__name__")))
    return not (keeps_original and importlib.util.find_spec(name.partition(".")[0]))


@cache
def _top_level(name: str) -> ModuleType:
    """scratchml's top level, with the original's version number."""
    module = ModuleType("scratchml")

    def on_first_use(attribute: str) -> Any:
        if not hasattr(scratchml, attribute):
            raise AttributeError(f"module {name!r} has no attribute {attribute!r}")
        return vars(module).setdefault(attribute, getattr(scratchml, attribute))

    version = Version(VERSIONS[name])
    vars(module).update(vars(scratchml), __version__=version, __getattr__=on_first_use)
    return module


class Version(str):
    """Text that is ordered by its numbers, as torch's version is.

    >>> Version("2.13.0") >= "2.2", Version("2.13.0") < (1, 6)
    (True, False)
    """

    def _compare(self, order: Any, other: Any) -> bool:
        return order(*([int(n) for n in re.findall(r"\d+", str(v))] for v in (self, other)))

    __lt__ = partialmethod(_compare, operator.lt)
    __le__ = partialmethod(_compare, operator.le)
    __gt__ = partialmethod(_compare, operator.gt)
    __ge__ = partialmethod(_compare, operator.ge)


def _python_path() -> list[str]:
    folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return [folder for folder in folders if folder and folder != STARTUP]
