"""Linear classification by stochastic gradient descent, which learns from one row at a time.

    minimise  mean loss(w·x + b, y) + α · penalty(w),        y = ±1

The loss picks the model: "hinge" is a linear SVM, "log_loss" logistic regression. More than two
classes make one such problem each, that class against the rest. The steps are in steps.py and
their schedule in epochs.py. They run on the host, whatever the back end.
"""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, returned_like
from scratchml.base import all_or_nothing
from scratchml.exceptions import ConvergenceWarning, DivergenceError, InvalidParameterError
from scratchml.linear_model.base import LinearClassifier
from scratchml.linear_model.sgd.base import MAX_SEED, SGDModel
from scratchml.linear_model.sgd.epochs import Problem
from scratchml.linear_model.sgd.losses import PLAIN, WITH_EPSILON
from scratchml.model_selection import StratifiedShuffleSplit
from scratchml.numerics.activations import log_softmax, sigmoid, softmax, softplus
from scratchml.validation import as_labels, check_random_state, encode_labels, weight_of_classes
from scratchml.validation.parameters import CLASS_WEIGHT, INTEGER, NONE, one_of


class SGDClassifier(LinearClassifier, SGDModel):
    """A linear SVM, logistic regression or perceptron, one row at a time. Scale X first.

    >>> model = SGDClassifier(random_state=0)
    >>> model = model.partial_fit([[-1], [-2]], ["no", "no"], classes=["no", "yes"])
    >>> model.partial_fit([[1], [2]], ["yes", "yes"]).predict([[-3], [3]]).tolist()
    ['no', 'yes']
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
        self.loss = loss
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.shuffle = shuffle
        self.verbose = verbose
        self.epsilon = epsilon
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.learning_rate = learning_rate
        self.eta0 = eta0
        self.power_t = power_t
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.average = average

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
    def predict_proba(self) -> Callable[[Any], Array]:
        """`predict_proba(X)`, for the two losses whose scores stand for probabilities."""
        self._require_probabilities()
        proba = logistic_probabilities if self.loss == "log_loss" else huber_probabilities
        return lambda X: returned_like(proba(self._scores(X)), X)

    @property
    def predict_log_proba(self) -> Callable[[Any], Array]:
        self._require_probabilities()
        log = logistic_log_probabilities if self.loss == "log_loss" else huber_log_probabilities
        return lambda X: returned_like(log(self._scores(X)), X)

    def _require_probabilities(self) -> None:
        if self.loss not in ("log_loss", "modified_huber"):
            raise AttributeError(
                f"loss={self.loss!r} gives no probabilities. Use decision_function, or fit with "
                "loss='log_loss' or 'modified_huber'."
            )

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
        self._train(self._problems(X, codes, weights), held_out, n_epochs)

    def _problems(
        self, X: np.ndarray, codes: np.ndarray, weights: np.ndarray
    ) -> Iterator[tuple[Problem, int]]:
        """Each two-class problem, and the seed that scikit-learn would shuffle its rows with."""
        class_weights = weight_of_classes(self.class_weight, self.classes_, codes)
        random = check_random_state(self.random_state)
        if len(self.classes_) == 2:
            yield Problem(X, 2.0 * codes - 1, weights * class_weights[codes]), shuffle_seed(random)
            return
        own = np.random.RandomState(0)
        for k, seed in enumerate(random.randint(MAX_SEED, size=len(self.classes_))):
            own.seed(seed)
            y = np.where(codes == k, 1.0, -1.0)
            yield Problem(X, y, weights * np.where(y > 0, class_weights[k], 1)), shuffle_seed(own)

    def _held_out_score(self, z: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
        return float(weights @ ((z > 0) == (y > 0)) / (weights.sum() or 1))

    def _on_runaway(self, error: DivergenceError) -> None:
        """Only the sign of a score counts, so weights that are far too large may still classify."""
        warnings.warn(str(error), ConvergenceWarning, stacklevel=7)


def shuffle_seed(random: "np.random.RandomState") -> int:
    random.randint(1, MAX_SEED)  # scikit-learn draws this number first, and shuffles by the next
    return random.randint(MAX_SEED)


def logistic_probabilities(scores: Array) -> Array:
    """Each class's sigmoid, as a share of their sum. Through logarithms, as all may round to 0."""
    if scores.shape[1] == 1:
        return array_module(scores).hstack([sigmoid(-scores), sigmoid(scores)])
    return softmax(-softplus(-scores))


def logistic_log_probabilities(scores: Array) -> Array:
    if scores.shape[1] == 1:
        return -softplus(array_module(scores).hstack([scores, -scores]))
    return log_softmax(-softplus(-scores))


def huber_probabilities(scores: Array) -> Array:
    """Scores from −1 to 1 as chances from 0 to 1. If no class has any, all are equally likely."""
    chances = (scores.clip(-1, 1) + 1) / 2
    if scores.shape[1] == 1:
        return array_module(scores).hstack([1 - chances, chances])
    chances += ~chances.any(axis=1, keepdims=True)
    return chances / chances.sum(axis=1, keepdims=True)


def huber_log_probabilities(scores: Array) -> Array:
    with np.errstate(divide="ignore"):
        return array_module(scores).log(huber_probabilities(scores))
