"""Transformers that keep some of the columns. Each `fit` ends in `support_`, which marks them."""

import copy
import math
import operator
import re
import warnings
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, returned_like, to_active, to_host
from scratchml.base import BaseEstimator, TransformerMixin, all_or_nothing, check_is_fitted, clone
from scratchml.base.names import input_names
from scratchml.base.wrapping import WrapperMixin, is_estimator, offered_by
from scratchml.feature_selection.f_tests import f_classif
from scratchml.progress import progress_bar
from scratchml.validation import as_features
from scratchml.validation import parameters as rules

THRESHOLD = re.compile(r"(?:(\d*\.?\d+)\s*\*\s*)?(mean|median)")
ESTIMATOR = rules.Rule("a model, such as LinearSVC()", is_estimator)
GETTER = rules.CALLABLE | rules.Rule(
    "'auto' or the path of a fitted attribute",
    lambda value: isinstance(value, str) and (value == "auto" or "_" in value),
)


class Selector(TransformerMixin, BaseEstimator):
    _needs_y = True
    support_: np.ndarray

    def get_support(self, indices: bool = False) -> np.ndarray:
        """Whether each column is kept. With `indices`, the numbers of those that are."""
        check_is_fitted(self)
        return np.flatnonzero(self.support_) if indices else self.support_.copy()

    def transform(self, X: Any) -> Array:
        return returned_like(self._kept(X), X)

    def inverse_transform(self, X: Any) -> Array:
        """X with columns of zeros in place of those that were dropped."""
        kept, table = self.get_support(indices=True), as_features(X, "any", allow_nan=True)
        if table.shape[1] != len(kept):
            raise ValueError(f"X has {table.shape[1]} columns, but transform returns {len(kept)}.")
        whole = array_module(table).zeros((len(table), len(self.support_)), table.dtype)
        whole[:, to_active(kept)] = table
        return returned_like(whole, X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return input_names(self, input_features)[self.get_support()]

    def _kept(self, X: Any) -> Array:
        table = self._features(X, "any")
        if not self.support_.any():
            warnings.warn("No features were selected. Ask for more of them.", stacklevel=2)
        return table.take(to_active(self.get_support(indices=True)), axis=1)


# ---- By a score for each column


class UnivariateSelector(Selector):
    """Scores each column on its own, so it cannot see that two repeat each other.

    Options:
        score_func: `f_classif` for classes, `f_regression` for a quantity, or your own function
            from X and y to scores, with or without p-values.
    """

    score_func: Any

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        result = self.score_func(returned_like(self._fit_features(X, "any"), X), y)
        scores, p = result if isinstance(result, tuple) else (result, None)
        self.scores_, self.pvalues_ = to_host(scores), None if p is None else to_host(p)
        if self.scores_.shape != (self.n_features_in_,):
            raise ValueError("score_func must return one score for each column of X.")
        self.support_ = self._choose(np.nan_to_num(self.scores_, nan=np.finfo(float).min))
        return self

    def _choose(self, scores: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class SelectKBest(UnivariateSelector):
    """Keeps the k columns with the highest scores.

    >>> SelectKBest(k=1).fit([[1, 5], [2, 7], [8, 7], [9, 5]], [0, 0, 1, 1]).get_support()
    array([ True, False])

    Options:
        k: How many to keep, or "all".

    Learns:
        scores_, pvalues_: For each column.
    """

    _rules = {"score_func": rules.CALLABLE, "k": rules.whole(0) | rules.one_of("all")}

    def __init__(self, score_func: Any = f_classif, *, k: int | str = 10) -> None:
        self.score_func = score_func
        self.k = k

    def _choose(self, scores: np.ndarray) -> np.ndarray:
        k = len(scores) if self.k == "all" else int(self.k)
        if k > len(scores):
            warnings.warn(f"k={k}, but X has {len(scores)} columns. All are kept.", stacklevel=4)
        return ranks(scores) >= len(scores) - k


class SelectPercentile(UnivariateSelector):
    """Keeps a share of the columns: those with the highest scores.

    Options:
        percentile: The share to keep, from 0 to 100.

    Learns:
        scores_, pvalues_: For each column.
    """

    _rules = {"score_func": rules.CALLABLE, "percentile": rules.between(0, 100)}

    def __init__(self, score_func: Any = f_classif, *, percentile: float = 10) -> None:
        self.score_func = score_func
        self.percentile = percentile

    def _choose(self, scores: np.ndarray) -> np.ndarray:
        cut = np.percentile(scores, 100 - self.percentile)
        above, tied = scores > cut, scores == cut
        room = int(len(scores) * self.percentile / 100) - above.sum()  # for the first tied ones
        return above | (tied & (tied.cumsum() <= room))


# ---- By what a model makes of the columns


class ModelSelector(Selector):
    """Asks a fitted model which columns matter.

    Options:
        estimator: A model with `coef_` or `feature_importances_`. Weights are comparable only if
            the features are scaled.
        importance_getter: Where else to look: a path such as "named_steps.svc.coef_", or a
            function of the fitted model.
    """

    estimator: Any
    importance_getter: Any

    @property
    def _allow_nan(self) -> bool:  # type: ignore[override]
        return getattr(self.estimator, "_allow_nan", False)

    def _importances(self, model: Any, order: float) -> np.ndarray:
        """A number ≥ 0 for each column. Several classes' weights are joined by a norm."""
        getter = self.importance_getter
        if getter == "auto":
            getter = "coef_" if hasattr(model, "coef_") else "feature_importances_"
            if not hasattr(model, getter):
                raise ValueError(
                    f"{type(model).__name__} has neither coef_ nor feature_importances_. Use a "
                    "fitted linear model or tree, or pass importance_getter."
                )
        values = (getter if callable(getter) else operator.attrgetter(getter))(model)
        return np.linalg.norm(np.atleast_2d(to_host(values)), order, axis=0)


class SelectFromModel(ModelSelector):
    """Fits a model once, and keeps the columns whose importance reaches a threshold.

    Options:
        threshold: A number, "mean", "median", or a multiple such as "1.25*mean". None is the mean,
            or for a model with L1 regularization anything but zero.
        max_features: Keep no more than this many. To go by it alone, set `threshold=-np.inf`.
        prefit: If True, the estimator is already fitted, and `transform` needs no `fit`.
        norm_order: The norm that joins the weights of several classes.

    Learns:
        estimator_: The fitted model.
        threshold_: The threshold, as a number.
    """

    _rules = {
        "estimator": ESTIMATOR,
        "threshold": rules.between(-math.inf, math.inf)
        | rules.Rule("'mean', 'median' or '2*mean'", lambda v: bool(THRESHOLD.fullmatch(str(v))))
        | rules.NONE,
        "prefit": rules.BOOLEAN,
        "norm_order": rules.between(1, math.inf),
        "max_features": rules.whole(0) | rules.NONE,
        "importance_getter": GETTER,
    }

    def __init__(
        self,
        estimator: Any,
        *,
        threshold: float | str | None = None,
        prefit: bool = False,
        norm_order: float = 1,
        max_features: int | None = None,
        importance_getter: Any = "auto",
    ) -> None:
        self.estimator = estimator
        self.threshold = threshold
        self.prefit = prefit
        self.norm_order = norm_order
        self.max_features = max_features
        self.importance_getter = importance_getter

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, **fit_params: Any) -> Self:
        self._fit_features(X, "any", upload=False)
        if self.prefit:
            self.estimator_ = copy.deepcopy(self.estimator)
        else:
            self.estimator_ = clone(self.estimator).fit(X, y, **fit_params)
        self.threshold_, self.support_ = self._select(self.estimator_)
        if self.prefit and isinstance(self.estimator_, BaseEstimator):
            self.estimator_._check_columns(X, self.n_features_in_)
        return self

    def get_support(self, indices: bool = False) -> np.ndarray:
        if self.prefit and not hasattr(self, "support_"):
            kept = self._select(self.estimator)[1]
            return np.flatnonzero(kept) if indices else kept
        return super().get_support(indices)

    def transform(self, X: Any) -> Array:
        if self.prefit and not hasattr(self, "support_"):
            return copy.copy(self).fit(X).transform(X)
        return super().transform(X)

    def _select(self, model: Any) -> tuple[float, np.ndarray]:
        check_is_fitted(model)
        importances = self._importances(model, self.norm_order)
        threshold = self._threshold(model, importances)
        most = len(importances) if self.max_features is None else self.max_features
        return threshold, (importances >= threshold) & (ranks(-importances) < most)

    def _threshold(self, model: Any, importances: np.ndarray) -> float:
        is_l1 = getattr(model, "penalty", None) == "l1" or getattr(model, "l1_ratio", 0) == 1
        if self.threshold is None:
            return 1e-5 if is_l1 or "Lasso" in type(model).__name__ else float(importances.mean())
        if match := THRESHOLD.fullmatch(str(self.threshold)):
            return float(match[1] or 1) * float(getattr(np, match[2])(importances))
        return float(self.threshold)


class RFE(WrapperMixin, ModelSelector):
    """Recursive feature elimination (Guyon et al., 2002): fit, drop the weakest column, repeat.

    Options:
        n_features_to_select: How many to keep, or a share. None is half.
        step: How many to drop at a time, or a share of all. Raise it for a quicker, rougher choice.

    Learns:
        support_: Whether each column is kept.
        ranking_: 1 for those, 2 for the last to be dropped, and so on.
        estimator_: The model, fitted on the columns that are kept.
    """

    _rules = {
        "estimator": ESTIMATOR,
        "n_features_to_select": rules.whole(1) | rules.between(0, 1, "(]") | rules.NONE,
        "step": rules.whole(1) | rules.between(0, 1, "()"),
        "verbose": rules.VERBOSE,
        "importance_getter": GETTER,
    }

    def __init__(
        self,
        estimator: Any,
        *,
        n_features_to_select: float | None = None,
        step: float = 1,
        verbose: int = 0,
        importance_getter: Any = "auto",
    ) -> None:
        self.estimator = estimator
        self.n_features_to_select = n_features_to_select
        self.step = step
        self.verbose = verbose
        self.importance_getter = importance_getter

    @all_or_nothing
    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        table = returned_like(self._fit_features(X, "any"), X)
        xp, d = array_module(table), table.shape[1]
        wanted, step = as_count(self.n_features_to_select or 0.5, d), as_count(self.step, d)
        if wanted > d:
            warnings.warn(f"X has only {d} columns, not {wanted}. All are kept.", stacklevel=3)

        kept, ranking = np.arange(d), np.ones(d, dtype=np.int64)
        with progress_bar(None, "RFE", self.verbose) as bar:
            while True:
                columns = table.take(xp.asarray(kept), axis=1)
                self.estimator_ = clone(self.estimator).fit(columns, y, **fit_params)
                if len(kept) <= wanted:
                    break
                importances = self._importances(self.estimator_, order=2)
                kept = kept[ranks(importances) >= min(step, len(kept) - wanted)]
                ranking += ~np.isin(np.arange(d), kept)
                bar.update()
        self.ranking_, self.support_, self.n_features_ = ranking, ranking == 1, len(kept)
        return self

    def _wrapped(self) -> Any:
        return self.estimator

    @property
    def classes_(self) -> np.ndarray:
        return self.estimator_.classes_

    def _ask(self, method: str, X: Any, *arguments: Any, **options: Any) -> Any:
        table = returned_like(self._kept(X), X)
        return getattr(self.estimator_, method)(table, *arguments, **options)

    def predict(self, X: Any) -> Array:
        return self._ask("predict", X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        weighting = {} if sample_weight is None else {"sample_weight": sample_weight}
        return self._ask("score", X, y, **weighting)

    @offered_by(_wrapped)
    def predict_proba(self, X: Any) -> Array:
        return self._ask("predict_proba", X)

    @offered_by(_wrapped)
    def decision_function(self, X: Any) -> Array:
        return self._ask("decision_function", X)


def as_count(size: float, n_columns: int) -> int:
    """An integer is a number of columns, and a float is a share of them."""
    return int(size) if rules.is_whole(size) else max(1, int(size * n_columns))


def ranks(values: np.ndarray) -> np.ndarray:
    """0 for the smallest, 1 for the next, and so on. Of equal values the earlier ranks lower."""
    return np.argsort(np.argsort(values, kind="stable"))
