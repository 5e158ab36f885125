"""Precision, recall and the F-score, which all come from three counts per class.

Of one class, TP rows were found (true positives), FP were claimed wrongly (false positives), and
FN were missed (false negatives). `average` says how the classes' scores become one:

    "binary"     the class `pos_label` alone        "micro"     add up the counts first
    "macro"      the plain mean                     "samples"   row by row, for multi-label rows
    "weighted"   the mean by class size             None        a score for each class

A score of 0 / 0 becomes `zero_division`.
"""

import math
import warnings
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np

from scratchml.exceptions import UndefinedMetricWarning
from scratchml.metrics.inputs import chosen_labels, labels_in, row_weights, true_and_predicted
from scratchml.validation.categories import find_codes
from scratchml.validation.parameters import Rule, between, is_real, one_of

AVERAGE = one_of("binary", "micro", "macro", "weighted", "samples", None)
ZERO_DIVISION = one_of("warn", 0, 1) | Rule("np.nan", lambda x: is_real(x) and math.isnan(x))


def precision(tp: Any, fp: Any, fn: Any) -> Any:
    return tp / (tp + fp)


def recall(tp: Any, fp: Any, fn: Any) -> Any:
    return tp / (tp + fn)


def f_score(tp: Any, fp: Any, fn: Any, beta: float = 1) -> Any:
    """Fᵦ = (1 + β²)·precision·recall / (β²·precision + recall), written in the counts."""
    between(0, math.inf).check("beta", beta)
    if beta == math.inf:
        return recall(tp, fp, fn)
    return (1 + beta**2) * tp / (beta**2 * (tp + fn) + (tp + fp))


def count_outcomes(
    truth: np.ndarray, guess: np.ndarray, labels: np.ndarray, weights: np.ndarray | None
) -> np.ndarray:
    """TP, FP and FN for each of the labels: (3, labels)."""
    if truth.ndim == 2:  # a column of booleans per label
        each = np.ones(len(truth), dtype=np.int64) if weights is None else weights
        tp, claimed, actual = ((each @ table)[labels] for table in (truth & guess, guess, truth))
    else:
        truth, guess = find_codes(truth, labels) + 1, find_codes(guess, labels) + 1  # 0: any other
        agreed, k = np.where(truth == guess, truth, 0), len(labels) + 1
        tp, claimed, actual = (np.bincount(y, weights, k)[1:] for y in (agreed, guess, truth))
    return np.array([tp, claimed - tp, actual - tp])


class Tally(NamedTuple):
    """The counts, and how their scores are to be averaged."""

    counts: np.ndarray  # TP, FP and FN
    average: str | None
    row_weights: np.ndarray | None = None  # for "samples"

    @property
    def support(self) -> np.ndarray:
        tp, _, fn = self.counts
        return tp + fn

    def score(self, formula: Callable[..., Any], zero_division: Any, **options: Any) -> Any:
        ZERO_DIVISION.check("zero_division", zero_division)
        counts = self.counts.sum(axis=1, keepdims=True) if self.average == "micro" else self.counts
        with np.errstate(invalid="ignore"):
            scores = formula(*counts, **options)
        if zero_division == "warn" and np.isnan(scores).any():
            cause = "is not in y_true" if formula is recall else "is never predicted"
            message = f"The {formula.__name__} of a class that {cause} is 0 / 0, and counts as 0."
            warnings.warn(f"{message} Choose with zero_division.", UndefinedMetricWarning, 3)
        scores[np.isnan(scores)] = 0 if zero_division == "warn" else zero_division
        if self.average is None:
            return scores
        known = ~np.isnan(scores)
        weights = self.support if self.average == "weighted" else self.row_weights
        if weights is not None and weights[known].any():
            return float(np.average(scores[known], weights=weights[known]))
        return float(scores[known].mean()) if known.any() else math.nan


def tally(
    y_true: Any, y_pred: Any, labels: Any, pos_label: Any, average: str | None, sample_weight: Any
) -> Tally:
    truth, guess = true_and_predicted(y_true, y_pred)
    weights, present = row_weights(sample_weight, len(truth)), labels_in(truth, guess)
    _check_average(average, pos_label, present, is_multilabel=truth.ndim == 2)
    labels = [pos_label] if average == "binary" else labels
    labels = present if labels is None else chosen_labels(labels, truth)
    if truth.ndim == 2 and not np.isin(labels, present).all():
        raise ValueError(f"labels must be column numbers below {len(present)}, not {labels}.")

    if average == "samples":  # rows and labels change places
        counts = count_outcomes(truth.T[labels], guess.T[labels], np.arange(len(truth)), None)
        return Tally(counts, average, weights)
    return Tally(count_outcomes(truth, guess, labels, weights), average)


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
    """Of the rows predicted as a class, the share that truly belong to it: TP / (TP + FP).

    >>> precision_score([1, 1, 1, 1, 0], [1, 0, 0, 0, 0])
    1.0
    """
    counts = tally(y_true, y_pred, labels, pos_label, average, sample_weight)
    return counts.score(precision, zero_division)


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
    """Of the rows that belong to a class, the share that were found: TP / (TP + FN).

    >>> recall_score([1, 1, 1, 1, 0], [1, 0, 0, 0, 0])
    0.25
    """
    counts = tally(y_true, y_pred, labels, pos_label, average, sample_weight)
    return counts.score(recall, zero_division)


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
    counts = tally(y_true, y_pred, labels, pos_label, average, sample_weight)
    return counts.score(f_score, zero_division)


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
    counts = tally(y_true, y_pred, labels, pos_label, average, sample_weight)
    return counts.score(f_score, zero_division, beta=beta)


def precision_recall_fscore_support(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float = 1.0,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = None,
    warn_for: Collection[str] = ("precision", "recall", "f-score"),
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> tuple[Any, Any, Any, np.ndarray | None]:
    """The three scores of each class, and its support: the number of rows that belong to it."""
    counts = tally(y_true, y_pred, labels, pos_label, average, sample_weight)
    quietly = 0 if zero_division == "warn" else zero_division
    return (
        counts.score(precision, zero_division if "precision" in warn_for else quietly),
        counts.score(recall, zero_division if "recall" in warn_for else quietly),
        counts.score(f_score, zero_division if "f-score" in warn_for else quietly, beta=beta),
        counts.support if average is None else None,
    )


def _check_average(average: Any, pos_label: Any, present: np.ndarray, is_multilabel: bool) -> None:
    AVERAGE.check("average", average)
    if average == "samples" and not is_multilabel:
        raise ValueError("average='samples' is for rows with several labels. Use 'macro'.")
    if average != "binary":
        if pos_label not in (None, 1):
            message = f"pos_label only counts with average='binary'. Use labels=[{pos_label!r}]."
            warnings.warn(message, stacklevel=4)
        return
    if len(present) > 2 or is_multilabel:
        raise ValueError(
            f"average='binary' scores one class of two, but the target is multiclass, with "
            f"{len(present)} classes. Pass average='macro', 'weighted', 'micro' or None."
        )
    # With one class in sight, pos_label may be the other, if both are text or both numbers.
    is_alike = isinstance(pos_label, str) == isinstance(present.item(0), str)
    if pos_label not in present.tolist() and not (len(present) == 1 and is_alike):
        raise ValueError(
            f"pos_label={pos_label!r} is not a class here. Set it to one of {present.tolist()}."
        )
