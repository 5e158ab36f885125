"""Linear and softmax regression, fitted by plain gradient descent (descent.py).

    GDRegressor:         minimise  mean (y − z)²             + α‖w‖²/2
    SoftmaxRegression:   minimise  mean −log softmax(z)[y]   + α‖W‖²/2

They start from zero and take the data as it is given, so that `loss_curve_` shows what the learning
rate and the features' scale do. LinearRegression and LogisticRegression need no such tuning.

A step that is too long lands further from the minimum than it began. With squared error the slope
is steeper there, the next step is longer still, and the loss grows without end: we raise an error.
The slope of cross-entropy is never above 1, so its loss only bounces, and often comes down again.
"""

import functools
import math
import warnings
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_active, to_host
from scratchml.base import all_or_nothing
from scratchml.exceptions import ConvergenceWarning
from scratchml.linear_model.base import LinearClassifier, LinearModel, LinearRegressor
from scratchml.linear_model.descent import Objective, Position, descend, divergence, remedy
from scratchml.numerics.activations import log_softmax, softmax
from scratchml.numerics.losses import Loss, cross_entropy, squared_error
from scratchml.progress import progress_bar
from scratchml.validation import (
    as_numbers,
    as_targets,
    check_random_state,
    check_same_rows,
    encode_labels,
    require_memory,
)
from scratchml.validation.arrays import as_array
from scratchml.validation.parameters import NON_NEGATIVE, NONE, POSITIVE, SEED, VERBOSE, whole


class GradientDescentModel(LinearModel):
    """Runs `max_iter` epochs, or until no entry of the gradient is larger than `tol`.

    `batch_size=None` takes all rows in each step. `loss_curve_[i]` is the objective on all rows
    after i epochs, so it begins with that of zero weights.
    """

    _rules = {
        "learning_rate": POSITIVE,
        "max_iter": whole(1),
        "tol": NON_NEGATIVE | NONE,
        "batch_size": whole(1) | NONE,
        "alpha": NON_NEGATIVE,
        "random_state": SEED,
        "verbose": VERBOSE,
    }

    def __init__(
        self,
        learning_rate: float = 0.1,
        max_iter: int = 1000,
        tol: float | None = 1e-4,
        batch_size: int | None = None,
        alpha: float = 0,
        random_state: Any = None,
        *,
        verbose: int = 0,
    ) -> None:
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.tol = tol
        self.batch_size = batch_size
        self.alpha = alpha
        self.random_state = random_state
        self.verbose = verbose

    def _descend(self, loss: Loss, X: Array, Y: Array, can_diverge: bool) -> None:
        batch_size, random = self.batch_size or len(X), check_random_state(self.random_state)
        path = descend(Objective(loss, self.alpha), X, Y, self.learning_rate, batch_size, random)
        bar = progress_bar(self.max_iter, type(self).__name__, self.verbose)
        with bar, np.errstate(over="ignore", invalid="ignore"):
            losses = [next(path).loss]
            for epoch, position in zip(range(1, self.max_iter + 1), path):
                losses.append(position.loss)
                if not math.isfinite(position.loss) or (can_diverge and has_exploded(losses)):
                    raise divergence(losses, self._step(epoch, len(X)), X, "learning_rate")
                bar.update()
                if self.tol is not None and position.steepest <= self.tol:
                    break

        if can_diverge and is_climbing(losses, noisy=batch_size < len(X)):
            raise divergence(losses, self._step(epoch, len(X)), X, "learning_rate")
        if self.tol and position.steepest > self.tol:
            self._warn_unfinished(losses, position, X)
        self.coef_, self.intercept_ = to_host(position.W), to_host(position.b[:, 0])
        self.loss_curve_, self.loss_, self.n_iter_ = losses[:-1], losses[-1], epoch

    def _step(self, epoch: int, n_rows: int) -> str:
        steps = epoch * math.ceil(n_rows / (self.batch_size or n_rows))
        return f"step {steps}" if steps == epoch else f"step {steps} (epoch {epoch})"

    def _warn_unfinished(self, losses: list[float], position: Position, X: Array) -> None:
        advice = "Raise max_iter or learning_rate, or scale the features with StandardScaler."
        if (np.diff(losses[-10:]) > 0).any():
            advice = f"The loss bounces instead of falling. {remedy(X, 'learning_rate')}"
        warnings.warn(
            f"{type(self).__name__} did not converge in max_iter={self.max_iter} epochs: the "
            f"gradient is still {position.steepest:.2g}, above tol={self.tol}. {advice}",
            ConvergenceWarning,
            stacklevel=5,
        )


