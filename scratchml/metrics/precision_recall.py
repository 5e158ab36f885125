"""Precision, recall and the F-score, which all come from three counts per class.

Of one class, TP rows were found, FP were claimed wrongly and FN were missed. Then

    precision = TP / (TP + FP)      how many of the claims were right
    recall    = TP / (TP + FN)      how much of the class was found
    Fᵦ = (1 + β²)·TP / (β²·(TP + FN) + (TP + FP))      their harmonic mean, at β = 1

Three `bincount`s give the counts of all k classes without a k × k confusion matrix: O(n log n)
to find the classes, then O(n + k). The loop version is in tests/reference/metrics.py.
"""

import math
import warnings
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from scratchml.exceptions import UndefinedMetricWarning
from scratchml.metrics.inputs import (
    chosen_labels,
    labels_in,
    positions,
    row_weights,
    true_and_predicted,
)
from scratchml.validation.parameters import Rule, between, is_real, one_of

AVERAGE = one_of("binary", "micro", "macro", "weighted", "samples", None)
ZERO_DIVISION = one_of("warn", 0, 1) | Rule("np.nan", lambda x: is_real(x) and math.isnan(x))

# Each score, and what leaves it as 0 / 0.
SCORES = {
    "precision": "that is never predicted",
    "recall": "that is not in y_true",
    "f-score": "that is neither true nor predicted",
}


class Outcomes(NamedTuple):
    """One count per class, or a total of weights."""

    true_positives: np.ndarray
    false_positives: np.ndarray
    false_negatives: np.ndarray

    @property
    def support(self) -> np.ndarray:
        return self.true_positives + self.false_negatives


def count_outcomes(
    truth: np.ndarray, guess: np.ndarray, labels: np.ndarray, weights: np.ndarray | None
) -> Outcomes:
    k = len(labels)
    if truth.ndim == 2:  # a column of booleans per label
        each = np.ones(len(truth), dtype=np.int64) if weights is None else weights
        hits, claimed, actual = ((each @ table)[labels] for table in (truth & guess, guess, truth))
    else:
        truth, guess = positions(truth, labels), positions(guess, labels)  # k for other labels
        agreed = np.where(truth == guess, truth, k)
        hits, claimed, actual = (np.bincount(y, weights, k)[:k] for y in (agreed, guess, truth))
    return Outcomes(hits, claimed - hits, actual - hits)


def scores_of(
    outcomes: Outcomes, beta: float, zero_division: Any, warn_for: Collection[str] = ()
) -> np.ndarray:
    """Precision, recall and Fᵦ of each class: (3, classes)."""
    tp, fp, fn = outcomes
    if beta == math.inf:
        f_top, f_bottom = tp, tp + fn
    else:
        f_top, f_bottom = (1 + beta**2) * tp, beta**2 * (tp + fn) + (tp + fp)
    tops, bottoms = np.array([tp, tp, f_top]), np.array([tp + fp, tp + fn, f_bottom])
    scores = np.full(tops.shape, 0.0 if zero_division == "warn" else float(zero_division))
    np.divide(tops, bottoms, out=scores, where=bottoms != 0)

    for (name, cause), defined in zip(SCORES.items(), map(np.all, bottoms)):
        if not defined and zero_division == "warn" and name in warn_for:
            message = f"The {name} of a class {cause} is 0 / 0, and counts as 0."
            warnings.warn(f"{message} Choose with zero_division.", UndefinedMetricWarning, 4)
    return scores


def pooled(outcomes: Outcomes) -> Outcomes:
    """All classes counted as one, for the "micro" average."""
    return Outcomes(*(count.sum(keepdims=True) for count in outcomes))


def outcomes_by_row(truth: np.ndarray, guess: np.ndarray, labels: np.ndarray) -> Outcomes:
    """Counts across the labels of each row, for the "samples" average."""
    return count_outcomes(truth[:, labels].T, guess[:, labels].T, np.arange(len(truth)), None)


