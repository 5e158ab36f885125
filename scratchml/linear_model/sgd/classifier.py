"""Linear classification by SGD (steps.py), with labels y = ±1. The loss picks the model.

More than two classes make one problem each, that class against all others: *one-vs-rest*.
"""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, returned_like
from scratchml.base import all_or_nothing
from scratchml.exceptions import ConvergenceWarning, DivergenceError, InvalidParameterError
from scratchml.linear_model.base import LinearClassifier
from scratchml.linear_model.descent import largest_column
from scratchml.linear_model.sgd.base import MAX_SEED, SGDModel
from scratchml.linear_model.sgd.diagnosis import is_near_chance, is_unscaled, some_rows
from scratchml.linear_model.sgd.epochs import Problem
from scratchml.linear_model.sgd.losses import PLAIN, WITH_EPSILON
from scratchml.model_selection import StratifiedShuffleSplit
from scratchml.numerics.activations import log_softmax, softplus
from scratchml.validation import (
    as_labels,
    check_random_state,
    encode_labels,
    require_memory,
    weight_of_classes,
)
from scratchml.validation.parameters import CLASS_WEIGHT, INTEGER, NONE, one_of


class SGDClassifier(LinearClassifier, SGDModel):
    """A linear SVM, logistic regression or perceptron, one row at a time. Scale X first.

    >>> model = SGDClassifier(random_state=0)
    >>> model = model.partial_fit([[-1], [-2]], ["no", "no"], classes=["no", "yes"])
    >>> model.partial_fit([[1], [2]], ["yes", "yes"]).predict([[-3], [3]]).tolist()
    ['no', 'yes']

    Options:
        loss: "hinge" is a linear SVM, and "log_loss" logistic regression. "modified_huber" also
            gives probabilities. Or "perceptron", "squared_hinge", or a loss of SGDRegressor.
        n_jobs: Accepted and not used.

    Learns:
        coef_, intercept_: w and b for each class. Two classes share one.
        n_iter_: The number of epochs.
        t_: The number of the next step.
    """

    _rules = SGDModel._rules | {
        "loss": one_of(*PLAIN, *WITH_EPSILON),
        "n_jobs": INTEGER | NONE,
        "class_weight": CLASS_WEIGHT,
    }
    _passive_aggressive_loss = "hinge"

    def __init__(
        self,
        loss: str = "hinge",
        *,
        penalty: str | None = "l2",
        alpha: float = 0.0001,
        l1_ratio: float | None = 0.15,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        shuffle: bool = True,
        verbose: int = 0,
        epsilon: float = 0.1,
        n_jobs: int | None = None,
        random_state: Any = None,
        learning_rate: str = "optimal",
        eta0: float = 0.01,
        power_t: float = 0.5,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        class_weight: Any = None,
        warm_start: bool = False,
        average: bool | int = False,
    ) -> None:
        self._store(locals())

    @all_or_nothing
    def fit(
        self,
        X: Any,
        y: Any,
        coef_init: Any = None,
        intercept_init: Any = None,
        sample_weight: Any = None,
    ) -> Self:
        X = self._table(X, first=True)
        self.classes_, codes = encode_labels(y, len(X), min_classes=2)
        self._restart(self._n_models(), coef_init, intercept_init)
        self._learn(X, codes, sample_weight, self.max_iter)
        self._warn_if_unfinished()
        return self

    @all_or_nothing
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """One more epoch, on these rows. The first call must list all the `classes` to come."""
        self._refuse_early_stopping()
        if self.class_weight == "balanced":
            raise InvalidParameterError(
                "class_weight='balanced' needs all rows at once, and partial_fit sees only some. "
                "Pass a dict of label: weight."
            )
        first = not hasattr(self, "t_")
        X = self._table(X, first)
        self._declare_classes(classes, first)
        if first:
            self._restart(self._n_models())
        self._learn(X, self._codes(y, len(X)), sample_weight, n_epochs=1)
        return self

    @property
    def predict_log_proba(self) -> Callable[[Any], Array]:
        if self.loss not in ("log_loss", "modified_huber"):
            raise AttributeError(
                f"loss={self.loss!r} gives no probabilities. Use decision_function, or fit an "
                "SGDClassifier with loss='log_loss' or 'modified_huber'."
            )
        return lambda X: returned_like(log_probabilities(self._scores(X), self.loss), X)

    @property
    def predict_proba(self) -> Callable[[Any], Array]:
        """`predict_proba(X)`, for the two losses whose scores stand for probabilities."""
        log_proba = self.predict_log_proba
        return lambda X: array_module(X).exp(log_proba(X))

    def _n_models(self) -> int:
        return 1 if len(self.classes_) == 2 else len(self.classes_)

    def _declare_classes(self, classes: Any, first: bool) -> None:
        if classes is None:
            if first:
                raise ValueError(
                    "The first call of partial_fit needs classes=, a list of all the labels that "
                    "this batch and the later ones may hold: np.unique(y), for example."
                )
            return
        labels = as_labels(classes, "classes")
        declared, _ = encode_labels(labels, len(labels), min_classes=2)
        if not first and declared.tolist() != self.classes_.tolist():
            raise ValueError(
                f"classes={declared.tolist()} differs from the earlier {self.classes_.tolist()}. "
                "To change the classes, start again with fit or a new model."
            )
        self.classes_ = declared

    def _codes(self, y: Any, n_rows: int) -> np.ndarray:
        present, codes = encode_labels(y, n_rows)
        code_of = {label: code for code, label in enumerate(self.classes_.tolist())}
        if unknown := [label for label in present.tolist() if label not in code_of]:
            raise ValueError(
                f"y holds the labels {unknown}, which are not among the classes {list(code_of)}. "
                "List all labels in the first call of partial_fit."
            )
        return np.array([code_of[label] for label in present.tolist()])[codes]

    def _learn(self, X: np.ndarray, codes: np.ndarray, sample_weight: Any, n_epochs: int) -> None:
        weights = self._row_weights(sample_weight, len(X))
        held_out = self._held_out(StratifiedShuffleSplit, codes, weights)
        k, earlier = self._n_models(), (self.coef_, self.intercept_)
        what = f"Training on {len(X):,} rows for {k:,} classes"
        require_memory(48 * len(X) * k, what, "If y is a quantity, use SGDRegressor.")

        class_weights = weight_of_classes(self.class_weight, self.classes_, codes)[codes]
        is_own = codes[:, None] == (np.arange(k) if k > 1 else 1)  # (rows, problems)
        costs = weights[:, None] * np.where(is_own | (k == 1), class_weights[:, None], 1)
        seeds = shuffle_seeds(check_random_state(self.random_state), k)
        is_continued = self.t_ > 1
        self._train(Problem(X, 2.0 * is_own - 1, costs), seeds, held_out, n_epochs)

        # After a small batch the weights suit that batch. The earlier ones show how new rows fare.
        judged = [(self.coef_, self.intercept_)] + [earlier] * is_continued
        self._check_scaling(some_rows(Problem(X, codes, weights * class_weights)), judged)

    def _check_scaling(self, rows: Problem, judged: list[tuple[Array, Array]]) -> None:
        X, codes, weights = rows
        for coef, intercept in judged if is_unscaled(X) else []:
            z = X @ coef.T + intercept
            predicted = z[:, 0] > 0 if len(coef) == 1 else z.argmax(axis=1)
            if is_near_chance(predicted, codes, weights, len(self.classes_)):
                column = largest_column(X, getattr(self, "feature_names_in_", None))[0]
                message = (
                    f"{type(self).__name__} gets many training rows wrong, and its features are "
                    f"not scaled (see {column}). Scale them with StandardScaler."
                )
                warnings.warn(message, ConvergenceWarning, stacklevel=5)
                return

    def _held_out_score(self, z: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Any:
        return (weights * ((z > 0) == (y > 0))).sum(axis=0) / weights.sum(axis=0).clip(1e-300)

    def _on_runaway(self, error: DivergenceError) -> None:
        """Only the sign of a score counts, so weights that are far too large may still classify."""
        warnings.warn(str(error), ConvergenceWarning, stacklevel=6)


def shuffle_seeds(random: "np.random.RandomState", k: int) -> np.ndarray:
    """The seed that scikit-learn would shuffle each of k problems with: the second of two draws."""
    own, seeds = random, []
    for seed in random.randint(MAX_SEED, size=k) if k > 1 else [None]:
        if seed is not None:
            own = np.random.RandomState(0) if own is random else own  # making one is slow
            own.seed(seed)
        own.randint(1, MAX_SEED)
        seeds.append(own.randint(MAX_SEED))
    return np.array(seeds)


@np.errstate(divide="ignore")
def log_probabilities(z: Array, loss: str) -> Array:
    """Each class's chance against the rest, as a share of the sum of those chances."""
    xp = array_module(z)
    z = xp.hstack([-z, z]) if z.shape[1] == 1 else z
    if loss == "log_loss":
        return log_softmax(-softplus(-z))  # the chance is sigmoid(z)
    chances = (z.clip(-1, 1) + 1) / 2
    chances += ~chances.any(axis=1, keepdims=True)  # if no class has any, all are equally likely
    return log_softmax(xp.log(chances))
