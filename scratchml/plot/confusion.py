"""Which classes a model mistakes for which."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from scratchml import metrics
from scratchml.plot.style import axes, literal, values_of


def confusion_matrix(
    y_true: Any, y_pred: Any, *, class_names: Sequence[str] | None = None, ax: Any = None
) -> Any:
    """Counts of rows by true class (down) and predicted class (across)."""
    truth, guess = values_of(y_true), values_of(y_pred)
    counts = metrics.confusion_matrix(truth, guess)
    names = [
        literal(name) for name in (np.union1d(truth, guess) if class_names is None else class_names)
    ]
    if len(names) != len(counts):
        raise ValueError(f"There are {len(counts)} classes but {len(names)} names. Give one each.")

    side = max(4, 2 + 0.45 * len(names))
    ax = axes(ax, (side, side))
    ax.imshow(counts, cmap="Blues", vmin=0)
    for (row, column), count in np.ndenumerate(counts):
        ink = "white" if count > 0.55 * counts.max() else "black" if count else "0.6"
        ax.text(column, row, count, ha="center", va="center", color=ink, fontsize="small")
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(names)), names, **(slant if max(map(len, names)) > 3 else {}))
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="predicted", ylabel="true")
    return ax
