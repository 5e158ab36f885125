"""Growing trees on one table: by cart.py for small work, and by fast/ for large."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.paths import is_large
from scratchml.progress import progress_bar
from scratchml.tree.cart import Impurity, Rules, grow, make_node
from scratchml.tree.draws import Draws
from scratchml.tree.fast.levels import grow_levels
from scratchml.tree.fast.ranks import Ranks
from scratchml.tree.numbering import Grown, as_trees
from scratchml.tree.prune import prune
from scratchml.tree.structure import Tree


class Job(NamedTuple):
    """What one tree is to learn."""

    y: Array  # class codes (rows,), or targets (rows, outputs)
    w: Array = None  # rows of weight 0 are left out
    seed: int | None = None  # None if nothing is drawn


class Grower:
    """Grows `n_trees` trees on X, in one call or many. `n_classes` is 0 for regression."""

    def __init__(
        self,
        X: Array,
        impurity: Impurity,
        rules: Rules,
        n_classes: int = 0,
        alpha: float = 0.0,
        n_trees: int = 1,
    ) -> None:
        self.X, self.impurity, self.rules = X, impurity, rules
        self.n_classes, self.alpha, self.n_trees = n_classes, alpha, n_trees
        n, d = X.shape

        # cart.py pays for every value, and as much for each split as for 150 values. A few trees
        # count as one, since we all expect an ensemble to take longer.
        splits = min(n / 2 if n_classes else n, rules.max_leaves, 2 ** min(rules.max_depth, 30))
        work = (n * d * max(n_classes, 2) + 150 * (splits + 10)) * max(n_trees / 3, 1)
        self.ranks: Any = Ranks(X) if is_large(work, threshold=125_000) else None

    def grow(self, jobs: Sequence[Job]) -> list[Tree]:
        if self.ranks is None:
            trees = [self._one_tree(*job) for job in jobs]
        else:
            levels = grow_levels(self.ranks, jobs, self.impurity, self.rules, self.n_classes)
            if self.n_trees == 1:  # an ensemble has a bar of its own
                levels = with_progress(levels, "Tree levels")
            grown = Grown(*map(np.concatenate, zip(*levels)))
            trees = as_trees(grown, self.X, self.rules, self.n_classes)
        return [prune(tree, self.alpha) for tree in trees] if self.alpha else trees

    def grow_with_leaves(self, jobs: Sequence[Job]) -> Iterable[tuple[Tree, Array]]:
        """Each tree, with the leaf that each row of X ends in."""
        return [(tree, tree.apply(self.X)) for tree in self.grow(jobs)]

    def _one_tree(self, y: Array, w: Array, seed: int | None) -> Tree:
        X, xp = self.X, array_module(self.X)
        Y = (y[:, None] == xp.arange(self.n_classes)).astype(float) if self.n_classes else y
        w = xp.ones(len(X)) if w is None else w
        steps = list(
            grow(X, Y, self.impurity, w, self.rules, None if seed is None else Draws(seed))
        )
        root = steps[0].parent if steps else make_node(0, 0, w.nonzero()[0], Y, w, self.impurity)
        return tree_of(X, root, steps, self.rules, self.n_classes)


def tree_of(X: Array, root: Any, steps: list[Any], rules: Rules, n_classes: int = 0) -> Tree:
    """The `Tree` that the steps of `cart.grow` describe."""
    xp = array_module(root.value)
    nodes = [root, *(child for step in steps for child in (step.left, step.right))]
    grown = Grown.leaves(
        depth=np.array([node.depth for node in nodes]),
        size=np.array([len(node.rows) for node in nodes]),
        weight=np.array([node.weight for node in nodes]),
        value=to_host(xp.stack([node.value for node in nodes])),
        impurity=np.array([node.impurity for node in nodes]),
    )
    threshold = grown.threshold.astype(object)  # it may hold an integer that is beyond a float
    for parent, split, left, right in steps:
        i = parent.number
        grown.children[i] = left.number, right.number
        grown.feature[i], threshold[i], gain, grown.missing_left[i] = split
        grown.decrease[i] = gain * (parent.weight / root.weight)
    return as_trees(grown._replace(threshold=threshold), X, rules, n_classes)[0]


def leaves_of(tree: Tree, steps: list[Any], rows: Array) -> Array:
    """`tree.apply(X)`, read off the steps that grew the tree from all the rows of X."""
    leaves, number = array_module(rows).zeros_like(rows), {0: 0}  # from a step's to the tree's
    for parent, _, *children in steps:
        for child, i in zip(children, tree.children[number[parent.number]].tolist()):
            number[child.number] = i
            if tree.is_leaf(i):
                leaves[child.rows] = i
    return leaves


def with_progress(
    states: Iterable[Any], label: str, total: int | None = None, verbose: int = 0
) -> Iterator[Any]:
    with progress_bar(total, label, verbose) as bar:
        for state in states:
            yield state
            bar.update()
