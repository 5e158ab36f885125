"""Voting: fit several different models on the same rows, and pool their answers.

Mistakes that the members do not share tend to cancel, so the vote often beats its best member
(Kittler, Hatef, Duin and Matas, 1998).
"""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like
from scratchml.base import ClassifierMixin, RegressorMixin, all_or_nothing, check_is_fitted
from scratchml.base.composite import is_word
from scratchml.base.wrapping import offered_by
from scratchml.ensemble.committee import Committee, weighted_by
from scratchml.neighbors.knn import vote
from scratchml.validation.parameters import BOOLEAN, NON_NEGATIVE, NONE, Rule, one_of

WEIGHTS = Rule(
    "a list of numbers ≥ 0", lambda w: np.ndim(w) == 1 and all(map(NON_NEGATIVE.accepts, w))
)


class Voting(Committee):
    """Members with a weight each.

    Options:
        weights: One for each member. Raise a member's weight to give it more say.
    """

    _rules = Committee._rules | {"weights": WEIGHTS | NONE}
    weights: Any

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._fit_members(X, self._targets(X, y), weighted_by(sample_weight))
        self._weights()  # raises now if they do not fit the members
        return self

    def _weights(self) -> np.ndarray:
        if self.weights is None:
            return np.ones(len(self.estimators_))
        w = [w for w, (_, m) in zip(self.weights, self.estimators) if not is_word(m, "drop")]
        has_one_each = len(self.weights) == len(self.estimators) and len(w) == len(self.estimators_)
        if not has_one_each or not any(w):
            raise ValueError(f"weights needs {len(self.estimators)} numbers, not all of them zero.")
        return np.array(w, dtype=np.float64)


def _if_soft(model: "VotingClassifier") -> Any:
    if model.voting != "soft":
        raise AttributeError("Hard voting gives no probabilities. Set voting='soft'.")
    return VotingClassifier


class VotingClassifier(ClassifierMixin, Voting):
    """The class that most members predict, or the one with the highest mean probability.

    >>> from scratchml.neighbors import KNeighborsClassifier as KNN
    >>> model = VotingClassifier([("one", KNN(1)), ("three", KNN(3))], voting="soft")
    >>> model.fit([[0], [1], [2]], ["elm", "oak", "oak"]).predict_proba([[0]]).round(2)
    array([[0.67, 0.33]])

    Options:
        voting: "hard" counts the members' classes. "soft" averages their probabilities, so that a
            member that is sure counts for more.
        flatten_transform: Whether `transform` puts the members' probabilities side by side.

    Learns:
        estimators_, named_estimators_: The fitted members, which predict codes of classes.
        classes_: The labels, sorted.
    """

    _rules = Voting._rules | {"voting": one_of("hard", "soft"), "flatten_transform": BOOLEAN}

    def __init__(
        self,
        estimators: Any,
        *,
        voting: str = "hard",
        weights: Any = None,
        n_jobs: int | None = None,
        flatten_transform: bool = True,
        verbose: bool = False,
    ) -> None:
        self.estimators = estimators
        self.voting = voting
        self.weights = weights
        self.n_jobs = n_jobs
        self.flatten_transform = flatten_transform
        self.verbose = verbose

    def predict(self, X: Any) -> Array:
        winners = self._shares(X).argmax(axis=1)
        return returned_like(self.classes_[winners], X)

    @offered_by(_if_soft)
    def predict_proba(self, X: Any) -> Array:
        return returned_like(self._shares(X), X)

    def _shares(self, X: Any) -> np.ndarray:
        if self.voting == "soft":
            # P(c) = Σₘ wₘ·Pₘ(c) / Σₘ wₘ
            return np.average(self._ask("predict_proba", X), axis=0, weights=self._weights())
        # P(c) = Σₘ wₘ·[ŷₘ = c] / Σₘ wₘ
        ballots = self._ask("predict", X).T.astype(np.intp)  # (rows, members)
        return vote(ballots, self._weights(), len(self.classes_))

    def transform(self, X: Any) -> Array:
        """Each member's class codes, or its probabilities if the voting is soft."""
        if self.voting == "hard":
            return returned_like(self._ask("predict", X).T, X)
        P = self._ask("predict_proba", X)
        return returned_like(np.hstack(list(P)) if self.flatten_transform else P, X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        width = len(self.classes_) if self.voting == "soft" else 1
        return np.array(self._column_names([width] * len(self._names), input_features), object)


class VotingRegressor(RegressorMixin, Voting):
    """The mean of the members' predictions.

    >>> from scratchml.neighbors import KNeighborsRegressor as KNN
    >>> model = VotingRegressor([("one", KNN(1)), ("two", KNN(2))])
    >>> model.fit([[0], [1]], [10, 30]).predict([[0]])
    array([15.])

    Learns:
        estimators_, named_estimators_: The fitted members.
    """

    def __init__(
        self,
        estimators: Any,
        *,
        weights: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.estimators = estimators
        self.weights = weights
        self.n_jobs = n_jobs
        self.verbose = verbose

    def predict(self, X: Any) -> Array:
        # ŷ = Σₘ wₘ·ŷₘ / Σₘ wₘ
        return returned_like(np.average(self._ask("predict", X), 0, weights=self._weights()), X)

    def transform(self, X: Any) -> Array:
        """Each member's predictions: (rows, members)."""
        return returned_like(self._ask("predict", X).T, X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self._column_names([1] * len(self._names), input_features), object)
