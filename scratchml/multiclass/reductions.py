"""Reducing k classes to several problems of two (Bishop 2006, section 4.1.2).

one-vs-rest   k models, each on all the rows. The highest score wins.
one-vs-one    k·(k − 1)/2 models, each on the rows of two classes. The most votes win.
"""

import itertools
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import BaseEstimator, ClassifierMixin, all_or_nothing, check_is_fitted, clone
from scratchml.base.wrapping import offered_by
from scratchml.parallel import Workers
from scratchml.validation import encode_labels
from scratchml.validation.arrays import as_mixed_array
from scratchml.validation.parameters import Rule
from scratchml.validation.rows import take_rows


class Reduction(ClassifierMixin, BaseEstimator):
    """What the two share. X goes to the models as it is, so they may be pipelines.

    Options:
        estimator: The classifier to copy. It needs `decision_function` or `predict_proba`.
    """

    _rules = {
        "estimator": Rule(
            "a classifier with decision_function or predict_proba, such as SVC()",
            lambda model: hasattr(model, "decision_function") or hasattr(model, "predict_proba"),
        )
    }

    def __init__(self, estimator: Any, *, n_jobs: int | None = None, verbose: int = 0) -> None:
        self.estimator = estimator
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _problems(self, labels: np.ndarray) -> Iterator[tuple[Any, np.ndarray]]:
        """For each model, its rows (None for all) and whether each of them is of its class 1."""
        raise NotImplementedError

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        table = as_mixed_array(X)
        if len(table) == 0:
            raise ValueError("X is empty: it has no rows (0 samples). Pass at least one.")
        self.classes_, labels = encode_labels(y, len(table), min_classes=2)
        self.n_classes_ = len(self.classes_)
        workers = Workers(self.n_jobs, verbose=self.verbose, label=type(self).__name__)
        self.estimators_ = workers.run(fit_copy, (self.estimator, table), self._problems(labels))
        if hasattr(self.estimators_[0], "n_features_in_"):
            self._remember_columns(X, self.estimators_[0].n_features_in_)
        return self

    def _scores(self, X: Any) -> tuple[np.ndarray, float]:
        """Each model's score (models, rows), and the score above which it prefers its class 1."""
        check_is_fitted(self)
        if hasattr(self.estimators_[0], "decision_function"):
            return np.stack([to_host(m.decision_function(X)).ravel() for m in self.estimators_]), 0
        return np.stack([to_host(m.predict_proba(X))[:, 1] for m in self.estimators_]), 0.5


class OneVsRestClassifier(Reduction):
    """One model for each class, which tells it from all the rest. Two classes need only one.

    >>> from scratchml.svm import SVC
    >>> model = OneVsRestClassifier(SVC()).fit([[0], [1], [5], [6], [10], [11]], list("aabbcc"))
    >>> len(model.estimators_), model.predict([[5.5]]).tolist()
    (3, ['b'])

    Learns:
        estimators_: The fitted models, in the order of `classes_`.
        classes_: The labels, sorted.
    """

    def _problems(self, labels: np.ndarray) -> Iterator[tuple[Any, np.ndarray]]:
        for k in [1] if self.n_classes_ == 2 else range(self.n_classes_):
            yield None, labels == k

    def predict(self, X: Any) -> Array:
        scores, threshold = self._scores(X)
        winners = scores[0] > threshold if len(scores) == 1 else scores.argmax(axis=0)
        return returned_like(self.classes_.take(winners), X)

    @offered_by(lambda self: self.estimator)
    def decision_function(self, X: Any) -> Array:
        """Each class's score. Two classes share one, which is positive for the second."""
        scores, _ = self._scores(X)
        return returned_like(scores[0] if len(scores) == 1 else scores.T, X)

    @offered_by(lambda self: self.estimator)
    def predict_proba(self, X: Any) -> Array:
        """Each model's probability of its own class, scaled so that they add up to 1."""
        check_is_fitted(self)
        p = np.column_stack([to_host(m.predict_proba(X))[:, 1] for m in self.estimators_])
        if self.n_classes_ == 2:
            p = np.hstack([1 - p, p])
        p[~p.any(axis=1)] = 1  # no model claims the row, so its classes are equally likely
        return returned_like(p / p.sum(axis=1, keepdims=True), X)


class OneVsOneClassifier(Reduction):
    """One model for each pair of classes. It suits models that are slow on many rows.

    >>> from scratchml.svm import SVC
    >>> model = OneVsOneClassifier(SVC()).fit([[0], [4], [8], [12]], list("abcd"))
    >>> len(model.estimators_), model.predict([[7]]).tolist()
    (6, ['c'])

    Learns:
        estimators_: The fitted models, for the classes (0, 1), (0, 2), ..., (1, 2), ...
        classes_: The labels, sorted.
    """

    def _problems(self, labels: np.ndarray) -> Iterator[tuple[Any, np.ndarray]]:
        for j, k in itertools.combinations(range(self.n_classes_), 2):
            rows = np.flatnonzero((labels == j) | (labels == k))
            yield rows, labels[rows] == k

    def predict(self, X: Any) -> Array:
        winners = self._votes(X).argmax(axis=0)
        return returned_like(self.classes_[winners], X)

    def decision_function(self, X: Any) -> Array:
        """Each class's votes, plus a fraction from its scores, which only breaks ties."""
        votes = self._votes(X)
        return returned_like(votes[1] if len(votes) == 2 else votes.T, X)

    def _votes(self, X: Any) -> np.ndarray:
        scores, threshold = self._scores(X)
        votes, confidence = np.zeros((2, self.n_classes_, scores.shape[1]))
        for (j, k), score in zip(itertools.combinations(range(self.n_classes_), 2), scores):
            votes[[j, k]] += [score <= threshold, score > threshold]
            confidence[[j, k]] += [-score, score]
        return votes + confidence / (3 * (abs(confidence) + 1))  # squeezed into (−⅓, ⅓)


def fit_copy(estimator: Any, X: Any, rows: np.ndarray | None, y: np.ndarray) -> Any:
    return clone(estimator).fit(X if rows is None else take_rows(X, rows), y.astype(np.int64))
