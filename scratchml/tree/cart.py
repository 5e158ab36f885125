"""Classification and regression trees: CART (Breiman, Friedman, Olshen and Stone, 1984).

1. Measure how mixed the targets of a node's rows are: its impurity.
2. Try every threshold of every feature, and split where the impurity falls most.
3. Do the same in each child, until it is pure or a rule says stop.

X is (rows, features). Y holds one-hot rows for classes, or a column for each numeric target.
w holds the rows' weights. A node of n rows and d features costs O(d·n log n).
"""

import heapq
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.tree.draws import child_seeds, feature_order, random_thresholds

TIE = 1e-12  # gains that differ by less than this share of the impurity are equal
TINY = float(np.finfo(float).tiny)

Impurity: TypeAlias = Callable[[Array], Array]


# ---- 1. Impurity. Each takes sums over a node's rows, listed along the first axis.


def gini(counts: Array) -> Array:
    """The chance that two rows drawn from the node differ in class."""
    p = counts / counts.sum(axis=0)

    # G = Σₖ pₖ·(1 − pₖ) = 1 − Σₖ pₖ²
    return (p * (1 - p)).sum(axis=0)


def entropy(counts: Array) -> Array:
    """The bits that are needed, on average, to tell a row's class."""
    p = counts / counts.sum(axis=0)

    # H = −Σₖ pₖ·log₂ pₖ, where 0·log 0 = 0
    return -(p * array_module(p).log2(p + TINY)).sum(axis=0)


def variance(sums: Array) -> Array:
    """The mean squared error of predicting the mean, from (n, Σy², Σy for each target)."""
    n, squares, totals = sums[0], sums[1], sums[2:]

    # Var = E[y²] − E[y]², averaged over the targets
    return (squares / n - ((totals / n) ** 2).sum(axis=0)) / len(totals)


def row_terms(Y: Array, w: Array, impurity: Impurity) -> Array:
    """What each row adds to the sums that `impurity` takes: (sums, rows)."""
    if impurity is not variance:
        return w * Y.T  # 1 for its own class, times its weight
    p = w / w.sum()
    y = (Y - p @ Y).T  # centred, so that an offset is not lost to rounding in y²
    return array_module(Y).concatenate([p[None], p * (y * y).sum(axis=0)[None], p * y])


def information_gain(impurity: Impurity, left: Array, right: Array, p_left: Any) -> Array:
    """The parent's impurity minus its children's, each weighted by its share of the rows.

    >>> float(information_gain(entropy, np.array([4, 0]), np.array([0, 4]), p_left=0.5))
    1.0
    """
    # gain = I(parent) − (n_left/n)·I(left) − (n_right/n)·I(right)
    return impurity(left + right) - p_left * impurity(left) - (1 - p_left) * impurity(right)


# ---- 2. The best split of one node


class Rules(NamedTuple):
    """What limits a tree. With the defaults it grows until every leaf is pure."""

    max_depth: float = math.inf
    max_leaves: float = math.inf
    min_rows_to_split: int = 2
    min_leaf_rows: int = 1
    min_leaf_share: float = 0.0  # of the weight of all the rows
    min_decrease: float = 0.0  # of the whole tree's impurity, by one split
    max_features: int | None = None  # drawn at random for each node
    splitter: str = "best"  # or "random" thresholds, or "bins": at a value, and not between two


NO_LIMITS = Rules()


class Split(NamedTuple):
    """A row goes left if row[feature] ≤ threshold."""

    feature: int
    threshold: float
    gain: float
    missing_left: bool = False  # where NaN goes

    def goes_left(self, X: Array) -> Array:
        x = X[:, self.feature]
        return ~(x > self.threshold) if self.missing_left else x <= self.threshold  # NaN fails both


def best_split(
    X: Array, Y: Array, impurity: Impurity = gini, w: Array = None, rules: Rules = NO_LIMITS
) -> Split | None:
    """The split with the largest gain. Of equals, the first feature and lowest threshold win.

    >>> X, Y = np.array([[1], [2], [6], [7]]), np.eye(2)[[0, 0, 1, 1]]
    >>> split = best_split(X, Y, gini)
    >>> split.feature, float(split.threshold), split.gain
    (0, 4.0, 0.5)
    """
    xp, n = array_module(X), len(X)
    w = xp.ones(n) if w is None else w
    columns, features = missing_on_either_side(X)
    order = columns.argsort(axis=1)  # (features, rows)
    values = xp.sort(columns, axis=1)

    # Cut i sends the first i + 1 sorted rows left. Running sums give both sides of every cut.
    terms = row_terms(Y, w, impurity).take(order, axis=1)  # (sums, features, rows)
    left = terms.cumsum(axis=2)[:, :, :-1]
    right = terms[:, :, ::-1].cumsum(axis=2)[:, :, -2::-1]
    p_left = (w / w.sum()).take(order).cumsum(axis=1)[:, :-1]
    gain = information_gain(impurity, left, right, p_left)  # (features, cuts)

    n_left = xp.arange(1, n)
    allowed = values[:, :-1] < values[:, 1:]  # no cut between equal values
    allowed &= xp.minimum(n_left, n - n_left) >= rules.min_leaf_rows
    if rules.min_leaf_share:
        allowed &= xp.minimum(p_left, 1 - p_left) >= rules.min_leaf_share - TIE
    gain = xp.where(allowed, gain, -xp.inf)
    if n < 2 or (best := float(gain.max())) == -math.inf:
        return None

    rounding = TIE * max(best, abs(float(impurity(terms[:, 0].sum(axis=1)))))
    column, cut = divmod(int((gain >= best - rounding).argmax()), n - 1)
    low, high = values[column, cut : cut + 2].tolist()
    threshold = np.float64(low) if rules.splitter == "bins" else halfway(low, high)
    return Split(features[column], threshold, best * (best > rounding), column >= X.shape[1])


