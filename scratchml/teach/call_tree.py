"""`trace()`: which of the package's functions just ran, and who called whom."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from scratchml.plot.stepping.listening import profiling

PACKAGE = Path(__file__).parents[1]
# Input checks and other plumbing, which every model shares.
CHECKS = (
    *("validation/", "base/", "backend", "paths.py", "progress.py", "numerics/blocks.py"),
    *("keywords.py", "autograd/calling.py", "autograd/operands.py", "autograd/recycling.py"),
)


@dataclass
class Call:
    """One function, as called from one chain of callers, however many times."""

    label: str = ""
    file: str = ""
    line: int = 0
    count: int = 0
    callees: dict[CodeType, "Call"] = field(default_factory=dict)

    def walk(self, depth: int = 0) -> Iterator[tuple[int, "Call"]]:
        for call in self.callees.values():
            yield depth, call
            yield from call.walk(depth + 1)

    @property
    def files(self) -> list[str]:
        """The files that were entered, in order."""
        return list(dict.fromkeys(call.file for _, call in self.walk()))

    def __repr__(self) -> str:
        rows = [
            ("  " * depth + call.label + (f" x{call.count}" if call.count > 1 else ""), call)
            for depth, call in self.walk()
        ]
        width = min(max((len(text) for text, _ in rows), default=0), 72)
        return "\n".join(f"{text:{width}}  {call.file}:{call.line}" for text, call in rows)


@contextmanager
def trace(checks: bool = False, show: bool = True) -> Iterator[Call]:
    """Print the package's functions that a block calls, as a tree, each with its `file:line`.

    Arrays are shown by their shapes in the first call. Repeated calls share a line: `x12` counts
    them, or a generator's turns. `checks=True` includes the input checks. With `show=False`
    nothing is printed, and the tree is only handed to `as`. Other threads are not followed.

    >>> from scratchml.neighbors import KNeighborsClassifier
    >>> model = KNeighborsClassifier(1).fit([[0], [1]], ["smelt", "bream"])
    >>> with trace(show=False) as calls:
    ...     _ = model.predict([[0.2]])
    >>> "neighbors/knn.py" in calls.files
    True
    """
    root = Call()
    stack: list[tuple[FrameType | None, Call]] = [(None, root)]
    callers: dict[int, Call] = {}
    files: dict[CodeType, str | None] = {}

    def watch(frame: FrameType, event: str, _: Any) -> None:
        code = frame.f_code
        if event == "return" and stack[-1][0] is frame:
            stack.pop()
        elif event == "call":
            if code not in files:
                files[code] = _file_to_show(code, checks)
            if file := files[code]:
                # A generator stays under its first caller, whoever resumes or closes it.
                is_resumed = frame.f_lineno != code.co_firstlineno and id(frame) in callers
                callers[id(frame)] = callers[id(frame)] if is_resumed else stack[-1][1]
                callees = callers[id(frame)].callees
                if code not in callees:
                    callees[code] = Call(_label(frame), file, code.co_firstlineno)
                callees[code].count += 1
                stack.append((frame, callees[code]))

    try:
        with profiling(watch):
            yield root
    finally:
        if show:
            print(root)


def _file_to_show(code: CodeType, checks: bool) -> str | None:
    """The function's file within the package, or None if the function is left out."""
    path = Path(code.co_filename)
    is_function = code.co_flags & inspect.CO_OPTIMIZED and not code.co_name.startswith("<")
    is_this_tool = path == Path(__file__) or code.co_name == profiling.__name__
    if is_this_tool or not (is_function and path.is_relative_to(PACKAGE)):
        return None
    file = path.relative_to(PACKAGE).as_posix()
    is_check = file.startswith(CHECKS) or code.co_name.lstrip("_").startswith("check")
    return file if checks or not is_check else None


def _label(frame: FrameType) -> str:
    """Such as `nearest(X[178, 13], Q[45, 13])`."""
    code, arrays = frame.f_code, []
    for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]:
        value: Any = frame.f_locals.get(name)
        is_array = name != "self" and hasattr(type(value), "__array__")  # `self` may be half built
        shape = getattr(value, "shape", ()) if is_array else ()
        if shape:
            arrays.append(f"{name}{list(shape)}")
    return f"{code.co_qualname.rpartition('<locals>.')[2]}({', '.join(arrays)})"