def has_exploded(losses: list[float]) -> bool:
    return losses[-1] > 1e12 * losses[0]


def is_climbing(losses: list[float], noisy: bool) -> bool:
    """Whether a run that ended before it exploded was on its way there.

    On all rows, a squared error that has risen once rises for ever. Mini-batches make it jitter.
    """
    return losses[-1] > (100 * losses[0] if noisy else min(losses) + 1e-9 * losses[0])


class GDRegressor(LinearRegressor, GradientDescentModel):
    """Least squares by gradient descent. With several targets, the mean runs over them too.

    >>> model = GDRegressor().fit([[0], [1], [2]], [1, 3, 5])
    >>> model.predict([[3]]).round(2)
    array([7.])
    >>> [round(loss, 2) for loss in model.loss_curve_[:3]]
    [11.67, 3.21, 0.9]
    """

    _multi_output = True

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        X = self._fit_features(X)
        y = as_targets(y, len(X), multi_output=True)
        self._descend(squared_error, X, y.reshape(len(X), -1).T.copy(), can_diverge=True)
        if y.ndim == 1:
            self.coef_, self.intercept_ = self.coef_[0], self.intercept_[0]
        return self


class SoftmaxRegression(LinearClassifier, GradientDescentModel):
    """One score per class, by gradient descent on cross-entropy. y is labels or one-hot rows.

    >>> model = SoftmaxRegression(tol=0.01).fit([[-2], [-1], [1], [2]], ["no", "no", "yes", "yes"])
    >>> model.predict([[-3], [3]]).tolist()
    ['no', 'yes']
    >>> model.predict_proba([[0]]).round(2)
    array([[0.5, 0.5]])
    """

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        X = self._fit_features(X)
        self.classes_, Y = class_shares(y, len(X))
        # Each step multiplies W by 1 − rate·α. Only a factor below −1 makes it grow without end.
        can_diverge = self.learning_rate * self.alpha > 2
        self._descend(functools.partial(cross_entropy, axis=0), X, Y, can_diverge)
        return self

    def predict_proba(self, X: Any) -> Array:
        return returned_like(softmax(self._scores(X)), X)

    def predict_log_proba(self, X: Any) -> Array:
        return returned_like(log_softmax(self._scores(X)), X)

    def decision_function(self, X: Any) -> Array:
        """Each class's score. For two classes, by how much the second is ahead."""
        scores = super().decision_function(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows whose class is predicted correctly."""
        if is_one_hot(y):
            y = self.classes_[to_host(one_hot_rows(y)).argmax(axis=1)]
        return super().score(X, y, sample_weight)


def class_shares(y: Any, n_rows: int) -> tuple[np.ndarray, Array]:
    """The classes, and the one-hot targets with a row for each class: (classes, rows)."""
    if is_one_hot(y):
        rows = one_hot_rows(y)
        check_same_rows(n_rows, rows, "y")
        return np.arange(rows.shape[1]), to_active(rows).T.copy()
    classes, codes = encode_labels(y, n_rows, min_classes=2)
    what = f"Scoring {n_rows:,} rows for {len(classes):,} classes"
    require_memory(40 * n_rows * len(classes), what, "If y is a quantity, use GDRegressor.")
    return classes, (to_active(np.arange(len(classes)))[:, None] == to_active(codes)).astype(float)


def is_one_hot(y: Any) -> bool:
    shape = as_array(y, "y").shape
    return len(shape) == 2 and shape[1] > 1


def one_hot_rows(y: Any) -> Array:
    rows = as_numbers(y, "y")
    wrong = (rows.min(axis=1) < 0) | (abs(rows.sum(axis=1) - 1) > 1e-6)
    if wrong.any():
        raise ValueError(
            f"y is 2-D, but its row {int(wrong.argmax())} is not one-hot. Pass one label per row, "
            "or rows that hold no negative number and add up to 1."
        )
    return rows
