"""What bagging and the forests share: the samples, the members, and their average."""

import copy
import warnings
from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np

from scratchml.backend import Array, array_module, move, returned_like, to_active, to_host
from scratchml.base import BaseEstimator, ClassifierMixin, RegressorMixin, all_or_nothing
from scratchml.ensemble.bagging import Sampler, average, grow_forest, out_of_bag
from scratchml.ensemble.members import (
    MAX_SEED,
    continued_features,
    continued_labels,
    flat_if_single,
    is_continued,
    kept_members,
)
from scratchml.metrics import accuracy_score, r2_score
from scratchml.numerics.blocks import row_blocks
from scratchml.parallel import Workers
from scratchml.tree.base import check_weights, fraction
from scratchml.validation import (
    as_sample_weight,
    as_targets,
    check_magnitude,
    check_random_state,
    require_memory,
)
from scratchml.validation.parameters import (
    BOOLEAN,
    CALLABLE,
    INTEGER,
    NONE,
    SEED,
    VERBOSE,
    Rule,
    is_whole,
    whole,
)


class Averaging(BaseEstimator):
    """Members that are fitted independently, each to a sample of the rows.

    Options:
        n_estimators: The number of members. More is never worse, but takes longer.
        bootstrap: Whether rows are drawn with replacement.
        max_samples: How many rows each member draws: a count, a fraction, or None for all.
        oob_score: Whether to score each row by the members that never saw it ("out of bag").
            Or a function score(y, predictions), in place of accuracy or R².
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_estimators": whole(1),
        "bootstrap": BOOLEAN,
        "max_samples": whole(1) | fraction() | NONE,
        "oob_score": BOOLEAN | CALLABLE,
        "warm_start": BOOLEAN,
        "n_jobs": INTEGER | NONE,
        "random_state": SEED,
        "verbose": VERBOSE,
    }
    n_estimators: int
    bootstrap: bool
    max_samples: float | None
    oob_score: Any
    warm_start: bool
    n_jobs: int | None
    random_state: Any
    verbose: int
    classes_: np.ndarray

    @property
    def estimators_samples_(self) -> list[np.ndarray]:
        """The rows that each member drew."""
        return list(self._samples(self._seeds))

    def _fit_members(self, X: Array, y: np.ndarray, w: Any, seeds: list[int]) -> list[Any]:
        raise NotImplementedError

    def _member_output(self, b: int, X: Array) -> Array:
        """Member b's probabilities or predictions: (rows, classes or outputs)."""
        raise NotImplementedError

    def _samples(self, seeds: Any) -> Iterator[np.ndarray]:
        rng = np.random.RandomState(0)
        for seed in seeds:
            rng.seed(seed)  # far quicker than making a new generator
            yield Sampler(*self._rows).resample(rng)

    def _fit(self, X: Array, y: np.ndarray, w: Array) -> None:
        if self.oob_score and not self.bootstrap:
            raise ValueError("oob_score needs bootstrap=True, so that some rows are left out.")
        check_weights(w)
        w = None if w is None else to_host(w)
        earlier = kept_members(self, "estimators_", "n_estimators")
        seeds = check_random_state(self.random_state).randint(MAX_SEED, size=self.n_estimators)
        seeds = seeds[len(earlier) :].tolist()
        self._seeds: list[int] = (self._seeds if earlier else []) + seeds
        self._rows: Any = tuple(self._row_sampler(len(X), w))
        self.estimators_: list[Any] = earlier + (self._fit_members(X, y, w, seeds) if seeds else [])
        for name in ("oob_score_", "oob_prediction_", "oob_decision_function_"):
            vars(self).pop(name, None)

    def _row_sampler(self, n: int, w: Any) -> Sampler:
        """Weights become the chances of being drawn."""
        size, total = self.max_samples, n if w is None else w.sum()
        size = n if size is None else size if is_whole(size) else max(int(size * total), 1)
        available = n if w is None else np.count_nonzero(w)
        if size > available and not self.bootstrap:
            raise ValueError(
                f"Cannot draw {size} different rows from {available}. Lower max_samples, or set "
                "bootstrap=True."
            )
        require_memory(16 * int(size), f"Drawing {size:,} rows", "Lower max_samples.")
        return Sampler(n, int(size), bool(self.bootstrap), None if w is None else w / total)

    def _fit_trees(self, template: Any, X: Array, y: Any, w: Any, seeds: list[int]) -> list[Any]:
        """Members that are our own trees. They share the ranks of X, and grow in groups."""
        template._check_params()
        n_classes = len(getattr(self, "classes_", ()))
        if n_classes:
            template._check_room(n_classes, self.n_estimators)
            template = copy.copy(template)
            template.classes_, template.n_classes_ = np.arange(n_classes), np.intp(n_classes)
        grower = template._grower(X, n_classes, self.n_estimators)
        groups = row_blocks(len(seeds), (16 + n_classes) * len(X), array_module(X))
        workers = Workers(
            self.n_jobs, verbose=self.verbose, label="Groups of trees", prefer="threads"
        )
        tasks = [(seeds[group],) for group in groups]
        grown = workers.run(self._grow_group, (grower, y, w), tasks)

        members = []
        for seed, tree in zip(seeds, (tree for group in grown for tree in group)):
            members.append(copy.copy(template)._keep(tree))
            members[-1].random_state = seed
        return members

    def _grow_group(self, grower: Any, y: np.ndarray, w: Any, seeds: list[int]) -> list[Any]:
        weights = (self._tree_weights(rows, y, w) for rows in self._samples(seeds))
        return grow_forest(grower, to_active(y), weights, seeds)

    def _tree_weights(self, rows: np.ndarray, y: np.ndarray, w: Any) -> np.ndarray:
        return np.bincount(rows, minlength=len(y)).astype(float)

    def _average(self, X: Any) -> Array:
        table = self._features(X, "any")
        outputs = (self._member_output(b, table) for b in range(len(self.estimators_)))
        return returned_like(average(outputs), X)

    def _out_of_bag(self, X: Array, width: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows' predictions, and which rows have one."""

        def predict(b: int, rows: np.ndarray) -> np.ndarray:
            return to_host(self._member_output(b, X.take(move(rows, array_module(X)), axis=0)))

        predictions = out_of_bag(predict, self._samples(self._seeds), (len(X), width))
        known = ~np.isnan(predictions[:, 0])
        if not known.any():
            raise ValueError("Every member saw every row, so oob_score has none. Use more rows.")
        if not known.all():
            warnings.warn(
                f"Every member saw {np.sum(~known)} of the rows, so oob_score_ leaves those out. "
                "Raise n_estimators.",
                stacklevel=4,
            )
        return predictions, known


class AveragingClassifier(ClassifierMixin, Averaging):
    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = continued_features(self, X)
        codes = continued_labels(self, y, len(table))
        self.n_classes_, self.n_outputs_ = len(self.classes_), 1
        self._fit(table, codes, self._row_weights(sample_weight, codes))
        if self.oob_score:
            self.oob_decision_function_, known = self._out_of_bag(table, self.n_classes_)
            score = self.oob_score if callable(self.oob_score) else accuracy_score
            self.oob_score_ = score(codes[known], self.oob_decision_function_[known].argmax(axis=1))
        return self

    def predict(self, X: Any) -> Array:
        winners = to_host(self.predict_proba(X).argmax(axis=1))
        return returned_like(self.classes_[winners], X)

    def predict_proba(self, X: Any) -> Array:
        """The mean of the members' probabilities: (rows, classes)."""
        return self._average(X)

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of `predict_proba`."""
        shares = self.predict_proba(X)
        with np.errstate(divide="ignore"):
            return array_module(shares).log(shares)

    def _row_weights(self, sample_weight: Any, codes: np.ndarray) -> Array:
        return as_sample_weight(sample_weight, len(codes))


class AveragingRegressor(RegressorMixin, Averaging):
    _multi_output = True

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = continued_features(self, X)
        targets = to_host(as_targets(y, len(table), multi_output=True)).reshape(len(table), -1)
        check_magnitude(targets, y, "y")
        if is_continued(self) and targets.shape[1] != self.n_outputs_:
            raise ValueError("warm_start needs as many targets as before. Turn it off.")
        self.n_outputs_: int = targets.shape[1]
        self._fit(table, targets, as_sample_weight(sample_weight, len(table)))
        if self.oob_score:
            predictions, known = self._out_of_bag(table, self.n_outputs_)
            self.oob_prediction_ = flat_if_single(predictions)
            score = self.oob_score if callable(self.oob_score) else r2_score
            self.oob_score_ = score(flat_if_single(targets)[known], self.oob_prediction_[known])
        return self

    def predict(self, X: Any) -> Array:
        return flat_if_single(self._average(X))


def tree_output(member: Any, X: Array) -> Array:
    """A tree's probabilities or predictions, for a table that is already checked."""
    values = member.tree_.value.reshape(member.tree_.node_count, -1)
    return move(values, array_module(X)).take(member.tree_.apply(X), axis=0)
