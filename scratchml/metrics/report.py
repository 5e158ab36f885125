"""The table of precision, recall and F1 for every class, with their averages beneath."""

import warnings
from collections.abc import Sequence
from typing import Any

from scratchml.metrics.inputs import chosen_labels, labels_in, true_and_predicted
from scratchml.metrics.precision_recall import f_score, precision, recall, tally
from scratchml.validation.parameters import whole

HEADINGS = ("precision", "recall", "f1-score", "support")
FORMULAS: Any = (precision, recall, f_score)


def classification_report(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    target_names: Sequence[str] | None = None,
    sample_weight: Any = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: Any = "warn",
) -> Any:
    """Precision, recall and F1 of each class: as text, or as a dict of rows if `output_dict`.

    >>> print(classification_report(["cat", "dog", "dog", "cat"], ["cat", "dog", "cat", "cat"]))
                  precision    recall  f1-score   support
    <BLANKLINE>
             cat       0.67      1.00      0.80         2
             dog       1.00      0.50      0.67         2
    <BLANKLINE>
        accuracy                           0.75         4
       macro avg       0.83      0.75      0.73         4
    weighted avg       0.83      0.75      0.73         4
    <BLANKLINE>
    """
    whole(0).check("digits", digits)
    truth, guess = true_and_predicted(y_true, y_pred)
    present = labels_in(truth, guess)
    shown = present if labels is None else chosen_labels(labels, truth)
    if target_names is not None and len(target_names) != len(shown):
        message = f"target_names has {len(target_names)} names for the classes {shown.tolist()}."
        if labels is None:
            raise ValueError(f"{message} Say which class each name is for with labels=[...].")
        warnings.warn(message, stacklevel=2)

    counts = tally(truth, guess, shown, None, None, sample_weight)
    each, support = [counts.score(formula, zero_division) for formula in FORMULAS], counts.support
    if truth.ndim == 1 and not (truth == guess).any():
        support = support.astype(float)  # scikit-learn prints 2.0 for 2 when every row is wrong
    classes = list(zip(map(str, shown if target_names is None else target_names), *each, support))
    averages = {way: counts._replace(average=way) for way in ("micro", "macro", "weighted")}
    if truth.ndim == 2:
        averages["samples"] = tally(truth, guess, shown, None, "samples", sample_weight)
    quietly = 0 if zero_division == "warn" else zero_division
    means = [
        (f"{way} avg", *(pooled.score(formula, quietly) for formula in FORMULAS), support.sum())
        for way, pooled in averages.items()
    ]
    # Over all classes, each wrong row is one FP and one FN, so the micro average is the accuracy.
    is_accuracy = truth.ndim == 1 and set(present.tolist()) <= set(shown.tolist())
    if is_accuracy:
        means[0] = ("accuracy", *means[0][1:])

    if output_dict:
        report = {name: dict(zip(HEADINGS, map(float, row))) for name, *row in classes + means}
        return report | ({"accuracy": means[0][1]} if is_accuracy else {})
    lines = [
        [name, *(f"{x:.{digits}f}" for x in row), size] for name, *row, size in classes + means
    ]
    if is_accuracy:
        lines[len(classes)][1:3] = "", ""
    width = max(digits, *(len(line[0]) for line in lines))
    blocks = [["", *HEADINGS]], lines[: len(classes)], lines[len(classes) :]
    layout = f"{{:>{width}}} " + " {:>9}" * 4 + "\n"
    return "\n".join("".join(layout.format(*line) for line in block) for block in blocks)
