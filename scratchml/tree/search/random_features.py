"""`max_features`: each node tries only a few features, drawn at random.

Every node gives each feature a random number, and tries those with the lowest. If none of them has
a cut, it takes the next one that has. Among tied features, the one drawn first wins.
"""

from dataclasses import dataclass

import numpy as np

from scratchml.backend import Array, move
from scratchml.tree.level import Level
from scratchml.tree.search.sorting import SortedCuts, first_best
from scratchml.tree.search.splitter import Splitter


@dataclass
class RandomFeatureSplitter(Splitter):
    rng: "np.random.RandomState"

    def _one_pass_will_do(self, level: Level) -> bool:
        return False  # it would try every feature

    def _best_features(self, cuts: SortedCuts, wanted: Array) -> Array:
        level, xp = cuts.level, cuts.level.xp
        turn = move(self.rng.random_sample((len(wanted), len(self.ranks.table))), xp)  # in [0, 1)
        tried = turn.argsort(axis=1)[:, : self.limits.max_features].T  # (max_features, nodes)
        choice, score = first_best(self._scores(cuts, wanted, tried))
        feature = tried[choice, xp.arange(len(wanted))]

        stuck = wanted & (score == 0)
        if stuck.any():
            has_no_cut = self._in_blocks(self._cuts(SortedCuts, level.only(stuck))) == 0
            feature[stuck] = (turn[stuck] + has_no_cut.T).argmin(axis=1)
        return feature
