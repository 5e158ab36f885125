"""The classifier and the regressor. `fit` runs cart.py, and `predict` looks up each row's leaf."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, move, returned_like, to_active, to_host
from scratchml.base import ClassifierMixin, RegressorMixin, all_or_nothing
from scratchml.tree.base import DecisionTree, store_options
from scratchml.validation import (
    as_sample_weight,
    as_targets,
    check_magnitude,
    encode_labels,
    require_memory,
    weight_of_classes,
)
from scratchml.validation.parameters import CLASS_WEIGHT, one_of


class DecisionTreeClassifier(ClassifierMixin, DecisionTree):
    """A tree whose leaves vote. Each split has the largest information gain. X may hold NaN.

    >>> tree = DecisionTreeClassifier().fit([[1], [2], [6], [7]], ["ant", "ant", "bee", "bee"])
    >>> tree.predict([[3], [5]]).tolist(), float(tree.tree_.threshold[0])
    (['ant', 'bee'], 4.0)

    Options:
        criterion: The impurity: "gini", or "entropy" (also called "log_loss"). They rarely differ.

    Learns:
        tree_: Each node's feature, threshold and class shares. `plot_tree` draws it.
        feature_importances_: Each feature's share of the impurity that the splits remove.
        classes_: The labels, sorted.
    """

    _rules = DecisionTree._rules | {
        "criterion": one_of("gini", "entropy", "log_loss"),
        "class_weight": CLASS_WEIGHT,
    }
    class_weight: Any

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
        store_options(self, locals())

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = self._fit_features(X, "any")
        self.classes_, codes = encode_labels(y, len(table))
        self.n_classes_ = np.intp(len(self.classes_))
        self._check_room(len(self.classes_))
        w = with_class_weight(sample_weight, self.class_weight, self.classes_, codes)
        return self._grow(table, to_active(codes), w, len(self.classes_))

    def predict_proba(self, X: Any) -> Array:
        """The share of each class among the training rows in each row's leaf."""
        leaves = self.apply(X)
        return move(self.tree_.value[:, 0], array_module(leaves)).take(leaves, axis=0)

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of `predict_proba`."""
        shares = self.predict_proba(X)
        with np.errstate(divide="ignore"):
            return array_module(shares).log(shares)

    def predict(self, X: Any) -> Array:
        leaves, shares = to_host(self.apply(X)), self.tree_.value[:, 0]
        few_rows = len(leaves) < len(shares)  # vote once per row or per node, whichever is less
        winners = shares[leaves].argmax(axis=1) if few_rows else shares.argmax(axis=1)[leaves]
        return returned_like(self.classes_.take(winners), X)

    def _check_room(self, n_classes: int, n_trees: int = 1) -> None:
        if self.max_depth is None and self.max_leaf_nodes is None:  # every class gets a leaf
            what = f"Growing full trees for {n_classes:,} classes"
            require_memory(
                16 * n_trees * n_classes**2, what, "If y is a quantity, use a regressor."
            )


class DecisionTreeRegressor(RegressorMixin, DecisionTree):
    """A tree whose leaves predict a mean. Each split removes the most variance. X may hold NaN.

    >>> tree = DecisionTreeRegressor(max_depth=1).fit([[1], [2], [6], [7]], [10, 12, 30, 34])
    >>> tree.predict([[0], [9]]).tolist()
    [11.0, 32.0]

    Options:
        criterion: The impurity: "squared_error", which is the variance of the targets.

    Learns:
        tree_: Each node's feature, threshold and mean. `plot_tree` draws it.
        feature_importances_: Each feature's share of the variance that the splits remove.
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
        store_options(self, locals())

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = self._fit_features(X, "any")
        targets = as_targets(y, len(table), multi_output=True)
        check_magnitude(targets, y, "y")
        w = as_sample_weight(sample_weight, len(table))
        return self._grow(table, targets.reshape(len(table), -1), w)

    def predict(self, X: Any) -> Array:
        leaves = self.apply(X)
        means = move(self.tree_.value[:, :, 0], array_module(leaves)).take(leaves, axis=0)
        return means[:, 0] if self.n_outputs_ == 1 else means


def with_class_weight(sample_weight: Any, class_weight: Any, classes: Any, codes: Any) -> Array:
    """Each row's own weight times that of its class, or None if there is neither."""
    w = as_sample_weight(sample_weight, len(codes))
    if class_weight is None:
        return w
    of_class = to_active(weight_of_classes(class_weight, classes, codes)[codes])
    return as_sample_weight(of_class if w is None else of_class * w, len(codes))
