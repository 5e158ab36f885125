"""The table of precision, recall and F1 for every class, with their averages beneath."""

import warnings
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from scratchml.metrics.inputs import labels_in, row_weights, true_and_predicted
from scratchml.metrics.precision_recall import (
    SCORES,
    ZERO_DIVISION,
    count_outcomes,
    labels_to_score,
    mean_score,
    outcomes_by_row,
    pooled,
    scores_of,
)
from scratchml.validation.parameters import whole

HEADINGS = ("precision", "recall", "f1-score", "support")
Row: TypeAlias = tuple[Any, ...]  # a name, then one number under each heading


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
    """The table as text, or as a dict of its rows if `output_dict`.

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
    ZERO_DIVISION.check("zero_division", zero_division)
    whole(0).check("digits", digits)
    truth, guess = true_and_predicted(y_true, y_pred)
    weights = row_weights(sample_weight, len(truth))
    present = labels_in(truth, guess)
    shown = labels_to_score(labels, present, truth)
    names = _names(shown, target_names, strict=labels is None)

    outcomes = count_outcomes(truth, guess, shown, weights)
    scores, support = scores_of(outcomes, 1, zero_division, SCORES), outcomes.support
    if truth.ndim == 1 and not outcomes.true_positives.any() and not (truth == guess).any():
        support = support.astype(float)  # scikit-learn prints 2.0 for 2 when every row is wrong

    # Over all classes, each wrong row is one FP and one FN, so the pooled scores are the accuracy.
    every_class = truth.ndim == 1 and set(present.tolist()) <= set(shown.tolist())
    micro = scores_of(pooled(outcomes), 1, zero_division)[:, 0]
    averages = {
        "accuracy" if every_class else "micro avg": list(micro),
        "macro avg": [mean_score(score) for score in scores],
        "weighted avg": [mean_score(score, support) for score in scores],
    }
    if truth.ndim == 2:
        by_row = scores_of(outcomes_by_row(truth, guess, shown), 1, zero_division, SCORES)
        averages["samples avg"] = [mean_score(score, weights) for score in by_row]

    classes = list(zip(names, *scores, support))
    summary = [(name, *values, support.sum()) for name, values in averages.items()]
    return _as_dict(classes, summary) if output_dict else _as_text(classes, summary, digits)


def _names(labels: np.ndarray, target_names: Sequence[str] | None, strict: bool) -> list[str]:
    if target_names is not None and len(target_names) != len(labels):
        message = (
            f"target_names has {len(target_names)} names for the {len(labels)} classes "
            f"{labels.tolist()}. Say which class each name is for with labels=[...]."
        )
        if strict:
            raise ValueError(message)
        warnings.warn(message, stacklevel=3)
    return [str(name) for name in (labels if target_names is None else target_names)]


def _as_dict(classes: list[Row], summary: list[Row]) -> dict[str, Any]:
    report: dict[str, Any] = {
        name: dict(zip(HEADINGS, map(float, values))) for name, *values in classes + summary
    }
    if summary[0][0] == "accuracy":
        report["accuracy"] = report["accuracy"]["precision"]
    return report


def _as_text(classes: list[Row], summary: list[Row], digits: int) -> str:
    width = max(digits, *(len(row[0]) for row in classes + summary))

    def line(name: str, cells: Sequence[Any]) -> str:
        return f"{name:>{width}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def block(rows: list[Row], single_score: str | None = None) -> str:
        text = ""
        for name, *scores, support in rows:
            cells = [f"{score:.{digits}f}" for score in scores]
            text += line(name, [*(["", "", cells[2]] if name == single_score else cells), support])
        return text

    return "\n".join([line("", HEADINGS), block(classes), block(summary, single_score="accuracy")])
