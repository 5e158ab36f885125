"""Linear and softmax regression, fitted by plain gradient descent (descent.py).

    GDRegressor:         minimize  mean (y − z)²             + α‖w‖²/2
    SoftmaxRegression:   minimize  mean −log softmax(z)[y]   + α‖W‖²/2

They start from zero and take the data as it is given, so that `loss_curve_` shows what the learning
rate and the features' scale do. LinearRegression and LogisticRegression need no such tuning.

A step that is too long lands further from the minimum than it began. With squared error the
gradient is larger there, the next step is longer still, and the loss grows without end: we raise an
error. The gradient of cross-entropy is bounded, so its loss only bounces, and often recovers.
"""

import functools
import math
import warnings
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, get_backend, returned_like, to_active, to_host
from scratchml.base import all_or_nothing
from scratchml.exceptions import ConvergenceWarning
from scratchml.linear_model.base import LinearClassifier, LinearModel, LinearRegressor
from scratchml.linear_model.descent import Objective, descend, divergence, remedy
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
    """A linear model that learns by gradient descent.

    Options:
        learning_rate: The length of a step, per unit of gradient. Lower it if the loss bounces or
            grows, and raise it if the loss falls slowly.
        max_iter: The most epochs, which are passes over the rows.
        tol: Stop once no entry of the gradient is larger. None runs all epochs.
        batch_size: Rows for each step. None is all of them. Fewer give more, but noisier, steps.
        alpha: α, the strength of L2 regularization. Raise it for smaller weights.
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

    def _table(self, X: Any) -> Array:
        """X in float64. On a GPU float32 stays as it is, as most cards are far quicker at it."""
        return self._fit_features(X, "float64" if get_backend() == "numpy" else "float")

    @np.errstate(over="ignore", invalid="ignore")
    def _descend(self, loss: Loss, X: Array, Y: Array, can_diverge: bool) -> None:
        batch_size, random = self.batch_size or len(X), check_random_state(self.random_state)
        objective, Y = Objective(loss, float(self.alpha)), Y.astype(X.dtype, order="C")
        path = descend(objective, X, Y, self.learning_rate, batch_size, random)
        losses = [next(path).loss]
        with progress_bar(self.max_iter, type(self).__name__, self.verbose) as bar:
            for _, position in zip(range(self.max_iter), path):
                losses.append(position.loss)
                bar.update()
                has_converged = self.tol is not None and position.steepest <= self.tol
                has_exploded = can_diverge and position.loss > 1e12 * losses[0]
                if has_converged or has_exploded or not math.isfinite(position.loss):
                    break
        self._check_run(losses, position.steepest, X, can_diverge)
        self.coef_ = to_host(position.W).astype(np.float64)
        self.intercept_ = to_host(position.b[:, 0]).astype(np.float64)
        self.loss_curve_, self.loss_, self.n_iter_ = losses[:-1], losses[-1], len(losses) - 1

    def _check_run(self, losses: list[float], steepest: float, X: Array, can_diverge: bool) -> None:
        epochs, n_batches = len(losses) - 1, math.ceil(len(X) / (self.batch_size or len(X)))
        cure = functools.partial(remedy, X, "learning_rate", vars(self).get("feature_names_in_"))

        # On all rows, a squared error that has risen once rises for ever. Mini-batches jitter.
        rounding = (1e-9 if X.dtype == np.float64 else 1e-5) * losses[0]
        ceiling = 100 * losses[0] if n_batches > 1 else min(losses) + rounding
        if not math.isfinite(losses[-1]) or (can_diverge and losses[-1] > ceiling):
            raise divergence(losses, f"step {epochs * n_batches} (epoch {epochs})", cure())
        if self.tol and steepest > self.tol:
            advice = "Raise max_iter or learning_rate, or scale the features with StandardScaler."
            if (np.diff(losses[-10:]) > rounding).any():
                advice = f"The loss bounces instead of falling. {cure()}"
            warnings.warn(
                f"{type(self).__name__} did not converge in max_iter={self.max_iter} epochs: the "
                f"gradient is still {steepest:.2g}, above tol={self.tol}. {advice}",
                ConvergenceWarning,
                stacklevel=6,
            )


class GDRegressor(LinearRegressor, GradientDescentModel):
    """Least squares by gradient descent. With several targets, the mean runs over them too.

    >>> model = GDRegressor().fit([[0], [1], [2]], [1, 3, 5])
    >>> model.predict([[3]]).round(2)
    array([7.])
    >>> [round(loss, 2) for loss in model.loss_curve_[:3]]
    [11.67, 3.21, 0.9]

    Learns:
        coef_, intercept_: w and b.
        loss_curve_: The objective on all rows after 0, 1, 2, ... epochs. `loss_` is the final one.
        n_iter_: The number of epochs.
    """

    _multi_output = True

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        X = self._table(X)
        y = as_targets(y, len(X), multi_output=True)
        self._descend(squared_error, X, y.reshape(len(X), -1).T, can_diverge=True)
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

    Learns:
        coef_, intercept_: w and b for each class.
        loss_curve_: The objective on all rows after 0, 1, 2, ... epochs. `loss_` is the final one.
        n_iter_: The number of epochs.
    """

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        X = self._table(X)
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
        return np.arange(rows.shape[1]), to_active(rows).T
    classes, codes = encode_labels(y, n_rows, min_classes=2)
    what = f"Scoring {n_rows:,} rows for {len(classes):,} classes"
    require_memory(40 * n_rows * len(classes), what, "If y is a quantity, use GDRegressor.")
    return classes, to_active(np.arange(len(classes)))[:, None] == to_active(codes)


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
