"""Histogram gradient boosting, as in XGBoost (Chen and Guestrin, 2016) and LightGBM (Ke, 2017).

The rounds are those of boosting.py. Two things differ in the trees:

1. Each feature is first cut into at most 255 bins, so a node has few thresholds to try.
2. The splits are chosen by the quadratic approximation of the loss, as the leaf values are.

Let G and H be the sums of a leaf's gradients and Hessians, and λ the L2 regularization. Adding γ to
its scores changes the loss by about G·γ + ½(H + λ)·γ². That is least at γ = −G / (H + λ), where it
is −½·G² / (H + λ). So −G² / (H + λ) can serve tree/cart.py as an impurity.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, move
from scratchml.ensemble.fast.criteria import Newton
from scratchml.ensemble.fast.histograms import Histograms
from scratchml.ensemble.fast.subtraction import Subtraction
from scratchml.paths import is_large
from scratchml.tree.cart import Rules, grow, halfway, make_node
from scratchml.tree.draws import Draws
from scratchml.tree.fast.ranks import Ranks
from scratchml.tree.growing import leaves_of, tree_of
from scratchml.tree.structure import Tree

MIN_HESSIAN = 1e-3  # of a leaf. With less, its step could be huge


def bin_edges(x: np.ndarray, max_bins: int, w: Any = None) -> np.ndarray:
    """Thresholds that cut a feature into bins with equal shares of the rows.

    >>> bin_edges(np.array([1.0, 2, 3, 4, 10, 20]), max_bins=3).tolist()
    [2.5, 7.0]
    """
    known = ~np.isnan(x) if w is None else ~np.isnan(x) & (w > 0)
    if w is None:
        values, weights = np.unique(x[known], return_counts=True)
    else:
        values, which = np.unique(x[known], return_inverse=True)
        weights = np.bincount(which, w[known])
    low, high = values[:-1], values[1:]
    if len(values) > max_bins:
        reached = weights.cumsum()
        wanted = np.arange(1, max_bins) * reached[-1] / max_bins
        low, high = (values[reached[:-1].searchsorted(wanted, side)] for side in ("left", "right"))
    return np.unique(halfway(low, high))


def newton_impurity(sums: Array, l2: float) -> Array:
    """−G² / (H + λ) for each row, from (G, H, n). A leaf with too little H is ruled out."""
    G, H, n = sums[0], sums[1], sums[2]
    return array_module(sums).where(H < MIN_HESSIAN, 1e300, -G * G / (H + l2 + 1e-15) / n)


class NewtonTrees:
    """Fits the trees of a round, each with the leaf of every row."""

    def __init__(
        self,
        X: Array,
        edges: list[np.ndarray],
        rules: Rules,
        l2: float = 0.0,
        new_seed: Callable[[], int | None] = lambda: None,
        n_trees: int = 1,
    ) -> None:
        xp, (n, d) = array_module(X), X.shape
        self.rules, self.l2, self.new_seed = rules, l2, new_seed
        self.tops = [np.append(each, [np.inf, -np.inf]) for each in edges]  # bin −1 has only NaN
        self.bins = xp.empty((n, d), np.float32)  # the number of each value's bin, or NaN
        for j in range(d):
            x = X[:, j].astype(float)
            self.bins[:, j] = xp.where(xp.isnan(x), xp.nan, move(edges[j], xp).searchsorted(x))
        is_fast = is_large(n_trees * n * d, threshold=2e5)
        self.histograms = Histograms(Ranks(self.bins)) if is_fast else None

    def __call__(self, g: Array, h: Array, w: Array) -> list[tuple[Tree, Array]]:
        g, h = (g, h) if w is None else (g * w[:, None], h * w[:, None])
        return [self.one_tree(g[:, k], h[:, k]) for k in range(g.shape[1])]

    def one_tree(self, g: Array, h: Array) -> tuple[Tree, Array]:
        xp, seed = array_module(g), self.new_seed()
        rows = xp.arange(len(g))
        if self.histograms:
            criterion = Newton(g, h, self.l2, MIN_HESSIAN)
            root, steps = Subtraction(self.histograms, criterion, self.rules).grow(rows, seed)
        else:
            # CART adds up the rows of Y. With Y = (g, h, 1), a node's sums are (G, H, n).
            ones, impurity = xp.ones(len(g)), partial(newton_impurity, l2=self.l2)
            Y = xp.stack([g, h, ones], axis=1)
            root = make_node(0, 0, rows, Y, ones, impurity)
            draws = None if seed is None else Draws(seed)
            steps = list(grow(self.bins, Y, impurity, ones, self.rules, draws))
        tree = tree_of(self.bins, root, steps, self.rules)

        # γ = −G / (H + λ). So far each node holds the means of g and h.
        G, H = tree.value[:, :2, 0].T * tree.n_node_samples
        tree.value = (-G / (H + self.l2 + 1e-15))[:, None, None]

        for parent, split, *_ in steps:  # from a bin back to a value
            tree.threshold[parent.number] = self.tops[split.feature][int(max(split.threshold, -1))]
        return tree, leaves_of(tree, steps, rows)
