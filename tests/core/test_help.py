"""What a student finds with the tab key and with `help()`."""

import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import scratchml
from scratchml import metrics, nn, optim
from scratchml.base import BaseEstimator
from scratchml.commands.mapping import stand_in
from scratchml.manual import explained_options


def public_modules(module):
    yield module
    for name in dir(module):
        if inspect.ismodule(value := getattr(module, name)):
            yield from public_modules(value)


MODULES = [*public_modules(scratchml), importlib.import_module("scratchml.metrics.pairwise")]
PUBLIC = [getattr(module, name) for module in MODULES for name in dir(module)]


def public_classes(*bases):
    classes = {value for value in PUBLIC if isinstance(value, type) and issubclass(value, bases)}
    return sorted(classes - {*bases}, key=lambda cls: cls.__name__)


def test_completion_shows_nothing_private_or_borrowed():
    assert [module.__name__ for module in MODULES if "__dir__" not in vars(module)] == []
    assert [name for module in MODULES for name in dir(module) if name.startswith("_")] == []
    homes = {value.__module__ for value in PUBLIC if inspect.isfunction(value)}
    assert {home.partition(".")[0] for home in homes} == {"scratchml"}


@pytest.mark.parametrize(
    ("name", "shown", "hidden"),
    [("torch", "tensor float32 pi nn cuda save explain", "Any os importlib numerics imitation"),
     ("sklearn", "svm metrics set_config", "TYPE_CHECKING public_names commands"),
     ("sklearn.neighbors", "KNeighborsClassifier", "knn fast estimators"),
     ("sklearn.metrics", "f1_score RocCurveDisplay", "importlib inputs"),
     ("sklearn.pipeline", "Pipeline make_pipeline", "fit_step BaseEstimator"),
     ("torch.nn", "Linear functional init", "linear im2col public_names"),
     ("torch.nn.functional", "relu conv2d", "public_names"),
     ("torch.cuda", "is_available", "gpu_available"),
     ("torchvision.transforms.functional", "resize", "check_size np")],
)  # fmt: skip
def test_completion_is_the_same_under_the_import_mapping(name, shown, hidden):
    names = dir(stand_in(name))
    assert names == dir(importlib.import_module(re.sub(r"^\w+", "scratchml", name)))
    assert {*shown.split()} <= {*names} and not {*hidden.split()} & {*names}


def test_the_map_names_every_part_and_completion_every_public_one():
    parts = {module.name for module in pkgutil.iter_modules([Path(scratchml.__file__).parent])}
    assert parts - {*re.findall(r"\w+", scratchml.__doc__)} == {"__main__"}
    inner = """__main__ backend commands imitation keywords manual numerics parallel paths progress
        serialization teach validation"""
    assert parts - {*dir(scratchml)} == {*inner.split()}


def test_help_explains_every_option():
    classes = public_classes(
        BaseEstimator, nn.Module, optim.Optimizer, optim.lr_scheduler.LRScheduler
    )
    missing = [
        f"{cls.__name__}.{name}"
        for cls in classes
        for name, p in inspect.signature(cls).parameters.items()
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD) and name not in explained_options(cls)
    ]
    assert len(classes) > 100 and not missing, " ".join(missing)


def test_help_says_what_every_estimator_learns():
    classes = public_classes(BaseEstimator)
    missing = [cls.__name__ for cls in classes if not re.search("Learns\\b", cls.__doc__ or "")]
    assert len(classes) > 50 and not missing, " ".join(missing)


def test_every_metric_has_a_line():
    values = {n: getattr(m, n) for m in (metrics, metrics.pairwise) for n in dir(m)}
    missing = [name for name, value in values.items() if not value.__doc__]
    assert len(values) > 30 and not missing, " ".join(missing)
