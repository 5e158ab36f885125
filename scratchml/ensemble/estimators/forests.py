"""Random forests and extra trees: bagged trees whose splits are partly left to chance."""

from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, returned_like, to_host
from scratchml.base import check_is_fitted
from scratchml.ensemble.bagging import Sampler
from scratchml.ensemble.estimators.averaging import (
    Averaging,
    AveragingClassifier,
    AveragingRegressor,
    tree_output,
)
from scratchml.tree import DecisionTreeClassifier, DecisionTreeRegressor
from scratchml.tree.base import TreeOptions, store_options
from scratchml.tree.estimators import with_class_weight
from scratchml.tree.structure import Paths
from scratchml.validation import weight_of_classes
from scratchml.validation.parameters import CLASS_WEIGHT, NONE, one_of


class Forest(Averaging, TreeOptions):
    _rules = Averaging._rules | TreeOptions._rules | {"monotonic_cst": NONE}
    _allow_nan = True
    _splitter = "best"
    _tree: type

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the impurity that the splits remove, averaged over the trees."""
        check_is_fitted(self)
        total = np.sum([member.feature_importances_ for member in self.estimators_], axis=0)
        return total / (total.sum() or 1)

    def apply(self, X: Any) -> Array:
        """The leaf that each row ends in, in each tree: (rows, trees)."""
        table = self._features(X, "any")
        leaves = [member.tree_.apply(table) for member in self.estimators_]
        return returned_like(array_module(table).stack(leaves, axis=1), X)

    def decision_path(self, X: Any) -> tuple[Paths, np.ndarray]:
        """The nodes that each row passes, numbered through all trees, and each tree's first."""
        table = to_host(self._features(X, "any"))
        trees = [member.tree_ for member in self.estimators_]
        starts = np.cumsum([0, *(tree.node_count for tree in trees)])
        firsts = list(zip(trees, starts.tolist()))
        paths = [[first + i for tree, first in firsts for i in tree.path(row)] for row in table]
        return Paths.of(paths, int(starts[-1])), starts

    def _row_sampler(self, n: int, w: Any) -> Sampler:
        if self.bootstrap:
            return super()._row_sampler(n, w)
        if self.max_samples is not None:
            raise ValueError("max_samples needs bootstrap=True. Without it, every row is used.")
        return Sampler(n, n, replace=False)

    def _fit_members(self, X: Array, y: np.ndarray, w: Any, seeds: list[int]) -> list[Any]:
        names = TreeOptions._rules.keys() - {"random_state"} | {"criterion"}
        options = {name: getattr(self, name) for name in names}
        self.estimator_ = self._tree(splitter=self._splitter, **options)
        return self._fit_trees(self.estimator_, X, y, w, seeds)

    def _tree_weights(self, rows: np.ndarray, y: np.ndarray, w: Any) -> np.ndarray:
        weights = super()._tree_weights(rows, y, w) if self.bootstrap or w is None else w
        if getattr(self, "class_weight", None) == "balanced_subsample":
            return weights * weight_of_classes("balanced", self.classes_, y, weights)[y]
        return weights

    def _member_output(self, b: int, X: Array) -> Array:
        return tree_output(self.estimators_[b], X)


class ForestClassifier(Forest, AveragingClassifier):
    """Trees that vote.

    Options:
        criterion: The impurity: "gini", or "entropy" (also called "log_loss").
        class_weight: A dict of label: weight, or "balanced" to make rare classes count for more.
            "balanced_subsample" balances each tree's own sample.
    """

    _rules = Forest._rules | {
        "criterion": DecisionTreeClassifier._rules["criterion"],
        "class_weight": CLASS_WEIGHT | one_of("balanced_subsample"),
    }
    _tree = DecisionTreeClassifier
    class_weight: Any

    def _row_weights(self, sample_weight: Any, codes: np.ndarray) -> Array:
        by_class = None if self.class_weight == "balanced_subsample" else self.class_weight
        return with_class_weight(sample_weight, by_class, self.classes_, codes)


class ForestRegressor(Forest, AveragingRegressor):
    """Trees whose predictions are averaged.

    Options:
        criterion: The impurity: "squared_error", which is the variance of the targets.
    """

    _rules = Forest._rules | {"criterion": DecisionTreeRegressor._rules["criterion"]}
    _tree = DecisionTreeRegressor


class RandomForestClassifier(ForestClassifier):
    """Trees that vote. Each has its own sample of rows, and each split its own few features.

    >>> X, y = [[1], [2], [3], [7], [8], [9]], ["ant"] * 3 + ["bee"] * 3
    >>> RandomForestClassifier(random_state=0).fit(X, y).predict([[0], [10]]).tolist()
    ['ant', 'bee']

    Learns:
        estimators_: The trees. They know the classes as 0, 1, 2 and so on.
        feature_importances_: The mean of the trees' importances.
        oob_score_, oob_decision_function_: The out-of-bag accuracy and probabilities, if asked for.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: Any = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: None = None,
    ) -> None:
        store_options(self, locals())


class RandomForestRegressor(ForestRegressor):
    """The mean of many trees, each grown on its own sample of the rows.

    Learns:
        estimators_: The trees.
        feature_importances_: The mean of the trees' importances.
        oob_score_, oob_prediction_: The out-of-bag R² and predictions, if asked for.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: Any = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: None = None,
    ) -> None:
        store_options(self, locals())


class ExtraTreesClassifier(ForestClassifier):
    """A forest whose trees see every row, and try one random threshold for each feature.

    Learns:
        estimators_: The trees. They know the classes as 0, 1, 2 and so on.
        feature_importances_: The mean of the trees' importances.
        oob_score_, oob_decision_function_: The out-of-bag accuracy and probabilities, if asked for.
    """

    _splitter = "random"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = False,
        oob_score: Any = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: None = None,
    ) -> None:
        store_options(self, locals())


class ExtraTreesRegressor(ForestRegressor):
    """The mean of trees that see every row, and try one random threshold for each feature.

    Learns:
        estimators_: The trees.
        feature_importances_: The mean of the trees' importances.
        oob_score_, oob_prediction_: The out-of-bag R² and predictions, if asked for.
    """

    _splitter = "random"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = False,
        oob_score: Any = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: None = None,
    ) -> None:
        store_options(self, locals())
