"""Scores for predicted quantities."""

from typing import Any

import numpy as np

from scratchml.backend import to_host
from scratchml.validation import as_numbers, as_sample_weight, check_same_rows


def r2_score(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    truth, guess = to_host(as_numbers(y_true, "y_true")), to_host(as_numbers(y_pred, "y_pred"))
    check_same_rows(len(truth), guess, "y_pred", "y_true")
    truth, guess = truth.reshape(len(truth), -1), guess.reshape(len(truth), -1)
    weights = as_sample_weight(sample_weight, len(truth))
    weights = None if weights is None else to_host(weights)
    error = np.average((truth - guess) ** 2, axis=0, weights=weights)
    spread = np.average((truth - np.average(truth, 0, weights)) ** 2, axis=0, weights=weights)
    return float(np.mean(1 - error / spread))
