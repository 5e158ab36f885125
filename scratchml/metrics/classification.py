"""How often a classifier is right, what it confuses, and how sure it was."""

import warnings
from typing import Any

import numpy as np

from scratchml.metrics.inputs import (
    as_label_rows,
    as_values,
    chosen_labels,
    labels_in,
    probability_columns,
    row_weights,
    true_and_predicted,
)
from scratchml.metrics.precision_recall import count_outcomes
from scratchml.validation import check_same_rows, require_memory
from scratchml.validation.arrays import flattened
from scratchml.validation.categories import UNKNOWN, find_codes
from scratchml.validation.parameters import one_of


def accuracy_score(
    y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None
) -> float:
    """The share of rows that are predicted correctly, or their number if not `normalize`.

    >>> accuracy_score(["cat", "dog", "dog", "cat"], ["cat", "dog", "cat", "cat"])
    0.75
    """
    truth, guess = true_and_predicted(y_true, y_pred)
    # accuracy = (1/n) Σᵢ [ŷᵢ = yᵢ]
    correct = truth == guess
    if correct.ndim == 2:  # a row with several labels needs all of them right
        correct = correct.all(axis=1)
    return _total(correct, sample_weight, normalize)


def balanced_accuracy_score(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, adjusted: bool = False
) -> float:
    """The mean recall of the classes in y_true. `adjusted` rescales it so that chance scores 0."""
    tp, _, fn = _outcomes_by_class(y_true, y_pred, sample_weight)
    recalls = tp[tp + fn > 0] / (tp + fn)[tp + fn > 0]
    chance = 1 / len(recalls) if adjusted else 0
    return float(recalls.mean() - chance) / (1 - chance) if chance < 1 else np.nan


def matthews_corrcoef(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The correlation of truth and prediction: 1 if perfect, 0 for chance, even with rare classes.

    >>> matthews_corrcoef([0, 0, 0, 1], [0, 0, 0, 0])
    0.0
    """
    tp, fp, fn = _outcomes_by_class(y_true, y_pred, sample_weight).astype(np.float64)
    t, p = tp + fn, tp + fp  # how often each class is true, and predicted

    # MCC = (n·Σ TP − t·p) / √((n² − t·t)·(n² − p·p)), for any number of classes (Gorodkin, 2004)
    spread = (t.sum() ** 2 - t @ t) * (p.sum() ** 2 - p @ p)
    return float((t.sum() * tp.sum() - t @ p) / np.sqrt(spread)) if spread > 0 else 0.0


def confusion_matrix(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    normalize: str | None = None,
) -> np.ndarray:
    """Entry (i, j) counts the rows of class i that were predicted as class j.

    `normalize` divides by the total of each row ("true"), each column ("pred") or "all".

    >>> confusion_matrix(["cat", "dog", "dog", "cat"], ["cat", "dog", "cat", "cat"]).tolist()
    [[2, 0], [1, 1]]
    """
    one_of(None, "true", "pred", "all").check("normalize", normalize)
    truth, guess = _one_label_each(y_true, y_pred)
    labels = labels_in(truth, guess) if labels is None else chosen_labels(labels, truth)
    k = len(labels) + 1  # one more row and column collect the labels that were not asked for
    require_memory(8 * k * k, f"A matrix of {k - 1:,} classes", "Choose some with labels=[...].")
    i, j = find_codes(truth, labels), find_codes(guess, labels)
    if i.max() == UNKNOWN:
        raise ValueError(f"None of the labels {labels.tolist()} occurs in y_true.")

    # counts[i, j] += 1 for each row. The number i·k + j stands for the pair.
    weights = row_weights(sample_weight, len(truth))
    counts = np.bincount((i + 1) * k + (j + 1), weights, minlength=k * k).reshape(k, k)[1:, 1:]
    if normalize is not None:
        totals = counts.sum(axis={"true": 1, "pred": 0, "all": None}[normalize], keepdims=True)
        return counts / np.where(totals > 0, totals, 1)
    whole = weights is None or as_values(sample_weight, "sample_weight", "any").dtype.kind != "f"
    return counts.astype(np.int64 if whole else np.float64)


def log_loss(
    y_true: Any,
    y_proba: Any = None,
    *,
    normalize: bool = True,
    sample_weight: Any = None,
    labels: Any = None,
    y_pred: Any = None,  # the name that older courses use for y_proba
) -> float:
    """The cross-entropy: the mean of -log(the probability given to the true class).

    `y_proba` has a column per class, in sorted order, or is the probability of the second of two.

    >>> round(log_loss(["ham", "spam"], [[0.9, 0.1], [0.5, 0.5]]), 4)
    0.3993
    """
    if (y_proba is None) == (y_pred is None):
        raise ValueError("log_loss needs the probabilities once: call log_loss(y_true, y_proba).")
    truth = as_label_rows(y_true, "y_true")
    table = _probabilities(y_pred if y_proba is None else y_proba)
    check_same_rows(len(truth), table, "y_proba", "y_true")

    # loss = −(1/n) Σᵢ log p(yᵢ)
    if truth.shape == table.shape:  # one-hot rows
        losses = (truth * _negative_log(table)).sum(axis=1)
    else:
        _, y = probability_columns(flattened(truth, "y_true"), labels, table.shape[1])
        losses = _negative_log(table[np.arange(len(table)), y])
    return _total(losses, sample_weight, normalize)


def _one_label_each(y_true: Any, y_pred: Any) -> tuple[np.ndarray, np.ndarray]:
    """For a metric that cannot take several labels to a row."""
    truth, guess = true_and_predicted(y_true, y_pred)
    return flattened(truth, "y_true"), flattened(guess, "y_pred")


def _outcomes_by_class(y_true: Any, y_pred: Any, sample_weight: Any) -> np.ndarray:
    """TP, FP and FN of every class."""
    truth, guess = _one_label_each(y_true, y_pred)
    weights = row_weights(sample_weight, len(truth))
    return count_outcomes(truth, guess, labels_in(truth, guess), weights)


def _probabilities(y_proba: Any) -> np.ndarray:
    """A table of shape (rows, classes)."""
    table = as_values(y_proba, "y_proba")
    if table.min() < 0 or table.max() > 1:
        raise ValueError(
            f"y_proba must hold probabilities, between 0 and 1, but runs from {table.min():g} to "
            f"{table.max():g}. Pass predict_proba's result, or apply softmax to logits."
        )
    if table.ndim == 1:
        return np.column_stack([1 - table, table])
    if np.abs(table.sum(axis=1) - 1).max() > np.finfo(table.dtype).eps ** 0.5:
        warnings.warn("Some rows of y_proba do not sum to one: are they scores?", stacklevel=3)
    return table


def _negative_log(probability: np.ndarray) -> np.ndarray:
    """−log p. A probability of 0 counts as one rounding error, so that the loss stays finite."""
    eps = np.finfo(probability.dtype).eps
    return -np.log(probability.clip(eps, 1 - eps), dtype=np.float64)


def _total(values: np.ndarray, sample_weight: Any, normalize: bool) -> float:
    """The weighted sum of one value per row, or its weighted mean if `normalize`."""
    weights = row_weights(sample_weight, len(values))
    if weights is None:
        return float(values.sum() / (len(values) if normalize else 1))
    return float((values * weights).sum() / (weights.sum() if normalize else 1))
