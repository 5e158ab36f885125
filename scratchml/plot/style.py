"""What all the pictures share. Colour is never the only cue: a marker or a dash goes with it."""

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


def literal(text: Any) -> str:
    """A user's text, safe from matplotlib reading what lies between two $ signs as a formula."""
    return str(text).replace("$", r"\$")


def legend(ax: Any, handles: Sequence[Any], labels: Sequence[Any], **options: Any) -> None:
    box = ax.legend(handles, ["-"] * len(handles), fontsize="small", **options)
    for text, label in zip(box.get_texts(), labels):  # set afterwards, or a leading _ hides it
        text.set_text(literal(label))


@no_grad()
def values_of(data: Any) -> np.ndarray:
    """A host array from an array, a tensor, or a list of either."""
    return to_host(data)
