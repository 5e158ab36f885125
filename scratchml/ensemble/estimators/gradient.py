"""The gradient boosting classifier and regressor."""

import copy
from collections.abc import Iterator
from itertools import islice
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, returned_like, to_active, to_host
from scratchml.base import all_or_nothing, check_is_fitted
from scratchml.ensemble.boosting import GradientTrees, Round, boost, subsample
from scratchml.ensemble.estimators.additive import (
    Additive,
    AdditiveClassifier,
    AdditiveRegressor,
    check_bounded,
    outputs,
)
from scratchml.ensemble.fast.shallow import ShallowTrees
from scratchml.ensemble.losses import Huber, Loss, Quantile, SquaredError
from scratchml.ensemble.members import MAX_SEED, continued_features, kept_members
from scratchml.tree import DecisionTreeRegressor
from scratchml.tree.base import TreeOptions, check_weights, count_features, store_options
from scratchml.tree.growing import with_progress
from scratchml.tree.structure import Tree
from scratchml.validation import as_sample_weight, check_random_state
from scratchml.validation.parameters import NONE, between, one_of, whole


class GradientBoosting(Additive, TreeOptions):
    """Boosting with exact regression trees.

    Options:
        n_estimators: The most rounds. Too many overfit, though slowly.
        subsample: The share of the rows that each round draws. Below 1 it acts as regularization.
        n_iter_no_change: Stop once this many rounds have not helped held-out rows. None goes on.
        init: None starts from the best constant, and "zero" from 0.
        criterion: Accepted and not used.
    """

    _rules = Additive._rules | TreeOptions._rules
    _rules |= {
        "n_estimators": whole(1),
        "subsample": between(0, 1, "(]"),
        "criterion": one_of("deprecated", "friedman_mse", "squared_error"),
        "init": one_of(None, "zero"),
        "validation_fraction": between(0, 1, "()"),
        "n_iter_no_change": whole(1) | NONE,
    }
    n_estimators: int
    subsample: float
    init: str | None
    estimators_: np.ndarray

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        earlier = kept_members(self, "estimators_", "n_estimators")
        table, loss = continued_features(self, X), self._loss()
        targets, codes = self._targets(y, len(table))
        data = table, targets, as_sample_weight(sample_weight, len(table))
        check_weights(data[2])
        held: tuple[Any, ...] = ()
        if self.n_iter_no_change:
            data, held = self._held_out(data, codes, self.random_state)
        table, targets, w = data
        if not earlier:
            best = loss.best_constant(to_host(targets), None if w is None else to_host(w))
            self.baseline_, self._rates = best * (self.init is None), []
            self.estimators_, self._log = np.empty((0, 0), object), np.empty((0, 3))

        options: Any = {name: getattr(self, name) for name in TreeOptions._rules}
        template = DecisionTreeRegressor(**options | {"random_state": None})
        w = array_module(table).ones(len(table)) if w is None and loss.best_step else w
        F, members, log = self._scores(table), earlier, self._log.tolist()
        rounds = self._boost(template, table, targets, w, F, loss, len(earlier))
        if held:
            rounds = self._until_no_better(rounds, loss, *held)
        n_new = self.n_estimators - len(earlier)
        for state in with_progress(rounds, "Rounds", n_new, self.verbose):
            check_bounded(state.F)
            members.append([copy.copy(template)._keep(tree) for tree in state.trees])
            log.append([self._reported(loss, targets, state.F, state.w), np.nan, np.nan])
            if self.subsample < 1:
                left_out = (state.w == 0) * (1.0 if w is None else w)
                log[-1][1:] = [self._reported(loss, targets, f, left_out) for f in (F, state.F)]
            F = state.F

        self._rates = self._rates + [self.learning_rate] * (len(members) - len(self._rates))
        self.estimators_, self._log = np.array(members, dtype=object), np.array(log)
        self.n_estimators_, self.n_trees_per_iteration_ = self.estimators_.shape
        self.max_features_ = count_features(self.max_features, table.shape[1])
        self._keep_scores(*self._log.T)
        return self

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the impurity that all the splits remove."""
        check_is_fitted(self)
        trees = [member.tree_ for member in self.estimators_.flat]
        total = np.sum(
            [tree.compute_feature_importances(normalize=False) for tree in trees], axis=0
        )
        return total / (total.sum() or 1)

    def apply(self, X: Any) -> Array:
        """The leaf that each row ends in: (rows, rounds), and for classes (rows, rounds, K)."""
        table = self._table(X)
        leaves = [member.tree_.apply(table) for member in self.estimators_.flat]
        shape = self.estimators_.shape if hasattr(self, "classes_") else (-1,)
        return returned_like(
            array_module(table).stack(leaves, axis=1).reshape(len(table), *shape), X
        )

    def _rounds(self) -> list[list[Tree]]:
        return [[member.tree_ for member in members] for members in self.estimators_]

    def _boost(
        self, template: Any, X: Array, y: Array, w: Array, F: Array, loss: Loss, n_done: int
    ) -> Iterator[Round]:
        rng, (n, K) = check_random_state(self.random_state), y.shape
        grower = template._grower(X, n_trees=K * self.n_estimators)

        def weights() -> Array:
            if self.subsample == 1:
                return w
            drawn = to_active(subsample(n, max(1, int(self.subsample * n)), rng))
            return drawn if w is None else drawn * w if (drawn * w).any() else w

        def new_seed() -> int | None:
            seed = int(rng.randint(MAX_SEED))
            return seed if grower.rules.max_features else None

        for _ in range(n_done):  # a warm start draws what one long fit would have drawn
            weights(), rng.randint(MAX_SEED, size=K)
        is_shallow = grower.ranks is not None and ShallowTrees.suit(grower)
        trees = GradientTrees(ShallowTrees(grower) if is_shallow else grower, new_seed)
        rounds = boost(X, y, loss, self.learning_rate, F, trees, weights)
        return islice(rounds, self.n_estimators - n_done)

    def _until_no_better(
        self, rounds: Iterator[Round], loss: Loss, X: Array, y: Array, w: Array
    ) -> Iterator[Round]:
        """Early stopping: end at a round that beats none of the last few on the held-out rows."""
        F, recent = self._scores(X), [np.inf] * self.n_iter_no_change
        for state in rounds:
            yield state
            F = F + self.learning_rate * outputs(state.trees, X)
            held_out_loss = self._reported(loss, y, F, w)
            if held_out_loss + self.tol >= max(recent):
                return
            recent = [*recent[1:], held_out_loss]

    def _reported(self, loss: Loss, y: Array, F: Array, w: Array) -> float:
        """The mean loss. By custom, squared error and the two-class deviance are doubled."""
        is_doubled = self.loss in ("squared_error", "log_loss") and F.shape[1] == 1
        return loss.mean(y, F, w) * (2 if is_doubled else 1)

    def _keep_scores(self, train: np.ndarray, before: np.ndarray, after: np.ndarray) -> None:
        self.train_score_ = train.copy()
        for name in ("oob_scores_", "oob_score_", "oob_improvement_"):
            vars(self).pop(name, None)
        if self.subsample < 1:
            self.oob_scores_, self.oob_score_ = after.copy(), float(after[-1])
            self.oob_improvement_ = -np.diff(after, prepend=before[0])


class GradientBoostingClassifier(GradientBoosting, AdditiveClassifier):
    """Scores that are a sum of small trees, each fitted to the gradient of the loss so far.

    >>> X, y = [[1], [2], [3], [7], [8], [9]], ["ant"] * 3 + ["bee"] * 3
    >>> GradientBoostingClassifier(n_estimators=10).fit(X, y).predict_proba([[0]]).round(2)
    array([[0.82, 0.18]])

    Options:
        loss: "log_loss", as in logistic regression, or for two classes AdaBoost's "exponential".

    Learns:
        baseline_: The constant F₀.
        estimators_: The trees, as an array (rounds, trees in a round).
        train_score_: The training loss after each round.
        feature_importances_: Each feature's share of the impurity that all the splits remove.
        oob_improvement_: If subsample < 1, how much each round helped the rows that it left out.
    """

    _rules = GradientBoosting._rules | {"loss": one_of("log_loss", "exponential")}

    def __init__(
        self,
        *,
        loss: str = "log_loss",
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        subsample: float = 1.0,
        criterion: str = "deprecated",
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_depth: int | None = 3,
        min_impurity_decrease: float = 0.0,
        init: str | None = None,
        random_state: Any = None,
        max_features: float | str | None = None,
        verbose: int = 0,
        max_leaf_nodes: int | None = None,
        warm_start: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        ccp_alpha: float = 0.0,
    ) -> None:
        store_options(self, locals())


class GradientBoostingRegressor(GradientBoosting, AdditiveRegressor):
    """A sum of small trees, each fitted to what those before it left unexplained.

    Options:
        loss: "squared_error"; "absolute_error" or "huber", which mind outliers less; or "quantile".
        alpha: The quantile to predict. For "huber", the share of the errors that are squared.

    Learns:
        baseline_: The constant F₀.
        estimators_: The trees, as an array (rounds, trees in a round).
        train_score_: The training loss after each round.
        feature_importances_: Each feature's share of the impurity that all the splits remove.
        oob_improvement_: If subsample < 1, how much each round helped the rows that it left out.
    """

    _rules = GradientBoosting._rules | {
        "loss": one_of("squared_error", "absolute_error", "huber", "quantile"),
        "alpha": between(0, 1, "()"),
    }
    alpha: float

    def __init__(
        self,
        *,
        loss: str = "squared_error",
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        subsample: float = 1.0,
        criterion: str = "deprecated",
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_depth: int | None = 3,
        min_impurity_decrease: float = 0.0,
        init: str | None = None,
        random_state: Any = None,
        max_features: float | str | None = None,
        alpha: float = 0.9,
        verbose: int = 0,
        max_leaf_nodes: int | None = None,
        warm_start: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        ccp_alpha: float = 0.0,
    ) -> None:
        store_options(self, locals())

    def _loss(self) -> Loss:
        robust = {"absolute_error": Quantile(0.5, 2), "quantile": Quantile(self.alpha)}
        return (robust | {"huber": Huber(self.alpha)}).get(self.loss, SquaredError())
