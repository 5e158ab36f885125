"""Predicting by Bayes' rule, for any classifier that has a prior and a likelihood."""

from typing import Any

import numpy as np

from scratchml.backend import Array, returned_like, to_active, to_host
from scratchml.base import BaseEstimator, ClassifierMixin
from scratchml.numerics.activations import log_softmax, softmax
from scratchml.validation import as_numbers, check_magnitude


class BayesClassifier(ClassifierMixin, BaseEstimator):
    classes_: np.ndarray

    def _log_prior(self) -> np.ndarray:
        raise NotImplementedError

    def _log_likelihood(self, X: Array) -> Array:
        raise NotImplementedError

    def predict_joint_log_proba(self, X: Any) -> Array:
        """log p(x, c) = log P(c) + log p(x | c): (rows, classes)."""
        return returned_like(self._log_joint(X), X)

    def predict(self, X: Any) -> Array:
        winners = self._log_joint(X).argmax(axis=1)
        return returned_like(self.classes_.take(to_host(winners)), X)

    def predict_proba(self, X: Any) -> Array:
        """The posterior P(c | x) = p(x, c) / Σₖ p(x, k), which is the softmax of the logarithms."""
        return returned_like(softmax(self._log_joint(X)), X)

    def predict_log_proba(self, X: Any) -> Array:
        return returned_like(log_softmax(self._log_joint(X)), X)

    def _log_joint(self, X: Any) -> Array:
        table = self._features(X, order="K")
        check_magnitude(table, X, tiny=False)
        with np.errstate(divide="ignore"):  # a prior of 0 is allowed
            return to_active(self._log_prior()) + self._log_likelihood(table)


def class_priors(given: Any, counts: np.ndarray, name: str = "priors") -> np.ndarray:
    """The priors that the user gave, or else each class's share of the rows."""
    if given is None:
        return counts / counts.sum()
    priors = to_host(as_numbers(given, name))
    if priors.shape != counts.shape or priors.min() < 0 or priors.max() == 0:
        raise ValueError(
            f"{name} must hold a probability for each of the {len(counts)} classes, not {given!r}."
        )
    return priors / priors.sum()
