"""The AdaBoost classifier and regressor."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import (
    BaseEstimator,
    ClassifierMixin,
    RegressorMixin,
    all_or_nothing,
    check_is_fitted,
)
from scratchml.ensemble.adaboost import LOSSES, adaboost_r2, samme, vote, weighted_median
from scratchml.ensemble.members import MODEL, checked_model, seeded_clone, takes_weights
from scratchml.metrics import accuracy_score, r2_score
from scratchml.numerics.activations import softmax
from scratchml.tree import DecisionTreeClassifier, DecisionTreeRegressor
from scratchml.tree.base import check_weights, store_options
from scratchml.tree.growing import with_progress
from scratchml.validation import as_sample_weight, as_targets, check_random_state, encode_labels
from scratchml.validation.parameters import POSITIVE, SEED, Rule, one_of, whole


class AdaBoost(BaseEstimator):
    """Members that are fitted one after another.

    Options:
        estimator: The weak model. None is a tree of depth 1 for classes, or 3 for numbers.
        n_estimators: The most rounds. Boosting stops early at a perfect or a useless member.
        learning_rate: η, which shrinks each member's say. A lower one needs more rounds.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "estimator": MODEL,
        "n_estimators": whole(1),
        "learning_rate": POSITIVE,
        "random_state": SEED,
    }
    estimator: Any
    n_estimators: int
    learning_rate: float
    random_state: Any
    estimator_: Any
    staged_predict: Any

    @property
    def feature_importances_(self) -> np.ndarray:
        """The members' importances, weighted by their say."""
        check_is_fitted(self)
        importances = [member.feature_importances_ for member in self.estimators_]
        return np.average(importances, axis=0, weights=self.estimator_weights_[: len(importances)])

    def staged_score(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[float]:
        """The score after each round."""
        score = accuracy_score if hasattr(self, "classes_") else r2_score
        for predictions in self.staged_predict(X):
            yield score(y, predictions, sample_weight=sample_weight)

    def _boost(self, algorithm: Any, X: Array, y: Any, sample_weight: Any, rng: Any) -> Self:
        w = as_sample_weight(sample_weight, len(X))
        check_weights(w)
        w = None if w is None else to_host(w)
        new_model = partial(seeded_clone, self.estimator_, rng)
        rounds = algorithm(to_host(X), y, new_model, self.learning_rate, w)
        rounds = islice(rounds, self.n_estimators)
        self.estimators_: list[Any] = []
        self.estimator_weights_ = np.zeros(self.n_estimators)
        self.estimator_errors_ = np.ones(self.n_estimators)
        for m, state in enumerate(with_progress(rounds, "Rounds", self.n_estimators)):
            self.estimators_.append(state.model)
            self.estimator_weights_[m], self.estimator_errors_[m] = state.alpha, state.error
        if not self.estimators_:
            raise ValueError(
                "The first member is no better than guessing, so there is nothing to boost. Give "
                "a stronger estimator, such as a deeper tree."
            )
        return self


class AdaBoostClassifier(ClassifierMixin, AdaBoost):
    """A weighted vote of weak models, each fitted mostly to the rows that the last got wrong.

    >>> X, y = [[1], [2], [3], [4], [5]], ["ant", "ant", "bee", "bee", "ant"]
    >>> AdaBoostClassifier(n_estimators=3).fit(X, y).predict(X).tolist()
    ['ant', 'ant', 'bee', 'bee', 'ant']

    Learns:
        estimators_: The members.
        estimator_weights_, estimator_errors_: Each member's say α, and its weighted error.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        random_state: Any = None,
    ) -> None:
        store_options(self, locals())

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = self._fit_features(X, "any", upload=False)
        self.classes_, codes = encode_labels(y, len(table))
        self.n_classes_ = len(self.classes_)
        self.estimator_ = checked_model(self, DecisionTreeClassifier(max_depth=1))
        if not takes_weights(self.estimator_):
            raise ValueError(
                f"AdaBoost reweights the rows, but {type(self.estimator_).__name__}.fit takes no "
                "sample_weight. Use a model that does, such as a decision tree."
            )
        rng = check_random_state(self.random_state)
        return self._boost(samme, table, self.classes_[codes], sample_weight, rng)

    def predict(self, X: Any) -> Array:
        return self._winners(deque(self._scores(X), 1)[0], X)

    def predict_proba(self, X: Any) -> Array:
        """The softmax of the scores. These are not calibrated, and lie close to 1/K."""
        return deque(self.staged_predict_proba(X), 1)[0]

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of `predict_proba`."""
        return returned_like(np.log(to_host(self.predict_proba(X))), X)

    def decision_function(self, X: Any) -> Array:
        """Each class's score in the vote. Of two classes, the second's lead."""
        return deque(self.staged_decision_function(X), 1)[0]

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """`predict` after each round."""
        return (self._winners(scores, X) for scores in self._scores(X))

    def staged_predict_proba(self, X: Any) -> Iterator[Array]:
        """`predict_proba` after each round."""
        for scores in self._scores(X):
            yield returned_like(softmax(scores / max(self.n_classes_ - 1, 1)), X)

    def staged_decision_function(self, X: Any) -> Iterator[Array]:
        """`decision_function` after each round."""
        for scores in self._scores(X):
            yield returned_like(scores[:, 1] - scores[:, 0] if self.n_classes_ == 2 else scores, X)

    def _scores(self, X: Any) -> Iterator[np.ndarray]:
        table, votes, say = to_host(self._features(X, "any")), np.zeros(1), 0.0
        for member, alpha in zip(self.estimators_, self.estimator_weights_):
            votes, say = votes + vote(member.predict(table), alpha, self.classes_), say + alpha
            yield votes / say

    def _winners(self, scores: np.ndarray, X: Any) -> Array:
        return returned_like(self.classes_[scores.argmax(axis=1)], X)


class AdaBoostRegressor(RegressorMixin, AdaBoost):
    """The weighted median of weak models, each fitted mostly to the rows that the last missed.

    Options:
        loss: How an error counts: "linear", "square" or "exponential".

    Learns:
        estimators_: The members.
        estimator_weights_, estimator_errors_: Each member's say α, and its weighted error.
    """

    _rules = AdaBoost._rules | {"loss": one_of(*LOSSES)}
    loss: str

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        loss: str = "linear",
        random_state: Any = None,
    ) -> None:
        store_options(self, locals())

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = self._fit_features(X, "any", upload=False)
        targets, rng = to_host(as_targets(y, len(table))), check_random_state(self.random_state)
        self.estimator_ = checked_model(self, DecisionTreeRegressor(max_depth=3))
        algorithm = partial(adaboost_r2, loss=self.loss, rng=rng)
        return self._boost(algorithm, table, targets, sample_weight, rng)

    def predict(self, X: Any) -> Array:
        return returned_like(self._median(self._predictions(X)), X)

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """`predict` after each round."""
        predictions = self._predictions(X)
        for m in range(predictions.shape[1]):
            yield returned_like(self._median(predictions[:, : m + 1]), X)

    def _predictions(self, X: Any) -> np.ndarray:
        table = to_host(self._features(X, "any"))
        return np.column_stack([member.predict(table) for member in self.estimators_])

    def _median(self, predictions: np.ndarray) -> np.ndarray:
        middle = weighted_median(predictions, self.estimator_weights_)
        return predictions[np.arange(len(predictions)), middle]
