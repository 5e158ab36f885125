"""What all the pictures share. Colour is never the only cue: a marker or a dash goes with it."""

import math
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from scratchml.autograd import no_grad
from scratchml.backend import to_host

# Okabe and Ito's palette for colour-blind readers, and three darker tones.
_COLOURS = "#0072B2 #E69F00 #009E73 #CC79A7 #56B4E9 #D55E00 #F0E442 #332288 #888888 #661100"
COLOURS = _COLOURS.split()
MARKERS = "o^sDvPX*<>h"
DASHES = ["-", "--", "-.", ":"]
LETTER, LINE = 0.07, 0.15  # inches across a letter and down a line, in small print

# matplotlib's own font has no Korean, Chinese or Japanese. Windows, macOS or Linux may have these.
_EAST_ASIAN_FONTS = [
    *("Malgun Gothic", "Microsoft YaHei", "Yu Gothic", "AppleGothic", "Arial Unicode MS"),
    *("NanumGothic", "Noto Sans CJK KR", "Noto Sans CJK JP"),
]


def colour(i: int) -> str:
    return COLOURS[i % len(COLOURS)]


def marker(i: int) -> str:
    return MARKERS[i % len(MARKERS)]


def line_style(i: int) -> dict[str, Any]:
    return {"color": colour(i), "linestyle": DASHES[i % len(DASHES)], "linewidth": 1.8}


def axes(ax: Any, size: tuple[float, float] = (6.4, 4.8)) -> Any:
    """The caller's axes, or those of a new figure."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=size, layout="constrained")[1]


@no_grad()
def values_of(data: Any) -> np.ndarray:
    """A host array from an array, a tensor, or a list of either."""
    return to_host(data)


# ---- Text that comes from the user, and may be anything


def check_one_each(things: str, count: int, labels: str, given: Any) -> None:
    if len(given) != count:
        raise ValueError(f"There are {count} {things} but {len(given)} {labels}. Give one each.")


def label(text: Any, width: int) -> str:
    """`text` in lines about `width` letters wide. Its $ signs will not be read as a formula."""
    lines = [
        textwrap.fill(line, int(width * len(line) / _width(line))) if line else ""
        for line in str(text).splitlines()
    ]
    return "\n".join(lines).replace("$", r"\$")


def extent(labels: Sequence[str]) -> tuple[float, float]:
    """The width and height, in inches, that any one of the labels needs."""
    rows = [text.split("\n") for text in labels]
    return LETTER * max(_width(line) for row in rows for line in row), LINE * max(map(len, rows))


def with_fonts(ax: Any) -> Any:
    """`ax`, its East Asian text set to fall back on any installed font that can draw it."""
    from matplotlib.font_manager import get_font_names
    from matplotlib.text import Text

    for text in ax.findobj(Text):
        if any(map(_is_east_asian, text.get_text())):
            spare = [name for name in _EAST_ASIAN_FONTS if name in get_font_names()]
            text.set_fontfamily([*text.get_fontfamily(), *spare])
    return ax


def _is_east_asian(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in ("W", "F")


def _width(line: str) -> float:
    return sum(2 if _is_east_asian(c) else 1.3 if c.isupper() else 1 for c in line)


# ---- Legends. A small one lies inside the axes, and a large one beside them.


def legend(ax: Any, handles: Sequence[Any], names: Sequence[Any]) -> None:
    labels, columns, inches = _legend_layout(names)
    options: dict[str, Any] = {"ncols": columns}
    if inches and ax.figure.get_layout_engine():  # with no engine, nothing would make room for it
        options |= {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    box = ax.legend(handles, ["-"] * len(handles), fontsize="small", **options)
    for text, words in zip(box.get_texts(), labels):  # set afterwards, or a leading _ hides it
        text.set_text(words)


def size_with_legend(names: Sequence[Any]) -> tuple[float, float]:
    return 6.4 + _legend_layout(names)[2], 4.8


def _legend_layout(names: Sequence[Any]) -> tuple[list[str], int, float]:
    """The labels, the number of columns, and the inches that they need beside the axes."""
    labels = [label(name, 30) for name in names]
    width, height = extent(labels)
    columns = math.ceil(len(labels) * (height + 0.05) / 4.2)
    is_small = len(labels) <= 6 and height == LINE
    return labels, columns, 0 if is_small else columns * (width + 0.6)
