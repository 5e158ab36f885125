"""What both kinds of gradient boosting share: the model F(x) = F₀ + η·Σₘ treeₘ(x)."""

from collections import deque
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from scratchml.backend import Array, array_module, move, returned_like, to_active, to_host
from scratchml.base import BaseEstimator, ClassifierMixin, RegressorMixin
from scratchml.ensemble.losses import Exponential, LogLoss, Loss
from scratchml.ensemble.members import continued_labels, flat_if_single
from scratchml.model_selection import train_test_split
from scratchml.tree.structure import Tree
from scratchml.validation import as_targets, check_magnitude, require_memory
from scratchml.validation.parameters import (
    BOOLEAN,
    NON_NEGATIVE,
    POSITIVE,
    SEED,
    VERBOSE,
    Rule,
)


class Additive(BaseEstimator):
    """A sum of trees.

    Options:
        learning_rate: η, which shrinks each tree. A lower one needs more rounds, and overfits less.
        validation_fraction: The share of the rows that early stopping holds out.
        tol: For early stopping, a smaller fall in the loss does not count.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "learning_rate": POSITIVE,
        "tol": NON_NEGATIVE,
        "warm_start": BOOLEAN,
        "random_state": SEED,
        "verbose": VERBOSE,
    }
    loss: str
    learning_rate: float
    validation_fraction: Any
    n_iter_no_change: Any
    tol: float
    warm_start: bool
    random_state: Any
    verbose: int
    baseline_: np.ndarray  # F₀
    _rates: list[float]  # the η of each round, which a warm start may change

    def _rounds(self) -> list[list[Tree]]:
        raise NotImplementedError

    def _targets(self, y: Any, n_rows: int) -> tuple[Array, Any]:
        """y as the loss takes it, (rows, K), and the class codes if there are any."""
        raise NotImplementedError

    def _loss(self) -> Loss:
        raise NotImplementedError

    def _table(self, X: Any) -> Array:
        return self._features(X, "any")

    def _stages(self, table: Array) -> Iterator[Array]:
        """The scores F (rows, K) before the first round, and after each."""
        xp = array_module(table)
        yield (F := xp.zeros((len(table), 1)) + move(self.baseline_, xp))
        for trees, rate in zip(self._rounds(), self._rates):
            yield (F := F + rate * outputs(trees, table))

    def _scores(self, table: Array) -> Array:
        return deque(self._stages(table), 1)[0]

    def _staged(self, X: Any) -> Iterator[Array]:
        stages = self._stages(self._table(X))
        next(stages)
        return stages

    def _held_out(self, data: tuple[Any, ...], codes: Any, seed: Any) -> list[tuple[Any, ...]]:
        """The arrays for training, and those for early stopping."""
        rows, share = np.arange(len(data[0])), self.validation_fraction
        parts = train_test_split(rows, test_size=share, stratify=codes, random_state=seed)
        return [tuple(a if a is None else a[to_active(part)] for a in data) for part in parts]


def outputs(trees: list[Tree], X: Array) -> Array:
    xp = array_module(X)
    return xp.stack([move(tree.value[:, 0, 0], xp).take(tree.apply(X)) for tree in trees], axis=1)


def check_bounded(F: Array) -> None:
    if not float(abs(F).max()) < 1e150:
        raise ValueError("The scores have grown without bound. Lower learning_rate.")


class AdditiveClassifier(ClassifierMixin, Additive):
    classes_: np.ndarray

    def predict(self, X: Any) -> Array:
        return self._winners(self._scores(self._table(X)), X)

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class: (rows, classes)."""
        return self._probabilities(self._scores(self._table(X)), X)

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of `predict_proba`."""
        p = self.predict_proba(X)
        with np.errstate(divide="ignore"):
            return array_module(p).log(p)

    def decision_function(self, X: Any) -> Array:
        """The scores F. Of two classes, the log-odds of the second."""
        return returned_like(flat_if_single(self._scores(self._table(X))), X)

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """`predict` after each round."""
        return (self._winners(F, X) for F in self._staged(X))

    def staged_predict_proba(self, X: Any) -> Iterator[Array]:
        """`predict_proba` after each round."""
        return (self._probabilities(F, X) for F in self._staged(X))

    def staged_decision_function(self, X: Any) -> Iterator[Array]:
        """`decision_function` after each round."""
        return (returned_like(flat_if_single(F), X) for F in self._staged(X))

    def _winners(self, F: Array, X: Any) -> Array:
        codes = (F[:, 0] > 0).astype(np.intp) if F.shape[1] == 1 else F.argmax(axis=1)
        return returned_like(self.classes_[to_host(codes)], X)

    def _probabilities(self, F: Array, X: Any) -> Array:
        p = self._loss().probabilities(F)
        return returned_like(array_module(p).hstack([1 - p, p]) if p.shape[1] == 1 else p, X)

    def _targets(self, y: Any, n_rows: int) -> tuple[Array, Any]:
        codes = continued_labels(self, y, n_rows, min_classes=2)
        self.n_classes_ = K = len(self.classes_)
        if self.loss == "exponential" and K > 2:
            raise ValueError(f"loss='exponential' is for two classes, not {K}. Use 'log_loss'.")
        what, remedy = f"Boosting {K:,} classes", "If y is a quantity, use a regressor."
        require_memory(64 * n_rows * K, what, remedy)
        return to_active((codes[:, None] == np.arange(int(K == 2), K)).astype(float)), codes

    def _loss(self) -> LogLoss:
        return Exponential() if self.loss == "exponential" else LogLoss()


class AdditiveRegressor(RegressorMixin, Additive):
    def predict(self, X: Any) -> Array:
        return returned_like(self._scores(self._table(X))[:, 0], X)

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """`predict` after each round."""
        return (returned_like(F[:, 0], X) for F in self._staged(X))

    def _targets(self, y: Any, n_rows: int) -> tuple[Array, Any]:
        targets = as_targets(y, n_rows)
        check_magnitude(targets, y, "y")
        return targets[:, None], None
