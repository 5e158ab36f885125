"""Bagging of any model."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, move, returned_like, to_host
from scratchml.base.wrapping import offered_by
from scratchml.ensemble.bagging import Sampler, average, fit_to_sample
from scratchml.ensemble.estimators.averaging import (
    Averaging,
    AveragingClassifier,
    AveragingRegressor,
    tree_output,
)
from scratchml.ensemble.members import (
    MODEL,
    checked_model,
    flat_if_single,
    is_continued,
    seeded_clone,
)
from scratchml.parallel import Workers
from scratchml.tree import DecisionTreeClassifier, DecisionTreeRegressor
from scratchml.tree.base import count_features, fraction, store_options
from scratchml.validation.parameters import BOOLEAN, whole


class Bagging(Averaging):
    """Copies of one model, each with its own rows and its own features.

    Options:
        estimator: The model to copy. None is a full tree. Bagging helps models that overfit.
        max_features: How many features each member draws: a count or a fraction.
        bootstrap_features: Whether features are drawn with replacement.
    """

    _rules = Averaging._rules | {
        "estimator": MODEL,
        "max_features": whole(1) | fraction(),
        "bootstrap_features": BOOLEAN,
    }
    _tree: type
    estimator: Any
    max_features: float
    bootstrap_features: bool

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        max_samples: float | None = None,
        max_features: float = 1.0,
        bootstrap: bool = True,
        bootstrap_features: bool = False,
        oob_score: bool = False,
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        store_options(self, locals())

    @property
    def _allow_nan(self) -> bool:  # type: ignore[override]
        return self.estimator is None or getattr(self.estimator, "_allow_nan", False)

    def _draws(self, seeds: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each member's features and rows."""
        rng = np.random.RandomState(0)
        for seed in seeds:
            rng.seed(seed)
            yield Sampler(*self._columns).resample(rng), Sampler(*self._rows).resample(rng)

    def _samples(self, seeds: Any) -> Iterator[np.ndarray]:
        return (rows for _, rows in self._draws(seeds))

    def _fit_members(self, X: Array, y: np.ndarray, w: Any, seeds: list[int]) -> list[Any]:
        d, size = X.shape[1], count_features(self.max_features, X.shape[1])
        if size > d:
            raise ValueError(f"max_features is {size}, but X has only {d} features. Lower it.")
        self._columns = d, size, bool(self.bootstrap_features)
        earlier = self.estimators_features_ if is_continued(self) else []
        self.estimators_features_: list[Any] = earlier + [each for each, _ in self._draws(seeds)]
        self.estimator_ = model = checked_model(self, self._tree())

        is_plain_tree = type(model) is self._tree and not getattr(model, "class_weight", None)
        if is_plain_tree and size == d and not self.bootstrap_features:
            return self._fit_trees(model, X, y, w, seeds)
        workers = Workers(self.n_jobs, verbose=self.verbose, label="Members")
        shared = model, to_host(X), flat_if_single(y.reshape(len(y), -1))
        tasks = ((seed, *drawn) for seed, drawn in zip(seeds, self._draws(seeds)))
        return workers.run(fit_member, shared, tasks)

    def _member_output(self, b: int, X: Array) -> Array:
        member, xp = self.estimators_[b], array_module(X)
        X = X.take(move(self.estimators_features_[b].astype(np.intp), xp), axis=1)
        if type(member) is self._tree:
            return tree_output(member, X)
        if not hasattr(self, "classes_"):
            return move(np.reshape(member.predict(to_host(X)), (len(X), -1)), xp)
        shares = np.zeros((len(X), len(self.classes_)))
        if hasattr(member, "predict_proba"):  # its sample may have missed a class
            shares[:, member.classes_] = member.predict_proba(to_host(X))
        else:
            shares[np.arange(len(X)), member.predict(to_host(X))] = 1
        return move(shares, xp)


def fit_member(model: Any, X: Any, y: Any, seed: int, features: Any, rows: Any) -> Any:
    return fit_to_sample(seeded_clone(model, np.random.RandomState(seed)), X[:, features], y, rows)


class BaggingClassifier(Bagging, AveragingClassifier):
    """The mean of the probabilities, or of the votes, of models fitted to samples of the rows.

    >>> X, y = [[1], [2], [3], [7], [8], [9]], ["ant"] * 3 + ["bee"] * 3
    >>> BaggingClassifier(random_state=0).fit(X, y).predict([[0], [10]]).tolist()
    ['ant', 'bee']

    Learns:
        estimators_: The members. They know the classes as 0, 1, 2 and so on.
        estimators_samples_, estimators_features_: The rows and the features that each drew.
        oob_score_, oob_decision_function_: The out-of-bag accuracy and probabilities, if asked for.
    """

    _tree = DecisionTreeClassifier

    @offered_by(lambda self: self.estimator)
    def decision_function(self, X: Any) -> Array:
        """The mean of the members' scores."""
        table = to_host(self._features(X, "any"))
        if any(len(member.classes_) < len(self.classes_) for member in self.estimators_):
            raise ValueError("A member's sample missed a class, so use predict_proba instead.")
        members = zip(self.estimators_, self.estimators_features_)
        return returned_like(average(m.decision_function(table[:, f]) for m, f in members), X)


class BaggingRegressor(Bagging, AveragingRegressor):
    """The mean prediction of models fitted to samples of the rows.

    Learns:
        estimators_: The members.
        estimators_samples_, estimators_features_: The rows and the features that each drew.
        oob_score_, oob_prediction_: The out-of-bag R² and predictions, if asked for.
    """

    _tree = DecisionTreeRegressor
