"""The information gain of every cut, rearranged to need few operations.

Let l and r be the weights on the two sides of a cut, and W = l + r.

    variance    gain = S² / (l·r), where S = Σ w·(y − ȳ) over the left side
    gini        the same, added over the classes: gini is the variance of one-hot labels
    entropy     gain = H(parent) − [φ(l) + φ(r) − Σₖ φ(lₖ) − Σₖ φ(rₖ)] / W,  φ(x) = x·log₂ x

All running sums are of integers, with fractions in fixed point. They are then exact, so a large
node leaves no rounding error to the next. NumPy also adds integers six times as fast as floats.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.tree.cart import TINY, entropy
from scratchml.tree.fast.segments import Level, Segments

ONE = 2.0**58  # in fixed point


class Gains:
    """The integers that the rows of a level add to the running sums, and the gains from them."""

    def __init__(self, level: Level) -> None:
        xp, w = level.xp, level.w
        self.level, self.is_entropy = level, level.criterion is entropy
        self.is_whole = w is None or w.dtype.kind == "i"
        self.w = w if self.is_whole else xp.maximum(fixed_point(w / level.spread(level.weight)), 1)
        self.W = level.weight.astype(np.int64) if self.is_whole else level.reduce("add", self.w)

        if not level.n_classes:
            self.unit = level.impurity + TINY  # gains are measured against it
            scale = level.spread(1 / np.sqrt(self.unit * len(level.y)) / level.weight)
            self.terms = fixed_point(level.y * (scale if w is None else scale * w))
            rounding = level.reduce("add", self.terms)  # take it out, so S ends each node at 0
            self.terms[:, move(level.starts, xp)] -= move(rounding, xp)
            self.n_sums, self.scale = len(self.terms), (self.W / ONE) ** 2
            return

        # Each node numbers only the classes that it has. Deep in a tree those are few.
        self.unit = level.impurity.clip(1e-9)
        self.labels, n_labels = level.y, level.n_classes
        if n_labels > 2:
            number = (level.value > 0).cumsum(axis=1)  # (nodes, classes)
            n_labels = int(number[:, -1].max())
            self.labels = move(number - 1, xp).take(level.node * level.n_classes + level.y)
        totals = xp.zeros(n_labels * len(self.W), np.int64)
        xp.add.at(totals, self.labels * len(self.W) + level.node, 1 if w is None else self.w)
        self.totals = to_host(totals).reshape(n_labels, -1)
        self.n_sums = 1 if n_labels == 2 and not self.is_entropy else n_labels  # Σ S = 0
        self.scale = n_labels / self.n_sums / self.unit
        if self.is_entropy and self.is_whole:
            self.table = x_log_x(xp.arange(int(self.W.max()) + 1, dtype=float))

    def row_terms(self) -> Iterator[Array]:
        for k in range(self.n_sums):
            if self.level.n_classes:
                yield (self.labels == k) * (np.int64(1) if self.w is None else self.w)
            else:
                yield self.terms[k]

    def scores(self, cuts: Segments, terms: Iterable[Array], left: Array, right: Array) -> Array:
        """1 + gain / unit for each cut, (features, cuts). It is positive, so 0 can mean no cut."""
        if self.is_entropy:
            remaining = self.phi(left) + self.phi(right)
            for term, total in zip(terms, self.totals):
                counts = cuts.running_sum(term, total)
                remaining = remaining - self.phi(counts)
                remaining -= self.phi(cuts.xp.subtract(cuts.spread(total), counts, out=counts))
            remaining *= cuts.spread(-1 / (self.unit * (self.W if self.is_whole else 1)))
            remaining += cuts.spread(1 + self.level.impurity / self.unit)
            return remaining

        left = left.astype(float)
        squares: Array = None
        for k, term in enumerate(terms):
            if self.level.n_classes:
                S = cuts.running_sum(term, self.totals[k]).astype(float)
                S -= left * cuts.spread(self.totals[k] / self.W)
            else:
                S = term.cumsum(axis=1).astype(float)
            S *= S
            squares = S if squares is None else cuts.xp.add(squares, S, out=S)
        left *= right
        squares *= cuts.spread(self.scale) / cuts.xp.maximum(left, 1.0, out=left)
        squares += 1
        return squares

    def phi(self, x: Array) -> Array:
        return self.table.take(x.astype(np.intp, copy=False)) if self.is_whole else x_log_x(x / ONE)


def fixed_point(fractions: Array) -> Array:
    return (fractions * ONE).astype(np.int64)


def x_log_x(x: Array) -> Array:
    return x * array_module(x).log2(x + TINY)