def mean_score(scores: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The mean of the scores that are not NaN. Weights that are all zero count as equal."""
    known = ~np.isnan(scores)
    if weights is not None and weights[known].any():
        return float((scores[known] * weights[known]).sum() / weights[known].sum())
    return float(scores[known].mean()) if known.any() else math.nan


def labels_to_score(labels: Any, present: np.ndarray, truth: np.ndarray) -> np.ndarray:
    if labels is None:
        return present
    chosen = chosen_labels(labels, truth)
    if truth.ndim == 2 and not np.isin(chosen, present).all():
        raise ValueError(f"labels must be column numbers below {len(present)}, not {labels}.")
    return chosen


def precision_recall_fscore_support(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float = 1.0,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = None,
    warn_for: Collection[str] = tuple(SCORES),
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> tuple[Any, Any, Any, np.ndarray | None]:
    """The three scores and the number of true rows, per class. Or one `average` of each score:

    "binary" takes the class `pos_label` alone, "macro" counts every class the same, "weighted"
    counts each by its size, and "micro" pools the counts first. "samples" scores row by row,
    where a row can have several labels.
    """
    AVERAGE.check("average", average)
    ZERO_DIVISION.check("zero_division", zero_division)
    between(0, math.inf).check("beta", beta)
    truth, guess = true_and_predicted(y_true, y_pred)
    weights = row_weights(sample_weight, len(truth))
    present = labels_in(truth, guess)
    _check_average_suits(average, pos_label, present, several_per_row=truth.ndim == 2)
    labels = labels_to_score([pos_label] if average == "binary" else labels, present, truth)

    if average == "samples":
        outcomes = outcomes_by_row(truth, guess, labels)
    else:
        outcomes = count_outcomes(truth, guess, labels, weights)
        weights = outcomes.support if average == "weighted" else None
    if average == "micro":
        outcomes = pooled(outcomes)
    precision, recall, f = scores_of(outcomes, beta, zero_division, warn_for)
    if average is None:
        return precision, recall, f, outcomes.support
    return mean_score(precision, weights), mean_score(recall, weights), mean_score(f, weights), None


def _check_average_suits(
    average: str | None, pos_label: Any, present: np.ndarray, several_per_row: bool
) -> None:
    if average == "samples" and not several_per_row:
        raise ValueError("average='samples' is for rows with several labels. Use 'macro'.")
    if average != "binary":
        if pos_label not in (None, 1):
            message = f"pos_label only counts with average='binary'. Use labels=[{pos_label!r}]."
            warnings.warn(message, stacklevel=4)
    elif len(present) > 2 or several_per_row:
        raise ValueError(
            f"average='binary' scores one class of two, but the target is multiclass, with "
            f"{len(present)} classes. Pass average='macro', 'weighted', 'micro' or None."
        )
    elif pos_label not in present.tolist() and not _may_be_absent(pos_label, present):
        raise ValueError(
            f"pos_label={pos_label!r} is not a class here. Set it to one of {present.tolist()}."
        )


def _may_be_absent(label: Any, present: np.ndarray) -> bool:
    """With one class in sight, `label` may be the other, if both are text or both numbers."""
    return len(present) == 1 and isinstance(label, str) == isinstance(present.item(0), str)


def precision_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """Of the rows predicted as a class, the share that truly belong to it.

    >>> precision_score([1, 1, 1, 1, 0], [1, 0, 0, 0, 0])
    1.0
    """
    return precision_recall_fscore_support(
        y_true,
        y_pred,
        labels=labels,
        pos_label=pos_label,
        average=average,
        warn_for=["precision"],
        sample_weight=sample_weight,
        zero_division=zero_division,
    )[0]


def recall_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """Of the rows that belong to a class, the share that were found.

    >>> recall_score([1, 1, 1, 1, 0], [1, 0, 0, 0, 0])
    0.25
    """
    return precision_recall_fscore_support(
        y_true,
        y_pred,
        labels=labels,
        pos_label=pos_label,
        average=average,
        warn_for=["recall"],
        sample_weight=sample_weight,
        zero_division=zero_division,
    )[1]


def f1_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """The harmonic mean of precision and recall, which is high only if both are.

    >>> f1_score([1, 1, 1, 1, 0], [1, 0, 0, 0, 0])
    0.4
    """
    return precision_recall_fscore_support(
        y_true,
        y_pred,
        labels=labels,
        pos_label=pos_label,
        average=average,
        warn_for=["f-score"],
        sample_weight=sample_weight,
        zero_division=zero_division,
    )[2]


def fbeta_score(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """Like F1, but recall matters `beta` times as much as precision.

    >>> fbeta_score([1, 1, 1, 1, 0], [1, 0, 0, 0, 0], beta=0.5)
    0.625
    """
    return precision_recall_fscore_support(
        y_true,
        y_pred,
        beta=beta,
        labels=labels,
        pos_label=pos_label,
        average=average,
        warn_for=["f-score"],
        sample_weight=sample_weight,
        zero_division=zero_division,
    )[2]
