"""What the metrics accept, turned into clean arrays on the host."""

import warnings
from typing import Any

import numpy as np

from scratchml.backend import to_host
from scratchml.validation import as_labels, as_numbers, as_sample_weight, check_same_rows
from scratchml.validation.arrays import Precision, as_array
from scratchml.validation.categories import UNKNOWN, find_codes
from scratchml.validation.labels import distinct

KINDS = {"U": "text", "T": "text", "O": "text", "S": "bytes"}  # of labels, by their dtype


def as_label_rows(y: Any, name: str) -> np.ndarray:
    """One label per row. If a row can have several, a table of booleans: (rows, labels)."""
    array = to_host(as_array(y, name))
    _check_has_rows(array, name)
    if array.ndim == 2 and array.shape[1] > 1:
        marked = array == 1
        if not (marked | (array == 0)).all():
            raise ValueError(
                f"{name} has shape {array.shape}, and holds other values than 0 and 1. If those "
                f"are scores or probabilities, choose a class per row with {name}.argmax(axis=1)."
            )
        return marked
    # A list that became text may have held numbers too, which only the list itself can show.
    return as_labels(y if array.dtype.kind == "U" else array, name, warn=False)


def true_and_predicted(y_true: Any, y_pred: Any) -> tuple[np.ndarray, np.ndarray]:
    """The true and the predicted labels, checked to be comparable."""
    truth, guess = as_label_rows(y_true, "y_true"), as_label_rows(y_pred, "y_pred")
    check_same_rows(len(truth), guess, "y_pred", "y_true")
    if truth.shape != guess.shape:
        raise ValueError(
            f"y_true has shape {truth.shape} but y_pred has {guess.shape}. "
            "Turn one-hot rows into labels with .argmax(axis=1)."
        )
    check_comparable(truth, guess, "y_pred")
    return truth, guess


def check_comparable(truth: np.ndarray, other: np.ndarray, name: str) -> None:
    if KINDS.get(truth.dtype.kind, "numbers") != KINDS.get(other.dtype.kind, "numbers"):
        raise ValueError(
            f"y_true holds labels such as {truth.item(0)!r} but {name} such as {other.item(0)!r}: "
            "a mix of text and numbers, or bytes, never matches. Encode both in the same way."
        )


def as_values(data: Any, name: str, precision: Precision = "float") -> np.ndarray:
    """Finite numbers: (rows,), or (rows, columns) if there are several per row."""
    values = to_host(as_numbers(data, name, precision, order="K"))
    _check_has_rows(values, name)
    if values.ndim > 2:
        raise ValueError(f"{name} must be 1-D or 2-D, but its shape is {values.shape}.")
    return values[:, 0] if values.shape[1:] == (1,) else values


def row_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    return None if sample_weight is None else to_host(as_sample_weight(sample_weight, n_rows))


def chosen_labels(labels: Any, truth: np.ndarray) -> np.ndarray:
    """The `labels` option, in the order given."""
    chosen = as_label_rows(labels, "labels")
    check_comparable(truth, chosen, "labels")
    if len(distinct(chosen)) != len(chosen):
        raise ValueError(f"labels must name each class once, but is {chosen.tolist()}.")
    return chosen


def labels_in(truth: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """Every label that is true or predicted somewhere, sorted."""
    if truth.ndim == 2:
        return np.arange(truth.shape[1])
    true_labels = distinct(truth)
    every_label = distinct(np.concatenate([true_labels, distinct(guess)]))
    # If a guess of 1.0 adds nothing to a truth of 1, the report should still say 1.
    return true_labels if len(every_label) == len(true_labels) else every_label


def probability_columns(
    truth: np.ndarray, labels: Any, n_columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """The classes behind a table with one column each, and the column of each row's class."""
    classes = distinct(truth) if labels is None else chosen_labels(labels, truth)
    if len(classes) != n_columns:
        raise ValueError(
            f"The scores cover {n_columns} classes, but the labels are {classes.tolist()}. "
            "Pass all of predict_proba's columns, and labels=model.classes_ if y_true lacks some."
        )
    if (classes[1:] < classes[:-1]).any():
        classes = np.sort(classes)
        warnings.warn(f"The columns are read in sorted order, {classes.tolist()}.", stacklevel=3)
    columns = find_codes(truth, classes)
    if columns.min() == UNKNOWN:
        raise ValueError(f"y_true holds {truth.item(columns.argmin())!r}, which is not in labels.")
    return classes, columns


def _check_has_rows(array: np.ndarray, name: str) -> None:
    if array.ndim == 0 or array.size == 0:
        found = "is empty (0 samples)" if array.ndim else f"is the single value {array.item()!r}"
        raise ValueError(f"{name} {found}. Pass a list or an array with at least one row.")
