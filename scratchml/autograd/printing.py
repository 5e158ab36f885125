"""Tensors as text, laid out as torch lays them out, so that a lesson's output can be compared."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml.autograd import dtypes
from scratchml.backend import active_module, array_module, to_host

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

_options: dict[str, Any] = {
    "precision": 4,
    "threshold": 1000,  # above this many elements, only the edges are shown
    "edgeitems": 3,
    "linewidth": 80,
    "sci_mode": None,
}
_MARGIN = len("tensor(")


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    *,
    sci_mode: bool | None = None,
) -> None:
    given = zip(_options, (precision, threshold, edgeitems, linewidth))
    _options.update({name: value for name, value in given if value is not None}, sci_mode=sci_mode)


def describe(x: Tensor) -> str:
    text = "tensor(" + (_body(to_host(x.array)) if x.numel() else "[]")
    column = len(text.rpartition("\n")[2]) + 2
    for note in _notes(x):
        if column + len(note) + 2 > _options["linewidth"]:
            text, column = f"{text},\n{' ' * _MARGIN}{note}", _MARGIN + len(note)
        else:
            text, column = f"{text}, {note}", column + len(note) + 2
    return text + ")"


def formatted(x: Tensor, spec: str) -> str:
    """For f-strings: a 0-d tensor is its number."""
    if x.ndim and spec:
        raise TypeError(f"Only a 0-d tensor takes the format {spec!r}. Use item() or tolist().")
    return repr(x) if x.ndim else format(x.item(), spec)


def _notes(x: Tensor) -> list[str]:
    """What a reader could not guess from the numbers."""
    notes = []
    if array_module(x.array) is not active_module():
        notes.append(f"device='{x.device}'")
    if not x.numel() and x.ndim != 1:
        notes.append(f"size={tuple(x.shape)}")
    evident = dtypes.OF_PYTHON.values() if x.numel() else [dtypes.get_default_dtype()]
    if x.dtype not in evident:
        notes.append(f"dtype={x.dtype}")
    if x.grad_fn is not None:
        notes.append(f"grad_fn=<{x.grad_fn.name()}>")
    elif x.requires_grad:
        notes.append("requires_grad=True")
    return notes


def _body(values: np.ndarray) -> str:
    edge = _options["edgeitems"]
    is_cut = [values.size > _options["threshold"] and n > 2 * edge for n in values.shape]
    for axis in np.flatnonzero(is_cut):
        values = values.take([*range(edge), *range(-edge, 0)], axis=axis)
    spell, width = _number_style(values)

    def nested(part: np.ndarray, depth: int) -> str:
        if not part.ndim:
            return spell(part.item()).rjust(width)
        items = [nested(item, depth + 1) for item in part]
        if is_cut[depth]:
            items.insert(edge, " ..." if part.ndim == 1 else "...")
        if part.ndim == 1:
            per_line = max(1, (_options["linewidth"] - _MARGIN - depth) // (width + 2))
            items = [", ".join(items[i : i + per_line]) for i in range(0, len(items), per_line)]
        gap = "\n" * max(1, part.ndim - 1) + " " * (_MARGIN + depth + 1)
        return "[" + f",{gap}".join(items) + "]"

    return nested(values, 0)


def _number_style(values: np.ndarray) -> tuple[Callable[[Any], str], int]:
    """One format for all the numbers, and the width of the widest. Zero, inf and NaN get no say."""
    if values.dtype.kind != "f":
        return str, max(map(len, map(str, values.ravel().tolist())))
    voters = values[np.isfinite(values) & (values != 0)].astype(np.float64)
    sizes = np.abs(voters)
    scientific = voters.size and _options["sci_mode"]
    if voters.size and scientific is None:
        low, high = float(sizes.min()), float(sizes.max())
        scientific = high > 1e8 or low < 1e-4 or high / low > 1000
    if scientific:
        spec = f".{_options['precision']}e"
    else:
        spec = "#.0f" if (voters == np.round(voters)).all() else f".{_options['precision']}f"
    width = max((len(format(value, spec)) for value in voters.tolist()), default=1)
    return lambda value: format(value, spec), width
