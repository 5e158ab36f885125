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

from scratchml.backend import Array, array_module

TIE = 1e-12  # gains that differ by less than this share of the impurity are equal
TINY = float(np.finfo(float).tiny)

Impurity: TypeAlias = Callable[[Array], Array]


# ---- 1. Impurity. Each takes sums over a node's rows, listed along the first axis.


def gini(counts: Array) -> Array:
    """Gini impurity: the chance that two rows drawn from the node differ in class."""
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

    # Sort the rows by each feature. Cut i sends the first i + 1 of them left.
    columns, features = columns_to_search(X)  # X.T, unless X has missing values
    order = columns.argsort(axis=1)  # (features, rows)
    values = xp.sort(columns, axis=1)

    # Running sums, from either end, give the class counts on both sides of every cut.
    terms = row_terms(Y, w, impurity).take(order, axis=1)  # (sums, features, rows)
    left = terms.cumsum(axis=2)[:, :, :-1]
    right = terms[:, :, ::-1].cumsum(axis=2)[:, :, -2::-1]
    p_left = (w / w.sum()).take(order).cumsum(axis=1)[:, :-1]

    gain = information_gain(impurity, left, right, p_left)  # (features, cuts)
    allowed = (values[:, :-1] < values[:, 1:]) & large_enough(p_left, rules)  # not between equals
    if not allowed.any():
        return None

    best, best_gain = first_best(
        xp.where(allowed, gain, -xp.inf), impurity(terms[:, 0].sum(axis=1))
    )
    column, cut = divmod(best, n - 1)
    low, high = values[column, cut : cut + 2].tolist()
    threshold = np.float64(low) if rules.splitter == "bins" else halfway(low, high)
    return Split(features[column], threshold, best_gain, missing_left=column >= X.shape[1])


# ---- 3. Growing


class Node(NamedTuple):
    number: int
    depth: int
    rows: Array  # the training rows that reach it
    weight: float
    value: Array  # what it predicts: the share of each class, or the mean
    impurity: float
    is_pure: bool = False


class Step(NamedTuple):
    parent: Node
    split: Split
    left: Node
    right: Node


def make_node(number: int, depth: int, rows: Array, Y: Array, w: Array, impurity: Impurity) -> Node:
    Y, w = Y[rows], w[rows]
    weight = float(w.sum())
    if (Y[0] == Y).all():
        return Node(number, depth, rows, weight, Y[0], 0.0, is_pure=True)
    sums = row_terms(Y, w, impurity).sum(axis=1)
    return Node(number, depth, rows, weight, w @ Y / weight, float(impurity(sums)))


def grow(
    X: Array,
    Y: Array,
    impurity: Impurity = gini,
    w: Array = None,
    rules: Rules = NO_LIMITS,
    draws: Any = None,
) -> Iterator[Step]:
    """Grow a tree, and yield each split as it is made. The most useful one is always next.

    A tree in a forest has `draws` (draws.py), which leave part of each split to chance.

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

    def consider(node: Node, draws: Any) -> None:
        rows, share = node.rows, node.weight / root.weight
        if node.is_pure or node.depth >= rules.max_depth or len(rows) < rules.min_rows_to_split:
            return
        # A leaf's least share of all the weight is a larger share of this node's weight.
        here = rules._replace(min_leaf_share=rules.min_leaf_share / max(share, TINY))
        search = draws.split if draws else best_split
        split = search(X[rows], Y[rows], impurity, w[rows], here)
        if split and share * split.gain >= rules.min_decrease * (1 - TIE):
            heapq.heappush(waiting, (priority(share * split.gain), node.number, node, split, draws))

    consider(root, draws)
    n_leaves = 1
    while waiting and n_leaves < rules.max_leaves:
        *_, parent, split, draws = heapq.heappop(waiting)
        goes_left = split.goes_left(X[parent.rows])
        left = make_node(2 * n_leaves - 1, parent.depth + 1, parent.rows[goes_left], Y, w, impurity)
        right = make_node(2 * n_leaves, parent.depth + 1, parent.rows[~goes_left], Y, w, impurity)
        if not xp.isnan(X[parent.rows, split.feature]).any():  # then NaN follows the majority
            split = split._replace(missing_left=len(left.rows) > len(right.rows))
        n_leaves += 1
        yield Step(parent, split, left, right)

        consider(left, draws and draws.child(0))
        consider(right, draws and draws.child(1))


# ---- Details: leaf sizes, ties, missing values and thresholds


def large_enough(p_left: Array, rules: Rules) -> Array:
    """Which cuts leave enough rows, and enough weight, on both sides."""
    xp = array_module(p_left)
    n_left = xp.arange(1, p_left.shape[1] + 1)
    enough = xp.minimum(n_left, n_left[::-1]) >= rules.min_leaf_rows
    if rules.min_leaf_share:
        return enough & (xp.minimum(p_left, 1 - p_left) >= rules.min_leaf_share - TIE)
    return enough


def first_best(gain: Array, parent_impurity: Any) -> tuple[int, float]:
    """`argmax` and `max`, except that a difference as small as rounding error is no difference."""
    best = float(gain.max())
    rounding = TIE * max(best, abs(float(parent_impurity)))
    return int((gain >= best - rounding).argmax()), best if best > rounding else 0.0


def priority(decrease: float) -> float:
    """A leaf's place in the heap, which gives its least entry first.

    It keeps 8 digits, so that of two equal leaves the older wins, whatever the rounding error.
    """
    return -float(f"{decrease:.8g}")


def columns_to_search(X: Array) -> tuple[Array, list[int]]:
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
