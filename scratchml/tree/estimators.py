"""Decision trees: ask about one feature at a time, and predict from the rows that answer alike."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from scratchml.backend import Array, array_module, move, returned_like, to_active, to_host
from scratchml.base import (
    BaseEstimator,
    ClassifierMixin,
    RegressorMixin,
    all_or_nothing,
    check_is_fitted,
)
from scratchml.tree.classification import Entropy, Gini, TwoClassGini
from scratchml.tree.criterion import Criterion
from scratchml.tree.grow import Limits, grow_tree
from scratchml.tree.level import Level
from scratchml.tree.prune import best_first, depth_first, renumbered, worth_their_cost
from scratchml.tree.regression import SquaredError
from scratchml.tree.structure import Tree
from scratchml.validation import (
    as_sample_weight,
    as_targets,
    check_random_state,
    encode_labels,
    weight_of_classes,
)
from scratchml.validation.parameters import (
    CLASS_WEIGHT,
    NON_NEGATIVE,
    NONE,
    SEED,
    Rule,
    between,
    is_whole,
    one_of,
    whole,
)


def _fraction(ends: str) -> Rule:
    interval = between(0.0, 1.0, ends)
    return Rule(
        f"a fraction in {ends[0]}0.0, 1.0{ends[1]}",
        lambda value: interval.accepts(value) and not is_whole(value),
    )


class DecisionTree(BaseEstimator):
    """What the classifier and the regressor share: everything but the measure of impurity."""

    _rules: ClassVar[dict[str, Rule]] = {
        "splitter": one_of("best"),
        "max_depth": whole(1) | NONE,
        "min_samples_split": whole(2) | _fraction("(]"),
        "min_samples_leaf": whole(1) | _fraction("()"),
        "min_weight_fraction_leaf": between(0, 0.5),
        "max_features": whole(1) | _fraction("(]") | one_of("sqrt", "log2", None),
        "random_state": SEED,
        "max_leaf_nodes": whole(2) | NONE,
        "min_impurity_decrease": NON_NEGATIVE,
        "ccp_alpha": NON_NEGATIVE,
        "monotonic_cst": NONE,
    }
    criterion: str
    max_depth: int | None
    min_samples_split: float
    min_samples_leaf: float
    min_weight_fraction_leaf: float
    max_features: float | str | None
    random_state: Any
    max_leaf_nodes: int | None
    min_impurity_decrease: float
    ccp_alpha: float
    tree_: Tree

    def apply(self, X: Any) -> Array:
        """The number of the leaf that each row ends in."""
        return returned_like(self._leaves(X), X)

    def get_depth(self) -> int:
        check_is_fitted(self)
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        check_is_fitted(self)
        return self.tree_.n_leaves

    def _leaves(self, X: Any) -> Array:
        table = self._features(X, "any")
        return self.tree_.apply(table)

    def _leaf_values(self, X: Any) -> Array:
        """(rows, outputs, classes), where X lives."""
        leaves = self.apply(X)
        return move(self.tree_.value, array_module(leaves)).take(leaves, axis=0)

    def _grow(self, X: Array, weights: Array | None, measure: Callable[[Level], Criterion]) -> None:
        limits = self._limits(*X.shape, weights)
        xp = array_module(X)
        rows = xp.arange(len(X)) if weights is None else weights.nonzero()[0]
        rng = check_random_state(self.random_state) if limits.max_features < X.shape[1] else None
        tree, strength = grow_tree(X, rows, weights, measure, limits, rng)

        if self.max_leaf_nodes:
            order = best_first(tree, strength, self.max_leaf_nodes)
            tree, strength = renumbered(tree, order), strength[order]
        if self.ccp_alpha or not self.max_leaf_nodes:
            keep = (
                worth_their_cost(tree, strength, self.ccp_alpha)
                if self.ccp_alpha
                else tree.feature >= 0
            )
            order = depth_first(tree, keep)
            tree, strength = renumbered(tree, order), strength[order]

        self.tree_, self.n_outputs_, self.max_features_ = tree, tree.n_outputs, limits.max_features
        inner = tree.feature >= 0
        decrease = (strength[inner] / (strength.max() or 1)) ** 2
        self.feature_importances_ = np.bincount(tree.feature[inner], decrease, X.shape[1]) / (
            decrease.sum() or 1.0
        )

    def _limits(self, n_rows: int, n_features: int, weights: Array | None) -> Limits:
        """The options, with fractions turned into counts."""

        def rows(option: float) -> int:
            return int(option) if is_whole(option) else math.ceil(option * n_rows)

        min_rows, min_weight = rows(self.min_samples_leaf), 0.0
        if weights is None:
            min_rows = max(min_rows, math.ceil(self.min_weight_fraction_leaf * n_rows))
        else:
            min_weight = self.min_weight_fraction_leaf * float(weights.sum())
        return Limits(
            max_depth=min(self.max_depth or math.inf, (self.max_leaf_nodes or math.inf) - 1),
            min_rows_to_split=max(rows(self.min_samples_split), 2 * min_rows),
            min_rows=min_rows,
            min_weight=min_weight,
            min_decrease=self.min_impurity_decrease,
            max_leaves=self.max_leaf_nodes,
            max_features=_count_features(self.max_features, n_features),
        )


def _count_features(option: float | str | None, n_features: int) -> int:
    if option is None:
        return n_features
    if isinstance(option, str):
        return max(1, int(math.sqrt(n_features) if option == "sqrt" else math.log2(n_features)))
    return max(1, int(option if is_whole(option) else option * n_features))


class DecisionTreeClassifier(ClassifierMixin, DecisionTree):
    """A tree whose leaves vote. Each split removes as much gini or entropy as any could.

    >>> tree = DecisionTreeClassifier().fit([[1], [2], [6], [7]], ["ant", "ant", "bee", "bee"])
    >>> tree.predict([[3], [5]]).tolist(), float(tree.tree_.threshold[0])
    (['ant', 'bee'], 4.0)
    """

    _rules = DecisionTree._rules | {
        "criterion": one_of("gini", "entropy", "log_loss"),
        "class_weight": CLASS_WEIGHT,
    }

    def __init__(
        self,
        *,
        criterion: str = "gini",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: Mapping[Any, float] | str | None = None,
        ccp_alpha: float = 0.0,
        monotonic_cst: None = None,
    ) -> None:
        self.criterion = criterion
        self.splitter = splitter
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.random_state = random_state
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.monotonic_cst = monotonic_cst

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = self._fit_features(X, "any")
        self.classes_, codes = encode_labels(y, len(table))
        self.n_classes_ = len(self.classes_)
        weights = as_sample_weight(sample_weight, len(table))
        if self.class_weight is not None:
            by_class = to_active(weight_of_classes(self.class_weight, self.classes_, codes)[codes])
            weights = as_sample_weight(
                by_class if weights is None else by_class * weights, len(table)
            )

        gini = TwoClassGini if self.n_classes_ == 2 and weights is None else Gini
        kind = gini if self.criterion == "gini" else Entropy
        self._grow(table, weights, partial(kind, to_active(codes), self.n_classes_))
        return self

    def predict_proba(self, X: Any) -> Array:
        """The share of each class among the training rows in each row's leaf."""
        return self._leaf_values(X)[:, 0]

    def predict_log_proba(self, X: Any) -> Array:
        shares = self.predict_proba(X)
        with np.errstate(divide="ignore"):
            return array_module(shares).log(shares)

    def predict(self, X: Any) -> Array:
        winners = to_host(self.predict_proba(X).argmax(axis=1))
        return returned_like(self.classes_.take(winners), X)


class DecisionTreeRegressor(RegressorMixin, DecisionTree):
    """A tree whose leaves predict a mean. Each split removes as much variance as any could.

    >>> tree = DecisionTreeRegressor(max_depth=1).fit([[1], [2], [6], [7]], [10, 12, 30, 34])
    >>> tree.predict([[0], [9]]).tolist()
    [11.0, 32.0]
    """

    _rules = DecisionTree._rules | {"criterion": one_of("squared_error")}
    _multi_output = True

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        monotonic_cst: None = None,
    ) -> None:
        self.criterion = criterion
        self.splitter = splitter
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.random_state = random_state
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha
        self.monotonic_cst = monotonic_cst

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = self._fit_features(X, "any")
        targets = as_targets(y, len(table), multi_output=True).reshape(len(table), -1)
        weights = as_sample_weight(sample_weight, len(table))
        self._grow(table, weights, partial(SquaredError, targets.T.copy()))
        return self

    def predict(self, X: Any) -> Array:
        means = self._leaf_values(X)[:, :, 0]
        return means[:, 0] if self.n_outputs_ == 1 else means
