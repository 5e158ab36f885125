"""Gradient boosting's regression trees, grown one split at a time from histograms.

tree/fast/ visits every value of the table at each level. This visits the rarer values, in the
smaller children alone, but it pays for every distinct value at each split. So it suits few splits.
"""

from collections.abc import Iterator, Sequence

from scratchml.backend import Array
from scratchml.ensemble.fast.criteria import Variance
from scratchml.ensemble.fast.histograms import Histograms
from scratchml.ensemble.fast.subtraction import Subtraction
from scratchml.tree.growing import Grower, Job, leaves_of, tree_of
from scratchml.tree.structure import Tree


class ShallowTrees:
    """Stands in for a `Grower`, and gives the same trees."""

    def __init__(self, grower: Grower) -> None:
        self.grower, self.histograms = grower, Histograms(grower.ranks)

    @staticmethod
    def suit(grower: Grower) -> bool:
        rules, ranks = grower.rules, grower.ranks
        # A histogram counts every feature, however few are drawn.
        if rules.max_features or rules.min_leaf_share or grower.alpha:
            return False
        leaves = min(2 ** min(rules.max_depth, 30), rules.max_leaves)
        return leaves <= 32 and leaves * ranks.counts.sum() < ranks.table.size

    def grow_with_leaves(self, jobs: Sequence[Job]) -> Iterator[tuple[Tree, Array]]:
        X, rules, xp = self.grower.X, self.grower.rules, self.histograms.ranks.xp
        for y, w, seed in jobs:
            if w is not None and not (w == (w > 0)).all():  # weights other than a subsample's
                yield from self.grower.grow_with_leaves([Job(y, w, seed)])
                continue
            rows = xp.arange(len(X)) if w is None else w.nonzero()[0]
            root, steps = Subtraction(self.histograms, Variance(y[:, 0]), rules).grow(rows, seed)
            tree = tree_of(X, root, steps, rules)
            yield tree, leaves_of(tree, steps, rows) if len(rows) == len(X) else tree.apply(X)
