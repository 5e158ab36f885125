"""Machine learning from scratch on NumPy and CuPy arrays, in two halves.

Estimators. `from scratchml.svm import SVC` stands in for scikit-learn.

    supervised     neighbors, linear_model, tree, ensemble, svm, naive_bayes,
                   discriminant_analysis, neural_network, multiclass, dummy
    unsupervised   cluster, mixture, decomposition, manifold
    features       preprocessing, impute, feature_selection, kernel_approximation, compose, pipeline
    evaluation     metrics, model_selection, inspection
    beneath them   base, validation, parallel

Networks. `import scratchml as torch` stands in for PyTorch, whose top-level names are here.

    tensors        autograd, linalg
    training       nn, optim, utils
    pictures       transforms, io
    beneath them   keywords, imitation (cuda, backends, jit and the like, which lessons import)

Both halves share the rest.

    data, files    datasets, serialization
    looking in     plot, teach, commands
    the switches   backend (NumPy or CuPy), paths (plain or fast)
    beneath them   numerics, exceptions, manual, progress

Subpackages load when they are first used.
"""

# ruff: noqa: F403, F405

import importlib.util
import os
from math import e, inf, nan, pi
from typing import TYPE_CHECKING, Any

from scratchml.autograd import (
    Size,
    Tensor,
    enable_grad,
    is_grad_enabled,
    no_grad,
    random,
    set_grad_enabled,
)
from scratchml.autograd.creation import *
from scratchml.autograd.creation import inclusive_range as range
from scratchml.autograd.devices import device, get_default_device, set_default_device
from scratchml.autograd.dtypes import (
    bool_,
    dtype,
    float16,
    float32,
    float64,
    get_default_dtype,
    int8,
    int16,
    int32,
    int64,
    set_default_dtype,
    uint8,
)
from scratchml.autograd.generator import Generator
from scratchml.autograd.grad_mode import inference_mode
from scratchml.autograd.ops.arithmetic import *
from scratchml.autograd.ops.comparisons import *
from scratchml.autograd.ops.counting import *
from scratchml.autograd.ops.einsum import *
from scratchml.autograd.ops.elementwise import *
from scratchml.autograd.ops.extremes import *
from scratchml.autograd.ops.indexing import *
from scratchml.autograd.ops.products import *
from scratchml.autograd.ops.reductions import *
from scratchml.autograd.ops.shapes import *
from scratchml.autograd.ops.shorthands import *
from scratchml.autograd.printing import set_printoptions
from scratchml.autograd.random import *
from scratchml.backend import get_backend, set_backend, use_backend
from scratchml.linalg import det
from scratchml.linalg import inv as inverse
from scratchml.linalg import old_svd as svd
from scratchml.manual import public_names
from scratchml.paths import use_path

__version__ = "0.2.0"

# `import scratchml.cuda` finds imitation/cuda.py.
__path__.append(os.path.join(__path__[0], "imitation"))

# torch's second names for the same things.
bool, int, long, half, float, double = bool_, int32, int64, float16, float32, float64
short, numel, detach = int16, Tensor.numel, Tensor.detach

_HOME = {
    "save": "serialization",
    "load": "serialization",
    "explain": "teach",
    "diagnose": "teach",
    "summary": "teach",
    "trace": "teach.call_tree",
    "load_ipython_extension": "commands.extension",
    "unload_ipython_extension": "commands.extension",
    "get_config": "base.output",
    "set_config": "base.output",
    "config_context": "base.output",
}
_NOT_SUPPORTED = {
    "compile": "compiling a model. Leave that line out: the model computes the same without it",
    "hub": "downloading pretrained models",
}
_PUBLIC_MODULES = """accelerator autograd backends base cluster compose cuda datasets decomposition
    discriminant_analysis dummy ensemble exceptions feature_selection functional impute inspection
    io kernel_approximation linalg linear_model manifold metrics mixture model_selection multiclass
    naive_bayes neighbors neural_network nn optim pipeline plot preprocessing random svm transforms
    tree utils"""
__dir__ = public_names(
    globals(), *_PUBLIC_MODULES.split(), *(name for name in _HOME if "ipython" not in name)
)

if TYPE_CHECKING:
    from scratchml.serialization import load, save
    from scratchml.teach import diagnose, explain, summary
    from scratchml.teach.call_tree import trace


def is_tensor(value: Any) -> Any:
    """Whether `value` is a tensor."""
    return isinstance(value, Tensor)


def use_deterministic_algorithms(mode: Any, *, warn_only: Any = False) -> None:
    """Has no effect. On the CPU a seed always gives the same result; on a GPU last bits vary."""


def __getattr__(name: str) -> Any:
    if name in _HOME:
        return getattr(importlib.import_module(f"scratchml.{_HOME[name]}"), name)
    if name.endswith("_") and not name.startswith("_") and hasattr(Tensor, name):
        return getattr(Tensor, name)  # sin_(x) is x.sin_()
    if name in _NOT_SUPPORTED:
        raise AttributeError(f"scratchml does not support {_NOT_SUPPORTED[name]}.")
    if not name.startswith("_") and importlib.util.find_spec(f"scratchml.{name}"):
        return importlib.import_module(f"scratchml.{name}")
    raise AttributeError(f"scratchml has no {name!r}. docs/supported.md lists what it offers.")
