"""The *histogram subtraction* trick (Ke et al., 2017).

A node's histogram holds G, H and the number of rows for each bin of each feature. Running sums
along the bins give both sides of every cut, with no sort. Only the smaller child of a split must be
counted: the histogram of the other is their parent's minus that one.

The sums are of integers, in fixed point, so that subtraction is exact. The number of rows rides in
the low bits of H, which saves a pass.
"""

import heapq
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.numerics.blocks import row_blocks
from scratchml.tree.cart import TIE, TINY, Node, Rules, Split, Step, priority
from scratchml.tree.draws import child_seeds, feature_order


class Histograms:
    def __init__(self, bins: Array, missing: int, l2: float, min_hessian: float) -> None:
        self.xp = xp = array_module(bins)
        self.l2, self.min_hessian, self.count_bits = l2 + 1e-15, min_hessian, len(bins).bit_length()
        is_missing = bins == missing
        self.gaps = to_host(is_missing.any(axis=0))
        self.width = int((bins * ~is_missing).max()) + 2  # the last bin is for NaN
        self.bins = xp.minimum(bins, np.uint8(self.width - 1))
        self.columns = self.bins.T.copy()
        self.first_cell = xp.arange(bins.shape[1]) * self.width

    def grow(self, g: Array, h: Array, rules: Rules, seed: Any) -> tuple[Node, list[Step]]:
        """The root and the steps of `cart.grow`."""
        xp, n = self.xp, len(g)
        self.g_unit = float(abs(g).sum()) / 2**61 + TINY
        self.h_unit = float(h.sum()) / 2 ** (61 - self.count_bits) + TINY
        H = (h / self.h_unit + 0.5).astype(np.int64) << self.count_bits
        self.terms = xp.stack([(g / self.g_unit).astype(np.int64), H + 1])
        waiting: list[Any] = []
        steps: list[Step] = []

        def can_split(rows: Array, depth: int) -> bool:
            return depth < rules.max_depth and len(rows) >= rules.min_rows_to_split

        def consider(node: Node, histogram: np.ndarray, seed: Any) -> None:
            found = can_split(node.rows, node.depth) and self.choose(histogram, rules, seed)
            if found and found[0].gain:
                decrease = found[0].gain * (node.weight / n)
                heapq.heappush(
                    waiting, (priority(decrease), node.number, node, *found, histogram, seed)
                )

        rows = xp.arange(n)
        histogram = self.count(rows)
        root = self.node(0, 0, rows, histogram[:, 0].sum(axis=1))
        consider(root, histogram, seed)
        while waiting and len(steps) + 1 < rules.max_leaves:
            *_, parent, split, left_sums, histogram, seed = heapq.heappop(waiting)
            x = self.columns[split.feature].take(parent.rows)
            goes_left = x <= int(split.threshold)
            if split.missing_left:
                goes_left |= x == self.width - 1
            sums = left_sums, histogram[:, 0].sum(axis=1) - left_sums
            sides = [parent.rows.take(side.nonzero()[0]) for side in (goes_left, ~goes_left)]
            number, depth = 2 * len(steps) + 1, parent.depth + 1
            left, right = (self.node(number + i, depth, sides[i], sums[i]) for i in (0, 1))
            if not histogram[1, split.feature, -1]:  # NaN follows the majority
                split = split._replace(missing_left=left.weight > right.weight)
            steps.append(Step(parent, split, left, right))

            small, large = sorted([left, right], key=lambda node: node.weight)
            if len(steps) + 1 < rules.max_leaves and can_split(large.rows, depth):
                counted = self.count(small.rows)
                seeds = (None, None) if seed is None else child_seeds(seed)
                consider(small, counted, seeds[small.number - number])
                consider(large, histogram - counted, seeds[large.number - number])
        return root, steps

    def count(self, rows: Array) -> np.ndarray:
        """The histogram of some rows, on the host: (2, features, bins)."""
        xp, d = self.xp, len(self.columns)
        histogram = xp.zeros((2, d * self.width), np.int64)
        for block in row_blocks(len(rows), 128 * d, xp):
            cells = self.bins.take(rows[block], axis=0).astype(np.intp)
            cells += self.first_cell
            for i in 0, 1:
                xp.add.at(histogram[i], cells.ravel(), self.terms[i].take(rows[block]).repeat(d))
        return to_host(histogram).reshape(2, d, -1)

    def unpacked(self, sums: np.ndarray) -> tuple[Any, Any, Any]:
        """G, H and the number of rows."""
        H, n = sums[1] >> self.count_bits, sums[1] & (2**self.count_bits - 1)
        return sums[0] * self.g_unit, H * self.h_unit, n

    def node(self, number: int, depth: int, rows: Array, sums: np.ndarray) -> Node:
        G, H, n = self.unpacked(sums.tolist())
        return Node(number, depth, rows, n, np.array([G / n, H / n, 1]), -G * G / (H + self.l2) / n)

    def choose(self, histogram: np.ndarray, rules: Rules, seed: Any) -> Any:
        """As `Draws.split`, if there is a seed."""
        if seed is None:
            return self.best_split(histogram, np.arange(len(self.gaps)), rules)
        order = feature_order(seed, len(self.gaps))
        tried = order[: rules.max_features]
        found = self.best_split(histogram[:, tried], tried, rules)
        if found is None:
            tried = order[np.count_nonzero(histogram[1], axis=1)[order] > 1][:1]
            return self.best_split(histogram[:, tried], tried, rules) if len(tried) else None
        return found

    def best_split(self, histogram: np.ndarray, features: np.ndarray, rules: Rules) -> Any:
        """The best split and the sums on its left, or None."""
        left = histogram.cumsum(axis=2)
        total, (gaps,) = left[:, :1, -1].copy(), self.gaps[features].nonzero()
        filled = histogram[1] != 0
        if len(gaps):  # the same cuts again, with NaN on the left
            left = np.concatenate([left, left[:, gaps, :] + histogram[:, gaps, -1:]], axis=1)
            filled = np.concatenate([filled, filled[gaps]])
            filled[:, -1] = False
        G, H, n = self.unpacked(total[:, 0].tolist())
        n_left, least = left[1] & (2**self.count_bits - 1), rules.min_leaf_rows
        (cuts,) = (filled & (n_left >= least) & (n_left <= n - least)).ravel().nonzero()
        if len(cuts) == 0:
            return None
        left = left.reshape(2, -1).take(cuts, axis=1)
        G_left, H_left = left[0] * self.g_unit, (left[1] >> self.count_bits) * self.h_unit
        G_right, H_right = G - G_left, H - H_left

        # n·gain = G_left² / (H_left + λ) + G_right² / (H_right + λ) − G² / (H + λ)
        after = G_left**2 / (H_left + self.l2) + G_right**2 / (H_right + self.l2)
        after *= np.minimum(H_left, H_right) >= self.min_hessian
        best, before = after.max(), G * G / (H + self.l2)
        i = (after >= best * (1 - TIE)).argmax()
        column, last_left = divmod(int(cuts[i]), self.width)
        gain = (best - before) / n if best > before * (1 + 1e-9) else 0.0
        missing_left = column >= len(features)
        feature = features[gaps[column - len(features)] if missing_left else column]
        return Split(int(feature), float(last_left), gain, missing_left), left[:, i]
