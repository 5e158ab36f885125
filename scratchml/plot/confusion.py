"""Which classes a model mistakes for which."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from scratchml import metrics
from scratchml.plot.displays import ConfusionMatrixDisplay
from scratchml.plot.style import LETTER, axes, check_one_each, extent, label, values_of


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
    check_one_each("classes", len(classes), "names", class_names)
    counts = metrics.confusion_matrix(truth, guess, labels=classes)

    names = [label(name, 26) for name in class_names]
    width, height = extent(names)
    cell = max(0.42, 1.8 * height, LETTER * (len(str(counts.max())) + 1))
    side = 1 + 1.2 * width + max(2.8, cell * len(names))
    ax = axes(ax, (side, side))
    display = ConfusionMatrixDisplay(counts, display_labels=class_names)
    display.plot(ax=ax, cmap="Blues", colorbar=False, im_kw={"vmin": 0}, text_kw={"size": "small"})
    for zero in display.text_[counts == 0]:
        zero.set_color("0.5")
    if max(map(len, names)) > 3:
        for name in ax.get_xticklabels():
            name.set(rotation=45, ha="right", rotation_mode="anchor")
    ax.set(xlabel="predicted", ylabel="true")
    return ax
