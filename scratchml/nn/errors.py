"""Telling the user in which layer of a network an error arose."""

import sys
import traceback
from types import FrameType, TracebackType
from typing import Any


def name_the_layer(error: Exception, model: Any) -> None:
    """Put the failing layer's name into an error of ours, and drop our frames before the last.

    Every module calls this as the error passes through it. Only the outermost knows the whole name.
    """
    caller = sys._getframe(1)
    if any(frame.f_code is caller.f_code for frame, _ in traceback.walk_stack(caller.f_back)):
        return
    entries, entry = [], error.__traceback__
    while entry is not None:
        entries.append(entry)
        entry = entry.tb_next
    if not _is_ours(entries[-1].tb_frame) or len(error.args) != 1:
        return

    layer = [e.tb_frame.f_locals["self"] for e in entries if e.tb_frame.f_code is caller.f_code][-1]
    name = next((name for name, module in model.named_modules() if module is layer), "")
    place = type(layer).__name__
    place = f"layer {name} ({place}) of {type(model).__name__}" if name else place
    error.args = (f"In {place}: {error.args[0]}",)

    shorter = entries[-1]
    for e in reversed(entries[:-1]):
        if not _is_ours(e.tb_frame):
            shorter = TracebackType(shorter, e.tb_frame, e.tb_lasti, e.tb_lineno)
    error.__traceback__ = shorter


def _is_ours(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__", "")
    return module.startswith("scratchml.") or module.endswith("_ufunc_config")  # np.errstate
