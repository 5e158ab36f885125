"""Writes scratchml/commands/original_names.txt: `python -m tests.commands.original_names`.

Each line is a module or a class of the originals, and then its public names. torchvision must be
installed, with `pip install --no-deps`. Its compiled part need not work.
"""

import importlib
import inspect
import pkgutil
import sys
from pathlib import Path
from types import ModuleType

TORCH = """torch torch.accelerator torch.autograd torch.backends torch.cuda torch.linalg torch.nn
    torch.nn.functional torch.nn.init torch.nn.utils torch.nn.utils.rnn torch.optim
    torch.optim.lr_scheduler torch.random torch.utils torch.utils.data"""
VISION = """torchvision torchvision.datasets torchvision.io torchvision.transforms
    torchvision.transforms.functional torchvision.utils"""


def names_in(owner):
    names = {*dir(owner), *getattr(owner, "__all__", ())}
    names |= {module.name for module in pkgutil.iter_modules(getattr(owner, "__path__", []))}
    return sorted(name for name in names if name[0] != "_" and name != "tests")


def listing():
    import sklearn
    import torch
    from sklearn.utils import all_estimators

    sys.modules["torchvision._meta_registrations"] = ModuleType("unused")
    packages = [m.name for m in pkgutil.iter_modules(sklearn.__path__) if m.name in sklearn.__all__]
    modules = ["sklearn", *(f"sklearn.{name}" for name in packages), "sklearn.metrics.pairwise"]
    modules += ["sklearn.utils.validation", *TORCH.split(), *VISION.split()]
    owners = {name: importlib.import_module(name) for name in modules}
    owners |= dict(all_estimators())
    classes = [torch.Tensor, torch.Generator, torch.nn.Module, torch.optim.Optimizer]
    classes.append(sklearn.tree._tree.Tree)
    owners |= {cls.__name__: cls for cls in classes}
    names = {name: names_in(owner) for name, owner in owners.items()}
    for cls in (torch.nn.Sequential, torch.nn.ModuleList, torch.nn.ModuleDict):
        names[cls.__name__] = [name for name in names_in(cls) if name not in names["Module"]]
    return names


if __name__ == "__main__":
    import scratchml.commands

    text = "".join(" ".join([owner, *names]) + "\n" for owner, names in listing().items())
    Path(inspect.getfile(scratchml.commands)).with_name("original_names.txt").write_text(text)
