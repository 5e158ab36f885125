"""What a classifier finds, and what it claims wrongly, as its threshold moves.

Call a row positive when its score is at least t. With the rows sorted by falling score, that is
a prefix of them, so two running sums give the true and false positives at every threshold:

    TP(t) = Σ_{sᵢ ≥ t} yᵢ        FP(t) = Σ_{sᵢ ≥ t} (1 − yᵢ)

Rows with equal scores cross a threshold together, so the sums are read only where the score
changes. That costs O(n log n), where trying each threshold in turn would cost O(n²).
"""

import warnings
from typing import Any, TypeAlias

import numpy as np

from scratchml.exceptions import UndefinedMetricWarning
from scratchml.metrics.inputs import as_label_rows, as_values, check_comparable, row_weights
from scratchml.validation import check_same_rows
from scratchml.validation.arrays import flattened
from scratchml.validation.labels import distinct

Curve: TypeAlias = tuple[np.ndarray, np.ndarray, np.ndarray]  # two coordinates, and thresholds


def count_positives(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None) -> Curve:
    """FP and TP at each distinct score, from the highest down, and those scores."""
    order = scores.argsort()[::-1]
    if weights is not None:
        order = order[weights[order] > 0]  # a row of no weight makes no threshold
    positive, scores = positive[order], scores[order]
    ends = np.append(scores[1:] != scores[:-1], True)  # the last row of each run of equal scores
    each = 1.0 if weights is None else weights[order]
    return (~positive * each).cumsum()[ends], (positive * each).cumsum()[ends], scores[ends]


def roc_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = True,
) -> Curve:
    """The false and the true positive rate at each threshold, from the highest down.

    >>> roc_curve([0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9])[1]
    array([0. , 0.5, 0.5, 1. , 1. ])
    """
    fp, tp, thresholds = count_positives(*_two_classes(y_true, y_score, pos_label, sample_weight))
    if drop_intermediate and len(fp) > 2:  # a point between two equal steps adds nothing to a plot
        keep = np.r_[True, (np.diff(fp, 2) != 0) | (np.diff(tp, 2) != 0), True]
        fp, tp, thresholds = fp[keep], tp[keep], thresholds[keep]
    if not (fp[-1] and tp[-1]):
        message = f"y_true has no {'negative' if tp[-1] else 'positive'} row, so one rate is NaN."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=2)

    # FPR = FP / negatives, TPR = TP / positives. The curve starts with nothing called positive.
    with np.errstate(invalid="ignore"):
        return np.append(0, fp) / fp[-1], np.append(0, tp) / tp[-1], np.append(np.inf, thresholds)


def precision_recall_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> Curve:
    """Precision and recall at each threshold, from the lowest up, and then the point (1, 0).

    >>> precision_recall_curve([0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9])[1]
    array([1. , 1. , 0.5, 0.5, 0. ])
    """
    fp, tp, thresholds = count_positives(*_two_classes(y_true, y_score, pos_label, sample_weight))
    if drop_intermediate and len(fp) > 2:  # a point inside a vertical drop adds nothing to a plot
        keep = np.r_[True, tp[:-2] != tp[2:], True]
        fp, tp, thresholds = fp[keep], tp[keep], thresholds[keep]
    if tp[-1] == 0:
        message = "y_true has no positive row, so recall is 0 / 0, and counts as 1."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=2)

    # precision = TP / (TP + FP), recall = TP / positives
    precision, recall = tp / (tp + fp), tp / tp[-1] if tp[-1] else np.ones(len(tp))
    return np.append(precision[::-1], 1), np.append(recall[::-1], 0), thresholds[::-1]


def auc(x: Any, y: Any) -> float:
    """The area under a curve, as a sum of trapezoids. x may rise or fall."""
    x = flattened(as_values(x, "x", "float64"), "x")
    y = flattened(as_values(y, "y", "float64"), "y")
    check_same_rows(len(x), y, "y", "x")
    widths = np.diff(x)
    if len(x) < 2 or widths.min() < 0 < widths.max():
        raise ValueError("An area needs at least 2 points, with x increasing or decreasing.")
    area = float((widths * (y[1:] + y[:-1])).sum() / 2)
    return -area if x[-1] < x[0] else area


def _two_classes(
    y_true: Any, y_score: Any, pos_label: Any, sample_weight: Any
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Which rows are positive, their scores and their weights."""
    truth = flattened(as_label_rows(y_true, "y_true"), "y_true")
    scores = as_values(y_score, "y_score", "any")
    if scores.ndim != 1:
        raise ValueError(
            f"y_score must be flat (1-D), but its shape is {scores.shape}. Pass the positive "
            "class's column alone: predict_proba(X)[:, 1]."
        )
    check_same_rows(len(truth), scores, "y_score", "y_true")
    if pos_label is None:
        classes = distinct(truth).tolist()
        if not (set(classes) <= {0, 1} or set(classes) <= {-1, 1}):
            raise ValueError(
                f"The classes in y_true are {classes[:10]}, not 0 and 1. "
                "Say which one the scores are for with pos_label."
            )
        pos_label = 1
    check_comparable(truth, np.array([pos_label]), "pos_label")
    return truth == pos_label, scores, row_weights(sample_weight, len(truth))
