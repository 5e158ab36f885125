"""What the two trees share: their options, and all that does not depend on the kind of target."""

import math
from typing import Any, ClassVar, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import BaseEstimator, check_is_fitted, clone
from scratchml.base.bunch import Bunch
from scratchml.tree.cart import Rules, entropy, gini, variance
from scratchml.tree.growing import Grower, Job
from scratchml.tree.prune import pruning_path
from scratchml.tree.structure import Paths, Tree
from scratchml.validation import check_magnitude, check_random_state
from scratchml.validation.parameters import (
    NON_NEGATIVE,
    NONE,
    SEED,
    Rule,
    between,
    is_whole,
    one_of,
    whole,
)

IMPURITIES = {"gini": gini, "entropy": entropy, "log_loss": entropy, "squared_error": variance}


def fraction(ends: str = "(]") -> Rule:
    interval = between(0.0, 1.0, ends)
    return Rule(
        f"a fraction in {ends[0]}0.0, 1.0{ends[1]}",
        lambda value: interval.accepts(value) and not is_whole(value),
    )


def store_options(model: BaseEstimator, arguments: dict[str, Any]) -> None:
    """`self.name = name` for each of a constructor's many arguments, given its `locals()`."""
    vars(model).update({name: value for name, value in arguments.items() if name != "self"})


class TreeOptions(BaseEstimator):
    """The options of a tree, alone or in an ensemble.

    Options:
        max_depth: The most questions on a path. Lower it if the model overfits.
        max_leaf_nodes: The most leaves. The most useful splits are made first.
        min_samples_split: The fewest rows that may be split: a count, or a fraction of all rows.
        min_samples_leaf: The fewest rows in a leaf: a count, or a fraction. Raise it to smooth.
        min_weight_fraction_leaf: The least share of the total weight in a leaf.
        min_impurity_decrease: A split must lower the whole tree's impurity by this much.
        max_features: How many features each node tries, drawn at random: a count, a fraction,
            "sqrt", "log2", or None for all. With fewer, trees differ more from each other.
        ccp_alpha: The price of a leaf in cost-complexity pruning. Raise it for a smaller tree.
        monotonic_cst: Must be None.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "max_depth": whole(1) | NONE,
        "min_samples_split": whole(2) | fraction(),
        "min_samples_leaf": whole(1) | fraction("()"),
        "min_weight_fraction_leaf": between(0, 0.5),
        "max_features": whole(1) | fraction() | one_of("sqrt", "log2", None),
        "max_leaf_nodes": whole(2) | NONE,
        "min_impurity_decrease": NON_NEGATIVE,
        "ccp_alpha": NON_NEGATIVE,
        "random_state": SEED,
    }
    max_depth: int | None
    min_samples_split: float
    min_samples_leaf: float
    min_weight_fraction_leaf: float
    max_features: Any
    max_leaf_nodes: int | None
    min_impurity_decrease: float
    ccp_alpha: float
    random_state: Any


class DecisionTree(TreeOptions):
    """A single tree.

    Options:
        splitter: "best" tries every threshold. "random" draws one for each feature.
    """

    _rules = TreeOptions._rules | {"splitter": one_of("best", "random"), "monotonic_cst": NONE}
    _allow_nan = True
    criterion: str
    splitter: str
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

    def decision_path(self, X: Any) -> Paths:
        """The nodes that each row passes. `.toarray()` gives a table of 0 and 1."""
        table = to_host(self._features(X, "any"))
        return Paths.of([self.tree_.path(row) for row in table], self.tree_.node_count)

    def get_depth(self) -> int:
        """The most questions on any path."""
        check_is_fitted(self)
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        check_is_fitted(self)
        return self.tree_.n_leaves

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """The values of `ccp_alpha` at which a tree fitted on this data loses a branch."""
        return pruning_path(clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight).tree_)

    def _grow(self, X: Array, y: Array, w: Array, n_classes: int = 0) -> Self:
        check_weights(w)
        grower, seed = self._grower(X, n_classes), None
        if self.splitter == "random" or grower.rules.max_features:
            seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        return self._keep(*grower.grow([Job(y, w, seed)]))

    def _keep(self, tree: Tree) -> Self:
        self.tree_, self.n_features_in_, self.n_outputs_ = tree, tree.n_features, tree.n_outputs
        self.max_features_ = count_features(self.max_features, tree.n_features)
        return self

    def _grower(self, X: Array, n_classes: int = 0, n_trees: int = 1) -> Grower:
        """The options, with fractions turned into counts."""
        n, d = X.shape
        leaf_rows = count_rows(self.min_samples_leaf, n)
        max_features = count_features(self.max_features, d)
        rules = Rules(
            max_depth=int(self.max_depth) if self.max_depth else math.inf,
            max_leaves=int(self.max_leaf_nodes) if self.max_leaf_nodes else math.inf,
            min_rows_to_split=max(count_rows(self.min_samples_split, n), 2 * leaf_rows),
            min_leaf_rows=leaf_rows,
            min_leaf_share=self.min_weight_fraction_leaf,
            min_decrease=self.min_impurity_decrease,
            max_features=max_features if max_features < d else None,
            splitter=self.splitter,
        )
        return Grower(X, IMPURITIES[self.criterion], rules, n_classes, self.ccp_alpha, n_trees)


def check_weights(w: Array) -> None:
    if w is not None:
        check_magnitude(w, name="sample_weight")


def count_rows(option: float, n_rows: int) -> int:
    return int(option) if is_whole(option) else math.ceil(option * n_rows)


def count_features(option: float | str | None, n_features: int) -> int:
    if option is None:
        return n_features
    if isinstance(option, str):
        return max(1, int(math.sqrt(n_features) if option == "sqrt" else math.log2(n_features)))
    return max(1, int(option if is_whole(option) else option * n_features))
