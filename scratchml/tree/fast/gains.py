"""The information gain of every cut, rearranged to need few operations.

Let l and r be the weights on the two sides of a cut, and W = l + r.

    variance    gain = S² / (l·r), where S = Σ w·(y − ȳ) over the left side
    gini        the same, added over the classes: gini is the variance of one-hot labels
    entropy     gain = [Σₖ f(lₖ) − f(l)] / W, where lₖ is the weight of class k on the left,
                f(x) = φ(x) + φ(T − x) − φ(T) for a total of T, and φ(x) = x·log₂ x

All running sums are of integers, with fractions in fixed point. They are then exact, so a large
node leaves no rounding error to the next. NumPy also adds integers six times as fast as floats.
"""

from collections.abc import Iterable, Iterator
from types import ModuleType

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

        self.terms: Array = None
        if not level.n_classes or (level.n_classes == 2 and not self.is_entropy):
            self.unit = level.impurity + TINY  # gains are measured against it
            y, total = level.y, self.unit * len(level.y)
            if level.n_classes:  # of two classes, gini is twice the variance of the label
                y, total = (y - level.spread(level.value[:, 1]))[None], self.unit / 2
            scale = level.spread(1 / np.sqrt(total) / level.weight)
            self.terms = fixed_point(y * (scale if w is None else scale * w))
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
        self.n_sums, self.scale = n_labels, 1 / self.unit
        if self.is_entropy and self.is_whole:
            self.table, self.table_starts = f_table(np.vstack([self.totals, self.W]), xp)

    def terms_in(self, order: Array, w: Array) -> Iterator[Array]:
        """For each running sum, the terms of the rows in this order, whose weights are w."""
        if self.terms is not None:
            return (term.take(order) for term in self.terms)
        labels, w = self.labels.astype(np.int32).take(order), np.int64(1) if w is None else w
        return ((labels == k) * w for k in range(self.n_sums))

    def scores(self, cuts: Segments, sums: Iterable[Array], left: Array, right: Array) -> Array:
        """1 + gain / unit for each cut, (features, cuts). It is positive, so 0 can mean no cut."""
        if self.is_entropy:
            total = -self.f(cuts, -1, left + cuts.spread(self.W.cumsum() - self.W))
            for k, running in enumerate(sums):
                part = self.f(cuts, k, running)
                total = cuts.xp.add(total, part, out=part)
            total *= cuts.spread(1 / (self.unit * (self.W if self.is_whole else 1)))
            total += 1
            return total

        left = left.astype(float)
        squares: Array = None
        for k, running in enumerate(sums):
            if self.terms is None:
                S = cuts.restarted(running, self.totals[k]).astype(float)
                S -= left * cuts.spread(self.totals[k] / self.W)
            else:
                S = running.astype(float)
            S *= S
            squares = S if squares is None else cuts.xp.add(squares, S, out=S)
        left *= right
        squares *= cuts.spread(self.scale) / cuts.xp.maximum(left, 1.0, out=left)
        squares += 1
        return squares

    def f(self, cuts: Segments, k: int, sums: Array) -> Array:
        """f for class k, or for all rows if k is −1, from sums that run on through the nodes."""
        if self.is_whole:
            return self.table[self.table_starts[k] :].take(sums.astype(np.intp, copy=False))
        totals = self.W if k < 0 else self.totals[k]
        right = cuts.spread(totals.cumsum()) - sums
        left = cuts.spread(totals) - right
        return phi(left / ONE) + phi(right / ONE) - cuts.spread(phi(totals / ONE))


def f_table(totals: np.ndarray, xp: ModuleType) -> tuple[Array, list[int]]:
    """f(0), ..., f(T − 1) for each of the totals T in turn, and where each row of them starts.

    As f(T) = f(0) = 0, a sum that runs on through the nodes can look its value up as it is.
    """
    entries = Segments(np.append(totals, 1).astype(np.intp), xp)
    x, T = entries.places(), entries.spread(entries.sizes)
    of = phi(xp.arange(int(entries.sizes.max()) + 1, dtype=float))
    return of.take(x) + of.take(T - x) - of.take(T), entries.starts[: -1 : totals.shape[1]].tolist()


def fixed_point(fractions: Array) -> Array:
    return (fractions * ONE).astype(np.int64)


def phi(x: Array) -> Array:
    return x * array_module(x).log2(x + TINY)
