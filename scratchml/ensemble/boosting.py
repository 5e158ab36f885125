"""Gradient boosting (Friedman, 2001): gradient descent in which each step is a small tree.

The model is a sum, F(x) = F₀ + η·Σₘ treeₘ(x). It starts from the best constant F₀. Each round:

1. Work out the gradient g of the loss at each row's current score.
2. Fit a tree to −g. For squared error, that is the residual y − F.
3. Give each leaf the value that lowers the loss of its rows most.
4. Add the tree to the model, shrunk by the learning rate η.

With K > 2 classes there are K scores, and each round fits a tree for each.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.ensemble.losses import Loss, SquaredError
from scratchml.tree.cart import Rules, variance
from scratchml.tree.growing import Grower, Job
from scratchml.tree.structure import Tree


class Round(NamedTuple):
    trees: list[Tree]  # one for each score
    F: Array  # the scores of the training rows, once these trees are added
    w: Array  # the weights that they were fitted under


def boost(
    X: Array,
    y: Array,
    loss: Loss | None = None,
    learning_rate: float = 0.1,
    F: Array = None,
    fit_trees: Callable[..., list[tuple[Tree, Array]]] | None = None,
    weights: Callable[[], Array] = lambda: None,
) -> Iterator[Round]:
    """Yield each round, without end. y is (rows, K). `weights` gives each round's row weights.

    >>> X, y = np.array([[1], [2]]), np.array([[10.0], [30.0]])
    >>> rounds = boost(X, y, learning_rate=0.5)
    >>> [next(rounds).F.ravel().tolist() for _ in range(3)]
    [[15.0, 25.0], [12.5, 27.5], [11.25, 28.75]]
    """
    xp, loss = array_module(X), loss or SquaredError()
    fit_trees = fit_trees or GradientTrees(Grower(X, variance, Rules(max_depth=3)))
    F = xp.zeros_like(y) + move(loss.best_constant(to_host(y), None), xp) if F is None else F
    while True:
        w = weights()

        # 1. g = ∂L/∂F,  h = ∂²L/∂F²
        g, h = loss.derivatives(y, F, w)

        # 2 and 3. Fit a tree to −g, and set its leaves (`GradientTrees`, below).
        trees, steps = [], []
        for tree, leaves in fit_trees(g, h, w):
            if loss.best_step:
                line_search(tree, leaves, loss, y - F, w)
            trees.append(tree)
            steps.append(move(tree.value[:, 0, 0], xp).take(leaves))

        # 4. F ← F + η·tree(x)
        F = F + learning_rate * xp.stack(steps, axis=1)
        yield Round(trees, F, w)


@dataclass
class GradientTrees:
    """Steps 2 and 3: regression trees fitted to −g, each with the leaf of every row."""

    grower: Any  # a `Grower`, or for large work fast/shallow.py
    new_seed: Callable[[], int | None] = lambda: None

    def __call__(self, g: Array, h: Array, w: Array) -> list[tuple[Tree, Array]]:
        K, fitted = g.shape[1], []
        jobs = [Job(-g[:, k : k + 1], w, self.new_seed()) for k in range(K)]
        for k, (tree, leaves) in enumerate(self.grower.grow_with_leaves(jobs)):
            G, H = (leaf_sums(tree, leaves, each[:, k], w) for each in (g, h))

            # Newton's step, γ = −Σg / Σh. The K scores move at once, so Friedman damps each.
            gamma = -G / np.where(H > 1e-150, H, np.inf) * (1 if K == 1 else (K - 1) / K)
            np.copyto(tree.value[:, 0, 0], gamma, where=tree.feature < 0)
            fitted.append((tree, leaves))
        return fitted


def leaf_sums(tree: Tree, leaves: Array, values: Array, w: Array) -> np.ndarray:
    """On the host, since a GPU adds in no fixed order and a seed must give one model."""
    return np.bincount(
        to_host(leaves), to_host(values if w is None else w * values), tree.node_count
    )


def line_search(tree: Tree, leaves: Array, loss: Loss, residuals: Array, w: Any) -> None:
    """Give each leaf the γ that minimises Σ L(y, F + γ) over its rows, such as their median."""
    leaves, residuals, w = to_host(leaves), to_host(residuals)[:, 0], w if w is None else to_host(w)
    for leaf in np.flatnonzero(tree.feature < 0):
        rows = leaves == leaf
        if w is None or w[rows].any():
            tree.value[leaf] = loss.best_step(residuals[rows], None if w is None else w[rows])


def subsample(n: int, size: int, rng: "np.random.RandomState") -> np.ndarray:
    """1 for `size` of n rows, for *stochastic* gradient boosting. Knuth's selection sampling."""
    chosen: list[int] = []
    for i, u in enumerate((rng.random_sample(n) * np.arange(n, 0, -1)).tolist()):
        if u < size - len(chosen):  # with a chance of (rows still needed) / (rows still to come)
            chosen.append(i)
    return np.bincount(chosen, minlength=n).astype(float)
