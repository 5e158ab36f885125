"""Scores for predicted classes."""

from typing import Any

import numpy as np

from scratchml.backend import to_host
from scratchml.validation import as_labels, as_sample_weight, check_same_rows


def accuracy_score(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    truth, guess = as_labels(y_true, "y_true", False), as_labels(y_pred, "y_pred", False)
    check_same_rows(len(truth), guess, "y_pred", "y_true")
    weights = as_sample_weight(sample_weight, len(truth))
    return float(np.average(truth == guess, weights=None if weights is None else to_host(weights)))
