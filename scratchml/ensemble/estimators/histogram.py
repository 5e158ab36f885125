"""The histogram gradient boosting classifier and regressor."""

import math
from itertools import count, islice, repeat
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, to_active, to_host
from scratchml.base import all_or_nothing
from scratchml.ensemble.boosting import boost
from scratchml.ensemble.estimators.additive import (
    Additive,
    AdditiveClassifier,
    AdditiveRegressor,
    check_bounded,
    outputs,
)
from scratchml.ensemble.histogram import NewtonTrees, bin_edges
from scratchml.ensemble.losses import Loss, Quantile, SquaredError
from scratchml.ensemble.members import kept_members
from scratchml.preprocessing import OneHotEncoder
from scratchml.tree.base import check_weights, store_options
from scratchml.tree.cart import TINY, Rules
from scratchml.tree.estimators import with_class_weight
from scratchml.tree.growing import with_progress
from scratchml.tree.structure import Tree
from scratchml.validation import as_features, as_sample_weight, check_random_state, column_names
from scratchml.validation.parameters import (
    BOOLEAN,
    CLASS_WEIGHT,
    NON_NEGATIVE,
    NONE,
    Rule,
    between,
    is_whole,
    one_of,
    whole,
)


class HistGradientBoosting(Additive):
    """Boosting on binned features. X may hold NaN.

    Options:
        max_iter: The most rounds.
        max_leaf_nodes, max_depth: Limits on each tree. Lower them if the model overfits.
        min_samples_leaf: The fewest rows in a leaf. Lower it for a small table.
        l2_regularization: λ, which shrinks the values of small leaves.
        max_features: The share of the features that each node tries, drawn at random.
        max_bins: The most bins for a feature, up to 255. Fewer are quicker and coarser.
        categorical_features: The columns to one-hot encode: their names, their numbers or a mask.
            "from_dtype" takes a DataFrame's columns of dtype "category".
        early_stopping: Whether to stop when held-out rows stop improving. "auto" does so for more
            than 10,000 rows.
        n_iter_no_change: Early stopping waits this many rounds for an improvement.
        scoring: What early stopping watches. Must be "loss".
        monotonic_cst, interaction_cst: Must be None.
    """

    _rules = Additive._rules | {
        "max_iter": whole(1),
        "max_leaf_nodes": whole(2) | NONE,
        "max_depth": whole(1) | NONE,
        "min_samples_leaf": whole(1),
        "l2_regularization": NON_NEGATIVE,
        "max_features": between(0, 1, "(]"),
        "max_bins": Rule("an integer from 2 to 255", lambda n: is_whole(n) and 2 <= n <= 255),
        "categorical_features": one_of("from_dtype", None)
        | Rule("a list", lambda v: np.ndim(v) == 1),
        "monotonic_cst": NONE,
        "interaction_cst": NONE,
        "early_stopping": BOOLEAN | one_of("auto"),
        "scoring": one_of("loss"),
        "validation_fraction": between(0, 1, "()") | whole(1) | NONE,
        "n_iter_no_change": whole(1),
    }
    _allow_nan = True
    max_iter: int
    max_leaf_nodes: int | None
    max_depth: int | None
    min_samples_leaf: int
    l2_regularization: float
    max_features: float
    max_bins: int
    categorical_features: Any
    early_stopping: bool | str
    class_weight: Any
    classes_: np.ndarray
    trees_: list[list[Tree]]
    is_categorical_: Any

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        earlier = kept_members(self, "trees_", "max_iter")
        table, loss = self._table(X) if earlier else self._first_table(X), self._loss()
        targets, codes = self._targets(y, len(table))
        if codes is None:
            w = as_sample_weight(sample_weight, len(table))
        else:
            w = with_class_weight(sample_weight, self.class_weight, self.classes_, codes)
        check_weights(w)
        if not earlier:
            self._seed = int(check_random_state(self.random_state).randint(2**32 - 1, dtype="u8"))
        stops = len(table) > 10_000 if self.early_stopping == "auto" else bool(self.early_stopping)
        parts = [(table, targets, w)]
        if stops and self.validation_fraction is not None:
            parts = self._held_out(parts[0], codes, self._seed)
        table, targets, w = parts[0]
        if not earlier:
            self.baseline_ = loss.best_constant(to_host(targets), None if w is None else to_host(w))
            self.trees_, self._rates = [], []

        # The scores of the training rows, and of the held-out rows, with minus their loss so far
        Fs, curves = [], []
        for part, truth, weights in parts:
            curves.append([-loss.mean(truth, F, weights) for F in self._stages(part) if stops])
            Fs.append(self._scores(part))
        fit_trees = self._tree_fitter(table, w, targets.shape[1])
        rounds = boost(table, targets, loss, self.learning_rate, Fs[0], fit_trees, lambda: w)
        n_new = self.max_iter - len(earlier)
        for state in with_progress(islice(rounds, n_new), "Rounds", n_new, self.verbose):
            check_bounded(state.F)
            earlier.append(state.trees)
            if stops:
                Fs[0] = state.F
                if len(parts) > 1:
                    Fs[1] = Fs[1] + self.learning_rate * outputs(state.trees, parts[1][0])
                for curve, F, (_, truth, weights) in zip(curves, Fs, parts):
                    curve.append(-loss.mean(truth, F, weights))
                then, *since = curves[-1][-self.n_iter_no_change - 1 :]
                if len(since) == self.n_iter_no_change and max(since) <= then + self.tol:
                    break

        self._rates = self._rates + [self.learning_rate] * (len(earlier) - len(self._rates))
        self.trees_, self.n_iter_, self.do_early_stopping_ = earlier, len(earlier), stops
        self.n_trees_per_iteration_ = targets.shape[1]
        self.train_score_, self.validation_score_ = map(np.array, [*curves, []][:2])
        return self

    def _rounds(self) -> list[list[Tree]]:
        return self.trees_

    def _tree_fitter(self, X: Array, w: Array, K: int) -> NewtonTrees:
        (n, d), w = X.shape, None if w is None else to_host(w)
        edges = [bin_edges(to_host(X[:, j]).astype(float), self.max_bins, w) for j in range(d)]
        n_tried = math.ceil(self.max_features * d)
        rules = Rules(
            max_depth=self.max_depth or math.inf,
            max_leaves=self.max_leaf_nodes or n,
            min_rows_to_split=2 * self.min_samples_leaf,
            min_leaf_rows=self.min_samples_leaf,
            min_decrease=TINY,
            max_features=n_tried,
            splitter="bins",
        )
        seeds = count((self._seed << 30) + K * len(self.trees_)) if n_tried < d else repeat(None)
        return NewtonTrees(
            X, edges, rules, self.l2_regularization, seeds.__next__, K * self.max_iter
        )

    # ---- Categories become columns of 0 and 1, after the numeric columns

    def _first_table(self, X: Any) -> Array:
        self.is_categorical_ = categorical_mask(X, self.categorical_features)
        if self.is_categorical_ is None:
            return self._fit_features(X, "any")
        self._remember_columns(X, len(self.is_categorical_))
        self._encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        self._encoder.set_output(transform="default").fit(columns_of(X, self.is_categorical_))
        return self._encoded(X)

    def _table(self, X: Any) -> Array:
        if getattr(self, "is_categorical_", None) is None:
            return self._features(X, "any")
        self._check_columns(X, width_of(X))
        return self._encoded(X)

    def _encoded(self, X: Any) -> Array:
        parts = [self._encoder.transform(columns_of(X, self.is_categorical_))]
        if not self.is_categorical_.all():
            parts.insert(0, as_features(columns_of(X, ~self.is_categorical_), allow_nan=True))
        return to_active(np.hstack([to_host(part) for part in parts]))


