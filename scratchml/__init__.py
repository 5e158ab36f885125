"""Machine learning from scratch on NumPy and CuPy arrays.

`from scratchml.svm import SVC` stands in for scikit-learn, and `import scratchml as torch` for
PyTorch, whose top-level names are gathered here. Subpackages load when they are first used.
"""

import importlib.util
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
from scratchml.autograd.creation import (
    BoolTensor,
    ByteTensor,
    DoubleTensor,
    FloatTensor,
    IntTensor,
    LongTensor,
    arange,
    as_tensor,
    empty,
    empty_like,
    eye,
    from_numpy,
    full,
    full_like,
    linspace,
    ones,
    ones_like,
    tensor,
    zeros,
    zeros_like,
)
from scratchml.autograd.devices import device
from scratchml.autograd.dtypes import (
    bool_,
    dtype,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    uint8,
)
from scratchml.autograd.generator import Generator
from scratchml.autograd.grad_mode import inference_mode
from scratchml.autograd.ops.arithmetic import (
    add,
    div,
    floor_divide,
    maximum,
    minimum,
    mul,
    pow,
    remainder,
    sub,
    where,
)
from scratchml.autograd.ops.comparisons import (
    all,
    allclose,
    any,
    eq,
    equal,
    ge,
    gt,
    isclose,
    isfinite,
    isinf,
    isnan,
    le,
    lt,
    ne,
)
from scratchml.autograd.ops.elementwise import (
    abs,
    ceil,
    clamp,
    cos,
    exp,
    floor,
    log,
    neg,
    relu,
    round,
    sigmoid,
    sign,
    sin,
    sqrt,
    square,
    tanh,
)
from scratchml.autograd.ops.extremes import (
    amax,
    amin,
    argmax,
    argmin,
    argsort,
    max,
    min,
    sort,
    topk,
)
from scratchml.autograd.ops.indexing import gather, nonzero, scatter
from scratchml.autograd.ops.products import bmm, dot, matmul, mm, mv
from scratchml.autograd.ops.reductions import (
    cumsum,
    log_softmax,
    mean,
    norm,
    softmax,
    std,
    sum,
    var,
)
from scratchml.autograd.ops.shapes import (
    cat,
    clone,
    flatten,
    permute,
    reshape,
    squeeze,
    stack,
    t,
    transpose,
    unsqueeze,
)
from scratchml.autograd.ops.shorthands import chunk, flip, hstack, split, unique, vstack
from scratchml.autograd.printing import set_printoptions
from scratchml.autograd.random import (
    get_rng_state,
    initial_seed,
    manual_seed,
    normal,
    rand,
    rand_like,
    randint,
    randint_like,
    randn,
    randn_like,
    randperm,
    set_rng_state,
)
from scratchml.backend import get_backend, set_backend, use_backend
from scratchml.paths import use_path

__version__ = "0.1.0"

# torch's second names for the same things.
bool, int, long, half, float, double = bool_, int32, int64, float16, float32, float64
subtract, multiply, divide, true_divide = sub, mul, div, div
clip, concat, concatenate, numel = clamp, cat, cat, Tensor.numel

_HOME = {
    "save": "serialization",
    "load": "serialization",
    "explain": "teach",
    "diagnose": "teach",
    "trace": "teach.call_tree",
}

if TYPE_CHECKING:
    from scratchml.serialization import load, save
    from scratchml.teach import diagnose, explain
    from scratchml.teach.call_tree import trace


def is_tensor(value: Any) -> Any:
    return isinstance(value, Tensor)


def get_default_dtype() -> dtype:
    return float32


def __getattr__(name: str) -> Any:
    if name in _HOME:
        return getattr(importlib.import_module(f"scratchml.{_HOME[name]}"), name)
    if not name.startswith("_") and importlib.util.find_spec(f"scratchml.{name}"):
        return importlib.import_module(f"scratchml.{name}")
    raise AttributeError(f"scratchml has no {name!r}. docs/supported.md lists what it offers.")
