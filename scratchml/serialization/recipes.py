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
from scratchml.serialization.names import look_up, name_of

_PYTHON_TYPES = {kind.__name__: kind for kind in (bool, int, float, str, list, set, dict)}


class Recipe(NamedTuple):
    suits: Callable[[Any], bool]
    take_apart: Callable[[Any], Any]
    put_together: Callable[[Any], Any]


def _exactly(kind: type) -> Callable[[Any], bool]:
    """A subclass would come back as something else, so it does not count."""
    return lambda value: type(value) is kind


def _random_state(state: Any) -> "np.random.RandomState":
    if not 0 <= state[2] <= 624:  # NumPy would read outside the generator's words
        raise IndexError("a random generator's position")
    generator = np.random.RandomState()
    generator.set_state(state)
    return generator


RECIPES = {
    # ---- Python's own values
    "bytes": Recipe(
        _exactly(bytes), lambda data: base64.b64encode(data).decode(), base64.b64decode
    ),
    "range": Recipe(_exactly(range), lambda r: [r.start, r.stop, r.step], lambda r: range(*r)),
    "Path": Recipe(_exactly(type(Path())), Path.as_posix, Path),
    "date": Recipe(_exactly(date), date.isoformat, date.fromisoformat),
    "datetime": Recipe(_exactly(datetime), datetime.isoformat, datetime.fromisoformat),
    "timedelta": Recipe(
        _exactly(timedelta), lambda t: [t.days, t.seconds, t.microseconds], lambda t: timedelta(*t)
    ),
    "Counter": Recipe(_exactly(Counter), dict, Counter),
    "deque": Recipe(_exactly(deque), lambda d: [list(d), d.maxlen], lambda d: deque(*d)),
    "defaultdict": Recipe(
        _exactly(defaultdict), lambda d: [d.default_factory, dict(d)], lambda d: defaultdict(*d)
    ),
    "Namespace": Recipe(_exactly(Namespace), vars, lambda names: Namespace(**names)),
    "SimpleNamespace": Recipe(_exactly(SimpleNamespace), vars, lambda n: SimpleNamespace(**n)),
    "python type": Recipe(
        lambda value: isinstance(value, type) and value in _PYTHON_TYPES.values(),
        lambda kind: kind.__name__,
        lambda name: _PYTHON_TYPES[name],
    ),
    # ---- NumPy's
    "RandomState": Recipe(_exactly(np.random.RandomState), lambda r: r.get_state(), _random_state),
    "numpy dtype": Recipe(
        lambda value: isinstance(value, np.dtype) and not value.fields, lambda d: d.str, np.dtype
    ),
    "numpy type": Recipe(
        lambda value: isinstance(value, type) and issubclass(value, np.number | np.bool_),
        lambda kind: np.dtype(kind).name,
        lambda name: np.dtype(name).type,
    ),
    # ---- Ours
    "dtype": Recipe(
        _exactly(dtype), lambda d: d.numpy.name, lambda d: from_numpy_dtype(np.dtype(d))
    ),
    "device": Recipe(_exactly(device), str, device),
    "function": Recipe(
        lambda value: not isinstance(value, type) and name_of(value) is not None, name_of, look_up
    ),
}
