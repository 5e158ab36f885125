"""`cart.best_split` and `Draws.split` for many nodes, a block of features at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, move, to_host
from scratchml.numerics.blocks import row_blocks
from scratchml.tree.cart import TIE, Rules
from scratchml.tree.draws import feature_order, random_thresholds, turn
from scratchml.tree.fast.counting import CountedCuts
from scratchml.tree.fast.gains import Gains
from scratchml.tree.fast.ranks import Ranks
from scratchml.tree.fast.segments import Level
from scratchml.tree.fast.sorting import SortedCuts
from scratchml.tree.fast.sparse import SparseCuts, is_sparse


class Search(NamedTuple):
    """The search in one batch of nodes."""

    ranks: Ranks
    level: Level
    rules: Rules
    min_share: np.ndarray  # of each node's own weight, in a leaf
    seeds: Any  # of each node, or None

    def best_splits(self) -> np.ndarray:
        """Each node's gain (−1 for no split), column, and last rank on the left or threshold."""
        ranks, level, rules = self.ranks, self.level, self.rules
        if rules.max_features is None and rules.splitter != "random":
            return self.best_among(None)
        order = feature_order(self.seeds[:, None], ranks.X.shape[1])  # (nodes, features)
        splits = self.best_among(order[:, : rules.max_features].T)

        (stuck,) = (splits[0] < 0).nonzero()
        if len(stuck) and rules.max_features:  # draw on, until a feature is not constant
            part, order = level.only(stuck), order[stuck]
            table = ranks.of_rows(part.rows)
            varies = (part.reduce("minimum", table) < part.reduce("maximum", table)).T
            first = np.take_along_axis(varies, order, axis=1).argmax(axis=1)
            search = Search(ranks, part, rules, self.min_share[stuck], self.seeds[stuck])
            splits[:, stuck] = search.best_among(order[np.arange(len(stuck)), first][None])
        return splits

    def best_among(self, features: Any) -> np.ndarray:
        """The same, among all features, or among each node's own: (features, nodes)."""
        gains, n_nodes = Gains(self.level), len(self.level.sizes)
        found = [self.candidates(*block) for block in self.blocks(gains, features)]
        node, score, column, cut = found[0] if len(found) == 1 else map(np.concatenate, zip(*found))

        # Of the cuts that tie with a node's best, the first feature wins, and then the lowest cut.
        best, first = np.zeros(n_nodes), np.full(n_nodes, 2**63 - 1, np.int64)
        np.maximum.at(best.view(np.int64), node, score.view(np.int64))
        place = column.astype(np.int64)
        if self.seeds is not None:
            feature = self.ranks.feature[column]
            place = turn(self.seeds[node], feature)
            if self.rules.splitter != "random":  # columns with NaN on the left come last
                place[column != feature] += 2**62
        place[score < best[node] - TIE] = 2**63 - 1
        np.minimum.at(first, node, place)
        (winners,) = (place == first[node]).nonzero()
        splits = np.zeros((3, n_nodes))
        splits[0] = np.where(best > 0, (best - 1) * (best > 1 + TIE) * gains.unit, -1)
        splits[1, node[winners]], splits[2] = column[winners], np.inf
        np.minimum.at(splits[2], node[winners], cut[winners].astype(float))
        return splits

    def blocks(self, gains: Gains, features: Any) -> Iterator[tuple[Any, ...]]:
        """(method, ranks, columns, thresholds), for a few features at a time."""
        ranks, level, xp = self.ranks, self.level, self.level.xp
        n_rows, n_nodes = len(level.rows), len(level.sizes)
        if self.rules.splitter == "random":
            method: Any = CountedCuts(gains, 2)
            for block in row_blocks(len(features), 32 * n_rows, xp):
                yield method, *self.random_sides(features[block])
            return

        if is_sparse(ranks, level, features):
            yield SparseCuts(gains, ranks, features), None, None, None
            return

        if features is None:
            columns, table = ranks.counts.argsort(kind="stable")[:, None], ranks.of_rows(level.rows)
        else:
            columns = np.vstack([features, ranks.second[features]]) if ranks.has_gaps else features

        # Counting pays for the columns that have fewer distinct values than a node has rows.
        counts = np.maximum.accumulate(ranks.counts[columns].max(axis=1))
        n_counted = int(counts.searchsorted(n_rows / n_nodes, side="right"))
        cells = (4 + gains.n_sums) * n_nodes * int(counts[n_counted - 1])

        def ranks_in(own: np.ndarray) -> Array:
            if features is None:
                return table.take(move(own[:, 0], xp), axis=0)
            return ranks.at(level.rows, level.spread(own))

        for block in row_blocks(
            n_counted, max(n_rows * (2 if features is None else 16), 8 * cells), xp
        ):
            method = CountedCuts(gains, int(counts[block.stop - 1]))
            yield method, ranks_in(columns[block]), columns[block], None
        if len(columns := columns[n_counted:]):
            method = SortedCuts(gains, int(counts[-1]))
            for block in row_blocks(len(columns), 40 * n_rows, xp):
                yield method, ranks_in(columns[block]), columns[block], None

    def random_sides(self, features: np.ndarray) -> tuple[Array, np.ndarray, np.ndarray]:
        """Whether each row lies above its node's random threshold. That serves as its rank."""
        ranks, level, second = self.ranks, self.level, self.ranks.second[features]
        table = other = ranks.at(level.rows, level.spread(features))
        if ranks.has_gaps:
            other = ranks.at(level.rows, level.spread(second))
        low = ranks.value(features, level.reduce("minimum", table))
        high = ranks.value(second, level.reduce("maximum", other))
        t, missing_left = random_thresholds(self.seeds, features, low, high)
        if ranks.has_gaps:
            features = np.where(missing_left, second, features)
            table = level.xp.where(level.spread(missing_left), other, table)
        values = ranks.values.take(level.spread(ranks.first[features]) + table.astype(np.intp))
        return (values > level.spread(t)).view(np.uint8), features, t

    def candidates(self, method: Any, ranks: Array, columns: Any, t: Any) -> tuple[np.ndarray, ...]:
        """The node, score, column and cut of all that tie with their node's best in a block."""
        cuts, gains, least = method.cuts, method.gains, self.rules.min_leaf_rows
        sums, left, rows_left, allowed, sorted_ranks = method.sums(ranks, least > 1)
        right = cuts.spread(gains.W) - left
        allowed &= right > 0
        if least > 1:
            allowed &= (rows_left >= least) & (rows_left <= cuts.spread(self.level.sizes - least))
        if self.rules.min_leaf_share:
            allowed &= cuts.xp.minimum(left, right) >= cuts.spread((self.min_share - TIE) * gains.W)
        scores = gains.scores(cuts, sums, left, right)
        scores *= allowed

        best = cuts.reduce("maximum", scores.max(axis=0).view(np.int64)).view(float)
        (cells,) = (scores >= cuts.spread(np.maximum(best - TIE, 0.5))).ravel().nonzero()
        row, position = np.divmod(to_host(cells), scores.shape[1])
        node = cuts.starts.searchsorted(position, side="right") - 1
        if t is not None:
            cut = t[row, node]
        elif sorted_ranks is None:
            cut = position - cuts.starts[node]
        else:
            cut = to_host(sorted_ranks.take(cells))
        if columns is None:  # the cut is given as a cell
            column = self.ranks.cells.column[cut]
            cut = cut - self.ranks.first[column]
        else:
            column = columns[row, node if columns.shape[1] > 1 else 0]
        return node, to_host(scores.take(cells)), column, cut
