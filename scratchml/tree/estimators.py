"""Decision trees: ask about one feature at a time, and predict from the rows that answer alike."""

import math
from collections.abc import Mapping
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
    clone,
)
from scratchml.tree.criteria import class_criterion
from scratchml.tree.criteria.base import MakeCriterion
from scratchml.tree.criteria.regression import SquaredError
from scratchml.tree.grow import grow_tree
from scratchml.tree.limits import Limits
from scratchml.tree.prune import PruningPath, prune, pruning_path
from scratchml.tree.structure import Tree
from scratchml.validation import (
    as_sample_weight,
    as_targets,
    check_random_state,
    encode_labels,
    require_memory,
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

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of all the impurity that the splits remove."""
        check_is_fitted(self)
        return self.tree_.compute_feature_importances()

    def apply(self, X: Any) -> Array:
        """The number of the leaf that each row ends in."""
        table = self._features(X, "any")
        return returned_like(self.tree_.apply(table), X)

    def get_depth(self) -> int:
        check_is_fitted(self)
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        check_is_fitted(self)
        return self.tree_.n_leaves

    def cost_complexity_pruning_path(
        self, X: Any, y: Any, sample_weight: Any = None
    ) -> PruningPath:
        """The values of `ccp_alpha` at which a tree fitted on this data loses a branch."""
        return pruning_path(clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight).tree_)

    def _leaf_values(self, X: Any) -> Array:
        """(rows, outputs, classes), on the device where X is."""
        leaves = self.apply(X)
        return move(self.tree_.value, array_module(leaves)).take(leaves, axis=0)

    def _grow(self, X: Array, weights: Array | None, make_criterion: MakeCriterion) -> None:
        if weights is not None and weights.max() > 1e308 / len(X):
            raise ValueError("The weights could add up to infinity. Divide them by a constant.")
        limits = self._limits(len(X), X.shape[1], weights)
        rng = check_random_state(self.random_state) if limits.max_features < X.shape[1] else None
        tree = grow_tree(X, weights, make_criterion, limits, rng)
        prune(tree, limits.max_leaves, self.ccp_alpha)
        self.tree_, self.n_outputs_, self.max_features_ = tree, tree.n_outputs, limits.max_features

    def _limits(self, n_rows: int, n_features: int, weights: Array | None) -> Limits:
        """The options, with fractions turned into counts."""
        leaf_rows, leaf_weight = _count_rows(self.min_samples_leaf, n_rows), 0.0
        if weights is None:
            leaf_rows = max(leaf_rows, math.ceil(self.min_weight_fraction_leaf * n_rows))
        else:
            leaf_weight = self.min_weight_fraction_leaf * float(weights.sum())
        max_leaves = self.max_leaf_nodes and int(self.max_leaf_nodes)
        depths = [self.max_depth, max_leaves and max_leaves - 1]  # k leaves need k − 1 splits
        return Limits(
            max_depth=min(filter(None, depths), default=None),
            max_leaves=max_leaves,
            max_features=_count_features(self.max_features, n_features),
            min_rows_to_split=max(_count_rows(self.min_samples_split, n_rows), 2 * leaf_rows),
            min_leaf_rows=leaf_rows,
            min_leaf_weight=leaf_weight,
            min_decrease=self.min_impurity_decrease,
        )


def _count_rows(option: float, n_rows: int) -> int:
    return int(option) if is_whole(option) else math.ceil(option * n_rows)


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
        n_classes = len(self.classes_)
        self.n_classes_ = np.intp(n_classes)
        if self.max_depth is None and self.max_leaf_nodes is None:  # every class gets a leaf
            what = f"A full tree for {n_classes:,} classes"
            require_memory(16 * n_classes**2, what, "If y is a quantity, use a regressor.")

        weights = as_sample_weight(sample_weight, len(table))
        if self.class_weight is not None:
            of_row = to_active(weight_of_classes(self.class_weight, self.classes_, codes)[codes])
            weights = as_sample_weight(of_row if weights is None else of_row * weights, len(table))

        codes = to_active(codes.astype(np.min_scalar_type(n_classes)))  # usually one byte a row
        weighted = weights is not None
        self._grow(table, weights, class_criterion(self.criterion, codes, n_classes, weighted))
        return self

    def predict_proba(self, X: Any) -> Array:
        """The share of each class among the training rows in each row's leaf."""
        return self._leaf_values(X)[:, 0]

    def predict_log_proba(self, X: Any) -> Array:
        shares = self.predict_proba(X)
        with np.errstate(divide="ignore"):
            return array_module(shares).log(shares)

    def predict(self, X: Any) -> Array:
        leaves, shares = to_host(self.apply(X)), self.tree_.value[:, 0]
        few_rows = len(leaves) < len(shares)  # vote once per row or per node, whichever is less
        winners = shares[leaves].argmax(axis=1) if few_rows else shares.argmax(axis=1)[leaves]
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
        if abs(targets).max() > 1e307:  # the gap between two of them could overflow
            raise ValueError("y holds values beyond ±1e307. Divide it by a constant first.")
        weights = as_sample_weight(sample_weight, len(table))
        self._grow(table, weights, partial(SquaredError, targets.T.copy()))
        return self

    def predict(self, X: Any) -> Array:
        means = self._leaf_values(X)[:, :, 0]
        return means[:, 0] if self.n_outputs_ == 1 else means
