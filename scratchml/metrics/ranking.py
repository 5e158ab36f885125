"""How well scores rank the positive rows above the others, as the area under a curve.

    ROC AUC = P(a random positive outscores a random negative), with a tie as one half
    average precision = Σₜ (recall gained at t) · (precision at t)

Several classes make several problems of two: one-vs-rest, or one-vs-one.
"""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from scratchml.metrics.curves import precision_recall_curve, roc_curve
from scratchml.metrics.inputs import as_label_rows, as_values, probability_columns, row_weights
from scratchml.validation import check_same_rows
from scratchml.validation.labels import distinct
from scratchml.validation.parameters import NONE, between, one_of

AVERAGE = one_of("macro", "weighted", "micro", None)
Area: TypeAlias = Callable[[np.ndarray, np.ndarray, np.ndarray | None], float]


def roc_auc_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    sample_weight: Any = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: Any = None,
) -> Any:
    """The area under the ROC curve: 1 for a perfect ranking, and 0.5 for chance.

    With two classes, the scores are for the greater label. With more, pass all of `predict_proba`
    and choose `multi_class`: "ovr" (one-vs-rest) or "ovo" (one-vs-one).

    >>> roc_auc_score([0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9])
    0.75
    """
    AVERAGE.check("average", average)
    one_of("raise", "ovr", "ovo").check("multi_class", multi_class)
    (NONE | between(0, 1, "(]")).check("max_fpr", max_fpr)
    truth, scores, weights = _ranked_rows(y_true, y_score, sample_weight)
    area = partial(_roc_area, max_fpr=max_fpr or 1)
    if truth.ndim == 2:
        return _each_column(area, truth, scores, weights, average)
    classes = distinct(truth)
    if len(classes) <= 2 and (scores.ndim == 1 or scores.shape[1] == 2):
        return area(truth == classes[-1], scores, weights)

    _check_multiclass(scores, multi_class, max_fpr)
    members = _members(truth, labels, scores)
    if multi_class == "ovr":
        return _each_column(area, members, scores, weights, average)
    one_of("macro", "weighted").check("With multi_class='ovo', average", average)
    NONE.check("With multi_class='ovo', sample_weight", sample_weight)
    return _each_pair(members, scores, average)


def average_precision_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
    sample_weight: Any = None,
) -> Any:
    """The area under the precision-recall curve, taken as steps.

    >>> round(average_precision_score([0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9]), 4)
    0.8333
    """
    AVERAGE.check("average", average)
    truth, scores, weights = _ranked_rows(y_true, y_score, sample_weight)
    if truth.ndim == 1:
        classes = distinct(truth).tolist()
        if len(classes) == 2:
            one_of(*classes).check("pos_label", pos_label)
        if len(classes) <= 2:
            return _precision_area(truth == pos_label, scores, weights)
        truth = _members(truth, None, scores)
    return _each_column(_precision_area, truth, scores, weights, average)


# ---- Two classes


def _roc_area(
    positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None, max_fpr: float = 1
) -> float:
    fpr, tpr, _ = roc_curve(positive, scores, sample_weight=weights)
    if max_fpr == 1 or np.isnan(fpr[-1]):
        return float(np.trapezoid(tpr, fpr))
    # The part left of max_fpr, rescaled so that chance still scores 0.5 and perfection 1.
    inside = fpr <= max_fpr
    heights = np.append(tpr[inside], np.interp(max_fpr, fpr, tpr))
    area, chance = np.trapezoid(heights, np.append(fpr[inside], max_fpr)), max_fpr**2 / 2
    return float(1 + (area - chance) / (max_fpr - chance)) / 2


def _precision_area(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None) -> float:
    precision, recall, _ = precision_recall_curve(positive, scores, sample_weight=weights)
    return float(((recall[:-1] - recall[1:]) * precision[:-1]).sum())


# ---- More classes. `members` and `scores` are both (rows, classes).


def _each_column(
    area: Area,
    members: np.ndarray,
    scores: np.ndarray,
    weights: np.ndarray | None,
    average: str | None,
) -> Any:
    if average == "micro":
        repeated = None if weights is None else weights.repeat(members.shape[1])
        return area(members.ravel(), scores.ravel(), repeated)
    areas = np.array([area(column, score, weights) for column, score in zip(members.T, scores.T)])
    if average == "weighted":
        sizes = members.sum(axis=0) if weights is None else weights @ members
        return float(np.average(areas[sizes > 0], weights=sizes[sizes > 0])) if sizes.any() else 0.0
    return areas if average is None else float(areas.mean())


def _each_pair(members: np.ndarray, scores: np.ndarray, average: str | None) -> Any:
    areas, shares = [], []
    for pair in itertools.combinations(np.flatnonzero(members.any(axis=0)), 2):
        rows = np.flatnonzero(members[:, pair[0]] | members[:, pair[1]])
        areas.append(sum(_roc_area(members[rows, c], scores[rows, c], None) for c in pair) / 2)
        shares.append(len(rows) / len(members))
    if not areas:
        raise ValueError("multi_class='ovo' compares pairs of classes, but y_true has only one.")
    return np.average(areas, weights=shares if average == "weighted" else None)


# ---- Checks


def _ranked_rows(
    y_true: Any, y_score: Any, sample_weight: Any
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    truth, scores = as_label_rows(y_true, "y_true"), as_values(y_score, "y_score", "any")
    check_same_rows(len(truth), scores, "y_score", "y_true")
    if truth.ndim == 2 and truth.shape != scores.shape:
        raise ValueError(f"y_true has shape {truth.shape}, so y_score cannot have {scores.shape}.")
    return truth, scores, row_weights(sample_weight, len(truth))


def _members(truth: np.ndarray, labels: Any, scores: np.ndarray) -> np.ndarray:
    """Whether each row belongs to the class of each column of `scores`."""
    classes, columns = probability_columns(truth, labels, scores[0].size)
    return columns[:, None] == np.arange(len(classes))


def _check_multiclass(scores: np.ndarray, multi_class: str, max_fpr: float | None) -> None:
    if multi_class == "raise":
        raise ValueError("There are more than two classes, so pass multi_class='ovr' or 'ovo'.")
    one_of(None, 1).check("With more than two classes, max_fpr", max_fpr)
    if scores.ndim != 2 or np.abs(scores.sum(axis=1) - 1).max() > 1e-5:
        raise ValueError(
            "With more than two classes, y_score must hold probabilities that sum to 1 in each "
            "row. Pass the whole result of predict_proba."
        )