def missing_on_either_side(X: Array) -> tuple[Array, list[int]]:
    """The columns to search, and the feature of each. NaN is tried as +∞, and again as −∞."""
    xp, features = array_module(X), list(range(X.shape[1]))
    missing = xp.isnan(X.T)
    if not missing.any():
        return X.T, features
    (gaps,) = missing.any(axis=1).nonzero()
    as_highest, as_lowest = xp.where(missing, xp.inf, X.T), xp.where(missing, -xp.inf, X.T)
    return xp.concatenate([as_highest, as_lowest[gaps]]), features + gaps.tolist()


def halfway(low: Any, high: Any) -> Any:
    """A threshold between two values, or the lower one if no float lies between them."""
    if isinstance(low, int) and max(-low, high) > 2**52:  # a float would round these
        return (low + high) // 2
    middle = low / 2 + high / 2  # low + high could overflow
    return np.where((low <= middle) & (middle < high) | (high == np.inf), middle, low)[()]


def random_split(
    X: Array, Y: Array, impurity: Impurity, w: Array, rules: Rules, seed: Any
) -> Split | None:
    """The best split on a few features drawn at random, as in a random forest."""
    xp, order = array_module(X), feature_order(seed, X.shape[1])

    def best_among(features: np.ndarray) -> Split | None:
        table = X[:, move(features, xp)]
        if rules.splitter == "random":  # extra trees: each feature offers only one threshold
            low, high = np.fmin.reduce(to_host(table)), np.fmax.reduce(to_host(table))
            t, missing_left = random_thresholds(seed, features, low, high)
            table = xp.where(xp.isnan(table), move(~missing_left, xp), table > move(t, xp))
        split = best_split(table, Y, impurity, w, rules)
        if split and rules.splitter == "random":
            i = split.feature
            split = Split(i, t[i], split.gain, bool(missing_left[i]))
        return split and split._replace(feature=int(features[split.feature]))

    if split := best_among(order[: rules.max_features]):
        return split
    # If all of those were constant, draw on until one is not.
    varies = to_host((X[0] != X) & ~(xp.isnan(X) & xp.isnan(X[0]))).any(axis=0)
    return best_among(order[varies[order]][:1]) if varies.any() else None


# ---- 3. Growing


class Node(NamedTuple):
    number: int
    depth: int
    rows: Array  # the training rows that reach it
    weight: float
    value: Array  # what it predicts: the share of each class, or the mean
    impurity: float


class Step(NamedTuple):
    parent: Node
    split: Split
    left: Node
    right: Node


def make_node(number: int, depth: int, rows: Array, Y: Array, w: Array, impurity: Impurity) -> Node:
    Y, w = Y[rows], w[rows]
    weight = float(w.sum())
    if (Y[0] == Y).all():
        return Node(number, depth, rows, weight, Y[0], 0.0)
    mixed = float(impurity(row_terms(Y, w, impurity).sum(axis=1)))
    return Node(number, depth, rows, weight, w @ Y / weight, mixed or TINY)  # 0 means pure


def grow(
    X: Array,
    Y: Array,
    impurity: Impurity = gini,
    w: Array = None,
    rules: Rules = NO_LIMITS,
    seed: int | None = None,
) -> Iterator[Step]:
    """Grow a tree, and yield each split as it is made. The most useful one is always next.

    >>> X, Y = np.array([[1], [2], [3], [4]]), np.array([[10.0], [12.0], [30.0], [30.0]])
    >>> for parent, split, left, right in grow(X, Y, variance):
    ...     print(f"x <= {split.threshold} sends {left.rows} left and {right.rows} right")
    x <= 2.5 sends [0 1] left and [2 3] right
    x <= 1.5 sends [0] left and [1] right
    """
    xp = array_module(X)
    w = xp.ones(len(X)) if w is None else w
    root = make_node(0, 0, w.nonzero()[0], Y, w, impurity)
    waiting: list[Any] = []  # leaves that can be split. A heap needs no recursion, however deep

    def consider(node: Node, seed: Any) -> None:
        rows, share = node.rows, node.weight / root.weight
        if (
            not node.impurity
            or node.depth >= rules.max_depth
            or len(rows) < rules.min_rows_to_split
        ):
            return
        here = rules._replace(min_leaf_share=rules.min_leaf_share / max(share, TINY))
        if seed is None:
            split = best_split(X[rows], Y[rows], impurity, w[rows], here)
        else:
            split = random_split(X[rows], Y[rows], impurity, w[rows], here, seed)
        if split and share * split.gain >= rules.min_decrease * (1 - TIE):
            heapq.heappush(waiting, (priority(share * split.gain), node.number, node, split, seed))

    consider(root, seed)
    n_leaves = 1
    while waiting and n_leaves < rules.max_leaves:
        *_, parent, split, seed = heapq.heappop(waiting)
        goes_left = split.goes_left(X[parent.rows])
        left = make_node(2 * n_leaves - 1, parent.depth + 1, parent.rows[goes_left], Y, w, impurity)
        right = make_node(2 * n_leaves, parent.depth + 1, parent.rows[~goes_left], Y, w, impurity)
        if not xp.isnan(X[parent.rows, split.feature]).any():  # then NaN follows the majority
            split = split._replace(missing_left=len(left.rows) > len(right.rows))
        n_leaves += 1
        yield Step(parent, split, left, right)

        left_seed, right_seed = (None, None) if seed is None else child_seeds(seed)
        consider(left, left_seed)
        consider(right, right_seed)


def priority(decrease: float) -> float:
    """The heap gives its least entry first. Rounding lets the older of two equal leaves win."""
    return -float(f"{decrease:.8g}")