def categorical_mask(X: Any, option: Any) -> np.ndarray | None:
    """Which columns hold categories, or None if none does."""
    if option is None or isinstance(option, str):
        dtypes = getattr(X, "dtypes", []) if option and hasattr(X, "columns") else []
        mask = np.array([str(dtype) == "category" for dtype in dtypes], bool)
        return mask if mask.any() else None
    given, names, d = np.asarray(option), column_names(X), width_of(X)
    known = list(range(d)) if given.dtype.kind in "iu" or names is None else names.tolist()
    if len(given) != d if given.dtype == bool else not set(given.tolist()) <= set(known):
        raise ValueError(
            f"categorical_features must be a mask of {d} entries, or columns of X by name or "
            f"number, but it is {given.tolist()}."
        )
    mask = given.copy() if given.dtype == bool else np.array([k in given.tolist() for k in known])
    return mask if mask.any() else None


def width_of(X: Any) -> int:
    shape: Any = X.shape if hasattr(X, "shape") else np.shape(X)
    if len(shape) != 2:
        raise ValueError(
            f"X must be a 2-D table with one row per sample, but its shape is {shape}."
        )
    return shape[1]


def columns_of(X: Any, mask: np.ndarray) -> np.ndarray:
    if hasattr(X, "iloc"):
        return X.iloc[:, mask].to_numpy()
    return (np.array(X, dtype=object) if isinstance(X, list | tuple) else to_host(X))[:, mask]


