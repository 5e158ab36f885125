"""How an estimator prints: as the call that would rebuild it, without the defaults.

An estimator, a list, a tuple and a dict are all the same thing here: labelled items between two
brackets. What fits on a line stays on it. Otherwise items fill lines as words fill a paragraph,
indented to their bracket, and an item that is too long for a line is laid out in the same way:

    Pipeline(steps=[('scale', StandardScaler()),
                    ('model',
                     LogisticRegression(C=0.5, class_weight='balanced',
                                        max_iter=500))])

The widths and limits are scikit-learn's, so that a lesson prints what its textbook shows.

A notebook draws an estimator that holds others as boxes in boxes: see `as_html`.
"""

import inspect
from html import escape
from typing import Any, NamedTuple

from scratchml.base.output import get_config
from scratchml.base.wrapping import is_estimator

WIDTH = 80
MOST_ITEMS = 30  # between one pair of brackets, if they take several lines
MOST_CHARACTERS = 700  # in all, not counting white space


class Group(NamedTuple):
    opening: str
    items: list[tuple[str, Any]]  # a label such as "C=", and a value
    closing: str


def describe(estimator: Any) -> str:
    return _shortened(_laid_out(estimator, column=0, reserved=0))


def _as_group(value: Any) -> Group | None:
    if is_estimator(value):
        options = [(f"{name}=", option) for name, option in _changed_options(value)]
        return Group(f"{type(value).__name__}(", options, ")")
    if type(value) is dict:
        keys = sorted(value, key=lambda key: (isinstance(key, str), _sortable(key)))
        return Group("{", [(f"{_one_line(key)}: ", value[key]) for key in keys], "}")
    if type(value) is list:
        return Group("[", [("", item) for item in value], "]")
    if type(value) is tuple:
        return Group("(", [("", item) for item in value], ",)" if len(value) == 1 else ")")
    return None


def _sortable(key: Any) -> tuple[float, str]:
    """Numbers go by value and anything else by its text, so that any two keys can be compared."""
    return (float(key), "") if hasattr(key, "real") else (0, str(key))


def _changed_options(estimator: Any) -> list[tuple[str, Any]]:
    arguments = inspect.signature(estimator.__init__).parameters
    defaults = {name: a.default for name, a in arguments.items() if a.default is not a.empty}
    return [
        (name, value)
        for name, value in sorted(estimator.get_params(deep=False).items())
        if name not in defaults or repr(value) != repr(defaults[name])
    ]


def _one_line(value: Any) -> str:
    group = _as_group(value)
    if group is None:
        return repr(value)
    items = ", ".join(label + _one_line(item) for label, item in group.items)
    return group.opening + items + group.closing


def _laid_out(value: Any, column: int, reserved: int) -> str:
    """`value` starting at `column`, leaving room for `reserved` characters after its end."""
    text, group = _one_line(value), _as_group(value)
    if group is None or column + len(text) + reserved <= WIDTH:
        return text
    column += len(group.opening)
    reserved += len(group.closing)

    lines: list[str] = []
    for position, (label, item) in enumerate(group.items[:MOST_ITEMS], start=1):
        is_last = position == len(group.items)
        room = WIDTH - column - 1 - (reserved if is_last else 0)
        text = label + _one_line(item)
        if lines and len(lines[-1]) + len(", ") + len(text) <= room:
            lines[-1] += ", " + text
        elif len(text) <= room:
            lines.append(text)
        else:
            lines.append(label + _laid_out(item, column + len(label), reserved if is_last else 1))
    more = ", ..." if len(group.items) > MOST_ITEMS else ""
    return group.opening + (",\n" + " " * column).join(lines) + more + group.closing


def _shortened(text: str) -> str:
    """The start and the end of a very long text, with "..." for its middle."""
    visible = [position for position, character in enumerate(text) if not character.isspace()]
    if len(visible) <= MOST_CHARACTERS:
        return text
    head, tail = visible[MOST_CHARACTERS // 2 - 1] + 1, visible[-MOST_CHARACTERS // 2]
    if "\n" in text[head:tail]:
        tail = text.rindex("\n", head, tail)  # resume with a whole line
    return f"{text[:head]}...{text[tail:]}" if tail - head > len("...") else text


# ---- In a notebook. Inline styles need no script, and see-through colours suit a dark page too.

BOX = "border:1px solid #8888;border-radius:6px;padding:6px 10px;background:#4a90d918;min-width:0"
LABEL = "font-size:85%;opacity:.75;max-width:22em;overflow-wrap:anywhere"
ROW = "display:flex;flex-wrap:wrap;gap:8px;justify-content:center;align-items:start;margin-top:4px"
ARROW = '<div style="text-align:center;line-height:1.1">&darr;</div>'


def as_html(estimator: Any) -> str | None:
    """A diagram of an estimator that holds others. None tells a notebook to show the text."""
    if get_config()["display"] == "text" or not _stages(estimator):
        return None
    return f'<div style="display:inline-block;font-family:sans-serif">{_box("", estimator)}</div>'


def _stages(part: Any) -> list[list[tuple[str, Any]]]:
    """What it holds, from first to last. The (label, part) pairs of a stage work side by side."""
    if hasattr(part, "_diagram"):
        return [stage for stage in part._diagram() if stage]
    if hasattr(part, "best_estimator_"):
        return [[("best_estimator_", part.best_estimator_)]]
    options = part.get_params(deep=False).items() if is_estimator(part) else ()
    inner = [(name, value) for name, value in options if is_estimator(value)]
    return [inner] if inner else []


def _box(label: str, part: Any) -> str:
    """A click on the title shows the options. Every text is escaped, as users choose the names."""
    title = type(part).__name__ if is_estimator(part) else str(part)
    body = f"<b>{escape(title[:WIDTH])}</b>"
    if is_estimator(part):
        summary = f'<summary style="cursor:pointer">{body}</summary>'
        code = f'<pre style="margin:4px 0;white-space:pre-wrap">{escape(describe(part))}</pre>'
        body = f"<details>{summary}{code}</details>"
    rows = ["".join(_box(*pair) for pair in stage) for stage in _stages(part)]
    inside = ARROW.join(f'<div style="{ROW}">{row}</div>' for row in rows)
    label = label if len(label) <= 2 * WIDTH else label[: 2 * WIDTH] + "..."
    return f'<div style="{BOX}"><div style="{LABEL}">{escape(label)}</div>{body}{inside}</div>'
