"""Which classes a model mistakes for which."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from scratchml import metrics
from scratchml.plot.style import LETTER, axes, extent, label, values_of, with_fonts


def confusion_matrix(
    y_true: Any, y_pred: Any, *, class_names: Sequence[str] | None = None, ax: Any = None
) -> Any:
    """Counts of rows by true class (down) and predicted class (across)."""
    truth, guess = values_of(y_true), values_of(y_pred)
    classes = np.union1d(truth, guess)
    if class_names is None:
        class_names = classes.tolist()
    elif classes.dtype.kind in "iu" and classes[0] >= 0 and classes[-1] < len(class_names):
        classes = np.arange(len(class_names))  # a small batch may lack some of them
    if len(class_names) != len(classes):
        raise ValueError(
            f"There are {len(classes)} classes but {len(class_names)} names. Give one each."
        )
    counts = metrics.confusion_matrix(truth, guess, labels=classes)

    names = [label(name, 26) for name in class_names]
    width, height = extent(names)
    cell = max(0.42, 1.8 * height, LETTER * (len(str(counts.max())) + 1))
    side = 1 + 1.2 * width + max(2.8, cell * len(names))
    ax = axes(ax, (side, side))
    ax.imshow(counts, cmap="Blues", vmin=0)
    for (row, column), count in np.ndenumerate(counts):
        ink = "white" if count > 0.55 * counts.max() else "black" if count else "0.5"
        ax.text(column, row, count, ha="center", va="center", color=ink, fontsize="small")
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(names)), names, **(slant if max(map(len, names)) > 3 else {}))
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="predicted", ylabel="true")
    return with_fonts(ax)
