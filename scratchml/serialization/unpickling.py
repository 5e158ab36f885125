"""Read a pickle without running it.

A pickle is a program for a stack machine, whose instructions can import and call anything. Here
they only build a tree that says what would be called. `pickle.Unpickler` can be told to refuse
imports, but a few bytes still make it allocate gigabytes, or hash one tuple for years.
"""

import pickletools
import re
from dataclasses import dataclass, field
from typing import Any

_LITERAL = re.compile(r"BININT[12]?|LONG[14]|BINFLOAT|(SHORT_)?BIN(UNICODE|BYTES)8?")
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_EMPTY = {"EMPTY_LIST": "list", "EMPTY_DICT": "dict", "EMPTY_SET": "set", "EMPTY_TUPLE": "tuple"}

# The instructions that take values off the stack, and how many. None: all since the last MARK.
_TAKES = dict.fromkeys(["TUPLE", "FROZENSET", "APPENDS", "SETITEMS", "ADDITEMS"], None) | {
    **dict.fromkeys(["TUPLE1", "APPEND", "BUILD", "BINPERSID"], 1),
    **dict.fromkeys(["TUPLE2", "SETITEM", "REDUCE", "NEWOBJ", "STACK_GLOBAL"], 2),
    "TUPLE3": 3,
}


@dataclass(eq=False, repr=False, slots=True)
class Node:
    """Anything but a number, text or None."""

    kind: str  # a container's type, "name", "call" or "storage"
    parts: list[Any]  # a name's module and name, a call's function and arguments, a storage's id
    items: list[Any] = field(default_factory=list)  # a dict's keys and values take turns
    state: Any = None  # an object's attributes


def parse(pickle: bytes) -> Any:
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}
    for instruction, argument, _ in pickletools.genops(pickle):
        name = instruction.name
        if _LITERAL.fullmatch(name) or name in _CONSTANTS:
            stack.append(_CONSTANTS.get(name, argument))
        elif name in _EMPTY:
            stack.append(Node(_EMPTY[name], []))
        elif name == "GLOBAL":
            stack.append(Node("name", str(argument).split(" ", 1)))
        elif name == "MARK":
            marks.append(len(stack))
        elif name in ("BINPUT", "LONG_BINPUT", "MEMOIZE"):
            memo[len(memo) if argument is None else argument] = stack[-1]
        elif name in ("BINGET", "LONG_BINGET"):
            stack.append(memo[argument])
        elif name in _TAKES:
            first = -count if (count := _TAKES[name]) else marks.pop()
            taken, stack[first:] = stack[first:], []
            _apply(name, taken, stack)
        elif name not in ("PROTO", "FRAME", "STOP"):
            raise LookupError(f"the instruction {name}")
    return stack.pop()


def _apply(name: str, taken: list[Any], stack: list[Any]) -> None:
    if name.startswith(("TUPLE", "FROZENSET")):
        stack.append(Node(name.rstrip("123").lower(), [], taken))
    elif name.startswith(("APPEND", "SETITEM", "ADDITEM")):
        stack[-1].items += taken
    elif name == "BUILD":
        stack[-1].state = taken[0]
    else:
        kind = {"STACK_GLOBAL": "name", "BINPERSID": "storage"}.get(name, "call")
        stack.append(Node(kind, taken))
