"""The small things that turn up in a checkpoint's notes, or among an estimator's options.

Each has a recipe: a function that takes it apart into values that a file can hold, and one that
puts it together again. The recipes' names are part of the file format.
"""

import base64
from argparse import Namespace
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from datetime import date, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from scratchml.autograd.devices import device
from scratchml.autograd.dtypes import dtype, from_numpy_dtype
from scratchml.serialization.limits import expect
from scratchml.serialization.modules import functions
from scratchml.serialization.names import look_up, name_of

PYTHON_TYPES = {kind.__name__: kind for kind in (bool, int, float, str, list, set, dict, object)}
_NUMPY_KINDS = {kind.__name__: kind for kind in (np.number, np.integer, np.floating)}
_UFUNCS = {name: value for name, value in vars(np).items() if isinstance(value, np.ufunc)}


class Recipe(NamedTuple):
    suits: Callable[[Any], bool]
    stored_as: type
    take_apart: Callable[[Any], Any]
    put_together: Callable[[Any], Any]


def _exactly(kind: type) -> Callable[[Any], bool]:
    """A subclass would come back as something else, so it does not count."""
    return lambda value: type(value) is kind


def _deque(parts: list[Any]) -> deque:
    items, maxlen = parts
    expect(items, list)
    return deque(items, maxlen)


def _defaultdict(parts: list[Any]) -> defaultdict:
    factory, items = parts
    expect(items, dict)
    return defaultdict(factory, items)


def _random_state(state: tuple[Any, ...]) -> "np.random.RandomState":
    expect(state[1], np.ndarray)
    if not 0 <= state[2] <= 624:  # NumPy would read outside the generator's words
        raise IndexError("a random generator's position")
    if not state[1][1:].any():  # it would give zeros for ever, and some draws wait for another
        raise IndexError("a random generator's words")
    generator = np.random.RandomState()
    generator.set_state(state)
    return generator


RECIPES = {
    # ---- Python's own values
    "bytes": Recipe(_exactly(bytes), str, lambda b: base64.b64encode(b).decode(), base64.b64decode),
    "range": Recipe(
        _exactly(range), list, lambda r: [r.start, r.stop, r.step], lambda r: range(*r)
    ),
    "slice": Recipe(
        _exactly(slice), list, lambda s: [s.start, s.stop, s.step], lambda s: slice(*s)
    ),
    "Path": Recipe(_exactly(type(Path())), str, Path.as_posix, Path),
    "date": Recipe(_exactly(date), str, date.isoformat, date.fromisoformat),
    "datetime": Recipe(_exactly(datetime), str, datetime.isoformat, datetime.fromisoformat),
    "timedelta": Recipe(
        _exactly(timedelta),
        list,
        lambda t: [t.days, t.seconds, t.microseconds],
        lambda t: timedelta(*t),
    ),
    "Counter": Recipe(_exactly(Counter), dict, dict, Counter),
    "deque": Recipe(_exactly(deque), list, lambda d: [list(d), d.maxlen], _deque),
    "defaultdict": Recipe(
        _exactly(defaultdict), list, lambda d: [d.default_factory, dict(d)], _defaultdict
    ),
    "Namespace": Recipe(_exactly(Namespace), dict, vars, lambda names: Namespace(**names)),
    "SimpleNamespace": Recipe(
        _exactly(SimpleNamespace), dict, vars, lambda n: SimpleNamespace(**n)
    ),
    "python type": Recipe(
        lambda value: isinstance(value, type) and value in PYTHON_TYPES.values(),
        str,
        lambda kind: kind.__name__,
        lambda name: PYTHON_TYPES[name],
    ),
    # ---- NumPy's
    "RandomState": Recipe(
        _exactly(np.random.RandomState), tuple, lambda r: r.get_state(), _random_state
    ),
    "numpy dtype": Recipe(
        lambda value: isinstance(value, np.dtype) and not value.fields,
        str,
        lambda d: d.str,
        np.dtype,
    ),
    "numpy type": Recipe(
        lambda value: isinstance(value, type) and issubclass(value, np.number | np.bool_),
        str,
        lambda kind: kind.__name__ if kind in _NUMPY_KINDS.values() else np.dtype(kind).name,
        lambda name: _NUMPY_KINDS.get(name) or np.dtype(name).type,
    ),
    "ufunc": Recipe(
        lambda value: isinstance(value, np.ufunc) and value is _UFUNCS.get(value.__name__),
        str,
        lambda function: function.__name__,
        lambda name: _UFUNCS[name],
    ),
    # ---- pandas' column names, which come back as a list
    "Index": Recipe(
        lambda value: type(value).__name__ == "Index" and hasattr(value, "tolist"),
        list,
        lambda index: index.tolist(),
        list,
    ),
    # ---- Ours
    "dtype": Recipe(
        _exactly(dtype), str, lambda d: d.numpy.name, lambda d: from_numpy_dtype(np.dtype(d))
    ),
    "device": Recipe(_exactly(device), str, str, device),
    "nn function": Recipe(
        lambda value: any(value is function for function in functions().values()),
        str,
        lambda value: next(name for name, function in functions().items() if value is function),
        lambda name: functions()[name],
    ),
    "function": Recipe(
        lambda value: not isinstance(value, type) and name_of(value) is not None,
        str,
        name_of,
        look_up,
    ),
}