class HistGradientBoostingClassifier(HistGradientBoosting, AdditiveClassifier):
    """Gradient boosting on binned features: much quicker from about 10,000 rows. X may hold NaN.

    Options:
        loss: "log_loss", as in logistic regression.

    Learns:
        baseline_: The constant F₀.
        trees_: For each round, a list of its trees.
        n_iter_: The number of rounds.
        train_score_, validation_score_: With early stopping, minus the loss before the first round
            and after each.
    """

    _rules = HistGradientBoosting._rules | {
        "loss": one_of("log_loss"),
        "class_weight": CLASS_WEIGHT,
    }

    def __init__(
        self,
        loss: str = "log_loss",
        *,
        learning_rate: float = 0.1,
        max_iter: int = 100,
        max_leaf_nodes: int | None = 31,
        max_depth: int | None = None,
        min_samples_leaf: int = 20,
        l2_regularization: float = 0.0,
        max_features: float = 1.0,
        max_bins: int = 255,
        categorical_features: Any = "from_dtype",
        monotonic_cst: None = None,
        interaction_cst: None = None,
        warm_start: bool = False,
        early_stopping: bool | str = "auto",
        scoring: str = "loss",
        validation_fraction: float | None = 0.1,
        n_iter_no_change: int = 10,
        tol: float = 1e-7,
        verbose: int = 0,
        random_state: Any = None,
        class_weight: Any = None,
    ) -> None:
        store_options(self, locals())


class HistGradientBoostingRegressor(HistGradientBoosting, AdditiveRegressor):
    """Gradient boosting on binned features: much quicker from about 10,000 rows. X may hold NaN.

    Options:
        loss: "squared_error"; "absolute_error", which minds outliers less; or "quantile".
        quantile: Which quantile to predict, between 0 and 1.

    Learns:
        baseline_: The constant F₀.
        trees_: For each round, a list of its trees.
        n_iter_: The number of rounds.
        train_score_, validation_score_: With early stopping, minus the loss before the first round
            and after each.
    """

    _rules = HistGradientBoosting._rules | {
        "loss": one_of("squared_error", "absolute_error", "quantile"),
        "quantile": between(0, 1, "()") | NONE,
    }
    quantile: Any

    def __init__(
        self,
        loss: str = "squared_error",
        *,
        quantile: float | None = None,
        learning_rate: float = 0.1,
        max_iter: int = 100,
        max_leaf_nodes: int | None = 31,
        max_depth: int | None = None,
        min_samples_leaf: int = 20,
        l2_regularization: float = 0.0,
        max_features: float = 1.0,
        max_bins: int = 255,
        categorical_features: Any = "from_dtype",
        monotonic_cst: None = None,
        interaction_cst: None = None,
        warm_start: bool = False,
        early_stopping: bool | str = "auto",
        scoring: str = "loss",
        validation_fraction: float | None = 0.1,
        n_iter_no_change: int = 10,
        tol: float = 1e-7,
        verbose: int = 0,
        random_state: Any = None,
    ) -> None:
        store_options(self, locals())

    def _loss(self) -> Loss:
        if self.loss == "quantile":
            between(0, 1, "()").check("With loss='quantile', quantile", self.quantile)
            return Quantile(self.quantile)
        return Quantile(0.5, 2) if self.loss == "absolute_error" else SquaredError()
